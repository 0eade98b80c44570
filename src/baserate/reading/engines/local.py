"""Reading on this machine: one scan of all the rows, kept or read again for later passes."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

import polars as pl

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import DataSource
from baserate.errors import refusal
from baserate.reading.checks.copies import Copies
from baserate.reading.checks.data import Rows
from baserate.reading.cleaning import NewCleaner
from baserate.reading.engines.store import Store, recut
from baserate.reading.engines.threads import Threads
from baserate.reading.scan import Scan
from baserate.reading.sources.files import File
from baserate.reading.sources.opening import Input
from baserate.reading.table import Chunk, Table
from baserate.reading.where import Where

Progress = Callable[[int, float | None], None]


def read_here(
    source: DataSource, data: Input, size: int, progress: Progress | None, new_cleaner: NewCleaner
) -> tuple[Scan, Rows]:
    def tables() -> Iterator[Table]:
        where = Where(source.where)
        return (where.narrowed(table) for table, _ in data.opened())

    scan = Scan(new_cleaner(data.float32, lambda: (c for t in tables() for c in t.chunks())))
    places: list[Chunk] = []
    is_quick = bool(data.files) and all(
        f.format == "parquet" and not f.is_packed for f in data.files
    )
    stamps = _stamps(data.files)

    def first_time() -> Iterator[Batch]:
        nonlocal is_quick
        before, total = 0.0, max(sum(file.size for file in data.files), 1)
        copies = Copies()
        for table, file in data.opened():
            part, rows_before = file.size / total if file else 1.0, scan.rows_read
            for chunk, batch in scan.read(table.chunks(), table):
                places.append(replace(chunk, columns={}, cells=()))
                is_quick = is_quick and _needs_no_parsing(chunk)
                if progress:
                    done = None if chunk.done is None else min(before + part * chunk.done, 1.0)
                    progress(scan.summary.rows, done)
                yield batch
            before += part
            if file:
                copies.look_at(file, scan.rows_read - rows_before)

    def anew() -> Iterator[Batch]:
        # A copy has met every value already, so it gives each the same code again.
        again = deepcopy(scan.cleaner)
        check_unchanged()
        yield from recut((b for t in tables() for _, b in again.clean(t.chunks(), t)), size)
        check_unchanged()

    def check_unchanged() -> None:
        if _stamps(data.files) != stamps:
            message = f"{data.name} changed while it was being read. Run again once it is complete."
            raise refusal(message, "data", "path")

    store = Store(data.budget, lambda: anew if is_quick else None)
    try:
        for batch in recut(first_time(), size):
            store.add(batch)
    except BaseException:
        store.close()
        raise
    batches = Passes[Batch](Threads(store.batches), store.rows)
    return scan, Rows(batches, size, partial(_place, places), store.close)


def _needs_no_parsing(chunk: Chunk) -> bool:
    kinds = (column.dtype for column in chunk.columns.values())
    return all(k.is_integer() or k.is_float() or k.is_temporal() or k == pl.Boolean for k in kinds)


def _stamps(files: Sequence[File]) -> list[tuple[int, int] | None]:
    found = (file.path.stat() if file.path.exists() else None for file in files)
    return [stat and (stat.st_size, stat.st_mtime_ns) for stat in found]


def _place(chunks: Sequence[Chunk], row: int) -> str:
    for chunk in chunks:
        if row < len(chunk.rows):
            return chunk.place(row)
        row -= len(chunk.rows)
    raise IndexError(row)
