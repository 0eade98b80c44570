"""A column of numbers as people write them, parsed to the nearest double."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.errors import refusal
from baserate.reading.missing import MISSING_QUANTITY
from baserate.reading.table import Chunk, Table
from baserate.values.numbers import (
    EITHER_WAY,
    GRAMMARS,
    INFINITE,
    SHARES,
    UNDRESSING,
    Mark,
    readings,
)
from baserate.values.spelling import quoted


def first_mark(cells: Iterable[str]) -> Mark | None:
    """The decimal mark of the first number that can be read with only one of the two."""
    fits = (readings(cell) for cell in cells if len(cell) < 100 and ("." in cell or "," in cell))
    return next((next(iter(marks)) for marks in fits if len(marks) == 1), None)


def parse_numbers(text: pl.Series, mark: Mark) -> pl.Series:
    """NaN where a cell is missing, and null where it is not a number."""
    plain = text
    if mark == "comma":
        # A point must not slip through as a decimal mark.
        plain = text.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return numbers
    failed = numbers.is_null().arg_true()
    dressed = text.gather(failed).fill_null("")
    distinct = dressed.unique()
    return numbers.scatter(failed, dressed.replace_strict(distinct, _undress(distinct, mark)))


def _undress(text: pl.Series, mark: Mark) -> pl.Series:
    """The slow way: through signs of currency and percent, and thousands separators."""
    bare = cell = pl.col("cell")
    for pattern, replacement in UNDRESSING:
        bare = bare.str.replace_all(pattern, re.sub(r"\\(\d)", r"${\1}", replacement))
    parts = bare.str.extract_groups(GRAMMARS[mark])
    digits = pl.col("digits").str.replace_all("[^0-9.]" if mark == "point" else "[^0-9,]", "")
    # Moving the exponent rounds once. Dividing by 100 would round twice.
    shift = pl.col("unit").str.to_lowercase().replace_strict({"": 0} | SHARES, default=None)
    power = pl.col("power").cast(pl.Int64).fill_null(0) + shift
    spelled = pl.format("{}{}e{}", "sign", digits.str.replace(",", ".", literal=True), power)
    number = (
        pl.when(cell.str.to_lowercase().is_in(sorted(MISSING_QUANTITY)))
        .then(pl.lit("nan"))
        .when(cell.str.contains(INFINITE))
        .then(cell.str.replace("[^-+]+", "inf"))
        .otherwise(spelled)
    )
    cells = text.str.strip_chars().to_frame("cell").lazy()
    parsed = cells.with_columns(parts=parts).unnest("parts")
    return parsed.select(number.cast(pl.Float64, strict=False)).collect().to_series()


class NumberReader:
    """Reads one file's numbers. Each column has one decimal mark from top to bottom."""

    def __init__(self, table: Table, names: Sequence[str], stated: Mark | None) -> None:
        self._table = table
        self._names = names
        self._stated = stated
        self.marks = dict.fromkeys(names, stated) if stated else dict(table.marks)

    def read(self, chunk: Chunk, name: str, keep_float32: bool = False) -> NDArray[np.floating]:
        """NaN where a cell is missing."""
        column = chunk.columns[name]
        if column.dtype == pl.Float64 or (keep_float32 and column.dtype == pl.Float32):
            return column.to_numpy()
        if column.dtype.is_integer() or column.dtype == pl.Boolean:
            return column.cast(pl.Float64).to_numpy()
        text = column.cast(pl.String)
        if column.dtype.is_numeric():
            # Through the shortest decimal, so that a float32 0.7 stays 0.7.
            return text.cast(pl.Float64).to_numpy()
        mark = self._mark(chunk, name, text)
        numbers = parse_numbers(text, mark)
        if numbers.has_nulls():
            index = numbers.is_null().arg_true()[0]
            raise chunk.bad_cell(name, index, self._complaint(text.slice(index, 1), mark))
        return numbers.to_numpy()

    def _complaint(self, cell: pl.Series, mark: Mark) -> str:
        other: Mark = "comma" if mark == "point" else "point"
        if parse_numbers(cell, other).has_nulls():
            return "which is not a number. Correct it, or leave the cell blank."
        reason = "data.decimal says" if self._stated else "other rows have a decimal"
        return (
            f"which needs a decimal {other}, but {reason} {mark}. "
            "Write the whole column one way, and name that way in data.decimal."
        )

    def _mark(self, chunk: Chunk, name: str, text: pl.Series) -> Mark:
        if name in self.marks:
            return self.marks[name]
        mark = _mark_shown(text)
        if mark is None:
            ambiguous = text.str.contains(EITHER_WAY).arg_true()
            if ambiguous.is_empty():
                return "point"  # either would do for this chunk
            mark = self._look_ahead(name)
            if mark is None and self._table.point_is_usual and "." in text[ambiguous[0]]:
                mark = "point"
            if mark is None:
                raise chunk.bad_cell(
                    name,
                    ambiguous[0],
                    "whose separator may mark thousands or decimals, and no other number tells. "
                    "Set data.decimal to point or comma.",
                )
        self.marks[name] = mark
        return mark

    def _look_ahead(self, name: str) -> Mark | None:
        """What the rest of the column shows, or else what the other columns agree on."""
        shown = dict(self.marks)
        for chunk in self._table.chunks():
            for other in self._names:
                column = chunk.columns[other]
                is_open = other not in shown and not column.dtype.is_numeric()
                if is_open and (mark := _mark_shown(column.cast(pl.String))):
                    shown[other] = mark
            if name in shown:
                return shown[name]
        marks = set(shown.values())
        return marks.pop() if len(marks) == 1 else None


def agreed_marks(one: dict[str, Mark], other: dict[str, Mark]) -> dict[str, Mark]:
    """The marks that two partitions of one table each settled for themselves."""
    for name in one.keys() & other.keys():
        if one[name] != other[name]:
            raise refusal(
                f"column {quoted(name)} seems to have a decimal point in some rows and a comma in "
                "others. Write the whole column one way, and name that way in data.decimal.",
                "data",
            )
    return one | other


def _mark_shown(text: pl.Series) -> Mark | None:
    marked = text.filter(text.str.contains("[.,]"))
    return first_mark(marked.filter(~marked.str.contains(EITHER_WAY)).head(100))
