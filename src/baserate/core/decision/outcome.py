"""What an operating point does to the population, in counts and in money."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.groups import CaseGroups
from baserate.core.stats.arrays import Floats
from baserate.core.stats.bayes import expected_counts, natural_frequencies, precision_at, whole
from baserate.core.stats.rates import SLACK, Counts, OperatingPoint, PartialCounts, ratio


@dataclass(frozen=True)
class Frequency:
    """A number of cases in the report's population: whole, so that sums hold, and exact."""

    whole: float
    exact: float

    @property
    def under_one(self) -> bool:
        return 0 < self.exact < 1 - SLACK

    def __bool__(self) -> bool:
        return self.exact > 0


class NaturalFrequencies(NamedTuple):
    """All but the first three may be None while the base rate is unknown."""

    caught: Frequency
    false_alarms: Frequency
    alerts: Frequency
    cleared: Frequency | None
    missed: Frequency | None = None
    left_alone: Frequency | None = None
    events: Frequency | None = None
    non_events: Frequency | None = None


@dataclass(frozen=True)
class Outcome:
    """A rate is None if misses are unknown, or if there is no case to take it of."""

    expected: Counts | PartialCounts
    precision: float | None
    frequencies: NaturalFrequencies
    caught_amount: float
    missed_amount: float | None = None
    sensitivity: float | None = None
    false_positive_rate: float | None = None
    bill: pricing.Bill[float] | None = None
    # Of the alerts, those that are stopped with no review.
    events_blocked: float = 0.0
    false_blocks: float = 0.0

    @property
    def blocked(self) -> float:
        return self.events_blocked + self.false_blocks

    @property
    def reviews(self) -> float:
        return max(self.expected.alerts - self.blocked, 0.0)

    @property
    def cost(self) -> float | None:
        return self.bill.total if self.bill else None

    @property
    def point(self) -> OperatingPoint:
        """Once misses are known. A rate with no cases behind it multiplies none, so is zero."""
        assert isinstance(self.expected, Counts)
        return OperatingPoint(self.sensitivity or 0.0, self.false_positive_rate or 0.0)


class Totals(NamedTuple):
    """What a price depends on, for each group of cases or each threshold."""

    caught: Floats
    false_alarms: Floats
    amount: Floats


def totals_of(cases: CaseGroups) -> Totals:
    """If every case were flagged."""
    (events, non_events), amount = cases.by_class, cases.sums.amount
    return Totals(events, non_events, 0 * events if amount is None else amount)


def outcome_of(
    conditions: Conditions,
    point: OperatingPoint,
    amount_share: float | None = None,
    blocked: tuple[float, float] = (0.0, 0.0),
) -> Outcome:
    """`amount_share` is the share of the events' money caught; unmeasured, it follows the cases."""
    base_rate, costs = conditions.known_base_rate, conditions.costs
    expected = expected_counts(conditions.population, base_rate, point)
    caught, false_alarms = expected.true_positives, expected.false_positives
    money = conditions.event_amount * (point.sensitivity if amount_share is None else amount_share)
    missed = (expected.false_negatives, conditions.event_amount - money)
    return Outcome(
        expected=expected,
        precision=precision_at(base_rate, point),
        frequencies=_frequencies(conditions, point),
        caught_amount=money,
        missed_amount=None if conditions.mean_amount is None else missed[1],
        sensitivity=point.sensitivity if conditions.events else None,
        false_positive_rate=point.false_positive_rate if conditions.non_events else None,
        bill=pricing.bill_of(costs, *missed, caught, false_alarms, *blocked) if costs else None,
        events_blocked=blocked[0],
        false_blocks=blocked[1],
    )


def outcome_of_groups(
    conditions: Conditions, cases: CaseGroups, acted_on: Floats, blocked: Floats
) -> Outcome:
    """When these shares of each group are acted on. The groups must add up to the population."""
    parts = [(float((c * acted_on).sum()), float(c.sum())) for c in totals_of(cases)]
    real, false = (float((side * blocked).sum()) for side in cases.by_class)
    if not conditions.misses_known:
        alerts = outcome_of_alerts(conditions, *(part for part, _ in parts))
        return replace(alerts, events_blocked=real, false_blocks=false)
    s, f, amount_share = (ratio(*part) for part in parts)
    return outcome_of(conditions, OperatingPoint(s or 0.0, f or 0.0), amount_share, (real, false))


def outcome_of_alerts(
    conditions: Conditions, caught: float, false_alarms: float, caught_amount: float
) -> Outcome:
    """While the base rate is unknown."""
    multiple = conditions.reference_class.multiple
    real, false = (Frequency(whole(n * multiple), n * multiple) for n in (caught, false_alarms))
    alerts = Frequency(real.whole + false.whole, real.exact + false.exact)
    cases = (conditions.all_cases or 0.0) * multiple
    cleared = Frequency(whole(cases) - alerts.whole, cases - alerts.exact) if cases else None
    outcome = Outcome(
        expected=PartialCounts(caught, false_alarms),
        precision=ratio(caught, caught + false_alarms),
        frequencies=NaturalFrequencies(real, false, alerts, cleared),
        caught_amount=caught_amount,
    )
    if (events := conditions.counted_events) is None:
        return outcome
    every = Frequency(whole(events * multiple), events * multiple)
    missed = Frequency(every.whole - real.whole, max(every.exact - real.exact, 0.0))
    return replace(
        outcome,
        expected=PartialCounts(caught, false_alarms, events - caught),
        frequencies=outcome.frequencies._replace(missed=missed, events=every),
        sensitivity=ratio(caught, events),
    )


def _frequencies(conditions: Conditions, point: OperatingPoint) -> NaturalFrequencies:
    cases = conditions.population * conditions.reference_class.multiple
    rates = (point.sensitivity, point.false_positive_rate)
    rounded = natural_frequencies(cases, conditions.known_base_rate, *rates)
    exact = expected_counts(cases, conditions.known_base_rate, point)
    names = """true_positives false_positives alerts cleared
        false_negatives true_negatives events non_events"""
    return NaturalFrequencies(
        *(Frequency(getattr(rounded, name), getattr(exact, name)) for name in names.split())
    )
