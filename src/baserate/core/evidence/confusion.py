"""The four outcomes as they were seen, and as many cases as they stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from baserate.core.stats.arrays import Floats, Mask
from baserate.core.stats.rates import Counts, OperatingPoint, ratio

Rate = Literal["precision", "sensitivity", "false_positive_rate", "base_rate"]

# Each rate is the share that its first cells have of its first and second, by place in the table.
CELLS_OF: dict[Rate, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "precision": ((0,), (1,)),
    "sensitivity": ((0,), (2,)),
    "false_positive_rate": ((1,), (3,)),
    "base_rate": ((0, 2), (1, 3)),
}
RATES = tuple(CELLS_OF)
_SUMS = ("cases", "weight", "squares", "amount", "amount_squares")


@dataclass(frozen=True)
class WeightedCount:
    """A group of cases: how many were seen, and how many they stand for."""

    cases: float = 0.0
    weight: float = 0.0
    squares: float = 0.0  # of the weights
    amount: float = 0.0
    amount_squares: float = 0.0
    # When labels are a sample within strata, each stratum's total is known. This much of
    # `squares` then drops out of any rate that compares strata (Begg and Greenes).
    settled: float = 0.0

    def __add__(self, other: WeightedCount) -> WeightedCount:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return WeightedCount(*(a + b for a, b in pairs))

    def without(self, part: WeightedCount) -> WeightedCount:
        left = self.cases - part.cases, self.weight - part.weight, self.squares - part.squares
        return WeightedCount(*left) if min(left) > 0 else WeightedCount()

    def scaled(self, factor: float) -> WeightedCount:
        return WeightedCount(
            self.cases,
            self.weight * factor,
            self.squares * factor**2,
            self.amount * factor,
            self.amount_squares * factor**2,
            self.settled * factor**2,
        )

    @property
    def unit(self) -> float:
        """What the typical case of this group weighs, the heavy ones counting for more."""
        return ratio(self.squares, self.weight) or 0.0


@dataclass(frozen=True)
class BinSums:
    """A `WeightedCount` for each of many bins. Amounts are kept for positives only."""

    cases: Floats
    weight: Floats
    squares: Floats
    amount: Floats | None = None
    amount_squares: Floats | None = None

    @classmethod
    def of(cls, cells: Sequence[WeightedCount]) -> BinSums:
        columns = (np.array([getattr(cell, name) for cell in cells], float) for name in _SUMS)
        return cls(*columns)

    def scaled(self, by: Floats, money_by: Floats | None = None) -> BinSums:
        scaled = replace(self, weight=self.weight * by, squares=self.squares * by**2)
        if self.amount is None or self.amount_squares is None:
            return scaled
        by = by if money_by is None else money_by
        return replace(scaled, amount=self.amount * by, amount_squares=self.amount_squares * by**2)

    def without(self, part: BinSums) -> BinSums:
        # Summing in another order can leave a crumb of weight where no case is left.
        left = self.cases > part.cases
        return self.map(lambda a, b: np.maximum(a - b, 0) * left, part)

    def total(self, part: slice | int | Mask | tuple[Any, ...]) -> WeightedCount:
        columns = (getattr(self, name) for name in _SUMS)
        sums = (0.0 if column is None else float(column[part].sum()) for column in columns)
        return WeightedCount(*sums)

    def map(self, combine: Callable[..., Floats], *others: BinSums) -> BinSums:
        """Column by column. Without weights the first three are one array, combined once."""
        cases = combine(self.cases, *(other.cases for other in others))

        def column(name: str) -> Any:
            mine = getattr(self, name)
            if mine is None:
                return None
            if all(getattr(each, name) is each.cases for each in (self, *others)):
                return cases
            theirs = ((getattr(other, name), other.cases) for other in others)
            return combine(mine, *(0 * size if c is None else c for c, size in theirs))

        return replace(self, **{name: column(name) for name in _SUMS})


@dataclass(frozen=True)
class ConfusionTable:
    caught: WeightedCount = WeightedCount()
    false_alarms: WeightedCount = WeightedCount()
    missed: WeightedCount = WeightedCount()
    left_alone: WeightedCount = WeightedCount()

    @classmethod
    def of(cls, counts: Counts) -> ConfusionTable:
        return cls(*(WeightedCount(n, n, n) for n in vars(counts).values()))

    @property
    def cells(self) -> tuple[WeightedCount, WeightedCount, WeightedCount, WeightedCount]:
        return self.caught, self.false_alarms, self.missed, self.left_alone

    @property
    def by_class(self) -> tuple[WeightedCount, WeightedCount]:
        """The events, and the non-events."""
        return self.caught + self.missed, self.false_alarms + self.left_alone

    def __add__(self, other: ConfusionTable) -> ConfusionTable:
        return ConfusionTable(*(a + b for a, b in zip(self.cells, other.cells, strict=True)))

    def without(self, part: ConfusionTable) -> ConfusionTable:
        return ConfusionTable(*(a.without(b) for a, b in zip(self.cells, part.cells, strict=True)))

    def reweighted(self, events: float, non_events: float) -> ConfusionTable:
        factors = (events, non_events, events, non_events)
        return ConfusionTable(*(c.scaled(f) for c, f in zip(self.cells, factors, strict=True)))

    def class_factors(self, population: float, base_rate: float | None) -> tuple[float, float]:
        """What to multiply events and non-events by to give this population at this base rate."""
        weighted = self.weighted
        if base_rate is None:
            return (ratio(population, weighted.cases) or 1.0,) * 2
        events = ratio(population * base_rate, weighted.events)
        non_events = ratio(population * (1 - base_rate), weighted.non_events)
        # A class that is absent here, but not from every period, scales like the other.
        return events or non_events or 1.0, non_events or events or 1.0

    def sides(self, rate: Rate) -> tuple[WeightedCount, ...]:
        """The cases that count towards a rate, and those that count against it."""
        cells = self.cells
        return tuple(sum((cells[at] for at in side), WeightedCount()) for side in CELLS_OF[rate])

    def rate(self, name: Rate) -> float | None:
        hits, others = (sum(self.cells[at].weight for at in side) for side in CELLS_OF[name])
        return ratio(hits, hits + others)

    @property
    def counts(self) -> Counts:
        return Counts(*(round(cell.cases) for cell in self.cells))

    @property
    def weighted(self) -> Counts:
        return Counts(*(cell.weight for cell in self.cells))

    @property
    def point(self) -> OperatingPoint:
        """A rate with no cases behind it counts as zero here, where it multiplies no cases."""
        return OperatingPoint(
            self.rate("sensitivity") or 0.0, self.rate("false_positive_rate") or 0.0
        )

    @property
    def amount_share(self) -> float | None:
        """The share of the events' money that is caught."""
        return ratio(self.caught.amount, self.caught.amount + self.missed.amount)
