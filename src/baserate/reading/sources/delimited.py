"""CSV and its kin, parsed by Polars a block at a time so that memory stays flat."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from baserate.errors import BaserateError, refusal
from baserate.reading.columns.numbers import first_mark
from baserate.reading.header import TOTAL, locate, refuse_headless
from baserate.reading.sources.layout import Layout, read_layout
from baserate.reading.sources.records import (
    QUOTE,
    Records,
    count_byte,
    quotes_look_plain,
    split_records,
)
from baserate.reading.sources.text import (
    BLOCK_BYTES,
    LF,
    MAX_ROW_BYTES,
    text_blocks,
    wrong_encoding,
)
from baserate.reading.table import EMPTY, Chunk, Request, Table, Wanted, categorical, reading_errors
from baserate.values.numbers import Mark
from baserate.values.spelling import quoted

_SPREADSHEET_ROWS = 1 << 20
_ASCII_TOTAL = r"(?i-u)(?:tota|sum|somm|gesamt|ergebnis|razem|toplam)[aelmst]{0,3}\b"


def open_delimited(
    path: Path, origin: str, request: Request, encoding: str | None, decimal: Mark | None
) -> Table:
    layout = read_layout(path, origin, encoding, request.wanted)
    if layout is None:
        return EMPTY
    refuse_headless(layout.header, layout.sample, f"{origin}:{layout.header_row}")
    found = locate(layout.header, request.wanted, origin)
    positions = {column.name: position for column, position in found.items()}
    marks: dict[str, Mark] = {}
    types: dict[int, pl.DataType] = {}
    for column, position in found.items():
        cells = [row[position] for row in layout.sample if position < len(row)]
        if column.kind == "number" and (mark := decimal or first_mark(cells)):
            marks[column.name] = mark
        quickest = _quickest_type(column, cells, marks.get(column.name))
        types[position] = quickest if types.get(position, quickest) == quickest else pl.String()

    def chunks() -> Iterator[Chunk]:
        parser = _Parser(origin, layout, positions, dict(types) or {0: pl.String()}, request)
        with closing(text_blocks(path, origin, encoding, BLOCK_BYTES)) as blocks:
            yield from parser.chunks(blocks)

    return Table(chunks, marks, point_is_usual=layout.separator == ",")


def _quickest_type(column: Wanted, cells: list[str], mark: Mark | None) -> pl.DataType:
    """A type that Polars either parses exactly as we would parse the text, or fails on."""
    if column.kind == "category":
        is_binary = column.key[-1] in ("label", "flag", "rules") and set(cells) <= {"0", "1", ""}
        return pl.Int8() if is_binary else categorical()
    if column.kind == "date" and all(len(cell) <= 10 and not cell.isdigit() for cell in cells):
        return categorical()
    return pl.Float64() if column.kind == "number" and mark == "point" else pl.String()


def _mentions_totals(lines: bytes) -> bool:
    """Polars searches many times as fast as `re`, and faster still through plain ASCII."""
    if lines.isascii():
        return bool(pl.Series([lines]).cast(pl.String).str.contains(_ASCII_TOTAL)[0])
    return bool(pl.Series([lines.decode(errors="replace")]).str.contains(f"(?i){TOTAL}\\b")[0])


class _Parser:
    """One pass over a file."""

    def __init__(
        self,
        origin: str,
        layout: Layout,
        positions: Mapping[str, int],
        types: dict[int, pl.DataType],
        request: Request,
    ) -> None:
        self.every_column = request.every_column
        self.origin = origin
        self.layout = layout
        self.positions = positions
        self.types = types
        self.width = len(layout.header)
        self.next_row = layout.header_row + 1
        self.rows_look_plain = True

    def chunks(self, blocks: Iterator[tuple[bytes, float]]) -> Iterator[Chunk]:
        lines_to_skip, rest = self.layout.header_lines, b""
        # A last line that lacks its line feed is given one, and looked at more strictly.
        for block, done in chain(blocks, [(None, 1.0)]):
            if block is None and not rest:
                break
            text = b"\n" if block is None else block
            while lines_to_skip and text:
                _, line_feed, text = text.partition(b"\n")
                lines_to_skip -= len(line_feed)
            if cut := text.rfind(b"\n") + 1:
                lines = b"".join((rest, memoryview(text)[:cut]))
                chunk, rest = self._chunk(lines, done, may_be_cut=block is None)
                if chunk:
                    yield chunk
            rest += text[cut:]
            if len(rest) > MAX_ROW_BYTES:
                raise self._refuse(
                    0,
                    f"the row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB. "
                    "Look for a quote that is never closed.",
                )
        if rest:
            raise self._refuse(0, "a quote opens and is never closed. Was the file cut short?")

    def _chunk(self, lines: bytes, done: float, may_be_cut: bool) -> tuple[Chunk | None, bytes]:
        """The whole rows among the lines, and what is left over."""
        frame, filled, rest = None, None, b""
        if self.rows_look_plain:
            frame = self._parse_if_plain(lines)
            self.rows_look_plain = frame is not None
        if frame is None:
            records, rest = split_records(lines, self.layout.separator, self.origin, self.next_row)
            if not records.text:
                return None, rest
            filled = ~records.empty(self.layout.separator)
            self._check_widths(records, filled, may_be_cut)
            if not filled.any():
                self.next_row += len(filled)
                return None, rest
            lines = records.text
            frame = self._parse(lines, sorted(self.types))
        cells = self._cells(lines, frame)
        first, self.next_row = self.next_row, self.next_row + frame.height
        rows: range | np.ndarray = range(first, self.next_row)
        if filled is not None and not filled.all():
            frame, rows = frame.filter(filled), first + np.flatnonzero(filled)
            cells = [column.filter(pl.Series(filled)) for column in cells]
        columns = {name: frame[str(position)] for name, position in self.positions.items()}
        return Chunk(self.origin, columns, rows, done, cells), rest

    def _cells(self, lines: bytes, parsed: pl.DataFrame) -> list[pl.Series]:
        """Past a spreadsheet's length, totals are looked for only at the end."""
        searched = lines if self.next_row <= _SPREADSHEET_ROWS else lines[-4096:]
        if not (self.every_column or _mentions_totals(searched)):
            return []
        others = [at for at in range(self.width) if at not in self.types]
        more = self._read_csv(lines, others, {}, "utf8-lossy").to_dict() if others else {}
        frame = parsed.to_dict() | more
        return [frame[str(at)].alias(name.strip()) for at, name in enumerate(self.layout.header)]

    def _parse_if_plain(self, lines: bytes) -> pl.DataFrame | None:
        """The rows, if mere counting proves each line to be one row as wide as the header."""
        rows = count_byte(lines, LF)
        if count_byte(lines, ord(self.layout.separator)) != rows * (self.width - 1):
            return None
        has_quotes = QUOTE in lines
        if has_quotes and not quotes_look_plain(lines):
            return None
        try:
            frame = self._parse(lines, sorted({*self.types, self.width - 1}))
        except BaserateError:
            return None  # the careful way mends it or names the row
        last = frame[str(self.width - 1)]
        # With no short row, which would lack the last field, the count leaves room for no long one.
        if frame.height != rows or last.has_nulls():
            return None
        may_have_empty_rows = has_quotes and not last.dtype.is_numeric() and last.is_in([""]).any()
        return None if may_have_empty_rows else frame

    def _check_widths(self, records: Records, filled: np.ndarray, may_be_cut: bool) -> None:
        """A row may leave off fields at its end, as long as none of them is wanted."""
        fewest = self.width if may_be_cut else max(self.types) + 1
        wrong = filled & ((records.fields > self.width) | (records.fields < fewest))
        if not wrong.any():
            return
        index = int(wrong.argmax())
        fields = records.fields[index]
        if fields < self.width:
            cure = "Was the file cut short? Complete the row, or delete it if it is a note."
        elif self.layout.separator == ",":
            cure = (
                "Put values that hold a comma, such as decimal commas, in quotes, or save the "
                "file with semicolons."
            )
        else:
            cure = "Put values that hold the separator in quotes."
        shown = quoted(records.row(index).decode(errors="replace").strip())
        count = "1 field" if fields == 1 else f"{fields} fields"
        raise self._refuse(index, f"{shown} has {count} where the header has {self.width}. {cure}")

    def _parse(self, lines: bytes, positions: list[int]) -> pl.DataFrame:
        with reading_errors(self.origin):
            try:
                return self._read_csv(lines, positions, self.types)
            except pl.exceptions.ComputeError:
                self._check_encoding(lines)
                # Some cell needs the tolerant parsers, and later blocks are likely to as well.
                self.types = {
                    p: pl.String() if t.is_numeric() else t for p, t in self.types.items()
                }
                return self._read_csv(lines, positions, self.types)

    def _read_csv(
        self,
        lines: bytes,
        positions: list[int],
        types: Mapping[int, pl.DataType],
        encoding: str = "utf8",
    ) -> pl.DataFrame:
        # Polars unpacks whatever starts like gzip, zlib or zstd, so hide that behind a blank line.
        looks_packed = lines[0] in b"\x1fx("
        return pl.read_csv(
            b"\n" + lines if looks_packed else lines,
            has_header=False,
            separator=self.layout.separator,
            schema={str(p): types.get(p, pl.String) for p in range(self.width)},
            columns=positions,
            encoding=encoding,
            skip_lines=int(looks_packed),
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )

    def _check_encoding(self, lines: bytes) -> None:
        try:
            lines.decode()
        except UnicodeDecodeError as error:
            row = self.next_row + lines.count(b"\n", 0, error.start)
            raise wrong_encoding(f"{self.origin}:{row}") from error

    def _refuse(self, index: int, message: str) -> BaserateError:
        return refusal(message, place=f"{self.origin}:{self.next_row + index}")
