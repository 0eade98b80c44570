"""A column of dates as days. A time's date is the one in its own zone, as it is written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.core.evidence.batch import NO_DAY, day_number
from baserate.errors import refusal
from baserate.reading.columns.distinct import Distinct, distinct
from baserate.reading.missing import MISSING_QUANTITY
from baserate.reading.table import Chunk
from baserate.values.dates import TIME_OF_DAY, Order, may_start_with_year, readings, start_of_period
from baserate.values.spelling import fold, quoted

_NOT_A_DATE = "which is not a date. Write it like 2026-03-31, or leave the cell blank."
_NOT_A_PERIOD = "but the column starts with a whole month or year. Write it all one way."
_YEAR_UNCLEAR = (
    "which may have the year first or last. Write years with four digits, "
    "or if the year is last set data.date_order."
)
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # the years 1 to 9999
_EXCEL_EPOCH = 25_569
# The spans keep the kinds of number apart, and turn away counters and elapsed seconds.
_EXCEL_SPAN = (18_264, 73_051)  # 1950 to 2099
_SECONDS_SPAN = (631_152_000, 4_102_444_800)  # 1990 to 2099
_PADDED_DATE = re.compile(r"(\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4})[T ]?|")
_ZERO_DATE = re.compile(r"0+[-/.]0+[-/.]0+ ?")  # as MySQL and SAP write no date
_WORDS: dict[Order, str] = {"dmy": "the day first", "mdy": "the month first"}


class DateReader:
    """Reads one column through all files. `from_top` starts over, to look for a telling date."""

    def __init__(
        self, name: str, stated: Order | None, from_top: Callable[[], Iterator[Chunk]]
    ) -> None:
        self._name = name
        self._order = stated
        self._reason = f"data.date_order says {stated}"
        self._from_top = from_top
        self._days: dict[str, int] = {}
        self._holds_periods: bool | None = None  # as the first date does: months, not days

    def read(self, chunk: Chunk) -> NDArray[np.int32]:
        column = chunk.columns[self._name]
        if column.dtype.is_temporal():
            days = column.dt.date().to_physical().fill_null(NO_DAY).to_numpy()
            in_range = (days <= _LAST_DAY) & ((days >= _FIRST_DAY) | (days == NO_DAY))
            if not in_range.all():
                shown = replace(chunk, columns={self._name: column.to_physical()})
                shown.require(self._name, in_range, _NOT_A_DATE)
            return days
        numbers, found = _split(column)
        if found is None:
            days = np.full(len(column), NO_DAY, np.int32)
        else:
            for row, text in found.first_rows(lambda text: text not in self._days):
                self._days[text] = self._day(text, chunk, row)
            days = found.spread(self._days.get, np.int32)
        if numbers is not None:
            absent = np.isnan(numbers) | (numbers == 0)
            if self._holds_periods is None and not absent.all():
                self._holds_periods = bool(periods_of_numbers(numbers[[absent.argmin()]]) != NO_DAY)
            counted = (periods_of_numbers if self._holds_periods else days_of_numbers)(numbers)
            chunk.require(self._name, absent | (counted != NO_DAY), self._complaint)
            days = np.where(absent, days, counted)
        return days

    def __iadd__(self, later: Self) -> Self:
        """Each partition settled for itself how its dates are written, and they must agree."""
        if {self._order, later._order} >= {"dmy", "mdy"}:
            message = f"time: {self._reason}, but {later._reason}. Write the whole column one way."
            raise refusal(message, "data", "time")
        if {self._holds_periods, later._holds_periods} >= {True, False}:
            message = f"column {quoted(self._name)} holds both days and whole months or years."
            raise refusal(f"time: {message} Write it all one way.", "data", "time")
        if self._order is None:
            self._order, self._reason = later._order, later._reason
        if self._holds_periods is None:
            self._holds_periods = later._holds_periods
        return self

    @property
    def _complaint(self) -> str:
        return _NOT_A_PERIOD if self._holds_periods else _NOT_A_DATE

    def _day(self, text: str, chunk: Chunk, row: int) -> int:
        if fold(text) in MISSING_QUANTITY or _ZERO_DATE.fullmatch(text):
            return int(NO_DAY)
        start, days = start_of_period(text), readings(text)
        if self._holds_periods is None:
            self._holds_periods = start is not None
        if self._holds_periods and start:
            return day_number(start)
        if self._holds_periods or not days:
            raise chunk.bad_cell(self._name, row, self._complaint)
        if days.get("dmy") == days.get("mdy"):
            return day_number(days["dmy"])
        if self._order is None and not self._settle(chunk):
            # Stops at the first chunk that tells.
            any(self._settle(ahead) for ahead in self._from_top())
        if self._order is None:
            raise chunk.bad_cell(
                self._name,
                row,
                "which may have the day or the month first, and no other date tells. "
                "Set data.date_order to dmy or mdy.",
            )
        if self._order not in days:
            raise chunk.bad_cell(
                self._name,
                row,
                f"which has {_WORDS[next(iter(days))]}, but {self._reason}. "
                "Write the whole column one way, and name that way in data.date_order.",
            )
        return day_number(days[self._order])

    def _settle(self, chunk: Chunk) -> bool:
        """Take the order from the first date that can be read in only one."""
        column = chunk.columns[self._name]
        found = None if column.dtype.is_temporal() else _split(column)[1]
        if found is None:
            return False
        for row, text in found.first_rows(lambda text: len(readings(text)) == 1):
            if may_start_with_year(found.values):
                raise chunk.bad_cell(self._name, row, _YEAR_UNCLEAR)
            (self._order,) = readings(text)
            self._reason = f"{quoted(text)} at {chunk.place(row)} has {_WORDS[self._order]}"
            return True
        return False


def days_of_numbers(numbers: NDArray[np.floating]) -> NDArray[np.int32]:
    """Excel serials, yyyymmdd[hhmm[ss]], and epoch seconds to nanoseconds. Otherwise NO_DAY."""
    days = np.full(len(numbers), NO_DAY, np.int32)
    serial = (numbers >= _EXCEL_SPAN[0]) & (numbers < _EXCEL_SPAN[1])
    days[serial] = numbers[serial] // 1 - _EXCEL_EPOCH
    for per_second in (1, 10**3, 10**6, 10**9):
        low, high = (seconds * per_second for seconds in _SECONDS_SPAN)
        epoch = (numbers >= low) & (numbers < high)
        days[epoch] = numbers[epoch].astype(np.int64) // (86_400 * per_second)
    stamps = packed_stamps(numbers)
    packed = ~np.isnan(stamps)
    values, codes = np.unique(stamps[packed].astype(np.int64) // 10**6, return_inverse=True)
    meanings = [readings(str(value)).get("dmy") for value in values.tolist()]
    days[packed] = np.array([day_number(day) if day else NO_DAY for day in meanings])[codes]
    return days


def packed_stamps(numbers: NDArray[np.floating]) -> NDArray[np.float64]:
    """As yyyymmddhhmmss, the numbers that are that or its first 8 or 12 digits. Otherwise NaN."""
    stamps = np.full(len(numbers), np.nan)
    for scale in (1, 10**4, 10**6):
        found = (numbers >= 1900_01_01 * scale) & (numbers < 2100_00_00 * scale)
        found |= (numbers >= 9999_12_31 * scale) & (numbers < 9999_12_32 * scale) & (scale != 10**4)
        written = np.floor(numbers[found]) * (10**6 // scale)
        is_time = (written % 10**6 < 24_00_00) & (written % 10**4 < 60_00)
        stamps[found] = np.where(is_time, written, np.nan)
    return stamps


def periods_of_numbers(numbers: NDArray[np.floating]) -> NDArray[np.int32]:
    """The first days of years and of months written as yyyymm. Otherwise NO_DAY."""
    values, codes = np.unique(np.where(numbers < 1e6, numbers, 0), return_inverse=True)
    starts = [
        start_of_period(f"{value:.0f}") if value % 1 == 0 else None for value in values.tolist()
    ]
    return np.array([day_number(day) if day else NO_DAY for day in starts], np.int32)[codes]


def numbers_among(dates: pl.Series) -> pl.Series:
    """Null for other text. An Excel serial may have a decimal comma."""
    return dates.str.replace(r"^(\d{5}),", "${1}.").cast(pl.Float64, strict=False)


def _split(column: pl.Series) -> tuple[NDArray[np.float64] | None, Distinct | None]:
    """The cells that are numbers, and the others as text without their time of day."""
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy(), None
    if column.dtype != pl.Categorical:
        column = column.cast(pl.String)
    # Most dates fill ten characters, and cutting there is far quicker than a pattern.
    if _PADDED_DATE.fullmatch((column[0] or "")[:11]):
        found = distinct(column if column.dtype == pl.Categorical else column.str.head(11))
        if all(_PADDED_DATE.fullmatch(value) or value in ("NA", "NULL") for value in found.values):
            return None, replace(found, values=[value.rstrip("T") for value in found.values])
    text = column.cast(pl.String).str.strip_chars()
    numbers = numbers_among(text)
    if (numbers < 3000).any():  # 03.2026 is a month
        numbers = numbers.set(((numbers < 3000) & (numbers % 1 > 0)).fill_null(False), None)
    words = text.set(numbers.is_not_null(), None).str.replace(TIME_OF_DAY, "${1}")
    return numbers.to_numpy(), distinct(words)
