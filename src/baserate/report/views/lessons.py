"""Which way each lesson comes out for this audit, so that its template only has to word it."""

from dataclasses import dataclass
from typing import Literal

from baserate.core.audit import Audit
from baserate.report.formatting import percent

Accuracy = Literal["same", "worse", "almost_same", "high_anyway", "below_everything", "better"]

_UNCOMMON = 0.2  # below this base rate, flagging nothing scores well
_SMALL_RATE = 0.1
_TELLING_RATIO = 1.1


@dataclass(frozen=True)
class Lessons:
    accuracy: Accuracy  # beside flagging nothing
    uncommon: bool
    rare_mistakes_add_up: bool  # a small false-positive rate still outnumbers the real alerts
    flag_tells: bool  # by enough to say how many times likelier


def lessons_of(audit: Audit) -> Lessons:
    detector = audit.detectors[0]
    today, rate = detector.outcome.frequencies, detector.false_positive_rate or 0.0
    return Lessons(
        accuracy=_accuracy(audit),
        uncommon=(audit.base_rate or 0.0) < _UNCOMMON,
        rare_mistakes_add_up=today.false_alarms.whole > today.caught.whole > 0
        and rate < _SMALL_RATE
        and not audit.verdict.useless,
        flag_tells=(detector.positive_likelihood_ratio or 0.0) >= _TELLING_RATIO,
    )


def _accuracy(audit: Audit) -> Accuracy:
    accuracy, base_rate = audit.detectors[0].accuracy or 0.0, audit.base_rate or 0.0
    if percent(accuracy) == percent(1 - base_rate):
        return "same"
    if accuracy < 1 - base_rate:
        return "worse"
    if audit.verdict.accuracy_misleads:
        return "almost_same"
    if base_rate < _UNCOMMON:
        return "high_anyway"
    return "below_everything" if accuracy <= base_rate else "better"
