"""What the headline number says, and what it leaves out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.outcome import outcome_of
from baserate.core.evidence.kinds import StatedRates
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.inputs import Claim, ClaimName
from baserate.core.stats.bayes import expected_counts
from baserate.core.stats.proportion import Interval
from baserate.core.stats.rates import SLACK, OperatingPoint, ratio

ClaimFinding = Literal[
    "holds", "within_noise", "within_rounding", "overstated", "understated", "unknown"
]

_BLIND_TO_MISSES = ("precision", "specificity")


@dataclass(frozen=True)
class CheckedClaim:
    name: ClaimName
    claimed: float
    actual: float | None
    finding: ClaimFinding


@dataclass(frozen=True)
class NoDetector:
    accuracy: float | None
    cost: float | None


class Ranking(NamedTuple):
    """Detectors' names, best first. Catches disagree when a more accurate one catches less."""

    by_accuracy: tuple[str, ...]
    disagreement: tuple[str, str] | None  # the more accurate, and the one that catches more


def check_claim(claim: Claim, detector: DetectorAudit, conditions: Conditions) -> CheckedClaim:
    """A claim holds if the true figure rounds to it at the digits it was stated with.

    It fails only if neither chance nor the rounding of stated rates can bear it out.
    """
    actual, interval = _figure(claim.name, detector, conditions)
    half_digit = 0.5 * 10.0**-claim.decimals * (1 + SLACK)
    low, high = _rounding_range(claim.name, detector, conditions) or (math.inf, -math.inf)
    finding: ClaimFinding
    if actual is None:
        finding = "unknown"
    elif abs(actual - claim.value) <= half_digit:
        finding = "holds"
    elif interval and interval[0] <= claim.value <= interval[1]:
        finding = "within_noise"
    elif low - half_digit <= claim.value <= high + half_digit:
        finding = "within_rounding"
    else:
        finding = "overstated" if claim.value > actual else "understated"
    # Unreported misses can sink a claim that counts them, and never save one.
    if detector.sensitivity_at_most and claim.name not in _BLIND_TO_MISSES:
        finding = "overstated" if finding == "overstated" else "unknown"
    return CheckedClaim(claim.name, claim.value, actual, finding)


def no_detector(conditions: Conditions) -> NoDetector:
    if conditions.base_rate is None:
        return NoDetector(None, None)
    return NoDetector(1 - conditions.base_rate, outcome_of(conditions, OperatingPoint(0, 0)).cost)


def rank(detectors: Sequence[DetectorAudit]) -> Ranking | None:
    rivals = [d for d in detectors if d.accuracy is not None and not d.second_stage_only]
    if len(rivals) < 2:
        return None
    by_accuracy = sorted(rivals, key=lambda d: -(d.accuracy or 0))
    by_catches = sorted(rivals, key=lambda d: -d.outcome.point.sensitivity)
    disagreements = (
        (accurate.name, catcher.name)
        for accurate in by_accuracy
        for catcher in by_catches
        if (accurate.accuracy or 0) > (catcher.accuracy or 0) + SLACK
        and catcher.outcome.point.sensitivity > accurate.outcome.point.sensitivity + SLACK
    )
    return Ranking(tuple(d.name for d in by_accuracy), next(disagreements, None))


def _rounding_range(
    name: ClaimName, detector: DetectorAudit, conditions: Conditions
) -> Interval | None:
    points = detector.basis.rounding if isinstance(detector.basis, StatedRates) else ()
    figures = [_figure_at(name, conditions.known_base_rate, point) for point in points]
    known = [figure for figure in figures if figure is not None]
    return (min(known), max(known)) if known else None


def _figure_at(name: ClaimName, base_rate: float, point: OperatingPoint) -> float | None:
    shares = expected_counts(1, base_rate, point)
    return {
        "accuracy": shares.true_positives + shares.true_negatives,
        "precision": ratio(shares.true_positives, shares.alerts),
        "npv": ratio(shares.true_negatives, shares.cleared),
        "sensitivity": point.sensitivity,
        "specificity": 1 - point.false_positive_rate,
    }.get(name)


def _figure(
    name: ClaimName, detector: DetectorAudit, conditions: Conditions
) -> tuple[float | None, Interval | None]:
    s, f = detector.intervals.sensitivity, detector.intervals.false_positive_rate
    if name == "precision":
        return detector.precision, detector.intervals.precision
    if name == "npv":
        return detector.negative_predictive_value, detector.intervals.negative_predictive_value
    if name == "roc_auc":
        return detector.roc_auc, detector.intervals.roc_auc
    if name == "sensitivity":
        return detector.sensitivity, s
    if name == "specificity":
        rate = detector.false_positive_rate
        return None if rate is None else 1 - rate, f and (1 - f[1], 1 - f[0])
    p = conditions.base_rate
    if p is None or s is None or f is None:
        return detector.accuracy, None
    return detector.accuracy, (p * s[0] + (1 - p) * (1 - f[1]), p * s[1] + (1 - p) * (1 - f[0]))
