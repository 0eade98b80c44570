"""What would make the alerts trustworthy."""

import math
from dataclasses import dataclass

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.outcome import Outcome
from baserate.core.stats.bayes import (
    base_rate_for,
    bayes_update,
    false_positive_rate_for,
)
from baserate.core.stats.rates import SLACK, log_spaced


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
    false_alarms_at_target: float | None = None
    far_below_base_rate: bool = False  # said of the false-positive rate needed
    # Both in the report's population, rounded to the safe side.
    false_alarms_allowed: int | None = None
    break_even_catches: int | None = None
    by_false_alarms: tuple[tuple[float, float], ...] = ()


def what_would_fix_it(conditions: Conditions, today: Outcome) -> Fix:
    if not conditions.has_both_classes:
        return Fix(conditions.target)
    p, s, f = conditions.known_base_rate, today.point.sensitivity, today.point.false_positive_rate
    multiple = conditions.reference_class.multiple
    needed = false_positive_rate_for(conditions.target, p, s) if s else None
    needed = needed and min(needed, 1.0)  # so common an event reaches the target at any rate
    allowed = None if needed is None else needed * conditions.non_events * multiple
    break_even = _break_even_sensitivity(conditions, today)
    expected = today.expected
    met = pricing.reaches(conditions.target, expected.true_positives, expected.false_positives)
    return Fix(
        target_precision=conditions.target,
        target_met=None if today.precision is None else met,
        precision_at_tenth=bayes_update(p, s, f / 10),
        precision_at_hundredth=bayes_update(p, s, f / 100),
        precision_ceiling=bayes_update(p, 1, f),
        false_positive_rate_needed=needed,
        base_rate_needed=base_rate_for(conditions.target, today.point),
        break_even_sensitivity=break_even,
        false_alarms_at_target=allowed,
        far_below_base_rate=needed is not None and needed < p / 2,
        false_alarms_allowed=None if allowed is None else math.floor(allowed * (1 + SLACK)),
        break_even_catches=None
        if break_even is None
        else math.ceil(break_even * conditions.events * multiple * (1 - SLACK)),
        by_false_alarms=_precision_by_false_alarms(conditions, today, needed)
        if needed and f
        else (),
    )


def _break_even_sensitivity(conditions: Conditions, today: Outcome) -> float | None:
    """The sensitivity at which a tenth of the false alarms costs the same as today."""
    costs = conditions.costs
    if costs is None or conditions.miss_price is None:
        return None
    per_catch, _ = pricing.gain_per_case(costs, conditions.mean_amount or 0.0)
    loss = -pricing.gain_of(
        costs, 0.0, today.expected.false_positives, 0.0, 0.0, today.false_blocks
    )
    if per_catch <= 0:
        return None
    return max(today.point.sensitivity - 0.9 * loss / (conditions.events * per_catch), 0.0)


def _precision_by_false_alarms(
    conditions: Conditions, today: Outcome, needed: float
) -> tuple[tuple[float, float], ...]:
    p, s, f = conditions.known_base_rate, today.point.sensitivity, today.point.false_positive_rate
    rates = log_spaced(min(f / 100, needed / 3), min(max(f * 10, needed * 3), 1))
    non_events = conditions.non_events * conditions.reference_class.multiple
    return tuple((rate * non_events, bayes_update(p, s, rate) or 0.0) for rate in rates)
