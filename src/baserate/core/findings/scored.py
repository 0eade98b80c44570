"""What a score adds: curves, calibration and the comparison of rivals."""

from collections.abc import Sequence
from dataclasses import replace

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.roc import roc_area, roc_interval
from baserate.core.evidence.scores import ScoreTally
from baserate.core.evidence.tally import DetectorTally, Tally
from baserate.core.findings.calibration import calibrate
from baserate.core.findings.comparison import Comparison, compare
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.net_benefit import net_benefit
from baserate.core.findings.precision_recall import PrecisionRecall, cheapest, precision_recall


def audit_scores(
    tally: Tally, conditions: Conditions, detectors: Sequence[DetectorAudit], risks: Sequence[float]
) -> tuple[tuple[DetectorAudit, ...], tuple[Comparison, ...]]:
    detectors, comparisons = list(detectors), []
    scored = {at: tallied.scores for at, tallied in tally.detectors.items() if tallied.scores}
    for position, scores in scored.items():
        seen, curve = _by_audited_flag(tally.detectors[position]), None
        # Before the curve is drawn up, so that their long arrays are not held at once.
        detector = _with_scores(detectors[position], scores, conditions, seen)
        if scores.has_both_classes and not detector.second_stage_only:
            curve = precision_recall(conditions, scores)
            if scores.probabilities:
                benefit = net_benefit(scores, conditions.known_base_rate, risks)
                detector = replace(detector, net_benefit=benefit)
            cases = None if position else tally.detectors[0].groups
            detector = replace(detector, cheapest=cheapest(curve, scores, cases))
            detector = _with_curve(detector, curve)
        detectors[position] = detector
        if pair := tally.detectors[position].pair:
            comparisons.append(
                compare(
                    detector.name, pair, scores, curve, max(len(scored) - 1, 1), conditions.design
                )
            )
    return tuple(detectors), tuple(comparisons)


def _by_audited_flag(tallied: DetectorTally) -> ConfusionTable:
    return tallied.pair.audited if tallied.pair else tallied.observed


def _with_scores(
    detector: DetectorAudit,
    scores: ScoreTally,
    conditions: Conditions,
    seen: ConfusionTable,
) -> DetectorAudit:
    chances = scores.probabilities or scores.percentages
    has_curve = scores.has_both_classes and not detector.second_stage_only
    if chances and (has_curve or not conditions.has_both_classes):
        calibration = calibrate(
            scores,
            chances,
            conditions.known_base_rate,
            conditions.design,
            detector.sensitivity_at_most,
        )
        detector = replace(detector, calibration=calibration)
    if scores.has_both_classes:
        area, variance = roc_area(scores, conditions.design)
        interval = roc_interval(area, variance, seen, conditions.design)
        intervals = replace(detector.intervals, roc_auc=interval)
        detector = replace(detector, roc_auc=area, intervals=intervals)
    return detector


def _with_curve(detector: DetectorAudit, curve: PrecisionRecall) -> DetectorAudit:
    precision, rare = curve.average_precision, curve.conditions.known_base_rate < 0.1
    return replace(
        detector,
        average_precision=precision,
        roc_flatters=rare and (detector.roc_auc or 0.0) > 0.9 and precision < 0.8,
        sketch=curve.sketch(),
    )
