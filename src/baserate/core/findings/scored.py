"""What a score adds: curves, calibration and the comparison of rivals."""

from collections.abc import Sequence
from dataclasses import replace

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.roc import roc_area, roc_interval
from baserate.core.evidence.scores import ScoreTally
from baserate.core.evidence.tally import Tally
from baserate.core.findings.calibration import calibrate
from baserate.core.findings.comparison import Comparison, compare
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.net_benefit import net_benefit
from baserate.core.findings.precision_recall import cheapest, precision_recall

_BARELY_RANKS = 0.6  # the ROC area
_THIN = 0.2  # a range of the area this wide condemns nothing
_BARELY_LIFTS = 1.5  # the odds of the average precision, over those of the base rate


def audit_scores(
    tally: Tally, conditions: Conditions, detectors: Sequence[DetectorAudit], risks: Sequence[float]
) -> tuple[tuple[DetectorAudit, ...], tuple[Comparison, ...]]:
    detectors, comparisons, design = list(detectors), [], conditions.design
    scored = {at: tallied.scores for at, tallied in tally.detectors.items() if tallied.scores}
    for position, scores in scored.items():
        pair, curve = tally.detectors[position].pair, None
        seen = pair.audited if pair else tally.detectors[position].observed
        # Before the curve is drawn up, so that their long arrays are not held at once.
        detector = _with_scores(detectors[position], scores, conditions, seen)
        if scores.has_both_classes and not detector.second_stage_only:
            curve = precision_recall(conditions, scores)
            cases = None if position else tally.detectors[0].groups
            precision, base_rate = curve.average_precision, conditions.known_base_rate
            detector = replace(
                detector,
                average_precision=precision,
                roc_flatters=base_rate < 0.1 and (detector.roc_auc or 0) > 0.9 and precision < 0.8,
                score_is_useless=_is_useless(detector, precision, tally, conditions),
                sketch=curve.sketch(),
                cheapest=cheapest(curve, scores, cases),
                net_benefit=net_benefit(scores, base_rate, risks) if scores.probabilities else (),
            )
        detectors[position] = detector
        if pair:
            rivals = max(len(scored) - 1, 1)
            comparisons.append(compare(detector.name, pair, scores, curve, rivals, design))
    return tuple(detectors), tuple(comparisons)


def _is_useless(
    detector: DetectorAudit, precision: float, tally: Tally, conditions: Conditions
) -> bool:
    """The area alone would overlook top scores that are telling, or that nobody checked."""
    (low, high), p = detector.intervals.roc_auc or (0, 1), conditions.known_base_rate
    if tally.unchecked_alerts or (conditions.blocking and conditions.blocking.unseen.cases):
        return False
    flat = precision * (1 - p) < _BARELY_LIFTS * p * (1 - precision)
    return flat and high < min(_BARELY_RANKS, low + _THIN)


def _with_scores(
    detector: DetectorAudit, scores: ScoreTally, conditions: Conditions, seen: ConfusionTable
) -> DetectorAudit:
    chances = scores.probabilities or scores.percentages
    has_curve = scores.has_both_classes and not detector.second_stage_only
    if chances and (has_curve or not conditions.has_both_classes):
        base_rate, by_complaint = conditions.known_base_rate, detector.sensitivity_at_most
        calibration = calibrate(scores, chances, base_rate, conditions.design, by_complaint)
        detector = replace(detector, calibration=calibration)
    if scores.has_both_classes:
        area, variance = roc_area(scores, conditions.design)
        interval = roc_interval(area, variance, seen, conditions.design)
        intervals = replace(detector.intervals, roc_auc=interval)
        detector = replace(detector, roc_auc=area, intervals=intervals)
    return detector
