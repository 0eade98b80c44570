"""The ground every option is judged on: how many cases, how many events, at what prices."""

import math
from dataclasses import dataclass
from functools import cached_property

from baserate.core.decision.reference_class import ReferenceClass, reference_class_for
from baserate.core.evidence.confusion import ConfusionTable, Rate, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.kinds import (
    Evidence,
    FullTable,
    StatedRates,
    UnknownCells,
    evidence_of_counts,
)
from baserate.core.evidence.tally import Tally
from baserate.core.inputs import Columns, Costs, Limits, Period, Scenario
from baserate.core.stats.bayes import expected_counts
from baserate.core.stats.rates import SLACK, Counts, OperatingPoint, PartialCounts, ratio

DEFAULT_TARGET = 0.9
_COUNTING_CATCHES = Costs(false_alarm=0, miss=1)
_USUAL_TEAM = 10  # so that one more analyst adds a tenth


@dataclass(frozen=True)
class Blocking:
    """How the audited detector stops cases with no review."""

    threshold: float | None
    tunable: bool  # the score decides, so another threshold could
    kept: bool  # what is blocked today stays so, as nothing shows what unblocking it would do
    unseen: WeightedCount  # blocked cases with no outcome, in the audit's population


@dataclass(frozen=True)
class Conditions:
    population: float  # the cases that the evidence stands for: in an export of alerts, those
    period: Period | None
    base_rate: float | None  # None where only the alerts were checked
    mean_amount: float | None
    costs: Costs | None
    capacity: float | None
    stated_target: float | None
    limits: Limits
    reference_class: ReferenceClass
    design: SamplingDesign
    only_alerts: bool = False
    all_cases: float | None = None  # flagged or not
    volume_known: bool = True  # the data is no sample of an unknown number of cases
    counted_events: float | None = None  # if the misses were counted, though the base rate was not
    highest_first: bool = True  # wherever there is a score to sort by
    one_analyst: float | None = None  # the capacity that one more would add
    blocking: Blocking | None = None
    unlabelled_alerts: float = 0.0  # in a band with no labels, so that no case stands for them

    def class_factors(self, table: ConfusionTable) -> tuple[float, float]:
        """What restates the table's events and non-events to the population."""
        return table.class_factors(self.population, self.base_rate)

    @property
    def stakes(self) -> Costs:
        """Without prices, options are compared by what they catch."""
        return self.costs or _COUNTING_CATCHES

    @cached_property
    def aims(self) -> dict[str, tuple[Rate, float]]:
        """What a choice must keep to: each rate, with the least share that must be right."""
        limits, most = self.limits, self.limits.max_false_positive_rate
        aims: dict[str, tuple[Rate, float | None]] = {
            "target": ("precision", None if self.costs else self.stated_target),
            "min_precision": ("precision", limits.min_precision),
            "min_sensitivity": ("sensitivity", limits.min_sensitivity),
            "min_specificity": ("false_positive_rate", limits.min_specificity),
            "max_false_positive_rate": ("false_positive_rate", None if most is None else 1 - most),
        }
        return {name: (rate, least) for name, (rate, least) in aims.items() if least}

    @property
    def misses_known(self) -> bool:
        return self.base_rate is not None

    @property
    def known_base_rate(self) -> float:
        """For work that is only done once misses are known."""
        assert self.base_rate is not None
        return self.base_rate

    @property
    def events(self) -> float:
        return self.population * self.known_base_rate

    @property
    def non_events(self) -> float:
        return self.population - self.events

    @property
    def event_amount(self) -> float:
        """The money in all the events."""
        return self.events * self.mean_amount if self.mean_amount else 0.0

    @property
    def target(self) -> float:
        return self.stated_target or DEFAULT_TARGET

    @property
    def has_both_classes(self) -> bool:
        return self.base_rate is not None and 0 < self.base_rate < 1

    @property
    def has_goal(self) -> bool:
        """Whether the scenario says what to choose an option by."""
        return bool(self.costs or self.stated_target or self.capacity)

    @property
    def restrains_alerts(self) -> bool:
        """Without this, the most sensitive option would be to flag everything."""
        return self.has_goal or any(rate != "sensitivity" for rate, _ in self.aims.values())

    @property
    def miss_price(self) -> float | None:
        """What the average miss costs."""
        if self.costs is None or not self.costs.by_amount:
            return self.costs.miss if self.costs else None
        return None if self.mean_amount is None else self.costs.miss + self.mean_amount


