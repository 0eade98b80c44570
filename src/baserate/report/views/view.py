"""What templates call `view`."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Literal

from baserate.core.attention import advised
from baserate.core.audit import Audit
from baserate.core.decision.backtest import PastPeriod, backtest_period, pooled
from baserate.core.decision.options import Option
from baserate.core.evidence.confusion import Rate
from baserate.core.evidence.kinds import FullTable, UnknownCells
from baserate.core.findings.calibration import Band
from baserate.core.findings.precision_recall import drawn
from baserate.core.inputs import SecondOpinion, Section, TrendPeriod
from baserate.core.stats.bayes import precision_at
from baserate.core.stats.proportion import Proportion
from baserate.core.stats.rates import SLACK, log_spaced
from baserate.report.views.advice import AdviceView
from baserate.report.views.choices import page_one_choices
from baserate.report.views.icons import Icons, icons_for
from baserate.report.views.lessons import Lessons, lessons_of
from baserate.report.views.open_month import OpenMonthView
from baserate.report.views.rules import RuleTables, rule_tables
from baserate.report.views.sections import sections_of
from baserate.report.views.segments import SegmentTables, segment_tables

_MOST_BARS = 14


@dataclass(frozen=True)
class View:
    audit: Audit
    most_thresholds_listed = 10  # on page one

    @property
    def sections(self) -> list[list[Section]]:
        return sections_of(self.audit)

    @property
    def has_appendix(self) -> bool:
        return not {"all", "appendix"}.isdisjoint(self.audit.scenario.look.sections)

    @property
    def brief(self) -> bool:
        asked = self.audit.scenario.look.sections
        return "brief" in asked and "all" not in asked

    @cached_property
    def choices(self) -> tuple[Option, ...]:
        audit = self.audit
        if audit.verdict.diagnosis == "contradicted" or audit.corrections.unchecked_alerts:
            return audit.options[:1]
        if (pick := advised(audit)) and pick.kind == "highest_first":
            return (*(o for o in audit.options if o.kind == "no_detector"), audit.options[0], pick)
        if audit.base_rate is None:
            shown = pick or audit.recommendation.runner_up
            return audit.options[:1] + tuple(o for o in audit.options[1:] if o is shown)
        asked = audit.scenario.second_opinion != SecondOpinion()
        return page_one_choices(audit.options, audit.recommendation, audit.verdict, asked)

    @property
    def advice(self) -> AdviceView:
        return AdviceView(self.audit, self.choices)

    @property
    def best_threshold(self) -> Option | None:
        """The best new threshold, unless it is no better than today's."""
        advice = self.audit.recommendation
        best = self.audit.thresholds and self.audit.thresholds.best
        if not best or advice.grounds == "queue_full":
            return None
        return None if self.audit.prices and best.gain <= 0 and best != advice.option else best

    @property
    def threshold_line(self) -> list[tuple[float, float]]:
        """Cost by alerts, or catches if there are no prices."""
        assert self.audit.thresholds is not None
        curve = self.audit.thresholds.curve
        kept = drawn(len(curve.bins))
        height = curve.cost if self.audit.prices else curve.flagged.caught
        return list(zip(curve.alerts[kept].tolist(), height[kept].tolist(), strict=True))

    def cheapest_of(self, *kinds: str) -> list[Option]:
        """The best option of each of these kinds that is on offer."""
        options = sorted(self.audit.options, key=lambda o: (not o.assured, o.worked.cost or 0.0))
        found = (next((o for o in options if o.kind == kind), None) for kind in kinds)
        return [option for option in found if option]

    @property
    def backtest_unit(self) -> TrendPeriod | None:
        data = self.audit.scenario.data
        return backtest_period(self.audit.scenario, data) if data else None

    @cached_property
    def past_savings(self) -> tuple[tuple[PastPeriod, ...], TrendPeriod]:
        """The backtest in the periods by which its savings are told, and which those are."""
        tried, period = self.audit.recommendation.backtest, self.audit.conditions.period
        return pooled(tried, self.backtest_unit or "month", per_period=bool(period))

    @property
    def backtest_drawn(self) -> tuple[PastPeriod, ...]:
        return self.past_savings[0][-_MOST_BARS:]

    def visibly(self, count: str) -> bool:
        """Whether this count is a whole case or more for any choice, and so deserves a row."""
        multiple = self.audit.conditions.reference_class.multiple
        return any(attrgetter(count)(option) * multiple >= 1 - SLACK for option in self.choices)

    @property
    def counts_rounded(self) -> bool:
        """Whether a share worked out from the choices' whole counts could differ from the true."""
        shown = (option.worked.frequencies for option in self.choices)
        counts = (count for each in shown for count in (each.caught, each.false_alarms))
        return any(abs(count.whole - count.exact) > SLACK**0.5 for count in counts)

    @cached_property
    def icons(self) -> Icons | None:
        return icons_for(self.audit)

    @staticmethod
    def calibration_chart(bands: tuple[Band, ...]) -> tuple[Band, float]:
        """The band furthest off, or else the highest; and the most that any claims or allows."""
        off = (band for band in bands if band.lean)
        example = max(off, key=lambda band: abs(band.share - band.mean_score), default=bands[-1])
        return example, max(max(band.mean_score, band.interval[1]) for band in bands)

    @cached_property
    def lessons(self) -> Lessons:
        return lessons_of(self.audit)

    @cached_property
    def open_month(self) -> OpenMonthView:
        return OpenMonthView(self.audit)

    @cached_property
    def rules(self) -> RuleTables | None:
        return rule_tables(self.audit.detectors)

    @cached_property
    def segments(self) -> SegmentTables | None:
        return segment_tables(self.audit.segments, self.brief)

    @property
    def effective_cases(self) -> dict[str, Proportion]:
        """What page one's ranges are worked out from, allowing for weights and related rows."""
        evidence, known = self.audit.detectors[0].basis, self.audit.base_rate is not None
        if not isinstance(evidence, FullTable):
            return {}
        first: Rate = "false_positive_rate" if self.audit.corrections.restated else "precision"
        rates: tuple[Rate, ...] = (first, "sensitivity") if known else ("precision",)
        return {rate: share for rate in rates if (share := evidence.proportion(rate)).cases}

    @property
    def rescaled(self) -> Literal["averaged", "scaled"] | None:
        """Why page one's counts differ from the data's, apart from weights and a base rate."""
        audit, observed = self.audit, self.audit.detectors[0].observed
        if observed is None or audit.corrections.restated:
            return None
        if math.isclose(audit.detectors[0].outcome.expected.alerts, observed.weighted.alerts):
            return None
        return "averaged" if audit.dates and not audit.scenario.population else "scaled"

    @property
    def outcomes_unknown(self) -> bool:
        """Whether some alerts have no outcome, which widens a range as few cases would."""
        evidence = self.audit.detectors[0].basis
        return isinstance(evidence, UnknownCells) and evidence.alerts.cases > 0

    @property
    def sweep_line(self) -> list[tuple[float, float | None]]:
        """Precision by base rate, a little beyond every rate that the section names."""
        audit = self.audit
        named = [audit.base_rate, audit.fix.base_rate_needed, *(p.base_rate for p in audit.sweep)]
        low, high = min(filter(None, named)) / 1.5, min(max(filter(None, named)) * 1.5, 1)
        point = audit.detectors[0].outcome.point
        return [(rate, precision_at(rate, point)) for rate in log_spaced(low, high)]
