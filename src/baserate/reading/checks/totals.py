"""Rows of totals and subtotals, which would count the same cases a second time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from baserate.errors import refusal
from baserate.reading.columns.labels import canonical
from baserate.reading.header import TOTAL, named
from baserate.reading.table import Chunk
from baserate.values.spelling import quoted

_ALONE = rf"(?i)^\W*(?:(?:grand|sub|sous)\W?)?{TOTAL}(?: g[ée]n[ée]ral| complessivo| geral)?\W*$"
_BESIDE = rf"(?i)^\W*(?:sub)?{TOTAL}\b\W*(?:(?:for|of|für) )?|\W*\b(?:sub)?{TOTAL}\W*$"
_EVERYTHING = r"(?i)^\W*(?:all|alle|tous|todos|tutti|overall)\W*$|^\*$"
_NOTHING = r"(?i)^(?:null|\\N|<na>|nan|none|)$"
_FEWEST_BY_BLANKS = 20  # fewer cases add up by chance
_FEWEST_BY_ANY_NAME = 200
_MOST_NAMES = 200


@dataclass(frozen=True)
class _Level:
    """The rows of a table of counts that are blank, or say Total, in the same columns."""

    origin: str
    columns: frozenset[str]
    is_named: bool
    label: str | None


@dataclass(frozen=True)
class _Group:
    """The rows of a table of counts that share a value."""

    place: str
    cases: Counter[str | None]  # by label


class Totals:
    """Sees the chunks that come with their `cells`. Total can also be a value like any other."""

    def __init__(self, count: str | None, label: str | None) -> None:
        self._count = count
        self._label = label
        self._cases: Counter[_Level] = Counter()
        self._places: dict[_Level, str] = {}
        self._groups: dict[str, dict[str, _Group]] = {}  # by column and value

    def look_at(self, chunk: Chunk) -> None:
        if not chunk.cells:
            return
        for column in filter(_is_text, chunk.cells):
            if _text(column.unique()).str.contains(f"(?i){TOTAL}").any():
                _refuse_named(
                    chunk, _text(column), is_first=column is chunk.cells[0] or not column.name
                )
        if self._count:
            self._add_up(chunk, chunk.columns[self._count])

    def _add_up(self, chunk: Chunk, counts: pl.Series) -> None:
        if not counts.dtype.is_numeric():
            counts = _text(counts).str.replace_all(r"[.,]0{1,2}$|\D", "")
        marks, is_named = [pl.lit("")], pl.lit(False)
        for at, column in enumerate(chunk.cells):
            if not _is_text(column):
                is_marked = (column.fill_nan(None) if column.dtype.is_float() else column).is_null()
            else:
                says = _matches(column, f"{_ALONE}|{_BESIDE}|{_EVERYTHING}")
                is_marked, is_named = says | _matches(column, _NOTHING), is_named | says
            if is_marked.any():
                marks.append(pl.when(is_marked).then(pl.lit(str(at))))
        labels = chunk.columns[self._label] if self._label else None
        cases = counts.cast(pl.Float64, strict=False).fill_nan(None)
        rows = pl.DataFrame({"cases": cases}).with_row_index("row").with_columns(label=labels)
        self._add_groups(chunk, rows)
        levels = (
            rows.with_columns(
                marks=pl.concat_str(marks, separator=" ", ignore_nulls=True), is_named=is_named
            )
            .group_by("marks", "is_named", "label")
            .agg(pl.col("cases").sum(), pl.col("row").min())
            .sort("row")
        )
        for marked, has_name, label, total, row in levels.iter_rows():
            columns = frozenset(chunk.cells[int(at)].name for at in marked.split())
            level = _Level(chunk.origin, columns, has_name, _spelled(label))
            self._cases[level] += total
            self._places.setdefault(level, chunk.place(row))

    def _add_groups(self, chunk: Chunk, rows: pl.DataFrame) -> None:
        for column in filter(_is_text, chunk.cells):
            if column.n_unique() > _MOST_NAMES:
                continue
            groups = self._groups.setdefault(column.name, {})
            sums = rows.with_columns(value=column).group_by("value", "label")
            found = sums.agg(pl.col("cases").sum(), pl.col("row").min()).sort("row")
            for value, label, cases, row in found.iter_rows():
                group = groups.setdefault(
                    str(value or "").strip(), _Group(chunk.place(row), Counter())
                )
                group.cases[_spelled(label)] += cases

    def __iadd__(self, later: Self) -> Self:
        self._cases.update(later._cases)
        self._places = later._places | self._places
        for column, groups in later._groups.items():
            own = self._groups.setdefault(column, {})
            for value, group in groups.items():
                own.setdefault(value, _Group(group.place, Counter())).cases.update(group.cases)
        return self

    def finish(self) -> None:
        """Totals add up to exactly the other rows, of their own file or of all."""
        for column, groups in self._groups.items():
            if len(groups) <= _MOST_NAMES:
                _compare_groups(column, groups)
        by_origin: dict[str, list[_Level]] = {}
        for level in self._cases:
            by_origin.setdefault(level.origin, []).append(level)
        for levels in (*by_origin.values(), list(self._cases)):
            usual = frozenset.intersection(*(each.columns for each in levels)) if levels else None
            details = [each for each in levels if each.columns == usual]
            for columns in list(dict.fromkeys(each.columns for each in levels))[:_MOST_NAMES]:
                if columns != usual:
                    self._compare([each for each in levels if each.columns == columns], details)
            for name in sorted({name for each in levels for name in each.columns}):
                marked = [each for each in levels if name in each.columns]
                self._compare(marked, [each for each in levels if name not in each.columns])

    def _compare(self, marked: list[_Level], others: list[_Level]) -> None:
        cases = sum(self._cases[level] for level in marked)
        if not cases or cases != sum(self._cases[level] for level in others):
            return
        columns = sorted(marked[0].columns - others[0].columns)
        is_named = all(level.is_named for level in marked)
        if self._label and named(columns, self._label):
            # Half the cases may simply have no label.
            agrees = is_named or len(columns) > 1
        else:
            agrees = self._by_label(marked) == self._by_label(others)
        if agrees and columns and (is_named or cases >= _FEWEST_BY_BLANKS):
            raise refusal(
                f"this row and those like it in column {quoted(columns[0])} add up to all the "
                "others, so they are totals. Delete them, or leave them out with data.where.",
                place=self._places[marked[0]],
            )

    def _by_label(self, levels: Iterable[_Level]) -> Counter[str | None]:
        cases: Counter[str | None] = Counter()
        for level in levels:
            cases[level.label] += self._cases[level]
        return cases


def _compare_groups(column: str, groups: dict[str, _Group]) -> None:
    """A total under any name, such as the company's, and a subtotal such as "Total web"."""
    whole = sum((group.cases for group in groups.values()), Counter[str | None]())
    stems = pl.Series(list(groups), dtype=pl.String).str.replace(_BESIDE, "")
    for (value, group), stem in zip(groups.items(), stems, strict=True):
        is_subtotal = stem != value and stem in groups and groups[stem].cases == group.cases
        # Made-up tables, of round numbers or groups in proportion, can add up by design.
        is_total = (
            group.cases + group.cases == whole
            and len({_shares(each.cases) for each in groups.values()}) > 2
            and any(count % 10 for count in group.cases.values())
            and group.cases.total() >= _FEWEST_BY_ANY_NAME
        )
        if group.cases.total() and (is_subtotal or is_total):
            raise refusal(
                f"the rows with {quoted(value) if value else 'a blank'} in column {quoted(column)} "
                "add up to exactly "
                f"{'those with ' + quoted(stem) if is_subtotal else 'all the others'}, so they are "
                "totals. Delete them, or leave them out with data.where.",
                place=group.place,
            )