def evidence_of(scenario: Scenario, tally: Tally | None, position: int) -> Evidence:
    stated = scenario.detectors[position].evidence
    if isinstance(stated, OperatingPoint):
        return StatedRates(stated, scenario.detectors[position].rounding or ())
    if isinstance(stated, Counts | PartialCounts):
        return evidence_of_counts(stated)
    assert tally is not None
    own = tally.detectors[position]
    evidence = tally.evidence.like(own.observed) if position else tally.evidence
    return evidence.with_indeterminate(own.indeterminate.events, own.indeterminate.non_events)


def point_of(evidence: Evidence) -> OperatingPoint:
    return evidence.table.point if isinstance(evidence, FullTable) else evidence.point


def conditions_of(scenario: Scenario, tally: Tally | None) -> Conditions:
    evidence = evidence_of(scenario, tally, 0)
    observed = evidence.table if isinstance(evidence, FullTable) else None
    point = point_of(evidence)
    stated = scenario.detectors[0].evidence
    partial = stated if isinstance(stated, PartialCounts) else None
    only_alerts = tally.only_alerts if tally else bool(partial)
    misses_known = tally.misses_known if tally else not partial
    base_rate = scenario.base_rate or 0.0
    mean_amount = None
    if observed:
        seen = observed.weighted
        if not (base_rate and misses_known):
            base_rate = seen.events / seen.cases
        if misses_known and scenario.data and scenario.data.amount:
            mean_amount = ratio(observed.caught.amount + observed.missed.amount, seen.events)
    population, period = _volume(scenario, tally, observed, point, only_alerts)
    return Conditions(
        population=population,
        period=period,
        base_rate=base_rate if misses_known else None,
        mean_amount=mean_amount,
        costs=scenario.costs,
        capacity=scenario.capacity,
        stated_target=scenario.target_precision,
        limits=scenario.limits,
        reference_class=reference_class_for(population, period, base_rate, point),
        design=tally.evidence.design if tally else SamplingDesign(),
        only_alerts=only_alerts,
        all_cases=scenario.population if only_alerts else population,
        volume_known=bool(period or only_alerts or not scenario.base_rate),
        counted_events=partial.events if partial else None,
        highest_first=scenario.queue == "highest_first",
        one_analyst=scenario.capacity and scenario.capacity / (scenario.analysts or _USUAL_TEAM),
        blocking=_blocking(scenario, tally, population) if tally else None,
        unlabelled_alerts=_unlabelled_alerts(tally) * population / tally.weight if tally else 0.0,
    )


def traffic_of(tally: Tally, conditions: Conditions) -> float:
    """How many cases the audited ones stand for, at the population's pace."""
    if not (conditions.period and tally.dates):
        return tally.weight
    return conditions.population * tally.share_of_traffic * tally.dates.periods(conditions.period)


def _unlabelled_alerts(tally: Tally) -> float:
    unknown = tally.evidence.alerts if isinstance(tally.evidence, UnknownCells) else WeightedCount()
    return unknown.without(tally.unseen_blocks).weight


def _blocking(scenario: Scenario, tally: Tally, population: float) -> Blocking | None:
    columns = scenario.detectors[0].evidence
    if not (isinstance(columns, Columns) and columns.blocks):
        return None
    unseen, tunable = tally.unseen_blocks.scaled(population / tally.weight), not columns.blocked
    return Blocking(columns.block_threshold, tunable, bool(unseen.cases) or not tunable, unseen)


def _volume(
    scenario: Scenario,
    tally: Tally | None,
    observed: ConfusionTable | None,
    point: OperatingPoint,
    only_alerts: bool,
) -> tuple[float, Period | None]:
    """The population, and the period it arrives in if the real volume is known."""
    period = scenario.period
    if scenario.population and not only_alerts:
        return scenario.population, period
    if tally and tally.dates and period and (only_alerts or scenario.base_rate is None):
        return tally.weight / tally.share_of_traffic / tally.dates.periods(period), period
    if observed:  # alerts with no dates are taken as those of one period
        return observed.weighted.cases, period if only_alerts else None
    shares = expected_counts(1, scenario.base_rate or 0.0, point)
    rarest = min(share for share in vars(shares).values() if share > 0)
    return 10.0 ** math.ceil(-math.log10(rarest) - SLACK), None
