"""JSON Lines, parsed by Polars a block at a time. Nested fields are named with dots."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from baserate.errors import BaserateError, refusal
from baserate.reading.header import locate, named, required
from baserate.reading.sources.text import BLOCK_BYTES, MAX_ROW_BYTES, text_blocks, wrong_encoding
from baserate.reading.table import Chunk, Request, Table
from baserate.values.numbers import Mark

_HEAD_LINES = 1_000
_DEEPEST = 20
_Path = tuple[str, ...]
_Block = tuple[bytes, int, float]  # whole lines, the first one's number, and the share read


def open_json_lines(path: Path, origin: str, request: Request, encoding: str | None) -> Table:
    examples = _fields(_whole_lines(path, origin, encoding), origin, request)
    header = list(dict.fromkeys(".".join(field) for field in examples))
    found = {c.name: header[at] for c, at in locate(header, request.wanted, origin).items()}
    headings = header if request.every_column else list(found.values())
    # "a.b" and {"a": {"b"}} are one column.
    fields = {name: [f for f in examples if ".".join(f) == name] for name in headings or header[:1]}
    marks: dict[str, Mark] = {
        name: "point"
        for name, heading in found.items()
        if any(isinstance(examples[field], float) for field in fields[heading])
    }

    def chunks() -> Iterator[Chunk]:
        for lines, first, done in _whole_lines(path, origin, encoding):
            columns, rows = _parse(lines, first, fields, origin)
            if len(rows):
                chosen = {name: columns[heading] for name, heading in found.items()}
                cells = [column.alias(name) for name, column in columns.items()]
                yield Chunk(origin, chosen, rows, done, cells if request.every_column else ())

    return Table(chunks, marks)


def _whole_lines(path: Path, origin: str, encoding: str | None) -> Iterator[_Block]:
    rest, first = b"", 1
    with closing(text_blocks(path, origin, encoding, BLOCK_BYTES)) as blocks:
        for block, done in blocks:
            lines, line_feed, rest = (rest + block).rpartition(b"\n")
            if line_feed:
                yield lines.removeprefix(b"\xef\xbb\xbf"), first, done
                first += lines.count(b"\n") + 1
            if len(rest) > MAX_ROW_BYTES:
                raise _not_lines(f"{origin}:{first}")
    if rest.strip():
        yield rest.removeprefix(b"\xef\xbb\xbf"), first, 1.0


def _fields(blocks: Iterator[_Block], origin: str, request: Request) -> dict[_Path, object]:
    """Each field with a value of it. Logs leave out what is unknown, so one can first come late."""
    examples: dict[_Path, object] = {}
    sought = [column.name for column in required(request.wanted)]
    has_pattern = any(column.many for column in request.wanted)
    records = (record for lines, first, _ in blocks for _, record in _records(lines, first, origin))
    head = list(islice(records, _HEAD_LINES))
    if len(head) == 1 and head[0] and all(_is_column(value) for value in head[0].values()):
        raise _not_lines(origin)
    batch = head
    while batch:
        for record in batch:
            for field, value in _flattened(record, ()):
                if not isinstance(examples.get(field), float):
                    examples[field] = value
        header = [".".join(field) for field in examples]
        if not has_pattern and all(named(header, name) for name in sought):
            break
        batch = list(islice(records, _HEAD_LINES))
    return examples


def _is_column(value: object) -> bool:
    """As in the one document that pandas writes by default."""
    return isinstance(value, list) or (isinstance(value, dict) and all(map(str.isdigit, value)))


def _flattened(record: dict[str, Any], parents: _Path) -> Iterator[tuple[_Path, object]]:
    for name, value in record.items():
        if isinstance(value, dict) and len(parents) < _DEEPEST:
            yield from _flattened(value, (*parents, name))
        else:
            yield (*parents, name), value


def _records(lines: bytes, first: int, origin: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for row, line in enumerate(lines.split(b"\n"), first):
        if not line.strip() or line.lstrip().startswith((b"#", b"//", b"```")):
            continue
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError:
            raise wrong_encoding(f"{origin}:{row}") from None
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise _not_lines(f"{origin}:{row}")
        yield row, record


def _not_lines(place: str) -> BaserateError:
    return refusal(
        "is JSON, but not one whole object on each line. Complete a line that is cut short. "
        "Save a single document as JSON Lines, as pandas does with orient='records', lines=True.",
        place=place,
    )


def _parse(
    lines: bytes, first: int, fields: dict[str, list[_Path]], origin: str
) -> tuple[dict[str, pl.Series], Sequence[int] | np.ndarray]:
    """The columns as text, and the number of each row's line."""
    paths = [path for each in fields.values() for path in each]
    try:
        frame = pl.read_ndjson(b"\n" + lines, schema=_schema(paths))
        if frame.height == lines.count(b"\n") + 1:
            columns = {name: _first_given(frame, each) for name, each in fields.items()}
            return columns, range(first, first + frame.height)
    except pl.exceptions.PolarsError:
        pass
    # Python's parser is slower, but takes the NaN that Python writes, and knows the line at fault.
    records = {row: dict(_flattened(r, ())) for row, r in _records(lines, first, origin)}

    def cell(record: dict[_Path, object], each: list[_Path]) -> str | None:
        value = next((record[path] for path in each if record.get(path) is not None), None)
        text = value if value is None or isinstance(value, str) else json.dumps(value)
        return text and text.encode(errors="replace").decode()

    columns = {
        name: pl.Series([cell(record, each) for record in records.values()], dtype=pl.String)
        for name, each in fields.items()
    }
    return columns, np.fromiter(records, np.intp)


def _schema(paths: Sequence[_Path]) -> dict[str, pl.DataType]:
    schema: dict[str, pl.DataType] = {}
    for name in dict.fromkeys(path[0] for path in paths):
        below = [path[1:] for path in paths if path[0] == name]
        if any(below) and not all(below):
            raise pl.exceptions.SchemaError("a value on some lines is an object on others")
        schema[name] = pl.Struct(_schema(below)) if any(below) else pl.String()
    return schema


def _first_given(frame: pl.DataFrame, paths: Sequence[_Path]) -> pl.Series:
    columns = []
    for path in paths:
        column = frame.get_column(path[0])
        for name in path[1:]:
            column = column.struct.unnest().get_column(name)
        columns.append(column)
    return columns[0] if len(columns) == 1 else pl.select(pl.coalesce(columns)).to_series()
