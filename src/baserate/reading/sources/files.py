"""From a file to the reader for its format."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from baserate.core.inputs import DataSource
from baserate.errors import Key, refusal
from baserate.reading.header import named
from baserate.reading.sources.arrow import arrow_file, parquet_file
from baserate.reading.sources.delimited import open_delimited
from baserate.reading.sources.folders import find_paths
from baserate.reading.sources.frames import Frame, open_frame
from baserate.reading.sources.json_lines import open_json_lines
from baserate.reading.sources.lakes import Partition
from baserate.reading.sources.packing import HEAD_BYTES, Format, format_of, unpacked
from baserate.reading.sources.workbook import open_workbook
from baserate.reading.table import Chunk, Request, Table, Wanted, categorical

MAX_CONTENT_BYTES = 256 << 20  # for the formats that cannot be read as a stream

_TYPED = ("parquet", "feather", "arrow stream")


@dataclass(frozen=True)
class File:
    path: Path
    origin: str  # the path as the user would recognise it
    partition: Partition
    format: Format
    is_packed: bool
    size: int
    head_digest: bytes  # of the start of the content

    def content(self) -> Path | bytes:
        if not self.is_packed:
            return self.path
        with unpacked(self.path, self.origin) as (stream, _):
            whole = stream.read(MAX_CONTENT_BYTES + 1)
        if len(whole) > MAX_CONTENT_BYTES:
            limit = MAX_CONTENT_BYTES >> 20
            message = f"unpacks to more than the limit of {limit} MiB. Unpack it first."
            raise refusal(message, place=self.origin)
        return whole

    def digest(self) -> bytes:
        with unpacked(self.path, self.origin) as (stream, _):
            return hashlib.file_digest(stream, "sha256").digest()


def find_files(folder: Path, typed: str, key: Key) -> list[File]:
    return [_identify(*found) for found in find_paths(folder, typed, key)]


def _identify(path: Path, origin: str, partition: Partition) -> File:
    with unpacked(path, origin) as (stream, file):
        head, is_packed, size = stream.read(HEAD_BYTES), stream is not file, path.stat().st_size
    kind = format_of(head, origin)
    return File(path, origin, partition, kind, is_packed, size, hashlib.sha256(head).digest())


def open_file(file: File, request: Request, source: DataSource) -> Table:
    """A column that the file lacks may be given by the names of its folders."""
    keys = list(file.partition)
    given = {c.name: key for c in request.wanted if (key := _heading(c, keys)) is not None}
    wanted = [
        replace(c, find=partial(_heading, c)) if c.name in given else c for c in request.wanted
    ]
    table = _open(file, replace(request, wanted=wanted), source)

    def completed(chunk: Chunk) -> Chunk:
        def column(key: str) -> pl.Series:
            value = pl.Series(key, [file.partition[key]], categorical())
            return value.new_from_index(0, len(chunk.rows))

        columns = {name: column(key) for name, key in given.items()} | dict(chunk.columns)
        held = [each.name for each in chunk.cells]
        folders = [column(key) for key in keys if held and not named(held, key)]
        return replace(chunk, columns=columns, cells=(*chunk.cells, *folders))

    return replace(table, chunks=lambda: map(completed, table.chunks())) if keys else table


def _heading(column: Wanted, header: Sequence[str]) -> str | None:
    if column.find:
        return column.find(header)
    return next((header[position] for position in named(header, column.name)), None)


def _open(file: File, request: Request, source: DataSource) -> Table:
    if file.format in _TYPED:
        return open_frame(_frame(file), request)
    if file.format == "workbook":
        return open_workbook(file.content(), file.origin, request, source.sheet)
    if file.format == "json":
        return open_json_lines(file.path, file.origin, request, source.encoding)
    return open_delimited(file.path, file.origin, request, source.encoding, source.decimal)


def _frame(file: File) -> Frame:
    if file.format == "parquet":
        return parquet_file(file.content(), file.origin)
    return arrow_file(file.content(), file.origin, is_stream=file.format == "arrow stream")


def float32_columns(files: Sequence[File], wanted: Sequence[Wanted]) -> set[str]:
    """The wanted columns that no file holds in any other type."""
    names = {column.name for column in wanted if column.kind == "number"}
    for file in files:
        if not names or file.format not in _TYPED:
            return set()
        frame = _frame(file)
        names = {name for name in names if frame.float32 & set(named(frame.header, name))}
    return names
