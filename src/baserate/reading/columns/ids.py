"""A column of ids, as text or as 64-bit keys, the same whichever type the file gave them."""

from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.reading.columns.distinct import as_text
from baserate.reading.missing import MISSING
from baserate.reading.table import Chunk

NO_ID = np.uint64(0)

_SHORTENED_BY_EXCEL = r"^\d(?:[.,]\d+)?[eE]\+\d+$"
_LOST_DIGITS = "a number too long to have kept all its digits. Export the ids as text."
_LONGEST_BLANK = max(len(spelling.encode()) for spelling in MISSING)


def id_text(chunk: Chunk, name: str) -> pl.Series:
    """The ids as a person would type them, and null where there is none."""
    column = chunk.columns[name]
    if column.dtype.is_float():
        values = column.to_numpy()
        chunk.require(
            name, ~(np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)), _LOST_DIGITS
        )
        column = column.cast(pl.Float64).fill_nan(None)
    ids = as_text(column).str.strip_chars()
    if ids.str.contains("[.+]").any():
        intact = ~ids.str.contains(_SHORTENED_BY_EXCEL).fill_null(False)
        chunk.require(name, intact.to_numpy(), _LOST_DIGITS)
        ids = ids.str.replace(r"^(\d+)\.0$", "${1}")  # as pandas writes a column with gaps
    # Lowering the case of every id would cost more than reading it.
    wordy = ((ids.str.len_bytes() <= _LONGEST_BLANK) & ~ids.str.contains("[1-9]")).arg_true()
    blank = wordy.filter(ids.gather(wordy).str.to_lowercase().is_in(sorted(MISSING)))
    return ids.scatter(blank, None) if len(blank) else ids


def without_zeros(ids: pl.Series) -> pl.Series:
    return ids.str.replace(r"^0+(\d+)$", "${1}")


class ZerosLost(Exception):
    """Some files have lost the leading zeros of the others' ids, so all must do without."""


class Padding:
    """Follows how each file writes ids of digits, to tell when 47 in one is 000047 in another."""

    def __init__(self, name: str, drop: bool) -> None:
        self._name, self._drop = name, drop
        self._widths: set[int] = set()  # of ids with leading zeros
        self._padded: set[str] = set()  # the files that have any
        self._shortest: dict[str, int] = {}  # by file

    def read(self, chunk: Chunk) -> Chunk:
        column = chunk.columns[self._name]
        if self._drop:
            ids = without_zeros(id_text(chunk, self._name))
            return replace(chunk, columns={**chunk.columns, self._name: ids})
        numbers = column.cast(pl.Float64, strict=False) if column.dtype == pl.String else column
        if not numbers.dtype.is_numeric() or numbers.null_count() == len(column):
            return chunk
        if column.dtype == pl.String:
            digits = column.filter(numbers.is_finite()).str.strip_suffix(".0")
            lengths = digits.str.len_bytes()
            if widths := set(lengths.filter(digits.str.starts_with("0") & (lengths > 1)).unique()):
                self._widths |= widths
                self._padded.add(chunk.origin)
            self._note(chunk.origin, min(lengths.unique(), default=None))
        else:
            self._note(chunk.origin, len(str(column.min()).removesuffix(".0")))
        return chunk

    def _note(self, origin: str, length: int | None) -> None:
        if length is not None:
            self._shortest[origin] = min(length, self._shortest.get(origin, length))

    def __iadd__(self, later: Self) -> Self:
        self._widths |= later._widths
        self._padded |= later._padded
        for origin, length in later._shortest.items():
            self._note(origin, length)
        return self

    def finish(self) -> None:
        """Zeros tell ids apart if they come in several widths, or beside short ids in one file."""
        if len(self._widths) == 1:
            short = {file for file, length in self._shortest.items() if length < min(self._widths)}
            if short and not short & self._padded:
                raise ZerosLost


def id_keys(chunk: Chunk, name: str, zeros_matter: bool) -> NDArray[np.uint64]:
    """A well-mixed key for each id, or NO_ID. Whole numbers never share one.

    Excel and typed columns drop leading zeros, so 047 is 47 unless `zeros_matter`.
    """
    column = chunk.columns[name]
    if column.dtype.is_integer() or column.dtype == pl.String:
        numbers = _whole_numbers(column, zeros_matter)
        if not numbers.has_nulls():
            return mixed(numbers.to_numpy().view(np.uint64))
    ids = id_text(chunk, name)
    numbers = _whole_numbers(ids, zeros_matter)
    if not zeros_matter and ids.str.starts_with("0").any():
        ids = without_zeros(ids)
    keys = mixed(
        np.where(
            numbers.is_null().to_numpy(),
            ids.hash(seed=0).to_numpy(),
            numbers.fill_null(0).to_numpy().view(np.uint64),
        )
    )
    keys[ids.is_null().to_numpy()] = NO_ID
    return keys


def entity_keys(chunk: Chunk, name: str) -> NDArray[np.uint64]:
    keys = id_keys(chunk, name, zeros_matter=False)
    cure = (
        "but data.entity must say whose case each row is. "
        "Fill it in, with the row's own id if it belongs to no one else."
    )
    chunk.require(name, keys != NO_ID, cure)
    return keys


def _whole_numbers(ids: pl.Series, zeros_matter: bool) -> pl.Series:
    numbers = ids.cast(pl.Int64, strict=False)
    if zeros_matter and ids.dtype == pl.String and numbers.null_count() < len(ids):
        padded = (ids.str.starts_with("0") & (ids != "0")) | ids.str.starts_with("+")
        return numbers.scatter(padded.arg_true(), None)
    return numbers


def mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One step of SplitMix64: one-to-one, and every bit in moves every bit out."""
    keys = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys
