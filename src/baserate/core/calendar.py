"""Days, weeks, months, quarters and years."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from baserate.core.inputs import Period, TrendPeriod

DAYS_IN: dict[Period, float] = {
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 365.25 / 12,
    "quarter": 365.25 / 4,
    "year": 365.25,
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_ONE_DAY = timedelta(days=1)


class Span(NamedTuple):
    """A calendar period from `start` to `end`, and the days of it that the data covers."""

    start: date
    end: date
    first: date
    last: date

    @property
    def complete(self) -> bool:
        return (self.first, self.last) == (self.start, self.end)


def period_around(day: date, period: TrendPeriod) -> tuple[date, date]:
    """The first and last day of the period that holds this day. Weeks start on Monday."""
    if period == "day":
        return day, day
    if period == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    months = _MONTHS_IN[period]
    first = (day.month - 1) // months * months
    years, following = divmod(first + months, 12)
    return date(day.year, first + 1, 1), date(day.year + years, following + 1, 1) - _ONE_DAY


def spans(first: date, last: date, period: TrendPeriod) -> Iterator[Span]:
    """Every period that the days from `first` to `last` touch."""
    while first <= last:
        start, end = period_around(first, period)
        yield Span(start, end, first, min(end, last))
        first = end + _ONE_DAY


def periods_in(first: date, last: date, period: Period) -> float:
    """How many periods these days make, both ends included. April is exactly one month."""
    if period in ("hour", "day", "week"):
        return _days_in(first, last) / DAYS_IN[period]
    return sum(
        _days_in(span.first, span.last) / _days_in(span.start, span.end)
        for span in spans(first, last, period)
    )


def _days_in(first: date, last: date) -> int:
    return (last - first).days + 1


def longer_periods(period: Period) -> Iterator[tuple[Period, int]]:
    """Each longer period that is close to a whole number of this one, with that number."""
    for longer, days in DAYS_IN.items():
        multiple = days / DAYS_IN[period]
        if multiple > 1 and abs(round(multiple) / multiple - 1) < 0.03:
            yield longer, round(multiple)
