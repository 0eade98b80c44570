"""A sheet of an xlsx workbook, read by fastexcel."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import polars as pl

from baserate.errors import refusal
from baserate.reading.header import (
    HEAD_ROWS,
    find_header,
    locate,
    names_held,
    refuse_headless,
    required,
)
from baserate.reading.sources.packing import FAILURES
from baserate.reading.sources.workbook_cells import Cells, Merged, inspect_sheet
from baserate.reading.sources.workbook_size import check_size
from baserate.reading.table import EMPTY, Chunk, Request, Table, Wanted, reading_errors
from baserate.values.spelling import fold, listing, quoted, suggestion

_FAILURES = (fastexcel.FastExcelError, ParseError, KeyError, *FAILURES)

_ENOUGH_IDS = 6  # so many end in 0 by chance once in a million


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    header_row: int  # counted from 1
    first_column: int  # A is 0
    text: pl.DataFrame  # every cell below the header


def open_workbook(
    content: Path | bytes, origin: str, request: Request, sheet_name: str | None
) -> Table:
    wanted = request.wanted
    with reading_errors(origin, *_FAILURES):
        check_size(content, origin)
        # As bytes, since fastexcel goes by a path's suffix.
        book = fastexcel.read_excel(content if isinstance(content, bytes) else content.read_bytes())
        sheets = _sheets(book, origin, wanted, sheet_name)
        if not sheets:
            return EMPTY
        sheet = _holding(sheets, wanted, origin)
        refuse_headless(sheet.header, _texts(sheet.text), f"{origin}:{sheet.header_row}")
        found = locate(sheet.header, wanted, origin).items()
        numeric = sorted({at for column, at in found if column.kind == "number"})
        values = dict(enumerate(sheet.text)) | _exact_numbers(book, sheet, numeric)
        hidden = inspect_sheet(content, sheet.name, sheet.header_row)
    for column, at in found:
        _check_cells(column, at + sheet.first_column, hidden, origin)
    filled = sheet.text.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    filled = filled.fill_null(False)
    rows = sheet.header_row + 1 + np.flatnonzero(filled.to_numpy())
    if not len(rows):
        return EMPTY
    cells = [
        _unmerged(values, at, sheet, hidden.merged).filter(filled).alias(name.strip())
        for at, name in enumerate(sheet.header)
    ]
    chunk = Chunk(origin, {column.name: cells[at] for column, at in found}, rows, 1.0, cells)
    for column, _ in found:
        if column.kind == "id":
            _check_digits(chunk, column.name)
    return Table(lambda: iter([chunk]))


def _check_digits(chunk: Chunk, name: str) -> None:
    """Excel turns a number's digits after the fifteenth into zeros, and so merges long ids."""
    ids = chunk.columns[name].cast(pl.String)
    is_long = ids.str.contains(r"^[1-9]\d{15,}$").fill_null(False)
    long = ids.filter(is_long).unique()
    # fastexcel spells out the nearest float, whose last digits need not be those zeros.
    are_cut = (len(text) < 300 and int(text) == float(f"{int(text):.15g}") for text in long)
    if len(long) >= _ENOUGH_IDS and all(are_cut):
        cure = "and Excel has kept only 15 digits of these ids. Export them again as text."
        chunk.require(name, ~is_long.to_numpy(), cure)


def _check_cells(wanted: Wanted, column: int, hidden: Cells, origin: str) -> None:
    if row := hidden.uncalculated.get(column):
        raise refusal(
            f"column {quoted(wanted.name)} holds formulas that were never calculated. Open the "
            "workbook in Excel and save it, or write the values in place of the formulas.",
            place=f"{origin}:{row}",
        )
    for merged in hidden.merged if wanted.key == ("data", "count") else ():
        if merged.left <= column <= merged.right and merged.top < merged.bottom:
            raise refusal(
                f"a count in column {quoted(wanted.name)} is merged across rows, and may be that "
                "of each or of all together. Give each row its own.",
                place=f"{origin}:{merged.top}",
            )


def _unmerged(
    values: dict[int, pl.Series], at: int, sheet: Sheet, merged: Sequence[Merged]
) -> pl.Series:
    """A merged range keeps its value in its top left cell, but shows it in all."""
    column = values[at]
    from_row, from_column = np.arange(len(column)), np.full(len(column), at)
    for each in merged:
        top, left = each.top - sheet.header_row - 1, each.left - sheet.first_column
        if 0 <= left <= at <= each.right - sheet.first_column:
            rows = slice(top, each.bottom - sheet.header_row)
            from_row[rows], from_column[rows] = top, left
    column = column.gather(from_row)
    for left in set(from_column.tolist()) - {at}:
        beside = values[left].gather(from_row).cast(pl.String)
        column = beside.zip_with(pl.Series(from_column == left), column.cast(pl.String))
    return column


def _texts(cells: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in cells.head(HEAD_ROWS).rows()]


def _sheets(
    book: fastexcel.ExcelReader, origin: str, wanted: Sequence[Wanted], stated: str | None
) -> list[Sheet]:
    """The stated sheet, or else all that are visible, unless they are empty."""
    names = [name for name in book.sheet_names if stated is None or fold(name) == fold(stated)]
    if stated is not None and not names:
        message = (
            f"{origin} has no sheet {quoted(stated)}.{suggestion(stated, book.sheet_names)} "
            f"Its sheets are {listing(book.sheet_names)}."
        )
        raise refusal(message, "data", "sheet")
    sheets = []
    for name in names:
        loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if loaded.width and (stated is not None or loaded.visible == "visible"):
            text = loaded.to_polars()
            head = _texts(text)
            index, first = find_header(head, wanted), loaded.selected_columns[0].absolute_index
            sheets.append(Sheet(name, head[index], index + 1, first, text.slice(index + 1)))
    return sheets


def _holding(sheets: list[Sheet], wanted: Sequence[Wanted], origin: str) -> Sheet:
    complete = [
        sheet.name for sheet in sheets if names_held(sheet.header, wanted) == len(required(wanted))
    ]
    if len(complete) > 1 and required(wanted):
        is_list = wanted[0].key[:2] == ("data", "positives")
        cure = "Keep the list in a file of its own" if is_list else "Choose one with data.sheet"
        message = f"{origin} has the named columns on the sheets {listing(complete)}. {cure}."
        raise refusal(message, "data", "positives" if is_list else "path")
    return max(
        sheets,
        key=lambda sheet: (names_held(sheet.header, wanted), sheet.text.height * sheet.text.width),
    )


def _exact_numbers(
    book: fastexcel.ExcelReader, sheet: Sheet, positions: list[int]
) -> dict[int, pl.Series]:
    """Columns of numbers again, since as text fastexcel rounds them to nine decimals."""

    def load(columns: list[int], dtype: fastexcel.DType | None) -> dict[int, pl.Series]:
        if not columns or sheet.text.is_empty():
            return {}
        loaded = book.load_sheet(
            sheet.name,
            header_row=None,
            skip_rows=sheet.header_row,
            use_columns=[sheet.text.columns[position] for position in columns],
            schema_sample_rows=None,
            dtypes=dtype,
        )
        return dict(zip(columns, loaded.to_polars(), strict=True))

    try:
        exact = {
            p: column for p, column in load(positions, None).items() if column.dtype.is_float()
        }
    except fastexcel.UnsupportedColumnTypeCombinationError:
        exact = {}
    for position, numbers in load([p for p in positions if p not in exact], "float").items():
        text = sheet.text.to_series(position)
        was_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
        exact[position] = numbers.cast(pl.String).zip_with(was_rounded, text)
    return exact
