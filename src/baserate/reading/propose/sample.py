"""A file's first rows, column by column, with what each looks like."""

import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from baserate.core.evidence.batch import NO_DAY
from baserate.core.inputs import DataSource
from baserate.errors import refusal
from baserate.reading.columns.dates import days_of_numbers, periods_of_numbers
from baserate.reading.columns.distinct import as_text
from baserate.reading.columns.labels import canonical, explain_themselves
from baserate.reading.columns.numbers import first_mark, parse_numbers
from baserate.reading.header import words_of
from baserate.reading.missing import MISSING
from baserate.reading.sources.files import find_files, open_file
from baserate.reading.table import Request, reading_errors
from baserate.values.dates import TIME_OF_DAY, readings, start_of_period

SAMPLE_ROWS = 100_000

_VALUES_SEEN = 200
_MOST_CLASSES = 6
_MOST_GROUPS = 50
_TIME = "date|time(stamp)?|datetime|day|month|year|period|ts|at|dt|.*datum|fecha"


@dataclass(frozen=True)
class Column:
    name: str
    text: pl.Series  # null where missing
    distinct: int
    values: list[str]  # some of the distinct ones, in order
    numbers: pl.Series | None  # the same, if they all are numbers

    @property
    def rows(self) -> int:
        return len(self.text)

    @property
    def words(self) -> list[str]:
        return words_of(self.name)

    def is_named(self, pattern: str) -> bool:
        """A word may be numbered, as in sepsis3 or score2."""
        return any(re.fullmatch(rf"(?:{pattern})\d*", word) for word in self.words)

    @property
    def is_binary(self) -> bool:
        return bool(self.values) and explain_themselves(set(map(canonical, self.values)))

    @property
    def has_fractions(self) -> bool:
        return self.numbers is not None and bool((self.numbers % 1 != 0).any())

    @property
    def is_classes(self) -> bool:
        return 0 < self.distinct <= _MOST_CLASSES and not self.has_fractions

    @property
    def is_grouping(self) -> bool:
        return 1 < self.distinct <= min(_MOST_GROUPS, self.rows / 2)

    @property
    def is_probability(self) -> bool:
        return (
            self.numbers is not None and self.has_fractions and self.numbers.is_between(0, 1).all()
        )

    @property
    def is_dates(self) -> bool:
        if self.numbers is not None:
            numbers = self.numbers.filter(self.numbers != 0).to_numpy()  # 0 stands for no date
            forms = (days_of_numbers, periods_of_numbers)
            is_time = self.is_named(_TIME) and len(numbers) > 0
            return is_time and any(NO_DAY not in days(numbers) for days in forms)
        dates = pl.Series(self.values[:50], dtype=pl.String).str.replace(TIME_OF_DAY, "${1}")
        return bool(self.values) and (all(map(readings, dates)) or all(map(start_of_period, dates)))


def sample_columns(path: Path) -> list[Column]:
    """The columns that have a name, from as many files as it takes."""
    parts: dict[tuple[str, int], list[pl.Series]] = {}
    rows = 0
    files = find_files(Path(), str(path), ())
    share = max(SAMPLE_ROWS // len(files), SAMPLE_ROWS // 20)
    for file in files:
        table = open_file(file, Request((), share, every_column=True), DataSource())
        with closing(chunk for chunk in table.chunks()) as chunks, reading_errors(file.origin):
            cells = next((chunk.cells for chunk in chunks), ())
            names = [cell.name.strip() for cell in cells]
            for at, (name, cell) in enumerate(zip(names, cells, strict=True)):
                parts.setdefault((name, names[:at].count(name)), []).append(as_text(cell[:share]))
        rows += min(len(cells[0]), share) if cells else 0
        if rows >= SAMPLE_ROWS:
            break
    if not rows:
        raise refusal("has no columns, or no rows below them.", place=str(path))
    return [_describe(name, pl.concat(each)) for (name, _), each in parts.items() if name]


def _describe(name: str, cells: pl.Series) -> Column:
    text = cells.str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in(sorted(MISSING)).fill_null(False), None)
    distinct = text.drop_nulls().unique().sort()
    values = distinct.gather_every(len(distinct) // _VALUES_SEEN + 1)
    numbers = parse_numbers(values, first_mark(values) or "point")
    are_numbers = len(values) and not numbers.has_nulls()
    return Column(name, text, len(distinct), values.to_list(), numbers if are_numbers else None)
