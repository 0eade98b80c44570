"""Precision and sensitivity at every threshold of a score, and the cheapest of them."""

from dataclasses import dataclass

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.candidates import block_cutoff
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.curve import lowest
from baserate.core.decision.tuning import THOROUGH, best_curve
from baserate.core.evidence.groups import CaseGroups, Codes
from baserate.core.evidence.scores import CutPoints, ScoreTally
from baserate.core.stats.arrays import Floats
from baserate.core.stats.rates import SLACK

_POINTS_DRAWN = 120
_PRICED_AT_ONCE = 1 << 16  # thresholds


@dataclass(frozen=True)
class Cheapest:
    threshold: float | None  # None when flagging nothing wins
    cost: float
    block_threshold: float | None = None


@dataclass(frozen=True)
class PrecisionRecall:
    """One entry for each of the positives' distinct scores, from strict to loose."""

    conditions: Conditions
    bins: Codes
    sensitivity: Floats
    caught: Floats
    alerts: Floats

    @property
    def average_precision(self) -> float:
        """The step sum; a trapezoid would flatter."""
        # Summing what is lost keeps a perfect ranking at exactly 1.
        lost = np.diff(self.sensitivity, prepend=0.0) * (1 - self.caught / self.alerts)
        return 1 - float(lost.sum())

    def sketch(self) -> tuple[tuple[float, float], ...]:
        """Enough pairs of sensitivity and precision to draw the curve."""
        kept = drawn(len(self.bins))
        precision = self.caught[kept] / self.alerts[kept]
        return tuple(zip(self.sensitivity[kept].tolist(), precision.tolist(), strict=True))


def precision_recall(conditions: Conditions, scores: ScoreTally) -> PrecisionRecall:
    bins = np.flatnonzero(scores.positives.weight)[::-1]
    sensitivity = _share_flagged(scores.positives.weight, bins)
    caught = sensitivity * conditions.events
    alerts = _share_flagged(scores.negatives.weight, bins) * conditions.non_events + caught
    return PrecisionRecall(conditions, bins, sensitivity, caught, alerts)


def drawn(count: int) -> Codes:
    return np.unique(np.linspace(0, count - 1, min(count, _POINTS_DRAWN)).round().astype(np.intp))


def cheapest(
    curve: PrecisionRecall, scores: ScoreTally, cases: CaseGroups | None
) -> Cheapest | None:
    """The optimum among the thresholds that fit the capacity.

    `cases` are the audited detector's, and are needed where it blocks or the queue has peaks.
    """
    conditions, costs = curve.conditions, curve.conditions.costs
    if costs is None:
        return None
    nothing = pricing.bill_of(costs, conditions.events, conditions.event_amount, 0.0, 0.0).total
    found = Cheapest(None, np.inf)
    if cases and cases.cut_points and (conditions.blocking or cases.room is not None):
        queued = best_curve(conditions, cases, THOROUGH, lambda curve: curve.fits)
        if (index := lowest(queued.cost, queued.fits)) is not None:
            bin = queued.policy(index).bin
            assert isinstance(bin, int)
            blocks = block_cutoff(conditions, cases, queued.blocks)
            found = Cheapest(cases.cut_points.exact(bin), float(queued.cost[index]), blocks)
    else:
        amounts = scores.positives.amount
        share = curve.sensitivity if amounts is None else _share_flagged(amounts, curve.bins)
        cost = np.empty(len(share))
        for start in range(0, len(share), _PRICED_AT_ONCE):
            part = slice(start, start + _PRICED_AT_ONCE)
            caught, alerts = curve.caught[part], curve.alerts[part]
            missed = (conditions.events - caught, conditions.event_amount * (1 - share[part]))
            cost[part] = pricing.bill_of(costs, *missed, caught, alerts - caught).total
        if (index := lowest(cost, np.asarray(pricing.fits(conditions, curve.alerts)))) is not None:
            points = CutPoints(scores.cuts, scores.highest, scores.negated)
            found = Cheapest(points.exact(int(curve.bins[index])), float(cost[index]))
    return found if found.cost < nothing * (1 - SLACK) else Cheapest(None, nothing)


def _share_flagged(by_bin: Floats, bins: Codes) -> Floats:
    flagged = np.cumsum(by_bin[::-1])[::-1]
    shares: Floats = flagged[bins] / (flagged[0] or 1.0)
    return shares
