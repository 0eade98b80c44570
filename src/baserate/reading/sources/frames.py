"""Tables whose columns carry their own types, in whichever file, library or database."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from baserate.errors import refusal
from baserate.reading.header import locate
from baserate.reading.table import Chunk, Request, Table, Wanted, reading_errors
from baserate.values.spelling import quoted

_FEW_CELLS = 200_000  # so few that looking at them all, for a row of totals, costs nothing
_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_MONTHS_IN = {"M": 1, "Q": 3, "Y": 12, "A": 12}
_UNITS = {"D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}


@dataclass(frozen=True)
class Frame:
    """`fetch` gives the columns at some positions, a run of rows at a time."""

    origin: str
    header: Sequence[str]  # a nested field is named by its path, as in result.score
    height: int | None
    fetch: Callable[[Sequence[int]], Iterator[Sequence[pl.Series]]]
    float32: frozenset[int] = frozenset()


def open_frame(frame: Frame, request: Request) -> Table:
    positions = locate(frame.header, request.wanted, frame.origin)
    is_small = frame.height is not None and frame.height * len(frame.header) <= _FEW_CELLS
    every = range(len(frame.header)) if request.every_column or is_small else ()
    fetched = sorted({*positions.values(), *every} or {0})

    def chunks() -> Iterator[Chunk]:
        read = 0
        with reading_errors(frame.origin):
            for run in frame.fetch(fetched) if frame.header else ():
                columns = dict(zip(fetched, map(_plain, run), strict=True))
                for wanted, at in positions.items():
                    _check_type(columns[at], wanted, frame.origin)
                for start in range(0, len(run[0]), request.size):
                    part = {at: column.slice(start, request.size) for at, column in columns.items()}
                    rows = range(read + 1, read + 1 + len(part[fetched[0]]))
                    read += len(rows)
                    yield Chunk(
                        frame.origin,
                        {wanted.name: part[at] for wanted, at in positions.items()},
                        rows,
                        read / frame.height if frame.height else None,
                        [part[at].alias(frame.header[at]) for at in every if _is_flat(part[at])],
                    )

    return Table(chunks)


def polars_frame(
    table: pl.LazyFrame,
    origin: str,
    height: int | None,
    collect: Callable[[pl.LazyFrame], Iterator[pl.DataFrame]],
) -> Frame:
    schema = table.collect_schema().items()
    leaves = [leaf for at, field in enumerate(schema) for leaf in _leaves(pl.nth(at), *field)]

    def fetch(positions: Sequence[int]) -> Iterator[Sequence[pl.Series]]:
        selected = table.select(leaves[at][1].alias(str(at)) for at in positions)
        return (frame.get_columns() for frame in collect(selected))

    float32 = frozenset(at for at, leaf in enumerate(leaves) if leaf[2] == pl.Float32)
    return Frame(origin, [leaf[0] for leaf in leaves], height, fetch, float32)


def _leaves(column: pl.Expr, name: str, dtype: object) -> Iterator[tuple[str, pl.Expr, object]]:
    if isinstance(dtype, pl.Struct) and dtype.fields:
        for at, field in enumerate(dtype.fields):
            yield from _leaves(column.struct[at], f"{name}.{field.name}", field.dtype)
    else:
        yield name, column, dtype


def _is_flat(column: pl.Series) -> bool:
    return not (column.dtype.is_nested() or column.dtype == pl.Object)


def _check_type(column: pl.Series, wanted: Wanted, origin: str) -> None:
    if not _is_flat(column):
        kind = "lists or other objects" if column.dtype == pl.Object else f"a {column.dtype}"
        raise refusal(
            f"column {quoted(wanted.name)} of {origin} holds {kind} in each row. "
            "It must hold one number, date or text.",
            *wanted.key,
        )


def _plain(column: pl.Series) -> pl.Series:
    """The same values as numbers, dates, booleans or text, which is all that later steps know."""
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        return _plain(unwrapped(column, dtype.ext_name(), dtype.ext_metadata()))
    if isinstance(dtype, pl.Struct) and list(dtype.to_schema()) == ["left", "right"]:
        return unwrapped(column, "pandas.interval", '{"closed": "right"}')  # as `cut` makes them
    if dtype == pl.Binary:
        return _spelled(column)
    if dtype == pl.Float16:  # through the shortest decimal, so that 0.1 stays 0.1
        values, codes = np.unique(column.cast(pl.Float32).to_numpy(), return_inverse=True)
        return pl.Series(values.astype(np.float16).astype(str).astype(np.float64)[codes])
    if dtype == pl.Duration:
        return column.dt.to_string("polars")
    return column.cast(pl.String) if dtype in (pl.Null, pl.Time) else column


def unwrapped(storage: pl.Series, name: str, metadata: str | None) -> pl.Series:
    """The values of an extension type."""
    if isinstance(storage.dtype, pl.BaseExtension):
        storage = storage.ext.storage()
    if name not in ("pandas.interval", "pandas.period"):
        return storage
    settings = json.loads(metadata or "{}")
    if name == "pandas.period":
        return _period_starts(storage, settings.get("freq", ""))
    left, right = (_plain(end).cast(pl.String) for end in storage.struct.unnest())
    opening = "[" if settings.get("closed") in ("left", "both") else "("
    closing = "]" if settings.get("closed") in ("right", "both") else ")"
    return opening + left + ", " + right + closing


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """pandas stores a period as the number of periods since 1970."""
    numbers = ordinals.fill_null(0).to_numpy()
    unit, _, last = frequency.partition("-")
    if unit == "W":  # week 1 ends on the first such weekday of 1970
        weekday = ["THU", "FRI", "SAT", "SUN", "MON", "TUE", "WED"].index(last or "SUN")
        starts = (numbers * 7 + weekday - 13).astype("M8[D]")
    elif unit in _MONTHS_IN:  # a fiscal year is numbered by the one in which it ends
        months_early = -(_MONTHS.index(last or "DEC") + 1) % 12
        starts = (numbers * _MONTHS_IN[unit] - months_early).astype("M8[M]")
    elif unit in _UNITS:
        starts = numbers.astype(f"M8[{_UNITS[unit]}]")
    else:
        return f"period {frequency} " + ordinals.cast(pl.String)
    return pl.Series(starts.astype("M8[D]")).set(ordinals.is_null(), None)


def _spelled(column: pl.Series) -> pl.Series:
    """Text if the bytes are text. Otherwise hexadecimal, and 16 bytes as the UUID they will be."""
    try:
        text = column.cast(pl.String)
        if not text.str.contains(r"[\x00-\x08]").any():
            return text
    except pl.exceptions.PolarsError:
        pass
    uuid = r"^(.{8})(.{4})(.{4})(.{4})(.{12})$"
    return column.bin.encode("hex").str.replace(uuid, "${1}-${2}-${3}-${4}-${5}")
