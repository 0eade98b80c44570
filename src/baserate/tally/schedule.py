"""For each day: the period in which its queue plays out, and its period of the backtest."""

from dataclasses import dataclass

import numpy as np

from baserate.core import calendar
from baserate.core.decision.backtest import backtest_period
from baserate.core.decision.conditions import conditions_of
from baserate.core.evidence.groups import Codes
from baserate.core.evidence.tally import Tally
from baserate.core.inputs import Scenario, TrendPeriod
from baserate.core.stats.arrays import Floats, Mask
from baserate.tally.first_pass import FirstPass
from baserate.tally.scope import Scope
from baserate.tally.timeline import MOST_PERIODS, UNDATED, Timeline

_SAME_VOLUME = 1.25  # times; further from the stated population, the data is a sample
_FEW_UNCHECKED = 0.1  # of the alerts; with more, scaling them up would invent peaks


@dataclass(frozen=True)
class Schedule:
    """Days that are alike in all this share a run, by which the other columns are indexed."""

    run_of_slot: Codes  # -1 where the day is left out
    audited: Mask
    span: Codes
    period: Codes
    spans: tuple[calendar.Span, ...] = ()
    room: Floats | None = None  # by period; None if the queue is that of an average one


def schedule_of(scenario: Scenario, tally: Tally, gathered: FirstPass, scope: Scope) -> Schedule:
    slot, timeline = np.arange(scope.slots.days + 1), scope.timeline
    audited = (slot >= scope.window[0]) & (slot <= scope.window[1])
    span, period = np.full(len(slot), -1), 0 * slot
    spans: tuple[calendar.Span, ...] = ()
    room = None
    if timeline and scenario.base_rate is None:
        unit: TrendPeriod | None = "day" if scenario.period == "hour" else scenario.period
        spans = tuple(timeline.spans(backtest_period(scenario, scope.source)))[-MOST_PERIODS:]
        for at, each in enumerate(spans):
            first, last = timeline.mature(each.first, each.last)
            span[first : last + 1] = at
        if unit and _shows_peaks(scenario, tally, gathered, scope, unit):
            period, room = _queue_periods(scenario, tally, gathered, timeline, audited, unit)
    kept = audited | (span >= 0)
    runs, run_of_slot = np.unique(np.c_[audited, span, period][kept], axis=0, return_inverse=True)
    slot[:], slot[kept] = -1, run_of_slot
    return Schedule(slot, runs[:, 0] > 0, runs[:, 1], runs[:, 2], spans, room)


def _shows_peaks(
    scenario: Scenario, tally: Tally, gathered: FirstPass, scope: Scope, unit: TrendPeriod
) -> bool:
    """Whether each period's cases in the data are all that the team met in it."""
    if not (scenario.capacity and scenario.period and tally.dates):
        return False
    pace = tally.weight / tally.dates.periods(scenario.period)
    share = pace / conditions_of(scenario, tally).population
    grouped = calendar.grouped_by(gathered.days, (scope.source.trend, unit))
    cells = scope.cells
    sampled = scope.factors is not None and scope.source.unlabelled != "negative"
    unchecked = cells.blank_alerts.cases > _FEW_UNCHECKED * cells.alerts.cases
    whole = 1 / _SAME_VOLUME <= share <= _SAME_VOLUME
    return whole and grouped in (None, unit) and not (sampled and unchecked)


def _queue_periods(
    scenario: Scenario,
    tally: Tally,
    gathered: FirstPass,
    timeline: Timeline,
    audited: Mask,
    unit: TrendPeriod,
) -> tuple[Codes, Floats]:
    """A period that the window's edge cuts is two, and a part of one has that part's capacity."""
    assert scenario.period and tally.dates
    slots, period, lengths = gathered.slots, np.zeros(len(audited), np.intp), [0.0]
    edges = {timeline.first, tally.dates.first, tally.dates.last + calendar.ONE_DAY}
    starts = sorted(day for day in edges if timeline.first <= day <= timeline.last)
    ends = [*(day - calendar.ONE_DAY for day in starts[1:]), timeline.last]
    for start, end in zip(starts, ends, strict=True):
        for span in calendar.spans(start, end, unit, tally.dates.holes):
            first, last = slots.between(span.first, span.last)
            period[first : last + 1] = len(lengths)
            lengths.append(span.periods(scenario.period))
    periods, cases = tally.dates.periods(scenario.period), gathered.daily.cases.sum(axis=(1, 2, 3))
    # Cases with no date are taken to have met an average period's queue.
    lengths[0] = audited[UNDATED] * cases[UNDATED] / cases[audited].sum() * periods
    population = conditions_of(scenario, tally).population
    return period, np.array(lengths) * (tally.weight / periods / population)
