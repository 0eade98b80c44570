"""How well a score orders the cases: ROC area and DeLong's variance, from the tally alone."""

import math
from collections.abc import Iterable

import numpy as np

from baserate.core.evidence.confusion import ConfusionTable, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pair import RankGap
from baserate.core.evidence.scores import ScoreTally
from baserate.core.stats.arrays import Floats
from baserate.core.stats.proportion import Z95, Interval, normal_p_value

_MODEL_COUNTS_AS = 100  # cases, against the variance that the sample itself shows


def negative_placements(positives: Floats) -> tuple[Floats, Floats]:
    """For a negative inside each bin, and one on its cut: the share of positives above it."""
    at_or_above = np.cumsum(positives[::-1])[::-1]
    above = (at_or_above - positives) / at_or_above[0]
    return above, above + positives / (2 * at_or_above[0])


def positive_placements(negatives: Floats, tied: Floats) -> Floats:
    """For a positive in each bin: the share of negatives below it. A tie counts half."""
    up_to = np.cumsum(negatives)
    placements: Floats = (up_to - negatives + tied / 2) / up_to[-1]
    return placements


def roc_area(scores: ScoreTally, design: SamplingDesign) -> tuple[float, float]:
    """The area, and its variance by DeLong, DeLong and Clarke-Pearson (1988)."""
    positives, negatives, tied = scores.positives, scores.negatives, scores.tied_negatives
    placed = positive_placements(negatives.weight, tied.weight)
    area = min(float((positives.weight * placed).sum() / positives.weight.sum()), 1.0)
    inside, on_cut = negative_placements(positives.weight)
    spreads = (
        (positives.squares * (placed - area) ** 2).sum(),
        ((negatives.squares - tied.squares) * (inside - area) ** 2).sum()
        + (tied.squares * (on_cut - area) ** 2).sum(),
    )
    sides = (side.total(slice(None)) for side in (positives, negatives))
    return area, _variance(zip(map(float, spreads), sides, strict=True), design)


def roc_interval(
    area: float, variance: float, audited: ConfusionTable, design: SamplingDesign
) -> Interval:
    """`audited` holds the same cases by the audited detector's flag, which sampling may follow."""
    _, false_alarm, miss, _ = design.units(audited)
    # The area is lost on missed events and on false alarms, so their weights count most.
    events, non_events = (
        max(side.weight / max(side.unit, error) / effect, 1.0)
        for side, error, effect in zip(
            audited.by_class, (miss, false_alarm), _effects(design), strict=True
        )
    )
    return _score_interval(area, variance, events, non_events)


def _score_interval(area: float, variance: float, events: float, non_events: float) -> Interval:
    """Every area from which the observed one is within noise (after Newcombe, 2006).

    A symmetric interval is too short while the area hangs on a few badly ranked cases.
    The model's variance is raised to DeLong's, or lowered towards it as the cases allow.
    """

    def modelled(a: float) -> float:
        shape = (1 - a) / (2 - a) + a / (1 + a)
        return a * (1 - a) * (1 + ((events + non_events) / 2 - 1) * shape) / (events * non_events)

    scale = 1.0
    if 0 < area < 1 and variance < math.inf:
        seen, cases = variance / modelled(area), min(events, non_events)
        scale = max(seen, (seen * cases + _MODEL_COUNTS_AS) / (cases + _MODEL_COUNTS_AS))

    def end(outside: float) -> float:
        inside = area
        for _ in range(60):
            middle = (inside + outside) / 2
            if (middle - area) ** 2 <= Z95**2 * scale * modelled(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return end(0.0), end(1.0)


def paired_difference(
    positives: RankGap, negatives: RankGap, design: SamplingDesign
) -> tuple[float, float | None]:
    """The difference between two ROC areas on the same cases, and its two-sided p-value."""
    difference = positives.gap / positives.total.weight

    def spread(side: RankGap) -> float:
        around_zero = side.squares_gap_squared - 2 * difference * side.squares_gap
        return around_zero + difference**2 * side.total.squares

    variance = _variance(((spread(side), side.total) for side in (positives, negatives)), design)
    if not 1e-24 < variance < math.inf:
        return difference, 1.0 if abs(difference) < 1e-12 else None
    return difference, normal_p_value(difference / math.sqrt(variance))


def _variance(spreads: Iterable[tuple[float, WeightedCount]], design: SamplingDesign) -> float:
    """Of a mean placement, from the events' spread about it and then the non-events'."""
    return sum(
        math.inf if side.cases < 2 else effect * spread / side.weight**2 / (1 - 1 / side.cases)
        for (spread, side), effect in zip(spreads, _effects(design), strict=True)
    )


def _effects(design: SamplingDesign) -> tuple[float, float]:
    return design.effects.ranking, design.effects.false_positive_rate
