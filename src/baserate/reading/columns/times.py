"""The times of day in a column of dates, which put an entity's rows in order."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.core.evidence.batch import MILLISECONDS_A_DAY, NO_DAY
from baserate.reading.columns.dates import numbers_among, packed_stamps

_CLOCK = (
    r"(?i)(?:(?:\s|[T:_])(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?"
    r"|T(?<packed>\d{4}(?:\d\d(?:\.\d+)?)?)|\d[ -](?<dotted>\d{1,2}\.\d\d\.\d\d\b(?:[.,]\d+)?))"
    r"(?:\s*(?<half>[ap])\.?m\b\.?)?(?:\s*[a-z/_]+)?"
    r"(?:\s*(?<zone>[-+]\d{1,2}?)(?::?(?<zone_minute>\d\d))?)?\s*$"
)
_LAST_SERIAL = 100_000  # Excel counts days, and all else seconds or less
_LAST_PACKED_DATE = 10**8


def times_of_day(column: pl.Series, days: NDArray[np.int32]) -> NDArray[np.int32]:
    """Milliseconds from the midnight, in UTC if a zone is given, that starts each row's day."""
    midnight = days.astype(np.int64) * MILLISECONDS_A_DAY
    if column.dtype == pl.Datetime:
        times = column.dt.epoch("ms").fill_null(0).to_numpy() - midnight
    elif column.dtype.is_temporal():
        times = np.zeros(len(column))
    elif column.dtype.is_numeric():
        times = _of_numbers(column.cast(pl.Float64).to_numpy(), midnight)
    else:
        text = column.cast(pl.String).str.strip_chars()
        times = _of_numbers(numbers_among(text).to_numpy(), midnight) + _of_text(text)
    return np.where(days == NO_DAY, 0, times).astype(np.int32)


def _of_numbers(numbers: NDArray[np.float64], midnight: NDArray[np.int64]) -> NDArray[np.float64]:
    times = np.zeros(len(numbers))
    stamps = packed_stamps(numbers)
    packed = ~np.isnan(stamps)
    serial = (numbers > 3000) & (numbers < _LAST_SERIAL)
    epoch = (numbers > _LAST_PACKED_DATE) & ~packed
    times[serial] = numbers[serial] % 1 * MILLISECONDS_A_DAY
    since = numbers[epoch] * 1000
    per_second = 1000 ** np.round(np.log10(since / midnight[epoch]) / 3)
    times[epoch] = since / per_second - midnight[epoch]
    clock = stamps[packed] % 10**6
    times[packed] = (clock // 10**4 * 3600 + clock // 100 % 100 * 60 + clock % 100) * 1000
    return times.round()


def _of_text(text: pl.Series) -> NDArray[np.float64]:
    def part(name: str, place: int) -> pl.Expr:
        packed = pl.col("packed").str.slice(2 * place, 2 if place < 2 else None)
        dotted = pl.col("dotted").str.splitn(".", 3).struct[place]
        written = pl.coalesce(name, packed, dotted).str.replace(",", ".", literal=True)
        return written.cast(pl.Float64, strict=False).fill_null(0)

    hour, half = part("hour", 0), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    zone_hour, zone_minute = (pl.col(name).cast(pl.Float64) for name in ("zone", "zone_minute"))
    zone = zone_hour.abs() * 60 + zone_minute.fill_null(0)
    ahead = pl.when(pl.col("zone").str.starts_with("-")).then(-zone).otherwise(zone).fill_null(0)
    seconds = (hour * 60 + part("minute", 1) - ahead) * 60 + part("second", 2)
    clock = text.str.extract_groups(_CLOCK).struct.unnest()
    return clock.select((seconds * 1000).round()).to_series().to_numpy()
