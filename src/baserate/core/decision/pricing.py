"""The one formula for cost, and the limits: for one option and for arrays of them alike."""

from dataclasses import dataclass
from typing import Any, Generic

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.design import Many
from baserate.core.inputs import Costs
from baserate.core.stats.rates import SLACK


@dataclass(frozen=True)
class Bill(Generic[Many]):
    misses: Many
    false_alarms: Many  # of those reviewed
    reviews: Many
    false_blocks: Many | float

    @property
    def alerts(self) -> Many:
        return self.false_alarms + self.reviews + self.false_blocks

    @property
    def total(self) -> Many:
        return self.misses + self.alerts


def bill_of(
    costs: Costs,
    missed: Many,
    missed_amount: Many,
    caught: Many,
    false_alarms: Many,
    events_blocked: Many | float = 0.0,
    false_blocks: Many | float = 0.0,
) -> Bill[Many]:
    """The catches and the false alarms include those that were blocked."""
    misses = missed * costs.miss + missed_amount * costs.by_amount
    reviews = (caught + false_alarms - events_blocked - false_blocks) * costs.review
    reviewed = false_alarms - false_blocks
    return Bill(misses, reviewed * costs.false_alarm, reviews, false_blocks * costs.false_block)


def gain_of(
    costs: Costs, caught: Many, false_alarms: Many, amount: Many, *blocked: Many | float
) -> Many:
    """What these alerts take off the bill for missing every event, whatever that is."""
    return -bill_of(costs, -caught, -amount, caught, false_alarms, *blocked).total


def gain_per_case(costs: Costs, amount: float = 0.0) -> tuple[float, float]:
    """What reviewing an event of this amount gains, and what reviewing a non-event loses."""
    return gain_of(costs, 1.0, 0.0, amount), -gain_of(costs, 0.0, 1.0, 0.0)


def rounded(figure: float) -> float:
    """So that a tie on paper is a tie here, whatever the order of the sums."""
    return float(f"{figure:.11g}")


def reaches(precision: float, caught: Many, false_alarms: Many) -> Any:
    """Whether there are alerts, and at least this share of them is real."""
    return (caught > 0) & (caught >= precision * (caught + false_alarms) * (1 - SLACK))


def fits(conditions: Conditions, alerts: Many) -> Any:
    return alerts <= (conditions.capacity or float("inf")) * (1 + SLACK)


def limits_met(conditions: Conditions, caught: Many, false_alarms: Many) -> dict[str, Any]:
    """For each stated limit on a rate, whether it is met. None if that is unknown."""
    limits = conditions.limits
    met, known = {}, conditions.misses_known
    if limits.min_precision is not None:
        met["min_precision"] = reaches(limits.min_precision, caught, false_alarms)
    if limits.min_sensitivity is not None:
        least = limits.min_sensitivity * (1 - SLACK)
        met["min_sensitivity"] = caught >= least * conditions.events if known else None
    for name in ("max_false_positive_rate", "min_specificity"):
        if (limit := getattr(limits, name)) is not None:
            most = (1 - limit if name == "min_specificity" else limit) * (1 + SLACK)
            met[name] = false_alarms <= most * conditions.non_events if known else None
    return met
