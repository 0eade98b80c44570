"""What the advice would have done in each period of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from math import fsum
from statistics import fmean

import numpy as np

from baserate.core.calendar import Span, period_around
from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option
from baserate.core.decision.policy import Today
from baserate.core.decision.queue import play_out
from baserate.core.evidence.groups import REVIEW, add_by
from baserate.core.inputs import DataSource, Scenario, TrendPeriod
from baserate.core.stats.rates import SLACK

_DAYS_FOR: dict[TrendPeriod, int] = {"month": 89, "week": 28}  # to make a few of each


@dataclass(frozen=True)
class PastPeriod:
    """Figures are per period of the audit, or this one's own totals if the audit has no period."""

    start: date
    complete: bool
    saving: float  # against today; in catches if there are no prices
    alerts: float  # for review
    over_capacity: bool
    over_capacity_today: bool

    @property
    def saved(self) -> bool:
        return self.saving > SLACK


def backtest_period(scenario: Scenario, source: DataSource) -> TrendPeriod:
    return source.trend or ("day" if scenario.period == "hour" else scenario.period) or "month"


def _mostly_covered(span: Span) -> bool:
    return span.periods("day") > (span.end - span.start).days / 2


def backtest(
    conditions: Conditions, option: Option, spans: Sequence[Span], pace: float | None
) -> tuple[PastPeriod, ...]:
    """`pace` is the data's own number of cases per period of the audit, if it has a period."""
    cases = option.cases.history
    if cases is None or cases.span is None:
        return ()
    volume = add_by(cases.span, cases.sums.weight, len(spans))
    filled = [at for at in range(len(spans)) if volume[at] and _mostly_covered(spans[at])]
    # How many times the audit's population each span would hold at the usual pace.
    size = volume / conditions.population
    if conditions.period and pace:
        size[filled] = [
            spans[at].periods(conditions.period) * pace / conditions.population for at in filled
        ]
    if cases.room is None:
        cases = replace(cases, period=cases.span, room=size)
    before, after = (play_out(conditions, cases, policy) for policy in (Today(), option.policy))
    assert cases.span is not None
    saving = add_by(cases.span, after.gains - before.gains, len(spans))
    today, alerts = (
        add_by(cases.span, cases.sums.weight * (played.actions == REVIEW), len(spans))
        for played in (before, after)
    )
    per = size if conditions.period else np.ones_like(size)
    tried = tuple(
        PastPeriod(
            start=spans[at].start,
            complete=spans[at].complete,
            saving=float(saving[at] / per[at]),
            alerts=float(alerts[at] / per[at]),
            over_capacity=not pricing.fits(conditions, alerts[at] / size[at]),
            over_capacity_today=not pricing.fits(conditions, today[at] / size[at]),
        )
        for at in filled
    )
    return tried if len(tried) > 1 else ()


def pooled(
    tried: tuple[PastPeriod, ...], unit: TrendPeriod, per_period: bool
) -> tuple[tuple[PastPeriod, ...], TrendPeriod]:
    """Many days as weeks or months. Sound advice loses on each day that lacks its rare catch."""
    longer = next((each for each, days in _DAYS_FOR.items() if len(tried) >= days), None)
    if unit != "day" or longer is None:
        return tried, unit
    periods, pool = [], fmean if per_period else fsum
    for (start, end), within in groupby(tried, lambda day: period_around(day.start, longer)):
        days = list(within)
        periods.append(
            PastPeriod(
                start=start,
                complete=sum(day.complete for day in days) > (end - start).days,
                saving=pool(day.saving for day in days),
                alerts=pool(day.alerts for day in days),
                over_capacity=any(day.over_capacity for day in days),
                over_capacity_today=any(day.over_capacity_today for day in days),
            )
        )
    return tuple(periods), longer
