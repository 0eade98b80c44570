"""Phase 6: what would make the alerts trustworthy."""

import math
from dataclasses import dataclass, field

from baserate.core import judging
from baserate.core.bayes import base_rate_for, false_positive_rate_for, precision_at
from baserate.core.outcome import Outcome
from baserate.core.point import SLACK, OperatingPoint
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import Setting


@dataclass(frozen=True)
class Fix:
    """Targets for a better model at today's sensitivity; a threshold cannot deliver them."""

    target_precision: float
    target_met: bool | None = None
    precision_at_tenth: float | None = None
    precision_at_hundredth: float | None = None
    precision_ceiling: float | None = None
    false_positive_rate_needed: float | None = None
    base_rate_needed: float | None = None
    break_even_sensitivity: float | None = None
    false_alarms_at_target: float | None = field(default=None, metadata=REPORT_ONLY)
    # Both in the report's population, rounded to the safe side.
    false_alarms_allowed: int | None = field(default=None, metadata=REPORT_ONLY)
    break_even_catches: int | None = field(default=None, metadata=REPORT_ONLY)
    by_false_alarms: tuple[tuple[float, float], ...] = field(default=(), metadata=REPORT_ONLY)


def what_would_fix_it(setting: Setting, today: Outcome) -> Fix:
    if not setting.has_both_classes:
        return Fix(setting.target)
    p, s, f = setting.base_rate, today.sensitivity, today.false_positive_rate
    multiple = setting.counting.multiple
    needed = false_positive_rate_for(setting.target, p, s) if s else None
    needed = needed and min(needed, 1.0)  # so common an event reaches the target at any rate
    allowed = None if needed is None else needed * setting.non_events * multiple
    break_even = _break_even_sensitivity(setting, today)
    expected = today.expected
    met = judging.reaches(setting.target, expected.true_positives, expected.false_positives)
    return Fix(
        target_precision=setting.target,
        target_met=None if today.precision is None else met,
        precision_at_tenth=precision_at(p, OperatingPoint(s, f / 10)),
        precision_at_hundredth=precision_at(p, OperatingPoint(s, f / 100)),
        precision_ceiling=precision_at(p, OperatingPoint(1, f)),
        false_positive_rate_needed=needed,
        base_rate_needed=base_rate_for(setting.target, today.point),
        break_even_sensitivity=break_even,
        false_alarms_at_target=allowed,
        false_alarms_allowed=None if allowed is None else math.floor(allowed * (1 + SLACK)),
        break_even_catches=None
        if break_even is None
        else math.ceil(break_even * setting.events * multiple * (1 - SLACK)),
        by_false_alarms=_precision_by_false_alarms(setting, today, needed) if needed and f else (),
    )


def _break_even_sensitivity(setting: Setting, today: Outcome) -> float | None:
    """The sensitivity at which a tenth of the false alarms costs the same as today."""
    costs, miss = setting.costs, setting.miss_price
    if costs is None or miss is None or miss <= costs.review:
        return None
    saved = 0.9 * today.expected.false_positives * (costs.false_alarm + costs.review)
    return max(today.sensitivity - saved / (setting.events * (miss - costs.review)), 0.0)


def _precision_by_false_alarms(
    setting: Setting, today: Outcome, needed: float
) -> tuple[tuple[float, float], ...]:
    f = today.false_positive_rate
    low, high = min(f / 100, needed / 3), min(max(f * 10, needed * 3), 1)
    rates = [min(low * (high / low) ** (step / 60), 1) for step in range(61)]
    non_events = setting.non_events * setting.counting.multiple
    return tuple(
        (rate * non_events, precision_at(setting.base_rate, point) or 0.0)
        for rate in rates
        for point in [OperatingPoint(today.sensitivity, rate)]
    )
