"""Days, weeks, months, quarters and years."""

from collections.abc import Iterator
from datetime import date, timedelta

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
ONE_DAY = timedelta(days=1)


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
    return date(day.year, first + 1, 1), date(day.year + years, following + 1, 1) - ONE_DAY


def periods_between(first: date, last: date, period: TrendPeriod) -> Iterator[tuple[date, date]]:
    """Every period that the days from `first` to `last` touch."""
    while first <= last:
        start, end = period_around(first, period)
        yield start, end
        first = end + ONE_DAY


def span(first: date, last: date, period: Period) -> float:
    """How many periods these days make, both ends included. April is exactly one month."""
    if period in ("hour", "day", "week"):
        return days_in(first, last) / DAYS_IN[period]
    return sum(
        days_in(max(start, first), min(end, last)) / days_in(start, end)
        for start, end in periods_between(first, last, period)
    )


def days_in(first: date, last: date) -> int:
    return (last - first).days + 1


def longer_periods(period: Period) -> Iterator[tuple[Period, int]]:
    """Each longer period that is close to a whole number of this one, with that number."""
    for longer, days in DAYS_IN.items():
        multiple = days / DAYS_IN[period]
        if multiple > 1 and abs(round(multiple) / multiple - 1) < 0.03:
            yield longer, round(multiple)
