"""A score's bins: the cases in each, where each starts, and how a person would type that."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.confusion import BinSums, WeightedCount
from baserate.core.stats.arrays import Floats, Indices


@dataclass(frozen=True)
class ProbabilitySums:
    """Weighted sums over the negatives' scores; the positives' follow from the cuts."""

    by_bin: Floats
    squared: float
    out_of: int = 1  # what the scores were divided by


@dataclass(frozen=True)
class ScoreTally:
    """Cases counted against cut points, with scores turned so that higher is riskier.

    The cuts are the positives' distinct scores and the calibration bands' edges. Bin 0 lies
    below every cut; bin i starts at cuts[i - 1] and ends just short of the next.
    """

    cuts: NDArray[np.floating]
    negated: bool
    positives: BinSums
    negatives: BinSums
    tied_negatives: BinSums  # those exactly on the cut that starts their bin
    alerted_positives: BinSums  # those the audited detector flags today
    alerted_negatives: BinSums
    highest: NDArray[np.floating]  # the top score in each bin
    probabilities: ProbabilitySums | None  # None unless every score lies between 0 and 1
    percentages: ProbabilitySums | None = None  # the same for scores from 0 to 100

    @property
    def has_both_classes(self) -> bool:
        return bool(self.positives.cases.any() and self.negatives.cases.any())

    def left_alone(self, part: slice | int) -> WeightedCount:
        """The non-events in these bins that the audited detector does not flag."""
        return self.negatives.total(part).without(self.alerted_negatives.total(part))


@dataclass(frozen=True)
class CutPoints:
    """Bin 0 lies below every cut, and bin i starts at cuts[i - 1]. Higher is riskier."""

    cuts: NDArray[np.floating]
    highest: NDArray[np.floating]  # the top score in each bin
    negated: bool = False

    def exact(self, bin: int) -> float:
        return self._as_written(float(str(self.cuts[bin - 1])))

    def short(self, bin: int) -> float:
        """The threshold with the fewest digits that flags exactly this bin and those above."""
        cut, below = self.cuts[bin - 1], self.highest[:bin].max()
        for digits in range(2, 17) if np.isfinite(cut) else ():
            short = float(Context(digits, ROUND_FLOOR).create_decimal(Decimal(str(cut))))
            with np.errstate(over="ignore"):
                if below < cut.dtype.type(short) <= cut:
                    return self._as_written(short)
        return self.exact(bin)

    def _as_written(self, turned: float) -> float:
        return 0.0 - turned if self.negated else 0.0 + turned  # never -0.0


def cut_points(scores: ScoreTally, most: int) -> tuple[CutPoints, Indices]:
    """At most so many of the positives' scores, and the tally's bin at which each starts."""
    events = scores.positives.cases
    starts = np.r_[0, spread_over(events, most)]
    starts = starts[np.r_[True, starts[1:] > 0]]
    highest = np.maximum.reduceat(scores.highest, starts)
    return CutPoints(scores.cuts[starts[1:] - 1], highest, scores.negated), starts


def spread_over(counts: Floats, most: int) -> Indices:
    """The entries that hold any, or `most` of them: denser at the ends, where optima often lie."""
    filled = np.flatnonzero(counts)
    if len(filled) <= most:
        return filled
    passed = np.cumsum(counts[filled])
    shares = np.sin(np.linspace(0, np.pi / 2, most)) ** 2
    return np.take(filled, np.unique(np.searchsorted(passed[:-1], shares * passed[-1])))
