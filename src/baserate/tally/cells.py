"""Cases by group (a day, a segment's value), by stratum, by label and by the audited flag."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from baserate.core.evidence.batch import BLANK, NO, YES, Batch
from baserate.core.evidence.clusters import ClusterTables
from baserate.core.evidence.confusion import BinSums, ConfusionTable, WeightedCount
from baserate.core.evidence.passes import added
from baserate.core.inputs import Unlabelled
from baserate.core.stats.arrays import Floats
from baserate.tally.decisions import flags_of
from baserate.tally.sums import Bins, Sums

CELL_SHAPE = (3, 2)  # by label, in the order BLANK, NO, YES; then by flag
_CELLS = 6


@dataclass(frozen=True)
class Cells:
    labelled: ConfusionTable
    blank_alerts: WeightedCount
    blank_cleared: WeightedCount

    @classmethod
    def of(cls, count: Callable[[tuple[Any, ...]], WeightedCount]) -> Self:
        """`count` is given each cell's index into arrays whose last axes are label and flag."""
        caught, false_alarms, blank_alerts, missed, left_alone, blank_cleared = (
            count((..., label - BLANK, flag)) for flag in (YES, NO) for label in (YES, NO, BLANK)
        )
        labelled = ConfusionTable(caught, false_alarms, missed, left_alone)
        return cls(labelled, blank_alerts, blank_cleared)

    @property
    def blanks(self) -> WeightedCount:
        return self.blank_alerts + self.blank_cleared

    @property
    def alerts(self) -> WeightedCount:
        return self.labelled.caught + self.labelled.false_alarms + self.blank_alerts

    @property
    def cleared(self) -> WeightedCount:
        return self.labelled.missed + self.labelled.left_alone + self.blank_cleared

    @property
    def cases(self) -> float:
        return self.alerts.cases + self.cleared.cases

    @property
    def weight(self) -> float:
        return self.alerts.weight + self.cleared.weight

    def read_as(self, unlabelled: Unlabelled | None) -> "Cells":
        """With blanks counted as negatives, if that is what they mean."""
        if unlabelled != "negative":
            return self
        blanks = ConfusionTable(false_alarms=self.blank_alerts, left_alone=self.blank_cleared)
        return Cells(self.labelled + blanks, WeightedCount(), WeightedCount())


class CellCounter:
    """With strata, a case's bin is its group times their number, plus its stratum."""

    def __init__(self, groups: int, weighted: bool, strata: int = 1, amounts: bool = False) -> None:
        self.strata, size = strata, groups * strata * _CELLS
        self._all = Sums(size, weighted)
        self._events = Sums(size, weighted, amounts) if amounts else None

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """With all its cases in one group."""
        counter = cls(1, batch.weight is not None, amounts=batch.amount is not None)
        counter.add(None, batch)
        return counter

    def add(self, bins: Bins | None, batch: Batch) -> None:
        cells = (batch.label - BLANK) * 2 + flags_of(batch, 0)
        cells = cells if bins is None else bins * _CELLS + cells
        self._all.add(cells, batch)
        if self._events:
            self._events.add(cells, batch, np.flatnonzero(batch.label == YES))

    def __iadd__(self, other: Self) -> Self:
        self._all, self._events = added((self._all, self._events), (other._all, other._events))
        return self

    @property
    def cases(self) -> Floats:
        """By group, stratum, label and flag."""
        return self._all.sums.cases.reshape(-1, self.strata, *CELL_SHAPE)

    def filled(self) -> list[int]:
        """The groups that hold any case."""
        groups: list[int] = np.flatnonzero(self.cases.any(axis=(1, 2, 3))).tolist()
        return groups

    def between(self, first: int, last: int) -> BinSums:
        """The sum of these groups, both ends included, by stratum, label and flag."""
        sums, events = self._all.sums, (self._events or self._all).sums
        sums = replace(sums, amount=events.amount, amount_squares=events.amount_squares)
        return sums.map(lambda c: c.reshape(self.cases.shape)[first : last + 1].sum(axis=0))

    def cells(self, first: int, last: int) -> Cells:
        return Cells.of(self.between(first, last).total)

    def tables(self, unlabelled: Unlabelled | None, factors: Floats | float = 1.0) -> ClusterTables:
        """A table for each group, with each cell's cases scaled by its factor."""

        def by_cell(sums: Floats, scale: Floats | float) -> Floats:
            cells = (sums.reshape(self.cases.shape) * scale).sum(axis=1)
            blank, non_events, events = cells.transpose(1, 0, 2)
            non_events = non_events + blank if unlabelled == "negative" else non_events
            return np.column_stack([events[:, 1], non_events[:, 1], events[:, 0], non_events[:, 0]])

        sums = self._all.sums
        return ClusterTables(by_cell(sums.weight, factors), by_cell(sums.squares, factors**2))
