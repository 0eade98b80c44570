"""Tables in memory. pandas and pyarrow are no dependencies, so their methods tell them."""

from collections.abc import Iterator, Mapping, Sequence, ValuesView
from typing import Any

import numpy as np
import polars as pl
from arro3.core import ChunkedArray, Table
from polars.exceptions import PolarsError

from baserate.errors import refusal
from baserate.reading.sources.arrow import arrow_frame
from baserate.reading.sources.frames import Frame, polars_frame
from baserate.reading.table import categorical, objects, reading_errors
from baserate.values.spelling import quoted

IN_MEMORY = "table"

_LAZY = (Iterator, ValuesView)
_UNFIT = (ImportError, NotImplementedError, TypeError, ValueError, OverflowError, PolarsError)


def memory_frame(table: Any, size: int) -> Frame:
    with reading_errors(IN_MEMORY):
        if isinstance(table, pl.LazyFrame):
            return polars_frame(
                table, IN_MEMORY, None, lambda t: t.collect_batches(chunk_size=size)
            )
        if isinstance(table, pl.DataFrame):
            return polars_frame(
                table.lazy(), IN_MEMORY, table.height, lambda t: iter([t.collect()])
            )
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _pandas_frame(table)
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name] for name in table.dtype.names}
    if isinstance(table, Mapping):
        arrays = [list(each) if isinstance(each, _LAZY) else each for each in table.values()]
        return _arrays_frame([str(name) for name in table], arrays)
    if hasattr(table, "__arrow_c_stream__") and not hasattr(table, "dtype"):
        with reading_errors(IN_MEMORY, Exception):
            arrow = Table.from_arrow(table)
        return arrow_frame(arrow.schema, arrow.to_batches, IN_MEMORY, arrow.num_rows)
    raise refusal(
        "data must be a Polars, pandas, Arrow or Spark table, or a dict of arrays, "
        f"not {type(table).__name__}.",
        "data",
    )


def _pandas_frame(table: Any) -> Frame:
    """The index counts among the columns. One of text with no name may still say Total."""
    names = [".".join(filter(None, map(str, n))) if isinstance(n, tuple) else str(n) for n in table]
    columns = [column for _, column in table.items()]
    for level, name in enumerate(table.index.names):
        if (name is None and table.index.dtype.kind == "O") or (name and str(name) not in names):
            names.append(str(name or ""))
            columns.append(table.index.get_level_values(level).to_series())
    return _arrays_frame(names, columns)


def _arrays_frame(names: list[str], arrays: list[Any]) -> Frame:
    for name, array in zip(names, arrays, strict=True):
        if isinstance(array, str | bytes | Mapping | set) or getattr(array, "shape", None) == ():
            array = None
        if not hasattr(array, "__len__"):
            raise refusal(
                f"{quoted(name)} must be an array or a list, a value for each case.", "data"
            )
        if len(array) != len(arrays[0]):
            raise refusal(
                f"{quoted(name)} has {len(array):,} value{'s' * (len(array) != 1)}, but "
                f"{quoted(names[0])} has {len(arrays[0]):,}. Give each a value for every case.",
                "data",
            )

    def fetch(positions: Sequence[int]) -> Iterator[Sequence[pl.Series]]:
        yield [_series(arrays[at]) for at in positions]

    return Frame(IN_MEMORY, names, len(arrays[0]) if arrays else 0, fetch)


def _series(array: Any) -> pl.Series:
    if isinstance(array, pl.Series):
        return array
    if hasattr(array, "iloc") and array.ndim == 1:
        return _from_pandas(array)
    if hasattr(array, "null_count") and hasattr(array, "type"):
        arrow = Table.from_arrays([ChunkedArray(array)], names=["values"])
        runs = arrow_frame(arrow.schema, arrow.to_batches, IN_MEMORY).fetch([0])
        return pl.concat([run[0] for run in runs] or [pl.Series()])
    if isinstance(array, list | tuple):
        return _from_objects(array)
    values = np.asarray(array)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.dtype.kind in "OSUVc":
        return _from_objects(values.tolist())
    if values.dtype.kind == "M":
        values = values.astype("M8[us]")
    column = pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False))
    is_masked = np.ma.getmask(array)
    return column.scatter(np.flatnonzero(is_masked), None) if np.any(is_masked) else column


def _from_objects(values: Sequence[Any]) -> pl.Series:
    """Polars would bring times into one zone, and values of several types to the first one's."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} and float in kinds:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if kinds in ({str}, {bool}, {bytes}, {np.float32}, {np.float64}):
        return pl.Series(values)
    if any(issubclass(kind, list | tuple | dict | np.ndarray) for kind in kinds):
        return objects(len(values))
    if kinds == {int} and max(map(abs, filter(None, values)), default=0) < 2**63:
        return pl.Series(values, dtype=pl.Int64)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _from_pandas(column: Any) -> pl.Series:
    if str(column.dtype) == "category":
        values = _from_pandas(column.cat.categories.to_series())
        if values.dtype == pl.String:
            values = values.cast(categorical())
        codes = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return values.extend_constant(None, 1).gather(codes)
    if str(column.dtype).startswith("period"):
        column = column.dt.start_time
    if column.dtype.kind == "M" and getattr(column.dt, "tz", None) is not None:
        column = column.dt.tz_localize(None)  # the time on the clocks of its own zone
    if isinstance(column.dtype, np.dtype):
        if column.dtype.kind in "biufM":
            return _series(column.to_numpy())
        if column.dtype.kind == "O":
            return _from_objects(column.to_numpy(dtype=object, na_value=None, copy=True).tolist())
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _series(column.array.__arrow_array__())
    try:
        if not str(column.dtype).startswith("interval"):
            return pl.Series(pl.from_pandas(column))
    except _UNFIT:  # without pyarrow, text carries every value
        pass
    return _from_objects(column.astype("string").to_numpy(dtype=object, na_value=None).tolist())
