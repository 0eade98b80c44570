"""The whole audit: every phase, run in order on one operating point."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baserate.core.cascade import Cascade, second_opinion
from baserate.core.choices import page_one_choices
from baserate.core.claims import CheckedClaim, Ranking, check_claim, rank
from baserate.core.corrections import Corrections, corrections_of
from baserate.core.costs import Prices, act_above, prices_of
from baserate.core.detectors import DetectorAudit, audit_detector
from baserate.core.fallacy import Fallacy, prosecutors_fallacy
from baserate.core.fix import Fix, what_would_fix_it
from baserate.core.inputs import Period, Scenario, SecondOpinion
from baserate.core.limits import LimitCheck, check_limits
from baserate.core.options import Option, named_options
from baserate.core.outcome import outcome_of
from baserate.core.point import OperatingPoint
from baserate.core.recommendation import Recommendation, recommend
from baserate.core.review import Review, check_review
from baserate.core.serialise import REPORT_ONLY, plain
from baserate.core.setting import Setting, setting_of
from baserate.core.sweep import SweepPoint, sweep, sweep_line
from baserate.core.verdict import Verdict, verdict_on

# What only data needs is loaded with it: defining its classes would slow every short command.
if TYPE_CHECKING:
    from baserate.core.change import Change
    from baserate.core.comparison import Comparison
    from baserate.core.segments import Segment, SegmentSummary
    from baserate.core.tally import Dates, Rows, Tally
    from baserate.core.thresholds import Thresholds
    from baserate.core.trend import TrendPoint, Workload

FORMAT = 1


@dataclass(frozen=True)
class NoDetector:
    accuracy: float | None
    cost: float | None


@dataclass(frozen=True)
class Audit:
    """The frozen result that the HTML, the PDF, the email and audit.json all show."""

    format: int
    title: str
    as_of: date | None
    population: float
    period: Period | None
    base_rate: float | None
    capacity: float | None
    verdict: Verdict
    recommendation: Recommendation
    limits: Mapping[str, LimitCheck]
    change: Change | None
    settings_changed: tuple[str, ...]
    detectors: tuple[DetectorAudit, ...]
    no_detector: NoDetector
    claims: tuple[CheckedClaim, ...]
    second_opinion: Cascade | None
    fix: Fix
    sweep: tuple[SweepPoint, ...]
    prices: Prices | None
    act_above: float | None
    review: Review | None
    options: tuple[Option, ...]
    thresholds: Thresholds | None
    comparisons: tuple[Comparison, ...]
    rows: Rows | None
    dates: Dates | None
    corrections: Corrections
    segments: Mapping[str, Mapping[str, Segment]]
    trend: tuple[TrendPoint, ...]
    workload: Workload | None
    scenario: Scenario = field(repr=False, metadata=REPORT_ONLY)
    setting: Setting = field(metadata=REPORT_ONLY)
    ranking: Ranking | None = field(metadata=REPORT_ONLY)
    fallacy: Fallacy | None = field(metadata=REPORT_ONLY)
    choices: tuple[Option, ...] = field(metadata=REPORT_ONLY)
    sweep_line: tuple[SweepPoint, ...] = field(metadata=REPORT_ONLY)
    segment_summary: SegmentSummary | None = field(metadata=REPORT_ONLY)
    files: tuple[Path, ...] = field(default=(), repr=False, metadata=REPORT_ONLY)

    @property
    def breached(self) -> tuple[str, ...]:
        """The names of the limits that are not met."""
        return tuple(name for name, check in self.limits.items() if check.met is False)

    def to_dict(self) -> dict[str, Any]:
        """The content of audit.json."""
        result: dict[str, Any] = plain(self)
        return result


def run_audit(scenario: Scenario, tally: Tally | None = None, today: date | None = None) -> Audit:
    """`today` serves only to check `max_data_age`."""
    setting = setting_of(scenario, tally)
    positions = range(len(scenario.detectors))
    detectors = tuple(audit_detector(scenario, tally, setting, at) for at in positions)
    outcome, informed = detectors[0].outcome, setting.has_both_classes
    cascade = second_opinion(scenario, tally, setting, detectors) if informed else None
    options = tuple(named_options(scenario, tally, setting, detectors, cascade))

    thresholds: Thresholds | None = None
    comparisons: tuple[Comparison, ...] = ()
    threshold_bills = None
    if tally and setting.misses_known:
        from baserate.core.scored import audit_scores

        scored = audit_scores(tally, setting, detectors, options)
        detectors, options = scored.detectors, scored.options
        thresholds, comparisons = scored.thresholds, scored.comparisons
        threshold_bills = scored.threshold_bills

    audited = detectors[0]
    claims = tuple(check_claim(claim, audited, setting) for claim in scenario.claims)
    review = check_review(scenario.reviewed, setting, outcome) if scenario.reviewed else None
    verdict = verdict_on(audited, setting, review)
    recommendation = recommend(options, setting, audited, verdict, threshold_bills)
    fix = what_would_fix_it(setting, outcome)
    swept = sweep(outcome.point, setting.base_rate, scenario.sweep) if informed else ()
    landmarks = [setting.base_rate, fix.base_rate_needed, *(point.base_rate for point in swept)]
    prices = prices_of(setting)
    newest = tally.dates.newest if tally and tally.dates else None
    audit = Audit(
        format=FORMAT,
        title=scenario.title,
        as_of=scenario.as_of or newest,
        population=setting.population,
        period=setting.period,
        base_rate=setting.base_rate if setting.misses_known else None,
        capacity=setting.capacity,
        verdict=verdict,
        recommendation=recommendation,
        limits=check_limits(setting, audited, newest or scenario.as_of, today),
        change=None,
        settings_changed=(),
        detectors=detectors,
        no_detector=NoDetector(
            1 - setting.base_rate if setting.misses_known else None,
            outcome_of(setting, OperatingPoint(0, 0)).cost,
        ),
        claims=claims,
        ranking=rank(detectors),
        second_opinion=cascade,
        fix=fix,
        fallacy=prosecutors_fallacy(outcome) if informed else None,
        sweep=swept,
        prices=prices,
        act_above=act_above(prices) if prices else None,
        review=review,
        options=options,
        thresholds=thresholds,
        comparisons=comparisons,
        rows=tally.rows if tally else None,
        dates=tally.dates if tally else None,
        corrections=corrections_of(scenario, tally, setting, audited),
        segments={},
        trend=(),
        workload=None,
        scenario=scenario,
        setting=setting,
        choices=page_one_choices(
            options, recommendation, verdict, scenario.second_opinion != SecondOpinion()
        ),
        sweep_line=sweep_line(outcome.point, [rate for rate in landmarks if rate]) if swept else (),
        segment_summary=None,
    )
    return _with_segments_and_trend(audit, tally) if tally else audit


def _with_segments_and_trend(audit: Audit, tally: Tally) -> Audit:
    from baserate.core.segments import audit_segments
    from baserate.core.trend import latest_change, trend_of, workload_of

    scenario, setting = audit.scenario, audit.setting
    segments, summary = audit_segments(tally, setting)
    period = scenario.data.trend if scenario.data else None
    volume_known = bool(setting.period or not scenario.base_rate)
    trend = trend_of(tally, setting, period, volume_known) if period else ()
    return replace(
        audit,
        segments=segments,
        segment_summary=summary,
        trend=trend,
        change=latest_change(trend),
        workload=workload_of(tally, setting),
    )
