"""How the periods whose labels are not all in are going, and whether that is news."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions, traffic_of
from baserate.core.evidence.confusion import Rate
from baserate.core.evidence.pending import Intake, PendingTally
from baserate.core.evidence.tally import Tally
from baserate.core.findings.chain_ladder import Estimate, estimate, from_reviews
from baserate.core.findings.limits import LimitCheck
from baserate.core.findings.provisional import EarlyWarning, Figure, Provisional, Ranges
from baserate.core.findings.score_shift import ShiftedSegment, score_shift, shifted_segments
from baserate.core.inputs import Columns, Scenario
from baserate.core.stats.proportion import difference_p_value
from baserate.core.stats.rates import ratio

_WIDEST = 0.5  # a figure whose range is wider is given as that range alone
_LEAST_REVIEWED = 0.5  # of the usual share of alerts
_ONLY_MISSES_UNKNOWN = ("undated", "labels_stopped", "delay_changed", "labels_behind", "too_early")
_FALSE_WARNINGS = 0.03  # how often a run may warn by chance, over all figures and periods
_WORSE = 0.03
_MORE_EVENTS, _MORE_ALERTS = 1.25, 1.5
_ESTIMATED: tuple[Rate, ...] = ("sensitivity", "precision", "base_rate")
_LIMITS: dict[str, Rate] = {"min_sensitivity": "sensitivity", "min_precision": "precision"}


@dataclass(frozen=True)
class _Period:
    intake: Intake
    figures: Provisional
    estimate: Estimate | None = None


class OpenMonth:
    """Reads pending cases on the same ground as the headline's."""

    def __init__(
        self, scenario: Scenario, tally: Tally, pending: PendingTally, conditions: Conditions
    ) -> None:
        self._pending, self._conditions = pending, conditions
        audited = scenario.detectors[0].evidence
        self._has_scores = isinstance(audited, Columns) and audited.score is not None
        cases, table = traffic_of(tally, conditions), tally.evidence.table
        self._factors = table.class_factors(cases, conditions.base_rate)
        self._settled = tally.evidence.reweighted(*self._factors)
        # A sample that is restated at another base rate is scaled as the headline's cases are.
        seen, restated = table.weighted, self._settled.table.weighted
        self._per_alert = ratio(restated.alerts, seen.alerts) or cases / tally.weight
        self._per_cleared = ratio(restated.cleared, seen.cleared) or cases / tally.weight
        self._rates = [rate for rate in _ESTIMATED if tally.evidence.knows(rate)]
        self._usual = self._read(pending.usual).figures
        self._watched = [self._read(intake) for intake in reversed(pending.watched)]

    def provisional(self) -> tuple[Provisional, ...]:
        return tuple(self._read(intake).figures for intake in self._pending.periods)

    def shifted_segments(self) -> tuple[ShiftedSegment, ...]:
        return shifted_segments(self._pending, self._conditions.design)

    def settled(self) -> tuple[Provisional, ...]:
        """How the latest mature periods turned out, reckoned as they were while pending."""
        return tuple(self._read(intake).figures for intake in self._pending.settled)

    def warnings(self) -> tuple[EarlyWarning, ...]:
        """The latest for each figure, gravest first."""
        latest: dict[Figure, EarlyWarning] = {}
        for period in self._watched:
            for warning in (
                *self._worse_rates(period),
                *self._more_misses(period),
                *self._unusual_traffic(period),
            ):
                latest.setdefault(warning.figure, warning)
        return tuple(latest[figure] for figure in get_args(Figure) if figure in latest)

    def breaches(self, limits: Mapping[str, LimitCheck]) -> dict[str, LimitCheck]:
        """Limits that the settled cases do not break, but the whole of a provisional range does."""
        found: dict[str, LimitCheck] = {}
        for name, rate in _LIMITS.items():
            if name not in limits or limits[name].met is False:
                continue
            for figures in (period.figures for period in self._watched):
                interval, limit = getattr(figures.intervals, rate), limits[name].limit
                if interval and interval[1] < limit:
                    value = getattr(figures, rate)
                    check = LimitCheck(limit, value, False, True, interval[1], figures.first)
                    found.setdefault(f"provisional_{name}", replace(check, until=figures.last))
        return found

    def _read(self, intake: Intake) -> _Period:
        usual, design = self._pending.usual, self._conditions.design
        figures, why = self._traffic(intake), self._pending.no_estimate
        is_reviewed = intake.reviewed >= _LEAST_REVIEWED * usual.reviewed
        found = why or (estimate(intake, usual, design) if is_reviewed else "unreviewed")
        if isinstance(found, Estimate):
            figures = replace(
                figures,
                late_misses=intake.missed_late.seen.weight * self._factors[0],
                labels_in=intake.missed_late.share,
                no_estimate=None if self._rates else "unknown",
            )
            return self._estimated(intake, figures, found, self._rates)
        figures = replace(figures, no_estimate=found)
        # Where reviewers settle the alerts, their precision is known whatever the lists do.
        settled = is_reviewed and self._pending.alerts_settled and "precision" in self._rates
        if settled and found in _ONLY_MISSES_UNKNOWN:
            reviews = from_reviews(intake, usual, design)
            return self._estimated(intake, figures, reviews, ["precision"])
        return _Period(intake, figures)

    def _traffic(self, intake: Intake) -> Provisional:
        """The figures that need no labels."""
        span, conditions = intake.span, self._conditions
        alerts = intake.flagged.scaled(self._per_alert)
        pace = alerts.scaled(1 / span.periods(conditions.period or self._pending.period))
        reviewed = 1 - intake.blocked.weight / intake.flagged.weight if alerts.weight else 1.0
        shift = score_shift(self._pending.usual.scores, intake.scores, conditions.design)
        known = conditions.volume_known
        return Provisional(
            period=self._pending.period,
            start=span.start,
            first=span.first,
            last=span.last,
            complete=span.complete,
            alerts=alerts.weight if known else None,
            pace=pace.weight if known else None,
            pace_interval=conditions.design.alerts_interval(pace) if known else None,
            reviews=pace.weight * reviewed if known else None,
            over_capacity=not pricing.fits(conditions, pace.weight * reviewed)
            if conditions.capacity and conditions.period
            else None,
            flag_rate=alerts.weight / (alerts.weight + intake.cleared.weight * self._per_cleared),
            score_shift=shift.index if self._has_scores else None,
            score_shift_in_words=shift.in_words if self._has_scores else None,
        )

    def _estimated(
        self, intake: Intake, figures: Provisional, found: Estimate, rates: list[Rate]
    ) -> _Period:
        found = found.reweighted(*self._factors)
        ranges = {rate: found.interval(rate) for rate in rates}
        values = {
            rate: found.likeliest.rate(rate)
            for rate, ends in ranges.items()
            if ends and ends[1] - ends[0] <= _WIDEST
        }
        figures = replace(
            figures,
            precision=values.get("precision"),
            sensitivity=values.get("sensitivity"),
            base_rate=values.get("base_rate") if values.get("sensitivity") is not None else None,
            intervals=Ranges(**{str(rate): ends for rate, ends in ranges.items()}),
        )
        return _Period(intake, figures, found)

    def _worse_rates(self, period: _Period) -> Iterator[EarlyWarning]:
        figures, found, settled, rates = period.figures, period.estimate, self._settled, self._rates
        for rate in (rate for rate in rates if getattr(figures.intervals, rate)):
            assert found is not None
            usual, value = settled.rate(rate), found.likeliest.rate(rate)
            if usual is None or value is None:
                continue
            is_worse = value > _MORE_EVENTS * usual
            if rate != "base_rate":
                # Three points, or a fifth of a figure that is small to begin with.
                is_worse = value < usual - min(_WORSE, usual / 5)
            before = settled.proportion(rate)
            p_value = max(difference_p_value(p.proportion(rate), before) for p in found.projections)
            # Only one side is news, so the two-sided test may spend twice as much.
            if is_worse and p_value < 2 * _FALSE_WARNINGS / (len(rates) * len(self._watched)):
                shown, ends = getattr(figures, rate), getattr(figures.intervals, rate)
                assert rate != "false_positive_rate"
                yield EarlyWarning(rate, figures.first, figures.last, shown, ends, usual)

    def _more_misses(self, period: _Period) -> Iterator[EarlyWarning]:
        """Blocked cases may leave the catches unknown, and the misses can still be counted."""
        found, figures = period.estimate, period.figures
        if not found or figures.late_misses is None:
            return
        if "sensitivity" in self._rates or not self._conditions.misses_known:
            return
        settled = self._settled.table
        design, tests = self._conditions.design, len(_ESTIMATED) * len(self._watched)
        before = design.share(settled.missed, settled.left_alone, (0, 0), "base_rate")
        shares = [each.missed_among_cleared() for each in found.projections]
        ends = [end for share in shares for end in share.interval() or ()]
        usual, value = before.value, shares[0].value
        is_sure = all(difference_p_value(s, before) < 2 * _FALSE_WARNINGS / tests for s in shares)
        if usual is not None and value and value > _MORE_EVENTS * usual and is_sure:
            interval = min(ends), max(ends)
            yield EarlyWarning("misses", figures.first, figures.last, value, interval, usual)

    def _unusual_traffic(self, period: _Period) -> Iterator[EarlyWarning]:
        now, usual, capacity = period.figures, self._usual, self._conditions.capacity
        # A few days say little about a pace, if weekends differ from weekdays.
        if (now.last - now.first).days < 6:
            return
        if now.over_capacity and not usual.over_capacity:
            assert capacity and now.pace and now.reviews and now.pace_interval
            low, high = (end * now.reviews / now.pace for end in now.pace_interval)
            if low > capacity:
                yield EarlyWarning(
                    "alerts", now.first, now.last, now.reviews, (low, high), capacity
                )
        rates = (now.flag_rate, usual.flag_rate)
        if max(rates) > _MORE_ALERTS * min(rates) and self._flag_rate_moved(period.intake):
            yield EarlyWarning("flag_rate", now.first, now.last, rates[0], None, rates[1])
        if now.score_shift_in_words in ("much safer", "much riskier"):
            yield EarlyWarning("scores", now.first, now.last, now.score_shift, None, 0.0)

    def _flag_rate_moved(self, intake: Intake) -> bool:
        before, after = (
            self._conditions.design.share(e.flagged, e.cleared, (0, 0), "false_positive_rate")
            for e in (self._pending.usual, intake)
        )
        return difference_p_value(before, after) < _FALSE_WARNINGS / 30
