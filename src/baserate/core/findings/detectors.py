"""How many alerts, how many are real, and how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from baserate.core.decision.conditions import Conditions, evidence_of, point_of
from baserate.core.decision.outcome import Outcome, outcome_of, outcome_of_alerts
from baserate.core.evidence.confusion import RATES, ConfusionTable, WeightedCount
from baserate.core.evidence.kinds import Evidence, FullTable, UnknownCells
from baserate.core.evidence.tally import Tally
from baserate.core.findings.calibration import Calibration
from baserate.core.findings.net_benefit import NetBenefit
from baserate.core.findings.precision_recall import Cheapest
from baserate.core.findings.rules import Added, RuleAudit, RuleSetAudit, audit_rules
from baserate.core.findings.shares import Share, share_of
from baserate.core.inputs import Columns, Scenario
from baserate.core.stats.bayes import expected_counts, natural_frequencies, total_probability, whole
from baserate.core.stats.proportion import Interval, restated_precision_interval
from baserate.core.stats.rates import Counts, OperatingPoint, PartialCounts, ratio


@dataclass(frozen=True)
class RateIntervals:
    sensitivity: Interval | None = None
    false_positive_rate: Interval | None = None
    precision: Interval | None = None


@dataclass(frozen=True)
class Intervals(RateIntervals):
    roc_auc: Interval | None = None
    negative_predictive_value: Interval | None = None


@dataclass(frozen=True)
class Amounts:
    caught: float
    missed: float | None


@dataclass(frozen=True)
class DetectorAudit:
    """A figure that the evidence does not give is None."""

    name: str
    evidence: Literal["stated", "counts", "data"]
    threshold: float | None
    threshold_picked: bool
    counts: Counts | PartialCounts | None
    basis: Evidence
    columns: Columns | None
    known_outcome: Outcome | None = None
    sensitivity: float | None = None
    false_positive_rate: float | None = None
    accuracy: float | None = None
    flag_rate: float | None = None
    precision: float | None = None
    negative_predictive_value: float | None = None
    f1: float | None = None
    positive_likelihood_ratio: float | None = None
    negative_likelihood_ratio: float | None = None
    cost: float | None = None
    frequencies: Counts | PartialCounts | None = None
    intervals: Intervals = Intervals()
    bounds: RateIntervals | None = None  # wherever the cases of unknown cell may lie
    indeterminate: int = 0  # cases with no clear result, which no count includes
    amounts: Amounts | None = None
    # It saw only the audited detector's alerts, so its rates describe those and no population.
    second_stage_only: bool = False
    roc_auc: float | None = None
    average_precision: float | None = None
    cheapest: Cheapest | None = None
    calibration: Calibration | None = None
    sketch: tuple[tuple[float, float], ...] = ()
    net_benefit: tuple[NetBenefit, ...] = ()
    roc_flatters: bool = False  # the area looks good only because it ignores rarity
    score_is_useless: bool = False  # it is shown to rank at best barely better than chance
    rule_set: RuleSetAudit | None = None

    @property
    def rules(self) -> Mapping[str, RuleAudit] | None:
        return self.rule_set.rules if self.rule_set else None

    @property
    def rules_add(self) -> Added | None:
        return self.rule_set.added if self.rule_set else None

    @property
    def observed(self) -> ConfusionTable | None:
        return self.basis.table if isinstance(self.basis, FullTable) else None

    @property
    def sensitivity_at_most(self) -> bool:
        """Misses are known only by complaint, so there may be more of them."""
        return isinstance(self.basis, FullTable) and self.basis.misses_by_complaint

    @property
    def share_real(self) -> Share | None:
        """Of its alerts, before any queue."""
        return share_of(self.precision, self.intervals.precision)

    @property
    def share_caught(self) -> Share | None:
        return share_of(self.sensitivity, self.intervals.sensitivity, self.sensitivity_at_most)

    @property
    def outcome(self) -> Outcome:
        """Of the audited detector, or of another whose precision is known."""
        assert self.known_outcome is not None
        return self.known_outcome

    @property
    def stands_alone(self) -> bool:
        """Whether it is known what this detector would do to the whole population."""
        return self.frequencies is not None


def audit_detector(
    scenario: Scenario, tally: Tally | None, conditions: Conditions, position: int
) -> DetectorAudit:
    detector, basis = scenario.detectors[position], evidence_of(scenario, tally, position)
    observed = basis.table if isinstance(basis, FullTable) else None
    columns = detector.evidence if isinstance(detector.evidence, Columns) else None
    tallied = tally.detectors.get(position) if tally else None
    threshold = tallied.threshold if tallied else None
    # In a list of alerts, the loosest score is today's threshold, and nobody's pick.
    left_open = bool(columns and columns.threshold is None and not conditions.only_alerts)
    named = DetectorAudit(
        name=detector.name,
        evidence="data" if columns else "counts" if observed else "stated",
        threshold=threshold,
        threshold_picked=left_open and threshold is not None,
        counts=basis.counts if isinstance(basis, FullTable) else None,
        basis=basis,
        rule_set=audit_rules(scenario, tally, conditions, position) if tally and columns else None,
        indeterminate=round(tallied.indeterminate.cases) if tallied else 0,
        bounds=_bounds(basis, conditions.base_rate),
        columns=columns,
        second_stage_only=bool(tally and columns and tally.is_second_stage(position)),
    )
    if position and (not conditions.misses_known or (observed and not observed.counts.cases)):
        return named  # its own alerts were not checked, or it saw nothing
    if observed and columns and scenario.data and scenario.data.amount:
        missed = observed.missed.amount if conditions.misses_known else None
        named = replace(named, amounts=Amounts(observed.caught.amount, missed))
    if observed and not conditions.misses_known:
        return _with_alerts(named, conditions, observed)
    point = point_of(basis)
    if tally and observed and named.second_stage_only:
        own = _among_its_own_cases(conditions, tally.detectors[0].observed, observed)
        return replace(_with_rates(named, own, point), cost=None, frequencies=None)
    result = _with_rates(named, conditions, point)
    s, f = result.sensitivity, result.false_positive_rate
    if (conditions.events and s is None) or (conditions.non_events and f is None):
        # Its gaps swallow a whole class, so only the other class's rate is known.
        ranges = replace(result.intervals, precision=None)
        return replace(named, sensitivity=s, false_positive_rate=f, intervals=ranges, amounts=None)
    return result


def _with_alerts(
    named: DetectorAudit, conditions: Conditions, observed: ConfusionTable
) -> DetectorAudit:
    """Only alerts were checked: whatever needs the other cases' labels stays unknown."""
    seen = observed.reweighted(*conditions.class_factors(observed))
    real, false = seen.caught.weight, seen.false_alarms.weight
    outcome = outcome_of_alerts(conditions, real, false, seen.caught.amount)
    missed = outcome.expected.false_negatives
    return replace(
        named,
        known_outcome=outcome,
        flag_rate=ratio(real + false, conditions.all_cases or 0.0),
        sensitivity=outcome.sensitivity,
        precision=outcome.precision,
        frequencies=PartialCounts(whole(real), whole(false), missed and whole(missed)),
        intervals=intervals_of(named.basis, None),
    )


