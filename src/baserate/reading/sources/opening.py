"""Where the cases come from. Files, queries and tables in memory all become a run of tables."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from baserate.core.inputs import DataSource, QueryRun
from baserate.errors import refusal
from baserate.reading.sources.files import File, find_files, float32_columns, open_file
from baserate.reading.sources.frames import open_frame
from baserate.reading.sources.memory import memory_frame
from baserate.reading.sources.queries import run_query
from baserate.reading.table import Request, Table

_Opened = tuple[Table, File | None]


@dataclass(frozen=True)
class Input:
    name: str
    opened: Callable[[], Iterable[_Opened]]
    float32: set[str]
    budget: float  # bytes of clean rows to keep in memory
    files: Sequence[File] = ()
    query: QueryRun | None = None


def open_input(source: DataSource, request: Request, table: object | None, budget: float) -> Input:
    names = {column.name for column in request.wanted}
    if table is not None:
        opened = open_frame(memory_frame(table, request.size), request)
        # The batches of a table that is already in memory are mostly views of it.
        budget = budget if isinstance(table, pl.LazyFrame) else math.inf
        return Input("the table", lambda: [(opened, None)], names, budget)
    if source.query is not None:
        fetched, run = run_query(source, source.query, request)
        return Input("the query", lambda: [(fetched, None)], names, budget, query=run)
    if source.path is None:
        raise refusal("data needs a path, a query, or a table passed to audit().", "data")
    files = find_files(source.folder, source.path, ("data", "path"))

    def each_file() -> Iterator[_Opened]:
        return ((open_file(file, request, source), file) for file in files)

    return Input(source.path, each_file, float32_columns(files, request.wanted), budget, files)
