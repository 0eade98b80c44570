"""How every number and date is written, on pages, in charts and in the terminal."""

import math
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Literal

from babel.numbers import get_currency_symbol

from baserate.core.decision.outcome import Frequency
from baserate.core.stats.bayes import whole

UNKNOWN = "unknown"
MINUS = "−"
_NO_BREAK = "\u00a0"
_MOST_DECIMALS = 8
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


def as_frequency(value: Frequency | float) -> Frequency:
    return value if isinstance(value, Frequency) else Frequency(whole(value), round(value, 9))


def count(value: Frequency | float | None, under_one: str = "fewer than 1") -> str:
    if value is None:
        return UNKNOWN
    value = as_frequency(value)
    return under_one if value.under_one else f"{value.whole:,.0f}"


def percent(share: float | None, *apart_from: float | None) -> str:
    """Whole percents from 10% to 90%; beyond, two digits of the distance to the nearer end.

    Digits are added until it reads differently from each of `apart_from` that it differs from.
    """
    if share is None:
        return UNKNOWN
    if share in (0, 1):
        return f"{share:.0%}"
    if 0 < share < 1e-10:
        return "under 0.00000001%"
    if 0 < 1 - share < 1e-6:
        return "over 99.9999%"
    decimals = _percent_decimals(share)
    others = [o for o in apart_from if o is not None and not math.isclose(o, share)]
    while decimals < _MOST_DECIMALS and any(
        _blurs(share * 100, other * 100, decimals) for other in others
    ):
        decimals += 1
    return _fixed(share * 100, decimals) + "%"


def bound(share: float, side: Literal["at most", "at least"], *apart_from: float | None) -> str:
    """A percentage that must not be crossed, so rounded to its safe side."""
    written = percent(share, *apart_from)
    if not written[0].isdigit():
        return written
    shown = Decimal(written.removesuffix("%").replace(",", ""))
    step = Decimal(1).scaleb(min(-_percent_decimals(share), int(shown.as_tuple().exponent)))
    gap = (float(shown) - share * 100) * (1 if side == "at most" else -1)
    safe = shown - step if side == "at most" else shown + step
    return f"{safe.normalize():f}%" if gap > 1e-11 and 0 < safe < 100 else written


def stated_percent(share: float) -> str:
    """A figure the user typed, such as a claim or a limit, with all its digits."""
    return number(share * 100, 6) + "%"


def frequency(share: float, least: float = 9.5) -> str:
    """A share as cases in a round number: "1 in 1,000", "about 21 in 1,000"."""
    out_of = 100
    while 0 < min(share, 1 - share) * out_of < least and not _is_whole(share * out_of):
        out_of *= 10
    about = "" if _is_whole(share * out_of) else "about "
    cases = whole(share * out_of)
    while out_of > 100 and cases % 10 == 0:
        cases, out_of = cases // 10, out_of // 10
    return f"{about}{cases:,} in {out_of:,}"


def number(value: float | None, digits: int = 2) -> str:
    """To this many significant digits, but never dropping whole units and never as 1e-05."""
    if value is None:
        return UNKNOWN
    return _fixed(value, _decimals_for(value, digits) if value else 0)


def precise(value: float | None) -> str:
    """For the validator, who will redo the sum."""
    near_one = value is not None and 0 < 1 - value < 1e-3
    return _fixed(value or 0, _decimals_for(1 - (value or 0), 3)) if near_one else number(value, 6)


def precise_percent(share: float | None) -> str:
    if share is not None and 0 < 1 - share < 1e-5:
        return percent(share)
    return UNKNOWN if share is None else stated_percent(share)


def decimal(value: float | None, places: int) -> str:
    """A score between 0 and 1, with more places if it would round to an end it is not at."""
    if value is None:
        return UNKNOWN
    while places < _MOST_DECIMALS and value not in (0, 1) and round(value, places) in (0, 1):
        places += 1
    return f"{value:.{places}f}".replace("-", MINUS)


def p_value(value: float) -> str:
    return ("p < 0.0001" if value < 1e-4 else f"p = {number(value)}").replace(" ", _NO_BREAK)


def threshold(value: float) -> str:
    """Exactly what to type back in, so with a plain hyphen and no separators."""
    if math.isinf(value) or not 1e-7 <= abs(value) < 1e15:
        return repr(value).removesuffix(".0")
    return format(Decimal(repr(value)), "f").removesuffix(".0")


def money(amount: float | None, currency: str | None, cents_below: float = 1000) -> str:
    if amount is None:
        return UNKNOWN
    size = round(abs(amount), 9)
    if size >= cents_below or _is_whole(size):
        digits = _fixed(size, 0)
    else:
        digits = number(size) if size < 0.095 else f"{_rounded(size, 2)}"
    return (MINUS if amount < 0 and size else "") + _symbol(currency) + digits


def short(value: float, currency: str | None = None) -> str:
    """For an axis, where room is scarce."""
    for size, suffix in ((1e12, "tn"), (1e9, "bn"), (1e6, "m")):
        if value >= size:
            return _symbol(currency) + number(value / size, 3) + suffix
    return _symbol(currency) + number(value, 3)


def day(value: date) -> str:
    return f"{value.day}{_NO_BREAK}{_MONTHS[value.month - 1]} {value.year}"


def days(first: date, last: date) -> str:
    if first == last:
        return day(last)
    start = day(first).rpartition(" ")[0] if first.year == last.year else day(first)
    return f"{start} to {day(last)}"


def duration(hours: float, times_of_day: bool = True) -> str:
    """In the largest unit that reads well, and in days if the data has nothing finer."""
    if hours >= 48 or not times_of_day:
        amount, unit = number(hours / 24), "day"
    elif hours >= 1:
        amount, unit = number(hours), "hour"
    else:
        amount, unit = str(max(whole(hours * 60), 1)), "minute"
    return f"{amount} {unit}{'' if amount == '1' else 's'}"


def period(start: date, length: str, brief: bool = False) -> str:
    """The name of a day, week, month, quarter or year: in full, or brief enough for an axis."""
    month = _MONTHS[start.month - 1]
    if length == "year":
        return str(start.year)
    if length == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    if length == "month":
        return f"{month[:3] if brief else month} {start.year}"
    if brief:
        return f"{start.day} {month[:3]} {start.year}"
    return f"the week of {day(start)}" if length == "week" else day(start)


@cache
def _symbol(currency: str | None) -> str:
    if currency is None:
        return ""
    symbol = get_currency_symbol(currency, "en_US")
    return symbol + _NO_BREAK if symbol[-1].isalpha() else symbol


def _percent_decimals(share: float) -> int:
    distance = min(share, abs(1 - share)) * 100
    return 0 if distance >= 9.95 or not distance else _decimals_for(distance, 2)


def _decimals_for(value: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(abs(value)) + 1e-9), 0)


def _blurs(value: float, other: float, decimals: int) -> bool:
    """Whether rounding would hide which of the two is larger."""
    shown = float(_rounded(value, decimals))
    return _rounded(value, decimals) == _rounded(other, decimals) or (shown > other) != (
        value > other
    )


def _rounded(value: float, decimals: int) -> Decimal:
    # Through fewer digits first, so that 5504.499999999999 rounds as the 5504.5 it is on paper.
    exact = Decimal(f"{value:.13g}" if abs(value) < 1e10 else repr(float(value)))
    if exact.adjusted() + decimals > 25:
        return exact
    return exact.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)


def _fixed(value: float, decimals: int) -> str:
    text = f"{_rounded(value, decimals):z,f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", MINUS)


def _is_whole(value: float) -> bool:
    return math.isclose(value, round(value), rel_tol=1e-9)