def _with_rates(
    named: DetectorAudit, conditions: Conditions, point: OperatingPoint
) -> DetectorAudit:
    observed, base_rate = named.observed, conditions.known_base_rate
    outcome = outcome_of(conditions, point, observed.amount_share if observed else None)
    expected = expected_counts(conditions.population, base_rate, point)
    s, f = point.sensitivity, point.false_positive_rate
    seen = observed.counts if observed else expected
    return replace(
        named,
        known_outcome=outcome,
        sensitivity=s if seen.events else None,
        false_positive_rate=f if seen.non_events else None,
        accuracy=(expected.true_positives + expected.true_negatives) / expected.cases,
        flag_rate=total_probability(base_rate, s, f),
        precision=outcome.precision,
        negative_predictive_value=ratio(expected.true_negatives, expected.cleared),
        f1=ratio(2 * expected.true_positives, expected.alerts + expected.events),
        positive_likelihood_ratio=ratio(s, f) if seen.events else None,
        negative_likelihood_ratio=ratio(1 - s, 1 - f) if seen.events and seen.non_events else None,
        cost=outcome.cost,
        frequencies=natural_frequencies(conditions.population, base_rate, s, f),
        intervals=intervals_of(named.basis, base_rate),
    )


def _among_its_own_cases(
    conditions: Conditions, audited: ConfusionTable, own: ConfusionTable
) -> Conditions:
    seen = own.reweighted(*conditions.class_factors(audited)).weighted
    return replace(conditions, base_rate=ratio(seen.events, seen.cases) or 0.0)


def _bounds(evidence: Evidence, base_rate: float | None) -> RateIntervals | None:
    bounds = {rate: evidence.bounds(rate, base_rate) for rate in RATES[:3]}
    apart = any(ends and ends[0] < ends[1] for ends in bounds.values())
    return RateIntervals(**bounds) if apart else None


def intervals_of(evidence: Evidence, base_rate: float | None) -> Intervals:
    """Of the clear results. No more data would narrow the bounds that the others leave."""
    if isinstance(evidence, UnknownCells):
        evidence = replace(evidence, events=WeightedCount(), non_events=WeightedCount())
        if type(evidence) is UnknownCells and not (evidence.alerts + evidence.cleared).cases:
            evidence = evidence.like(evidence.table)
    ranges = Intervals(**{rate: evidence.interval(rate, base_rate) for rate in RATES[:3]})
    if base_rate is None or type(evidence) is not FullTable:
        return ranges
    # An all-clear is a flag for the non-events, so its range is that of their precision.
    s, f = evidence.proportion("sensitivity"), evidence.proportion("false_positive_rate")
    cleared = restated_precision_interval(1 - base_rate, f.rest, s.rest)
    return replace(ranges, negative_predictive_value=cleared)
