"""The phases that need scores: the only door to NumPy, which rates and counts never open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from baserate.core import curve as curves
from baserate.core.calibration import calibrate
from baserate.core.comparison import Comparison, compare
from baserate.core.detectors import DetectorAudit
from baserate.core.holdout import held_out_saving
from baserate.core.observed import Observed
from baserate.core.options import Option
from baserate.core.ranking import roc_area, roc_interval
from baserate.core.setting import Setting, among_alerts
from baserate.core.tally import DetectorTally, ScoreTally, Tally
from baserate.core.thresholds import Thresholds, threshold_menu


@dataclass(frozen=True)
class Scored:
    detectors: tuple[DetectorAudit, ...]
    options: tuple[Option, ...]
    thresholds: Thresholds | None
    comparisons: tuple[Comparison, ...]


def audit_scores(
    tally: Tally, setting: Setting, detectors: Sequence[DetectorAudit], options: Sequence[Option]
) -> Scored:
    """Add what the scores tell to the detectors and to the options, the first of which is today."""
    detectors, options = list(detectors), list(options)
    scored = {at: tallied.scores for at, tallied in tally.detectors.items() if tallied.scores}
    thresholds, comparisons = None, []
    for position, scores in scored.items():
        detector = detectors[position]
        curve = None
        if _has_both_classes(scores) and not detector.second_stage_only:
            curve = curves.curve_of(scores.positives, scores.negatives, setting)
        seen = _by_audited_flag(tally.detectors[position])
        detectors[position] = _with_scores(detector, scores, curve, setting, seen)
        if pair := tally.detectors[position].pair:
            comparisons.append(compare(detector.name, pair, scores, curve, max(len(scored) - 1, 1)))
        if curve and position == 0:
            thresholds = threshold_menu(curve, scores, detector, options[0])
            options += [o for o in thresholds.menu if o.kind == "threshold"]
        elif detector.threshold_picked and setting.has_goal and _has_both_classes(scores):
            options = _judged_held_out(options, detector, scores, setting, tally)
    return Scored(tuple(detectors), tuple(options), thresholds, tuple(comparisons))


def _judged_held_out(
    options: list[Option], rival: DetectorAudit, scores: ScoreTally, setting: Setting, tally: Tally
) -> list[Option]:
    """A rival's threshold was tuned on these cases, so its plain saving would flatter it."""
    kind = "detector"
    if rival.second_stage_only:
        kind, setting = "second_opinion", among_alerts(setting, tally.detectors[0].observed)
    saving = held_out_saving(scores, setting)
    return [
        replace(o, saving=saving, few_cases=o.few_cases or saving is None)
        if (o.kind, o.name) == (kind, rival.name)
        else o
        for o in options
    ]


def _by_audited_flag(tallied: DetectorTally) -> Observed:
    return tallied.pair.audited if tallied.pair else tallied.observed


def _has_both_classes(scores: ScoreTally) -> bool:
    return bool(scores.positives.cases.any() and scores.negatives.cases.any())


def _with_scores(
    detector: DetectorAudit,
    scores: ScoreTally,
    curve: curves.Curve | None,
    setting: Setting,
    seen: Observed,
) -> DetectorAudit:
    if scores.probabilities and (curve or not setting.has_both_classes):
        calibration = calibrate(scores, scores.probabilities, setting.base_rate)
        detector = replace(detector, calibration=calibration)
    if _has_both_classes(scores):
        area, variance = roc_area(scores)
        interval = roc_interval(area, variance, seen, setting.corrected)
        intervals = replace(detector.intervals, roc_auc=interval)
        detector = replace(detector, roc_auc=area, intervals=intervals)
    if curve is None:
        return detector
    return replace(
        detector,
        average_precision=curves.average_precision(curve),
        cheapest=curves.cheapest(curve, scores),
        sketch=curves.sketch(curve),
    )
