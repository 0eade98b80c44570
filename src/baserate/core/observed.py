"""The four outcomes as they were seen, with what their uncertainty needs to know of sampling."""

from dataclasses import dataclass

from baserate.core.point import Counts, OperatingPoint, ratio
from baserate.core.uncertainty import Share


@dataclass(frozen=True)
class Mass:
    """A group of cases: how many were seen, and how many they stand for."""

    cases: float = 0.0
    weight: float = 0.0
    squares: float = 0.0  # of the weights: the variance of `weight`
    amount: float = 0.0
    amount_squares: float = 0.0
    # When labels are a sample within the flagged and the unflagged, those two totals are known.
    # This much of `squares` then drops out of any share that compares them (Begg and Greenes).
    settled: float = 0.0

    def __add__(self, other: "Mass") -> "Mass":
        return Mass(
            self.cases + other.cases,
            self.weight + other.weight,
            self.squares + other.squares,
            self.amount + other.amount,
            self.amount_squares + other.amount_squares,
            self.settled + other.settled,
        )

    def without(self, part: "Mass") -> "Mass":
        if part.cases >= self.cases:
            return Mass()
        return Mass(self.cases - part.cases, self.weight - part.weight, self.squares - part.squares)

    def scaled(self, factor: float) -> "Mass":
        return Mass(
            self.cases,
            self.weight * factor,
            self.squares * factor**2,
            self.amount * factor,
            self.amount_squares * factor**2,
            self.settled * factor**2,
        )

    @property
    def unit(self) -> float:
        """What one case of this group stands for; zero if it is empty."""
        return ratio(self.squares, self.weight) or 0.0


def share_of(hits: Mass, others: Mass, unit_if_empty: float = 0.0) -> Share:
    """The share that `hits` has of the two. An empty side could have held a case of any weight."""
    fallback = unit_if_empty or hits.unit or others.unit or 1.0
    hit_unit, other_unit = hits.unit or fallback, others.unit or fallback
    return Share(hits.weight / hit_unit, others.weight / other_unit, hit_unit / other_unit)


@dataclass(frozen=True)
class Observed:
    caught: Mass = Mass()
    false_alarms: Mass = Mass()
    missed: Mass = Mass()
    left_alone: Mass = Mass()

    @classmethod
    def of(cls, counts: Counts) -> "Observed":
        return cls(*(Mass(n, n, n) for n in vars(counts).values()))

    @property
    def cells(self) -> tuple[Mass, Mass, Mass, Mass]:
        return self.caught, self.false_alarms, self.missed, self.left_alone

    def __add__(self, other: "Observed") -> "Observed":
        return Observed(*(a + b for a, b in zip(self.cells, other.cells, strict=True)))

    def without(self, part: "Observed") -> "Observed":
        return Observed(*(a.without(b) for a, b in zip(self.cells, part.cells, strict=True)))

    def reweighted(self, events: float, non_events: float) -> "Observed":
        factors = (events, non_events, events, non_events)
        return Observed(*(cell.scaled(f) for cell, f in zip(self.cells, factors, strict=True)))

    def class_factors(self, population: float, base_rate: float) -> tuple[float, float]:
        """What to multiply events and non-events by to give this population at this base rate."""
        weighted = self.weighted
        return (
            ratio(population * base_rate, weighted.events) or 1.0,
            ratio(population * (1 - base_rate), weighted.non_events) or 1.0,
        )

    @property
    def counts(self) -> Counts:
        return Counts(*(round(cell.cases) for cell in self.cells))

    @property
    def weighted(self) -> Counts:
        return Counts(*(cell.weight for cell in self.cells))

    @property
    def point(self) -> OperatingPoint:
        """A rate with no cases behind it counts as zero here, where it multiplies no cases."""
        weighted = self.weighted
        return OperatingPoint(
            ratio(weighted.true_positives, weighted.events) or 0.0,
            ratio(weighted.false_positives, weighted.non_events) or 0.0,
        )

    @property
    def precision(self) -> Share:
        return share_of(self.caught, self.false_alarms, self._unit_of_empty(0, 1))

    @property
    def sensitivity(self) -> Share:
        return share_of(*_unsettled(self.caught, self.missed), self._unit_of_empty(0, 2))

    @property
    def false_positive_rate(self) -> Share:
        return share_of(*_unsettled(self.false_alarms, self.left_alone), self._unit_of_empty(1, 3))

    @property
    def base_rate(self) -> Share:
        return share_of(self.caught + self.missed, self.false_alarms + self.left_alone)

    @property
    def accuracy(self) -> Share:
        return share_of(self.caught + self.left_alone, self.false_alarms + self.missed)

    def _unit_of_empty(self, first: int, second: int) -> float:
        """What a case in whichever of the two cells is empty would have weighed.

        Sampling goes by class or by flag, so the other three cells tell.
        """
        units = [cell.unit for cell in self.cells]
        empty = second if units[first] else first
        same_class, same_flag, opposite = units[empty ^ 2], units[empty ^ 1], units[empty ^ 3]
        if same_class and same_flag and opposite:
            return same_class * same_flag / opposite
        return max(same_class, same_flag)


def _unsettled(first: Mass, second: Mass) -> tuple[Mass, Mass]:
    return (
        Mass(first.cases, first.weight, first.squares - first.settled),
        Mass(second.cases, second.weight, second.squares - second.settled),
    )
