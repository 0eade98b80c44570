"""Parquet, Feather and Arrow's streams.

Polars gives up on a whole table for one column of a type that it lacks, used or not. So arro3 looks
at the schema first, and hands over the columns of such a table one by one.
"""

import base64
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from zoneinfo import available_timezones

import polars as pl
from arro3.core import Array, DataType, Field, RecordBatch, Schema
from arro3.io import read_ipc, read_ipc_stream, read_parquet

from baserate.reading.sources.frames import Frame, polars_frame, unwrapped
from baserate.reading.sources.packing import seekable
from baserate.reading.table import objects, reading_errors

# Polars maps a Parquet file into memory, and lets go of the pages only when a query ends.
PARQUET_ROWS_PER_QUERY = 1 << 20
_QUERIES_AT_ONCE = 2
_CELLS_PER_QUERY = 1 << 25  # a set of rules may have a thousand columns

_ROWS_OF_ALL_COLUMNS = 1 << 16
_WHOLE_HOURS = re.compile(r"UTC|[-+](0\d|1[012]):00")
_OFFSET = re.compile(r"(?:UTC)?([-+])(\d\d):?(\d\d)")
# Sought in how arro3 words a type, which alone shows all that is nested in it.
_BEYOND_POLARS = re.compile(r"\b(Interval|Decimal256|(Large)?ListView|RunEndEncoded|Union)\(")
_ZONE = re.compile(r'\bTimestamp\(\w+, "([^"]+)"')


class _Leaf(NamedTuple):
    name: str
    path: tuple[int, ...]
    field: Field


def parquet_file(content: Path | bytes, origin: str) -> Frame:
    with reading_errors(origin, Exception):
        if not _is_by_polars(content) and (schema := _beyond_polars(content)) is not None:
            batches = partial(read_parquet, batch_size=_ROWS_OF_ALL_COLUMNS)
            return arrow_frame(schema, lambda: batches(seekable(content)), origin)
        scan = pl.scan_parquet(seekable(content), glob=False, hive_partitioning=False)
        height = scan.select(pl.len()).collect().item()

    def collect(selected: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        width = len(selected.collect_schema())
        # A row group that two queries share is read twice, so a narrow table takes longer ones.
        rows = min(PARQUET_ROWS_PER_QUERY * (2 if width <= 2 else 1), _CELLS_PER_QUERY // width)
        return _ahead(lambda start: selected.slice(start, rows).collect(), range(0, height, rows))

    return polars_frame(scan, origin, height, collect)


def _ahead(work: Callable[[int], pl.DataFrame], starts: range) -> Iterator[pl.DataFrame]:
    """The results in order, while the next few are worked on."""
    with ThreadPoolExecutor(_QUERIES_AT_ONCE) as pool:
        waiting: deque[Future[pl.DataFrame]] = deque()
        for start in starts:
            waiting.append(pool.submit(work, start))
            if len(waiting) > _QUERIES_AT_ONCE:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _is_by_polars(content: Path | bytes) -> bool:
    """Polars reads all that it writes, which includes 128-bit integers that Arrow lacks."""
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        file.seek(max(file.seek(0, io.SEEK_END) - 4096, 0))
        return b"Polars (" in file.read()


def _beyond_polars(content: Path | bytes) -> Schema | None:
    """The Parquet file's schema, if Polars cannot take it."""
    try:
        stored = pl.read_parquet_metadata(seekable(content)).get("ARROW:schema")
    except pl.exceptions.PolarsError as error:
        if "LogicalType" not in str(error):  # one newer than Polars, such as Spark's variant
            raise
        return read_parquet(seekable(content)).schema
    # Only the writer's own schema keeps the zone of a time in whole seconds.
    written = read_ipc_stream(io.BytesIO(base64.b64decode(stored))) if stored else None
    schema = (written or read_parquet(seekable(content))).schema
    return None if all(_suits_polars(kind) for kind in schema.types) else schema


def arrow_file(content: Path | bytes, origin: str, *, is_stream: bool) -> Frame:
    read = read_ipc_stream if is_stream else read_ipc
    with reading_errors(origin, Exception):
        return arrow_frame(read(seekable(content)).schema, lambda: read(seekable(content)), origin)


def arrow_frame(
    schema: Schema,
    batches: Callable[[], Iterable[RecordBatch]],
    origin: str,
    height: int | None = None,
) -> Frame:
    fields = (schema.field(at) for at in range(len(schema)))
    leaves = [leaf for at, field in enumerate(fields) for leaf in _leaves(field.name, (at,), field)]

    def fetch(positions: Sequence[int]) -> Iterator[Sequence[pl.Series]]:
        with reading_errors(origin, Exception):  # arro3 raises nothing narrower
            for batch in batches():
                yield [_column(batch, leaves[at]) for at in positions]

    float32 = (at for at, leaf in enumerate(leaves) if DataType.is_float32(leaf.field.type))
    return Frame(origin, [leaf.name for leaf in leaves], height, fetch, frozenset(float32))


def _leaves(name: str, path: tuple[int, ...], field: Field) -> Iterator[_Leaf]:
    is_plain = b"ARROW:extension:name" not in field.metadata and _suits_polars(field.type)
    if DataType.is_struct(field.type) and is_plain:
        for at, child in enumerate(field.type.fields):
            yield from _leaves(f"{name}.{child.name}", (*path, at), child)
    else:
        yield _Leaf(name, path, field)


def _suits_polars(kind: DataType) -> bool:
    zones = [zone for zone in _ZONE.findall(repr(kind)) if not _WHOLE_HOURS.fullmatch(zone)]
    return not _BEYOND_POLARS.search(repr(kind)) and all(zone in _zones() for zone in zones)


_zones = cache(available_timezones)


def _column(batch: RecordBatch, leaf: _Leaf) -> pl.Series:
    first, *below = leaf.path
    if below:
        column = pl.Series(batch.column(first))
        for at in below:
            column = column.struct.unnest().to_series(at)
        return column
    column, metadata = _series(batch.column(first), leaf.field.type), leaf.field.metadata
    name, settings = (
        metadata.get(b"ARROW:extension:" + key, b"") for key in (b"name", b"metadata")
    )
    return unwrapped(column, name.decode(), settings.decode(errors="replace"))


def _series(array: Array, kind: DataType) -> pl.Series:
    if DataType.is_timestamp(kind) and kind.tz:
        utc = pl.Series(array.cast(DataType.timestamp(array.type.time_unit or "s", tz="UTC")))
        if offset := _OFFSET.fullmatch(kind.tz):
            east = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
            return utc.dt.replace_time_zone(None) + (east if offset[1] == "+" else -east)
        if _suits_polars(kind):
            return utc.dt.convert_time_zone(kind.tz)
        return f"a time in the unknown zone {kind.tz}: " + utc.cast(pl.String)
    if _suits_polars(kind):
        return pl.Series(array)
    if repr(kind).partition("<")[2].startswith(("RunEndEncoded", "Dictionary")) and kind.value_type:
        return _series(array.cast(kind.value_type), kind.value_type)
    if DataType.is_decimal256(kind):
        return pl.Series(array.cast(DataType.string())).cast(pl.Float64)
    if DataType.is_interval(kind):
        return pl.Series(array.cast(DataType.string()))
    return objects(len(array))
