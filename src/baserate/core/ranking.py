"""How well a score orders the cases: ROC area and DeLong's variance, from the tally alone."""

import math

import numpy as np

from baserate.core.observed import Mass
from baserate.core.tally import Floats, RankGap, ScoreTally
from baserate.core.uncertainty import Z95, Interval, normal_p_value


def negative_placements(positives: Floats) -> tuple[Floats, Floats]:
    """For a negative inside each step, and one on its cut: the share of positives above it."""
    at_or_above = np.cumsum(positives[::-1])[::-1]
    above = (at_or_above - positives) / at_or_above[0]
    return above, above + positives / (2 * at_or_above[0])


def positive_placements(negatives: Floats, tied: Floats) -> Floats:
    """For a positive in each step: the share of negatives below it. A tie counts half."""
    up_to = np.cumsum(negatives)
    placements: Floats = (up_to - negatives + tied / 2) / up_to[-1]
    return placements


def roc_area(scores: ScoreTally) -> tuple[float, Interval | None]:
    """The area with the interval of DeLong, DeLong and Clarke-Pearson (1988)."""
    positives, negatives, tied = scores.positives, scores.negatives, scores.tied_negatives
    placed = positive_placements(negatives.weight, tied.weight)
    area = min(float((positives.weight * placed).sum() / positives.weight.sum()), 1.0)
    inside, on_cut = negative_placements(positives.weight)
    spreads = (
        (positives.squares * (placed - area) ** 2).sum(),
        ((negatives.squares - tied.squares) * (inside - area) ** 2).sum()
        + (tied.squares * (on_cut - area) ** 2).sum(),
    )
    variance = sum(
        _variance_of_mean(float(spread), Mass(float(side.cases.sum()), float(side.weight.sum())))
        for spread, side in zip(spreads, (positives, negatives), strict=True)
    )
    if not 1e-24 < variance < math.inf:
        return area, None
    margin = Z95 * math.sqrt(variance)
    return area, (max(area - margin, 0.0), min(area + margin, 1.0))


def paired_difference(positives: RankGap, negatives: RankGap) -> tuple[float, float | None]:
    """The difference between two ROC areas on the same cases, and its two-sided p-value."""
    difference = positives.gap / positives.mass.weight
    variance = sum(
        _variance_of_mean(
            side.squares_gap_squared
            - 2 * difference * side.squares_gap
            + difference**2 * side.mass.squares,
            side.mass,
        )
        for side in (positives, negatives)
    )
    if not 1e-24 < variance < math.inf:
        return difference, 1.0 if abs(difference) < 1e-12 else None
    return difference, normal_p_value(difference / math.sqrt(variance))


def _variance_of_mean(spread: float, mass: Mass) -> float:
    if mass.cases < 2:
        return math.inf
    return spread / mass.weight**2 * mass.cases / (mass.cases - 1)
