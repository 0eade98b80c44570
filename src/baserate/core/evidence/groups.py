"""Cases in groups that no policy can tell apart: what every policy is tuned and tried on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.confusion import BinSums, ConfusionTable
from baserate.core.evidence.scores import CutPoints, ScoreTally, cut_points
from baserate.core.stats.arrays import Floats, Mask
from baserate.core.stats.rates import ratio

CLEAR, REVIEW, BLOCK = 0, 1, 2
Actions = NDArray[np.int8]
Codes = NDArray[np.intp]

_MOST_THRESHOLDS = 100_000
_COLUMNS = (
    "event", "today", "signal", "flag", "rank", "today_rank", "segment", "period", "span", "fold",
)  # fmt: skip


@dataclass(frozen=True)
class CaseGroups:
    """Columns with an entry for each group. One that the data does not call for is None."""

    event: Mask
    today: Actions  # what the audited detector does
    signal: Codes  # what a policy sees: a score's bin, a flag, a pattern of rules
    sums: BinSums
    flag: Actions | None = None  # what the signal's own detector does, if that is a rival
    # The place in a queue: twice the bin, and one more for a score above the bin's lowest.
    rank: Codes | None = None
    today_rank: Codes | None = None  # the same by the audited detector's score
    segment: Codes | None = None  # of `threshold_by`
    period: Codes | None = None  # in which the queue plays out
    span: Codes | None = None  # the period of the backtest
    fold: Codes | None = None  # related cases share one

    cut_points: CutPoints | None = None
    # For each period, how many times the stated capacity it has for these cases.
    room: Floats | None = None
    history: CaseGroups | None = None  # these and the other mature cases, as counted

    @cached_property
    def by_class(self) -> tuple[Floats, Floats]:
        """Each group's weight of events, and of non-events."""
        events = self.sums.weight * self.event
        return events, self.sums.weight - events

    @property
    def mean_amount(self) -> float:
        """Of the events."""
        amount = self.sums.amount
        return 0.0 if amount is None else float(amount.sum() / (self.by_class[0].sum() or 1.0))

    def table(self, flagged: Mask) -> ConfusionTable:
        cell = 2 * ~flagged + ~self.event
        sums = self.sums.map(lambda column: add_by(cell, column, 4))
        return ConfusionTable(*map(sums.total, range(4)))

    def where(self, keep: Mask) -> CaseGroups:
        rows = np.flatnonzero(keep)
        return self._changed(lambda column: column[rows], self.sums.map(lambda c: c[rows]))

    def merged_by(self, key: Codes) -> CaseGroups:
        """Groups with one key become one. Columns that differ within a key lose their meaning."""
        _, rows, places = np.unique(key, return_index=True, return_inverse=True)
        sums = self.sums.map(lambda column: add_by(places, column))
        return self._changed(lambda column: column[rows], sums)

    def by_audited_score(self) -> CaseGroups:
        assert self.today_rank is not None
        return replace(self, signal=self.today_rank >> 1, rank=self.today_rank, cut_points=None)

    def scaled(self, events: float, non_events: float) -> CaseGroups:
        before = self.sums.weight.sum()
        sums = self.sums.scaled(np.where(self.event, events, non_events))
        room = None if self.room is None else self.room * (sums.weight.sum() / before)
        return replace(self, sums=sums, room=room)

    def extended_to(self, audited: ConfusionTable, room: Floats | None) -> CaseGroups:
        """Let these stand for all the audited cases of their class and flag, with their `room`."""
        cells = zip(audited.cells, self.table(self.today != CLEAR).cells, strict=True)
        factors = [(ratio(a.weight, b.weight), ratio(a.amount, b.amount)) for a, b in cells]
        weight, money = np.array([[f or 1.0 for f in pair] for pair in factors]).T
        cell = 2 * (self.today == CLEAR) + ~self.event
        return replace(self, sums=self.sums.scaled(weight[cell], money[cell]), room=room)

    def among_alerts(self, audited: ConfusionTable, room: Floats | None = None) -> CaseGroups:
        """As a second stage meets the cases: it sees nothing in those that are cleared today."""
        alerts = self.where(self.today != CLEAR)
        folds = 1 if self.fold is None else int(self.fold.max(initial=0)) + 1
        cleared = BinSums.of([audited.missed, audited.left_alone] * folds).map(lambda c: c / folds)
        sums = alerts.sums.map(lambda own, others: np.r_[own, others], cleared)
        joined = alerts._changed(lambda column: np.pad(column, (0, 2 * folds)), sums)
        joined.event[-2 * folds :: 2] = True
        if joined.fold is not None:
            joined.fold[-2 * folds :] = np.arange(2 * folds) // 2
        return replace(joined, history=None).extended_to(
            audited, self.room if room is None else room
        )

    def halves(self, random: np.random.Generator) -> tuple[CaseGroups, CaseGroups]:
        """Related cases stay together. Groups are split, not rows, so order cannot matter."""
        folds = () if self.fold is None else np.flatnonzero(np.bincount(self.fold))
        if len(folds) > 1:
            share = np.isin(self.fold, random.permutation(folds)[::2]).astype(float)  # type: ignore[arg-type]
        else:
            cases = self.sums.cases
            share = random.binomial(cases.round().astype(np.int64), 0.5) / np.maximum(
                cases.round(), 1
            )
        return self._part(share), self._part(1 - share)

    def _part(self, share: Floats) -> CaseGroups:
        room = self.room
        if room is not None and self.period is not None:
            # The part gets as much of a period's capacity as it has of the period's cases.
            kept, all_ = (add_by(self.period, self.sums.cases * s, len(room)) for s in (share, 1))
            room = room * kept / np.maximum(all_, 1)
        part = replace(self, sums=self.sums.map(lambda column: column * share), room=room)
        return part.where(share > 0)

    def _changed(self, change: Callable[[Any], Any], sums: BinSums) -> CaseGroups:
        columns = ((name, getattr(self, name)) for name in _COLUMNS)
        return replace(self, sums=sums, **{n: change(c) for n, c in columns if c is not None})


def add_by(codes: NDArray[np.integer], values: Floats, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)


def groups_of_tables(alerts: ConfusionTable | None, cleared: ConfusionTable) -> CaseGroups:
    """From a flag's outcomes among today's alerts, and among the other cases."""
    cells = [*(alerts.cells if alerts else ()), *cleared.cells]
    at = np.arange(len(cells))
    today, flag = (at < len(cells) - 4).astype(np.int8), (at % 4 < 2).astype(np.int8)
    return CaseGroups(at % 2 == 0, today, flag.astype(np.intp), BinSums.of(cells), flag)


def groups_of_scores(scores: ScoreTally) -> CaseGroups:
    """Enough for one threshold on unrelated cases with no queue, at no further pass."""
    points, starts = cut_points(scores, _MOST_THRESHOLDS)
    sides = (scores.alerted_positives, scores.alerted_negatives, scores.positives, scores.negatives)
    caught, false_alarms, *everyone = (s.map(lambda c: np.add.reduceat(c, starts)) for s in sides)
    cleared = (a.without(b) for a, b in zip(everyone, (caught, false_alarms), strict=True))
    sums = caught.map(lambda *columns: np.concatenate(columns), false_alarms, *cleared)
    cell, bins = np.divmod(np.arange(len(sums.cases)), len(starts))
    every = CaseGroups(cell % 2 == 0, (cell < 2).astype(np.int8), bins, sums, cut_points=points)
    return every.where(sums.cases > 0)