def _shares(cases: Counter[str | None]) -> frozenset[tuple[str | None, float]]:
    return frozenset((label, count / cases.total()) for label, count in (+cases).items())


def _spelled(label: object) -> str | None:
    return None if label is None else canonical(str(label))


def _matches(column: pl.Series, pattern: str) -> pl.Series:
    values = column.unique()
    found = values.filter(_text(values).str.contains(pattern))
    return column.is_in(found.implode(), nulls_equal=True)


def _is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Categorical, pl.Enum)


def _text(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).fill_null("").str.strip_chars()


def _refuse_named(chunk: Chunk, text: pl.Series, is_first: bool) -> None:
    """A row that says Total is one if it also stands out from the cases."""
    is_alone = text.str.contains(_ALONE)
    is_named = is_alone | text.str.contains(_BESIDE)
    if is_named.all() or not is_named.any():
        return
    gaps = (_text(cell) == "" for cell in chunk.cells)
    own_gaps = [gap for gap in gaps if not (gap & ~is_named).any()]
    cell, once = pl.col("cell"), pl.col("cell").is_unique()
    is_last = (pl.col("row") == len(text) - 1) & ((chunk.done or 0) >= 1)
    among_ids = pl.lit(text.n_unique() > max(0.9 * len(text), 10))
    rest = cell.str.replace(_BESIDE, "")
    found = (
        pl.DataFrame({"cell": text})
        .with_row_index("row")
        .with_columns(has_gap=pl.any_horizontal(pl.lit(False), *own_gaps))
        .filter(
            is_named,
            pl.col("has_gap").all().over("cell")
            | (
                once
                & (rest == cell.shift())
                & (rest != "")
                & (rest != cell.shift(-1).fill_null(""))
            )
            | (pl.lit(is_first) & is_alone & ((once & is_last) | among_ids)),
        )
    )
    if found.height:
        row, name = found.row(0)[:2]
        message = f"the row {quoted(name)} looks like a row of totals. Delete it, and any like it."
        raise refusal(message, place=chunk.place(row))
