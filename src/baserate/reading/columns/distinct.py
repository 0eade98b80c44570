"""A column as its few distinct values, so that text is examined once and not once a row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.reading.table import categorical

MAX_DISTINCT = 10_000
_NO_CODE = pl.Series([None], dtype=pl.UInt32)


@dataclass(frozen=True)
class Distinct:
    """Row `i` holds `values[j]` where `codes[i] == used[j]`. A missing value is ""."""

    values: list[str]
    counts: list[int]
    used: NDArray[np.intp]
    codes: NDArray[np.intp]

    def spread(self, meaning: Callable[[str], object], dtype: type[np.generic]) -> NDArray[Any]:
        """The meaning of each row's value."""
        lookup = np.zeros(self.used[-1] + 1, dtype)
        lookup[self.used] = [meaning(value) for value in self.values]
        return lookup.take(self.codes)

    def first_rows(self, is_sought: Callable[[str], object]) -> list[tuple[int, str]]:
        """The sought values, each with its first row, from the top of the column down."""
        sought = [at for at, value in enumerate(self.values) if is_sought(value)]
        if not sought:
            return []
        first = np.full(self.used[-1] + 1, len(self.codes))
        np.minimum.at(first, self.codes, np.arange(len(self.codes)))
        return sorted((int(first[self.used[at]]), self.values[at]) for at in sought)


def distinct(column: pl.Series) -> Distinct:
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        unique = column.unique().drop_nulls().sort()
        codes = unique.search_sorted(column).zip_with(column.is_not_null(), _NO_CODE)
        return _counted(codes, as_text(unique))
    if not isinstance(column.dtype, pl.Categorical | pl.Enum):
        column = column.cast(pl.String).cast(categorical())
    return _counted(column.to_physical(), column.dtype)


def _counted(physical: pl.Series, names: pl.Series | pl.DataType) -> Distinct:
    blank = -1
    if physical.has_nulls():
        blank = int(physical.cast(pl.Int64).fill_null(-1).to_numpy().max()) + 1
        physical = physical.cast(pl.Int64).fill_null(blank)
    codes = physical.to_numpy().astype(np.intp, copy=False)
    counts = np.bincount(codes)
    used = np.flatnonzero(counts)
    named = used[used != blank]
    if isinstance(names, pl.Series):
        values = names.gather(named).to_list()
    elif isinstance(names, pl.Enum):
        values = names.categories.gather(named).to_list()
    else:
        assert isinstance(names, pl.Categorical)
        values = [names.categories[code] for code in named.tolist()]
    return Distinct(values + [""] * (blank >= 0), counts[used].tolist(), used, codes)


def as_text(column: pl.Series) -> pl.Series:
    """Values as a person would type them: 47 for the float 47.0."""
    text = column.cast(pl.String)
    return text.str.replace(r"\.0+$", "") if column.dtype.is_numeric() else text
