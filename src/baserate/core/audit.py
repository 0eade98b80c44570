"""The whole audit: every finding, worked out in order on one operating point."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from baserate.core.decision.conditions import Conditions, conditions_of
from baserate.core.decision.options import Option
from baserate.core.decision.recommendation import Recommendation
from baserate.core.decision.thresholds import Thresholds
from baserate.core.evidence.checked import Checked
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pending import LabelDelay
from baserate.core.evidence.tally import Dates, Rows, Tally, Versions
from baserate.core.export import FORMAT, audit_json
from baserate.core.findings.advice import recommend
from baserate.core.findings.below_the_line import BelowTheLine, below_the_line_of
from baserate.core.findings.cascade import Cascade
from baserate.core.findings.change import Change
from baserate.core.findings.choices import choices_of
from baserate.core.findings.claims import (
    CheckedClaim,
    NoDetector,
    Ranking,
    check_claim,
    no_detector,
    rank,
)
from baserate.core.findings.comparison import Comparison
from baserate.core.findings.corrections import Corrections, corrections_of
from baserate.core.findings.detectors import DetectorAudit, audit_detector
from baserate.core.findings.drift import Drift, drift_of
from baserate.core.findings.entities import Entities, entities_of
from baserate.core.findings.fallacy import Fallacy, prosecutors_fallacy
from baserate.core.findings.fix import Fix, what_would_fix_it
from baserate.core.findings.gaps import Gap, gaps
from baserate.core.findings.hindsight import EarlierEstimate
from baserate.core.findings.limits import LimitCheck, check_data, check_limits
from baserate.core.findings.open_month import OpenMonth
from baserate.core.findings.prices import Prices, act_above, prices_of
from baserate.core.findings.provisional import EarlyWarning, Provisional
from baserate.core.findings.queue import Queue, Workload, queue_of, workload_of
from baserate.core.findings.raising import Raising, raising_of
from baserate.core.findings.review import Review, check_review
from baserate.core.findings.rules import Retirement
from baserate.core.findings.score_shift import ShiftedSegment
from baserate.core.findings.scored import audit_scores
from baserate.core.findings.segments import Segment, audit_segments
from baserate.core.findings.shares import Share
from baserate.core.findings.sweep import SweepPoint, at_low_prevalence, sweep
from baserate.core.findings.trend import TrendPoint, latest_change, trend_of
from baserate.core.findings.verdict import Verdict, after_a_fall, beside_the_advice, verdict_on
from baserate.core.inputs import Period, QueryRun, Scenario


@dataclass(frozen=True)
class Audit:
    """The frozen result that the HTML, the PDF, the email and audit.json all show."""

    title: str
    as_of: date | None
    population: float | None  # unknown for an export of alerts, unless it is stated
    only_alerts: bool
    period: Period | None
    base_rate: float | None
    capacity: float | None
    verdict: Verdict
    recommendation: Recommendation
    limits: Mapping[str, LimitCheck]
    design: SamplingDesign
    detectors: tuple[DetectorAudit, ...]
    raising: Raising | None
    no_detector: NoDetector
    claims: tuple[CheckedClaim, ...]
    second_opinion: Cascade | None
    fix: Fix
    sweep: tuple[SweepPoint, ...]
    at_low_prevalence: tuple[float, Share] | None
    prices: Prices | None
    act_above: float | None
    review: Review | None
    options: tuple[Option, ...]
    thresholds: Thresholds | None
    queue: Queue | None
    comparisons: tuple[Comparison, ...]
    corrections: Corrections
    scenario: Scenario = field(repr=False)
    conditions: Conditions
    ranking: Ranking | None
    fallacy: Fallacy | None
    format: int = FORMAT
    # Only data gives these.
    drift: Drift | None = None
    rows: Rows | None = None
    checks: Checked | None = None
    dates: Dates | None = None
    versions: Versions | None = None
    version_gaps: tuple[Gap, ...] = ()  # from `versions.other` to the one audited
    entities: Entities | None = None
    below_the_line: BelowTheLine | None = None
    segments: Mapping[str, Mapping[str, Segment]] = field(default_factory=dict)
    trend: tuple[TrendPoint, ...] = ()
    change: Change | None = None
    workload: Workload | None = None
    label_delay: LabelDelay | None = None
    provisional: tuple[Provisional, ...] = ()
    early_warnings: tuple[EarlyWarning, ...] = ()
    shifted_segments: tuple[ShiftedSegment, ...] = ()
    settled: tuple[Provisional, ...] = field(default=(), repr=False)  # as they turned out
    # The pipeline adds these.
    settings_changed: tuple[str, ...] = ()
    earlier_estimate: EarlierEstimate | None = None
    files: tuple[Path, ...] = field(default=(), repr=False)
    query: QueryRun | None = None

    @property
    def breached(self) -> tuple[str, ...]:
        """The names of the limits that are not met."""
        return tuple(name for name, check in self.limits.items() if check.met is False)

    @property
    def version_is_worse(self) -> bool:
        """Than the one it replaced, in some rate, and better in none."""
        replaced = bool(self.versions and self.version_gaps and not self.versions.other_share)
        return replaced and all(gap.worse for gap in self.version_gaps)

    @property
    def retire(self) -> Retirement | None:
        """Of the first set of rules."""
        return next((each.rule_set.retire for each in self.detectors if each.rule_set), None)

    def to_dict(self) -> dict[str, Any]:
        """The content of audit.json."""
        return audit_json(self)


def run_audit(scenario: Scenario, tally: Tally | None = None, today: date | None = None) -> Audit:
    """`today` serves only to check `max_data_age`."""
    conditions = conditions_of(scenario, tally)
    positions = range(len(scenario.detectors))
    detectors = tuple(audit_detector(scenario, tally, conditions, at) for at in positions)
    comparisons: tuple[Comparison, ...] = ()
    if tally and conditions.misses_known:
        detectors, comparisons = audit_scores(
            tally, conditions, detectors, scenario.risk_thresholds
        )
    choices = choices_of(scenario, tally, conditions, detectors)
    current = choices.options[0]
    if conditions.blocking:  # only the queue knows which alerts cost a review
        priced = current.outcome
        detectors = (replace(detectors[0], known_outcome=priced, cost=priced.cost), *detectors[1:])
    audited, informed = detectors[0], conditions.has_both_classes
    outcome = audited.outcome
    claims = tuple(check_claim(claim, audited, conditions) for claim in scenario.claims)
    review = scenario.reviewed and check_review(scenario.reviewed, conditions, audited, current)
    verdict = verdict_on(audited, conditions, review)
    recommendation = recommend(choices, tally, conditions, audited, verdict)
    prices = prices_of(conditions)
    drift = drift_of(tally, conditions) if tally else None
    limits = check_limits(conditions, audited, drift, review) | check_data(scenario, tally, today)
    pending = tally.pending if tally else None
    month = OpenMonth(scenario, tally, pending, conditions) if tally and pending else None
    limits |= month.breaches(limits) if month else {}
    verdict = beside_the_advice(
        verdict, audited, conditions, choices.options, recommendation.option, limits, claims, drift
    )
    is_study = informed and scenario.look.domain == "medical" and scenario.base_rate is None
    audit = Audit(
        title=scenario.title,
        as_of=scenario.as_of or (tally.dates.newest if tally and tally.dates else None),
        population=conditions.all_cases,
        only_alerts=conditions.only_alerts,
        period=conditions.period,
        base_rate=conditions.base_rate,
        capacity=conditions.capacity,
        verdict=verdict,
        recommendation=recommendation,
        limits=limits,
        drift=drift,
        design=conditions.design,
        detectors=detectors,
        raising=raising_of(conditions, choices.options),
        no_detector=no_detector(conditions),
        claims=claims,
        ranking=rank(detectors),
        second_opinion=choices.cascade,
        fix=what_would_fix_it(conditions, outcome),
        fallacy=prosecutors_fallacy(outcome) if informed else None,
        sweep=sweep(outcome.point, conditions.known_base_rate, scenario.sweep) if informed else (),
        at_low_prevalence=at_low_prevalence(audited, conditions.known_base_rate)
        if is_study and verdict.share_missed
        else None,
        prices=prices,
        act_above=act_above(prices) if prices else None,
        review=review,
        options=choices.options,
        thresholds=choices.thresholds,
        queue=queue_of(conditions, current),
        comparisons=comparisons,
        corrections=corrections_of(scenario, tally, conditions, audited),
        scenario=scenario,
        conditions=conditions,
    )
    return with_any_fall(_with_data(audit, tally, month)) if tally else audit


def with_any_fall(audit: Audit) -> Audit:
    """The verdict, once the latest change and the open month are known."""
    fell = audit.early_warnings or (audit.change and audit.change.detector_fell)
    verdict = after_a_fall(audit.verdict) if fell or audit.version_is_worse else audit.verdict
    if audit.versions and audit.versions.other_share:  # part of the traffic is not audited
        verdict = replace(verdict, meets_standard=False)
    return replace(audit, verdict=verdict)


def _with_data(audit: Audit, tally: Tally, month: OpenMonth | None) -> Audit:
    conditions, data = audit.conditions, audit.scenario.data
    trend = trend_of(tally, conditions, data.trend) if data and data.trend else ()
    comparable = not tally.checked.long_lived_entities
    return replace(
        audit,
        rows=tally.rows,
        checks=tally.checked,
        dates=tally.dates,
        versions=tally.versions,
        version_gaps=gaps(tally.other_version, tally.evidence) if tally.other_version else (),
        entities=entities_of(tally.entities) if tally.entities else None,
        below_the_line=below_the_line_of(tally),
        segments=audit_segments(tally, conditions),
        trend=trend,
        change=latest_change(trend, tally, conditions) if comparable else None,
        workload=workload_of(tally, conditions),
        label_delay=tally.label_delay,
        provisional=month.provisional() if month else (),
        early_warnings=month.warnings() if month else (),
        shifted_segments=month.shifted_segments() if month else (),
        settled=month.settled() if month else (),
    )
