"""What a check is given: the clean rows, a summary of them, and ways to mend and to report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from baserate.core.evidence.batch import BLANK, UNLISTED, YES, Batch
from baserate.core.evidence.checked import Checked
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import Period
from baserate.core.stats.arrays import Mask
from baserate.reading.cleaning import Cleaner
from baserate.reading.daily import Daily


@dataclass(frozen=True)
class Context:
    """What the checks need to know from outside the scenario's `data`."""

    today: date | None = None
    as_of: date | None = None
    period: Period | None = None
    currency: str | None = None  # that of the costs
    below_the_line: bool = False  # whether the rows are a sample of unflagged cases


def unscored_in(batch: Batch) -> Mask:
    """The rows on which the audited detector gave no answer."""
    score, flag = batch.scores[0], batch.flags[0]
    if score is None:
        return np.zeros(len(batch), np.bool_) if flag is None else flag == BLANK
    blank: Mask = np.isnan(score)
    return blank if flag is None else blank | (flag == BLANK)


class Summary(NamedTuple):
    """What is looked at in all data, gathered as it is read so that clean data costs no pass."""

    daily: Daily
    listed: Daily  # cases on a list of positives, by their own day
    rows: int = 0
    cases: int = 0
    unscored_rows: int = 0
    odd_amounts: int = 0  # rows with none, and events with a negative one

    @classmethod
    def of(cls, batch: Batch) -> Self:
        daily, listed, odd = Daily.of(batch.day, batch.count), Daily(), 0
        if batch.day is not None and batch.delay is not None:
            listed = Daily.of(batch.day[batch.delay != UNLISTED])
        if (amount := batch.amount) is not None:
            odd = int(np.count_nonzero(~np.isfinite(amount) | (amount < 0) & (batch.label == YES)))
        cases = len(batch) if batch.count is None else int(batch.count.sum())
        return cls(daily, listed, len(batch), cases, int(np.count_nonzero(unscored_in(batch))), odd)


class Rows(NamedTuple):
    """The clean rows as read. Each batch's first is numbered by a multiple of `batch_rows`."""

    batches: Passes[Batch]
    batch_rows: int
    place: Callable[[int], str]  # of a row, by its number
    free: Callable[[], None]


class Data:
    """The functions of a pass may run on another machine, so they must not refer to this."""

    def __init__(
        self,
        cleaner: Cleaner,
        summary: Summary,
        rows: Rows,
        context: Context,
        reports: Sequence[Daily],
    ) -> None:
        self.source, self.detectors, self.context = cleaner.source, cleaner.detectors, context
        self.cleaner, self.summary = cleaner, summary
        self.as_read = self.batches = rows.batches  # before any mend, and after those so far
        self.place, self.batch_rows = rows.place, rows.batch_rows
        self.reports = reports  # of each dated list of positives, by the day they arrived
        self.checked = Checked()
        self.segment_names = [segment.names() for segment in cleaner.segments]
        self.firings = [rules.finish() if rules else None for rules in cleaner.rules]
        self.further_firings = 0  # rows that repeat an id only because another rule fired

    def note(self, **found: Any) -> None:
        self.checked = replace(self.checked, **found)

    def mend(self, mend: Callable[[Batch], Batch]) -> None:
        self.batches = self.batches.map(mend)

    def keep_only(self, batches: Passes[Batch]) -> None:
        """A mend that drops rows, which later checks must not count."""
        self.batches, self.summary = batches, batches.total(Summary.of)

    def first(self, sought: Callable[[Batch], Mask]) -> tuple[str, Batch] | None:
        """The place of the first such row that stands for any case, and the row."""
        found = self.as_read.numbered().run(partial(_first, sought))
        return (self.place(min(found)), found[min(found)]) if found else None


def _first(
    sought: Callable[[Batch], Mask], batches: Iterator[tuple[int, Batch]]
) -> dict[int, Batch]:
    for start, batch in batches:
        is_counted = True if batch.count is None else batch.count > 0
        if len(rows := np.flatnonzero(sought(batch) & is_counted)):
            return {start + int(rows[0]): batch.take(rows[:1])}
    return {}
