"""A slice of the table as plain arrays: what reading produces and tallying consumes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.checked import Checked
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.passes import Passes

YES, NO, BLANK = 1, 0, -1
INDETERMINATE = -2  # a flag as read; the tally takes it for BLANK, and marks the case
LAST_ROWS = 1 << 22  # always at hand, as they are what the next edition is matched by
MILLISECONDS_A_DAY = 86_400_000
NO_DAY = np.iinfo(np.int32).min
# In place of a delay: not listed, listed with no date, and listed but labelled already.
UNLISTED, UNTIMED, LABELLED = -1, -2, -3
_PIECE_ROWS = 1 << 18
_EPOCH = date(1970, 1, 1).toordinal()


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def date_of(number: int) -> date:
    return date.fromordinal(_EPOCH + int(number))


@dataclass(frozen=True)
class Batch:
    """Equal-length columns. One the scenario does not name is None. Arrays may be read-only.

    `scores` and `flags` have an entry for each detector that reads columns, in order. A score
    column is as written (never negated), NaN where missing, and has one dtype in every batch.
    """

    label: NDArray[np.int8]  # YES, NO or BLANK, with any list of positives already applied
    scores: tuple[NDArray[np.floating] | None, ...]
    flags: tuple[NDArray[np.int8] | None, ...]  # YES, NO or BLANK
    count: NDArray[np.float64] | None = None  # whole, zero or more
    weight: NDArray[np.float64] | None = None  # finite and above zero
    amount: NDArray[np.float64] | None = None  # finite and not negative where the label is YES
    day: NDArray[np.int32] | None = None  # days since 1970-01-01, or NO_DAY
    segments: tuple[NDArray[np.int32], ...] = ()  # codes that mean the same in every batch
    entity: NDArray[np.uint64] | None = None  # a well-mixed key for each card, patient or sender
    version: NDArray[np.int32] | None = None  # codes, as for segments
    stratum: NDArray[np.int32] | None = None  # codes of a `sampled_by` column
    id: NDArray[np.uint64] | None = None  # a key like the entity's, and 0 where the id is blank
    delay: NDArray[np.int16] | None = None  # days from the case until a list of positives named it
    time_of_day: NDArray[np.int32] | None = None  # milliseconds, where they order an entity's rows
    indeterminate: tuple[NDArray[np.bool_] | None, ...] = ()  # by detector, once decided
    # For each detector, if any is a set of rules: the key of the rules that fired (see Firings).
    fired: tuple[NDArray[np.uint64] | None, ...] = ()
    blocked: NDArray[np.bool_] | None = None  # by the audited detector, with no review
    threshold_segment: NDArray[np.int32] | None = None  # codes of its `threshold_by` column

    def __len__(self) -> int:
        return len(self.label)

    def cases(self, rows: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(rows) if self.count is None else self.count[rows].sum())

    def moments(self) -> NDArray[np.int64]:
        """Milliseconds since 1970. A row with no date comes last."""
        assert self.day is not None
        since = self.day * np.int64(MILLISECONDS_A_DAY)
        since = since if self.time_of_day is None else since + self.time_of_day
        return np.where(self.day == NO_DAY, np.iinfo(np.int64).max, since)

    def arrays(self, without: Sequence[str] = ()) -> list[NDArray[Any]]:
        values = (value for name, value in vars(self).items() if name not in without)
        fields = (value if isinstance(value, tuple) else (value,) for value in values)
        return [array for field in fields for array in field if array is not None]

    def take(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Batch":
        return _by_column([self], lambda columns: columns[0][rows])

    def pieces(self) -> Iterator["Batch"]:
        """Views of a long batch, short enough to work on in little memory. At least one."""
        starts = range(0, max(len(self), 1), _PIECE_ROWS)
        return (self.take(slice(start, start + _PIECE_ROWS)) for start in starts)

    def where(self, keep: NDArray[np.bool_]) -> "Batch":
        kept = np.count_nonzero(keep)
        if kept == len(self):
            return self
        # Finding the rows once pays when they are few; a dense mask copies in long runs.
        return self.take(np.flatnonzero(keep) if kept < 0.9 * len(self) else keep)


@dataclass(frozen=True)
class Cases:
    """The clean rows, for any number of passes, and what reading found out about them."""

    batches: Passes[Batch]
    rows: int
    days: range = range(0)  # from the first with a case to the last, since 1970
    segment_names: tuple[tuple[str, ...], ...] = ()  # for each segment column, by code
    version_names: tuple[str, ...] = ()
    stratum_names: tuple[str, ...] = ()
    threshold_segment_names: tuple[str, ...] = ()
    firings: tuple[Firings | None, ...] = ()  # for each detector that is a set of rules
    checked: Checked = field(default_factory=Checked)
    listed_ids: int | None = None  # distinct ids in the list of positives
    unmatched_ids: int | None = None  # those of them that match no row


def concatenate(batches: Sequence[Batch]) -> Batch:
    return _by_column(batches, np.concatenate)


def _by_column(batches: Sequence[Batch], combine: Callable[[Any], Any]) -> Batch:
    return Batch(*_combined([tuple(vars(batch).values()) for batch in batches], combine))


def _combined(columns: Sequence[Any], combine: Callable[[Any], Any]) -> Any:
    # Not a closure, whose cycle would keep every batch's mask until the collector runs.
    if isinstance(columns[0], tuple):
        return tuple(_combined(each, combine) for each in zip(*columns, strict=True))
    return None if columns[0] is None else combine(columns)
