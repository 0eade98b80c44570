"""Cost and limits, written once for one option and for an array of thresholds alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from baserate.core.inputs import Costs
from baserate.core.setting import SLACK, Setting

if TYPE_CHECKING:
    from baserate.core.tally import Floats

Many = TypeVar("Many", float, "Floats")


def cost_of_misses(setting: Setting, costs: Costs, caught: Many, caught_amount: Many) -> Many:
    fees = (setting.events - caught) * costs.miss
    if not costs.by_amount:
        return fees
    return fees + (setting.events * (setting.mean_amount or 0.0) - caught_amount)


def cost_of(
    setting: Setting, costs: Costs, caught: Many, false_alarms: Many, caught_amount: Many
) -> Many:
    return (
        cost_of_misses(setting, costs, caught, caught_amount)
        + false_alarms * costs.false_alarm
        + (caught + false_alarms) * costs.review
    )


def reaches(precision: float, caught: Many, false_alarms: Many) -> Any:
    """Whether there are alerts, and at least this share of them is real."""
    return (caught > 0) & (caught >= precision * (caught + false_alarms) * (1 - SLACK))


def fits(setting: Setting, alerts: Many) -> Any:
    return alerts <= (setting.capacity or float("inf")) * (1 + SLACK)


def limits_met(setting: Setting, caught: Many, false_alarms: Many) -> dict[str, Any]:
    """For each stated limit on a rate, whether it is met."""
    limits = setting.limits
    met = {}
    if limits.min_precision is not None:
        met["min_precision"] = reaches(limits.min_precision, caught, false_alarms)
    if limits.min_sensitivity is not None:
        met["min_sensitivity"] = caught >= limits.min_sensitivity * setting.events * (1 - SLACK)
    if limits.max_false_positive_rate is not None:
        most = limits.max_false_positive_rate * setting.non_events
        met["max_false_positive_rate"] = false_alarms <= most * (1 + SLACK)
    return met
