"""Dates that cannot be right, and days whose traffic is missing."""

from datetime import date, timedelta

import numpy as np

from baserate.core import calendar
from baserate.core.calendar import Hole
from baserate.core.evidence.batch import Batch, date_of
from baserate.core.inputs import TrendPeriod
from baserate.core.stats.arrays import Floats, Mask
from baserate.errors import refusal
from baserate.reading.checks.data import Data
from baserate.reading.daily import FEW_STRAYS, Days, dates_of, strays
from baserate.values.spelling import quoted

_STRAY_CASES = 3  # may be left out of any data, however small
_FEWEST_EARLIER = 3  # periods, to compare the last one with
_MISSED_CASES = 30  # were there room for fewer, quiet days would explain it
_NEARBY = 20  # days with cases, on each side of a gap
# Longer than Easter where every weekday has traffic, and elsewhere than two weeks' holiday.
_SHORTEST_GAP, _SHORTEST_GAP_IF_CLOSED_AT_TIMES = 5, 17


def stray_dates(data: Data) -> None:
    """A few cases dated after today or far from all others are left out. Many are refused."""
    days = data.summary.daily.days
    cases = data.summary.daily.on(days)
    stray = strays(days, cases, data.context.today)
    if not stray.any():
        return

    def is_stray(batch: Batch) -> Mask:
        assert batch.day is not None
        return np.isin(batch.day, days[stray])

    count = round(cases[stray].sum())
    if count > max(FEW_STRAYS * cases.sum(), _STRAY_CASES) or count >= cases.sum() / 2:
        found = data.first(is_stray)
        assert found is not None and found[1].day is not None
        day, today = date_of(found[1].day[0]), data.context.today
        cause = f"after today ({today})" if today and day > today else "far from all other dates"
        raise refusal(
            f"column {quoted(data.source.time)} holds {day}, which is {cause}. {count:,} of "
            f"{cases.sum():,.0f} cases have such dates. Correct them, leave blank those that stand "
            "for no date, or set data.date_order if day and month were swapped.",
            place=found[0],
        )
    data.note(stray_dates=count)
    data.keep_only(data.batches.map(lambda batch: batch.where(~is_stray(batch))))


def missing_periods(data: Data) -> None:
    """Runs of days with no case, too long for a holiday or a lull."""
    days = data.summary.daily.days
    cases, dates, unit = data.summary.daily.on(days), dates_of(days), _unit(data)
    if unit:
        spans = [calendar.period_around(day, unit) for day in dates]
        gaps = [
            (spans[at][1], spans[at + 1][0])
            for at in range(len(spans) - 1)
            if (spans[at + 1][0] - spans[at][1]).days > 1
            and cases[at : at + 2].min() >= _MISSED_CASES
        ]
    else:
        long = np.flatnonzero(np.diff(days) > _SHORTEST_GAP).tolist()
        gaps = [(dates[at], dates[at + 1]) for at in long if _is_missing(days, cases, at)]
    holes = (Hole(before + timedelta(1), after - timedelta(1), 0.0) for before, after in gaps)
    data.note(holes=tuple(holes))


def _is_missing(days: Days, cases: Floats, at: int) -> bool:
    """Whether the days between this one and the next should have had cases."""
    sides = [slice(max(at + 1 - _NEARBY, 0), at + 1), slice(at + 1, at + 1 + _NEARBY)]
    spacings = np.concatenate([np.diff(days[side]) for side in sides])
    if len(spacings) < _NEARBY / 2:
        return False
    usual = np.quantile(spacings, 0.9, method="lower")
    empty = int(days[at + 1] - days[at]) - 1
    year_end = _at_year_end(date_of(days[at] + 1)) and _at_year_end(date_of(days[at + 1] - 1))
    never_closed = usual == 1 and len({day % 7 for side in sides for day in days[side]}) == 7
    shortest = _SHORTEST_GAP if never_closed else max(_SHORTEST_GAP_IF_CLOSED_AT_TIMES, 3 * usual)
    pace = min(np.median(cases[side]) for side in sides) / np.minimum(spacings, 3 * usual).mean()
    is_long = empty >= shortest and pace * empty >= _MISSED_CASES
    return bool(is_long and not (year_end and empty < 31))


def _at_year_end(day: date) -> bool:
    return not (1, 8) < (day.month, day.day) < (12, 18)


def cut_short(data: Data) -> None:
    """A last day, or the last period of a grouped table, with far fewer cases than any before."""
    daily, unit = data.summary.daily, _unit(data)
    days = daily.days
    if len(days) <= _FEWEST_EARLIER:
        return
    last, cases = date_of(days[-1]), daily.on(days[-1:])[0]
    if unit:
        earlier, at_most = daily.on(days[-13:-1])[:, None], 0.7
    else:
        # The last four weeks, with this weekday in the last column.
        weeks = min((days[-1] - days[0] - 1) // 7, 4)
        if weeks < 2:
            return
        earlier = daily.on(np.arange(days[-1] - 7 * weeks - 6, days[-1] - 6)).reshape(-1, 7)
        at_most = 0.1 if _at_year_end(last) else 0.4
    usual = np.median(earlier, axis=0)
    if usual[-1] < _MISSED_CASES:
        return
    shares = earlier[:, usual > 0] / usual[usual > 0]
    lowest = np.quantile(shares[shares > 0], 0.1, method="lower")
    if cases < usual[-1] * at_most * lowest**1.5 and cases < usual[-1] - 4 * np.sqrt(usual[-1]):
        hole = Hole(*calendar.period_around(last, unit or "day"), float(cases / usual[-1]))
        data.note(holes=(*data.checked.holes, hole))


def _unit(data: Data) -> TrendPeriod | None:
    named = (data.source.trend, data.context.period)
    return calendar.grouped_by(dates_of(data.summary.daily.days), named)
