"""The rates period by period, and how often the team was swamped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from baserate.core import calendar, judging
from baserate.core.change import Change, Reading, compare_readings
from baserate.core.inputs import TrendPeriod
from baserate.core.observed import Mass, Observed
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import Setting
from baserate.core.slices import Slice, slice_fields
from baserate.core.tally import Stretch, Tally
from baserate.core.uncertainty import Interval, normal_interval


@dataclass(frozen=True)
class TrendPoint(Slice):
    """`alerts` is a pace, per the audit's period or else the trend's, so part-periods compare."""

    start: date
    complete: bool
    base_rate_interval: Interval | None
    alerts: float
    alerts_interval: Interval
    unknown: tuple[str, ...] = field(metadata=REPORT_ONLY)  # the pace, if the data is a sample


@dataclass(frozen=True)
class Workload:
    """Of the complete periods in which capacity is stated, how many had more alerts."""

    periods: int
    over_capacity: int
    busiest: float


def trend_of(
    tally: Tally, setting: Setting, period: TrendPeriod, volume_known: bool
) -> tuple[TrendPoint, ...]:
    points = []
    for stretch, observed, all_alerts in _restated(tally.trend, tally, setting):
        known = stretch.misses_known
        periods = calendar.periods_in(
            stretch.span.first, stretch.span.last, setting.period or period
        )
        alerts = all_alerts.scaled(1 / periods)
        points.append(
            TrendPoint(
                **slice_fields(observed, known),
                start=stretch.span.start,
                complete=stretch.span.complete,
                base_rate_interval=observed.base_rate.interval() if known else None,
                alerts=alerts.weight,
                alerts_interval=normal_interval(alerts.weight, alerts.squares, least=0.0),
                unknown=() if volume_known else ("alerts", "alerts_interval"),
            )
        )
    return tuple(points)


def latest_change(trend: Sequence[TrendPoint]) -> Change | None:
    """Between the last two complete periods with labels, or the last two there are."""
    labelled = [p for p in trend if p.precision is not None or p.base_rate is not None]
    complete = [point for point in labelled if point.complete]
    points = next((some for some in (complete, labelled, trend) if len(some) >= 2), None)
    if points is None:
        return None
    before, after = (
        Reading(p.start, p.precision, p.base_rate, p.sensitivity, p.false_positive_rate, p.observed)
        for p in points[-2:]
    )
    return compare_readings(before, after, "trend")


def workload_of(tally: Tally, setting: Setting) -> Workload | None:
    complete = [stretch for stretch in tally.workload if stretch.span.complete]
    if not complete:
        return None
    alerts = [all_alerts.weight for _, _, all_alerts in _restated(complete, tally, setting)]
    return Workload(len(alerts), sum(not judging.fits(setting, n) for n in alerts), max(alerts))


def _restated(
    stretches: Sequence[Stretch], tally: Tally, setting: Setting
) -> Iterator[tuple[Stretch, Observed, Mass]]:
    """Reweight the two classes by the headline's factors, once for all periods."""
    cases = tally.weight
    if setting.period and tally.dates:
        cases = setting.population * calendar.periods_in(
            tally.dates.first, tally.dates.last, setting.period
        )
    factors = tally.detectors[0].observed.class_factors(cases, setting.base_rate)
    for stretch in stretches:
        observed = stretch.observed.reweighted(*factors)
        unchecked = stretch.unchecked_alerts.scaled(cases / tally.weight)
        yield stretch, observed, observed.caught + observed.false_alarms + unchecked
