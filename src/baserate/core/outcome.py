"""Phase 4: what an operating point does to the population, in counts and in money."""

from dataclasses import dataclass, field
from typing import NamedTuple

from baserate.core import calendar, judging
from baserate.core.bayes import expected_counts, natural_frequencies, precision_at, whole
from baserate.core.inputs import Period
from baserate.core.point import SLACK, Counts, OperatingPoint, known_counts
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import Setting


@dataclass(frozen=True)
class Count:
    """A number of cases in the report's population: whole, so that sums hold, and exact."""

    whole: float
    exact: float

    @property
    def under_one(self) -> bool:
        return 0 < self.exact < 1 - SLACK

    def __bool__(self) -> bool:
        return self.exact > 0


class Counted(NamedTuple):
    caught: Count
    false_alarms: Count
    missed: Count
    left_alone: Count
    alerts: Count
    cleared: Count
    events: Count
    non_events: Count


@dataclass(frozen=True)
class Outcome:
    expected: Counts
    precision: float | None
    sensitivity: float
    false_positive_rate: float
    cost: float | None
    caught_amount: float = field(metadata=REPORT_ONLY)
    bill: judging.Bill[float] | None = field(metadata=REPORT_ONLY)
    counted: Counted = field(metadata=REPORT_ONLY)
    unknown: tuple[str, ...] = field(metadata=REPORT_ONLY)

    @property
    def point(self) -> OperatingPoint:
        return OperatingPoint(self.sensitivity, self.false_positive_rate)


def outcome_of(
    setting: Setting, point: OperatingPoint, amount_share: float | None = None
) -> Outcome:
    """`amount_share` is the share of the events' money caught; unmeasured, it follows the cases."""
    expected = expected_counts(setting.population, setting.base_rate, point)
    caught, false_alarms = expected.true_positives, expected.false_positives
    share = point.sensitivity if amount_share is None else amount_share
    caught_amount = setting.event_amount * share
    bill = None
    if setting.costs and setting.misses_known:
        bill = judging.bill_of(setting, setting.costs, caught, false_alarms, caught_amount)
    classes = {"sensitivity": setting.events, "false_positive_rate": setting.non_events}
    return Outcome(
        expected=known_counts(expected, setting.misses_known),
        precision=precision_at(setting.base_rate, point),
        sensitivity=point.sensitivity,
        false_positive_rate=point.false_positive_rate,
        cost=bill.total if bill else None,
        caught_amount=caught_amount,
        bill=bill,
        counted=_counted(setting, point),
        unknown=tuple(rate for rate, n in classes.items() if not (n and setting.misses_known)),
    )


def as_worked(setting: Setting, outcome: Outcome) -> Outcome:
    """The outcome when a random share of the alerts beyond capacity goes unworked."""
    worked = worked_share(setting, outcome.expected.alerts)
    if worked == 1:
        return outcome
    money = setting.event_amount
    point = OperatingPoint(outcome.sensitivity * worked, outcome.false_positive_rate * worked)
    return outcome_of(setting, point, outcome.caught_amount / money * worked if money else None)


def worked_share(setting: Setting, alerts: float) -> float:
    if setting.capacity is None or judging.fits(setting, alerts):
        return 1.0
    return setting.capacity / alerts


def over_a_longer_time(per_period: float, period: Period) -> tuple[int, Period, int]:
    """A trickle as (cases, period, periods): 0.1 a day is 3 in 1 month."""
    multiple = 1
    for longer, multiple in calendar.longer_periods(period):
        if per_period * multiple >= 2:
            return whole(per_period * multiple), longer, 1
    yearly = per_period * multiple
    return max(whole(yearly), 1), "year", max(whole(1 / yearly), 1)


def _counted(setting: Setting, point: OperatingPoint) -> Counted:
    cases = setting.population * setting.counting.multiple
    rates = (point.sensitivity, point.false_positive_rate)
    rounded = natural_frequencies(cases, setting.base_rate, *rates)
    exact = expected_counts(cases, setting.base_rate, point)
    names = (*vars(exact), "alerts", "cleared", "events", "non_events")
    return Counted(*(Count(getattr(rounded, name), getattr(exact, name)) for name in names))
