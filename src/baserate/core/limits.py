"""Whether the detector, and the data, meet the limits the scenario sets."""

from dataclasses import dataclass
from datetime import date

from baserate.core import judging
from baserate.core.detectors import DetectorAudit
from baserate.core.setting import Setting


@dataclass(frozen=True)
class LimitCheck:
    """`met` is None where the figure is unknown."""

    limit: float
    value: float | date | None
    met: bool | None


def check_limits(
    setting: Setting, detector: DetectorAudit, newest: date | None, today: date | None
) -> dict[str, LimitCheck]:
    expected = detector.outcome.expected
    met = judging.limits_met(setting, expected.true_positives, expected.false_positives)
    checks = {}
    for name, is_met in met.items():
        value = getattr(detector, name.partition("_")[2])
        limit = getattr(setting.limits, name)
        checks[name] = LimitCheck(limit, value, None if value is None else is_met)
    if (days := setting.limits.max_data_age) is not None:
        # The date stands in for the age, which would make a new edition every day.
        fresh = None if today is None else newest is not None and (today - newest).days <= days
        checks["max_data_age"] = LimitCheck(days, newest, fresh)
    return checks
