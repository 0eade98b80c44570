"""The rates period by period, and the latest change in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from baserate.core.decision.conditions import Conditions, traffic_of
from baserate.core.evidence.confusion import RATES, WeightedCount
from baserate.core.evidence.kinds import FullTable
from baserate.core.evidence.tally import PeriodTally, Tally
from baserate.core.findings.change import Change, Reading, compare_readings
from baserate.core.findings.mix import mixes
from baserate.core.findings.slices import Slice, slice_of
from baserate.core.inputs import TrendPeriod
from baserate.core.stats.proportion import Interval


@dataclass(frozen=True)
class TrendPoint(Slice):
    """`alerts` is a pace, per the audit's period or else the trend's, so part-periods compare.

    It is None if the data is a sample of an unknown volume.
    """

    start: date
    days: tuple[date, date]  # the first and last that the data covers
    complete: bool
    base_rate_interval: Interval | None
    alerts: float | None
    alerts_interval: Interval | None


def trend_of(tally: Tally, conditions: Conditions, period: TrendPeriod) -> tuple[TrendPoint, ...]:
    points = []
    for tallied, evidence, all_alerts in restated_periods(tally.trend, tally, conditions):
        periods = tallied.span.periods(conditions.period or period)
        alerts = all_alerts.scaled(1 / periods)
        interval = conditions.design.alerts_interval(alerts)
        points.append(
            TrendPoint(
                **vars(slice_of(evidence)),
                start=tallied.span.start,
                days=(tallied.span.first, tallied.span.last),
                complete=tallied.span.complete,
                base_rate_interval=evidence.interval("base_rate")
                if evidence.knows("base_rate")
                else None,
                alerts=alerts.weight if conditions.volume_known else None,
                alerts_interval=interval if conditions.volume_known else None,
            )
        )
    return tuple(points)


def latest_change(
    trend: Sequence[TrendPoint], tally: Tally, conditions: Conditions
) -> Change | None:
    """Between the last two complete periods with labels, or the last two there are."""
    labelled = [p for p in trend if p.precision is not None or p.base_rate is not None]
    complete = [point for point in labelled if point.complete]
    points = next((some for some in (complete, labelled, trend) if len(some) >= 2), None)
    if points is None:
        return None
    before, after = (
        Reading(p.start, p.observed, p.design, *(getattr(p, rate) for rate in RATES))
        for p in points[-2:]
    )
    factors = conditions.class_factors(tally.evidence.table)
    shifts = mixes(tally, points[-2].days, points[-1].days, factors)
    change = compare_readings(before, after, "trend", shifts)
    if not (versions := tally.versions):
        return change
    first, last = points[-2].days[0], points[-1].days[1]
    between = [each for each in versions.changes if first < each.start <= last]
    replaced = bool(versions.changes) and versions.in_force(last) != versions.audited
    return replace(
        change,
        new_version=between[-1] if between else None,
        other_versions=bool(versions.other_share) or (replaced and not versions.successor),
    )


def restated_periods(
    periods_tallied: Sequence[PeriodTally], tally: Tally, conditions: Conditions
) -> Iterator[tuple[PeriodTally, FullTable, WeightedCount]]:
    """Reweight the two classes by the headline's factors, once for all periods."""
    cases = traffic_of(tally, conditions)
    factors = tally.detectors[0].observed.class_factors(cases, conditions.base_rate)
    for tallied in periods_tallied:
        evidence = tallied.evidence.reweighted(*factors)
        unchecked = tallied.unchecked_alerts.scaled(cases / tally.weight)
        yield tallied, evidence, evidence.table.caught + evidence.table.false_alarms + unchecked
