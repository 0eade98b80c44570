"""What every format is opened into: named columns, in chunks that know their row numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars.exceptions import PolarsError

from baserate.errors import BaserateError, Key, refusal
from baserate.values.numbers import Mark
from baserate.values.spelling import fold, quoted

Kind = Literal["number", "category", "date", "id"]


@dataclass(frozen=True)
class Wanted:
    """A column that the scenario names at `key`, or an optional one that `find` picks by name."""

    name: str
    key: Key
    kind: Kind
    find: Callable[[Sequence[str]], str | None] | None = None
    many: bool = False  # the name is a pattern, and stands for every column that it matches


@dataclass(frozen=True)
class Request:
    """What to read of a table. `every_column` asks for the chunks' `cells`."""

    wanted: Sequence[Wanted]
    size: int  # the rows in a chunk, where the format leaves a choice
    every_column: bool = False


@dataclass(frozen=True)
class Chunk:
    """Some rows of the wanted columns, under the scenario's names and not yet cleaned."""

    origin: str
    columns: Mapping[str, pl.Series]
    rows: Sequence[int] | NDArray[np.intp]  # as the user's spreadsheet numbers them
    done: float | None  # the share of the file read so far
    # Every column under its own heading: when asked for, or when some row may hold totals.
    cells: Sequence[pl.Series] = ()
    part: str = ""  # of the origin, if `rows` start over in each

    def place(self, index: int) -> str:
        return f"{self.part or self.origin}:{self.rows[index]}"

    def only(self, kept: NDArray[np.bool_]) -> "Chunk":
        mask = pl.Series(kept)
        columns = {name: column.filter(mask) for name, column in self.columns.items()}
        rows = np.flatnonzero(kept)
        rows = rows + self.rows.start if isinstance(self.rows, range) else np.take(self.rows, rows)
        return replace(self, columns=columns, rows=rows, cells=[c.filter(mask) for c in self.cells])

    def bad_cell(self, name: str, index: int, complaint: str) -> BaserateError:
        value = self.columns[name][index]
        if isinstance(value, str) and fold(value) == fold(name):
            complaint = "so the header is repeated. Delete the row."
        holds = "is blank" if value is None else f"holds {quoted(value)}"
        return refusal(f"column {quoted(name)} {holds}, {complaint}", place=self.place(index))

    def require(self, name: str, valid: NDArray[np.bool_], complaint: str) -> None:
        if not valid.all():
            raise self.bad_cell(name, int(valid.argmin()), complaint)


@dataclass(frozen=True)
class Table:
    """One file, sheet or table in memory. Each call of `chunks` starts from the top."""

    chunks: Callable[[], Iterator[Chunk]]
    marks: Mapping[str, Mark] = field(default_factory=dict)  # as far as the first rows tell
    point_is_usual: bool = True  # whether 1.234 is near one when nothing else tells


EMPTY = Table(partial(iter, ()))  # not a lambda, which could not travel from Spark's executors


def categorical() -> pl.Categorical:
    """With codes of its own, which start at 0 and end with the column."""
    return pl.Categorical(pl.Categories.random())


def objects(rows: int) -> pl.Series:
    """Stands for a column of values that Polars cannot hold, which is refused if it is wanted."""
    return pl.Series([None], dtype=pl.Object).new_from_index(0, rows)


@contextmanager
def reading_errors(origin: str, *others: type[Exception]) -> Iterator[None]:
    """Turn a library's failure on a damaged file into a message about that file."""
    try:
        yield
    except BaseException as error:
        # Each library written in Rust has a PanicException of its own.
        is_panic = type(error).__name__ == "PanicException"
        is_failure = is_panic or isinstance(error, (OSError, PolarsError, *others))
        if isinstance(error, BaserateError) or not is_failure:
            raise
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        cure = "" if isinstance(error, PermissionError) else " It may be damaged or cut short."
        raise refusal(f"cannot be read: {cause}.{cure}", place=origin) from error
