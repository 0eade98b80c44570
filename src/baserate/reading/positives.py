"""Lists of ids known to be positive, and their join to the cases, as text."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.core.evidence.batch import NO_DAY
from baserate.core.inputs import DataSource, PositivesList
from baserate.errors import Key, refusal
from baserate.reading.columns.dates import DateReader
from baserate.reading.columns.ids import id_text, without_zeros
from baserate.reading.daily import Daily, strays
from baserate.reading.sources.files import File, find_files, open_file
from baserate.reading.table import Chunk, Request, Wanted, reading_errors
from baserate.reading.where import Where
from baserate.values.spelling import listing, quoted

_ROWS = 262_144
_SCHEMA = {"id": pl.String, "reported": pl.Int32}


@dataclass(frozen=True)
class Lists:
    entries: pl.DataFrame  # each `id` once, in order, with the day it was `reported` or null
    reports: tuple[Daily, ...]  # of each dated list
    files: tuple[File, ...]


def read_lists(source: DataSource, today: date | None) -> Lists:
    frames, reports, files = [], [], []
    for at, listed in enumerate(source.positives):
        key = ("data", "positives", at)
        found = find_files(source.folder, listed.path, key)
        entries = _entries(listed, key, found, source)
        if listed.date:
            daily = Daily.of(entries["reported"].drop_nulls().to_numpy())
            # A report with an impossible date still makes its case positive.
            wrong = daily.days[strays(daily.days, daily.on(daily.days), today)].tolist()
            reported = pl.col("reported")
            entries = entries.with_columns(pl.when(~reported.is_in(wrong)).then(reported))
            reports.append(Daily({day: daily[day] for day in daily.keys() - wrong}))
        frames.append(entries)
        files += found
    earliest = pl.concat(frames).group_by("id").min().sort("id")
    return Lists(earliest, tuple(reports), tuple(files))


def _entries(
    listed: PositivesList, key: Key, files: list[File], source: DataSource
) -> pl.DataFrame:
    wanted = [Wanted(listed.id, (*key, "id"), "id")]
    if listed.date:
        wanted.append(Wanted(listed.date, (*key, "date"), "date"))
    where = Where(listed.where, (*key, "where"))
    wanted += where.columns

    def from_top() -> Iterator[Chunk]:
        # The sheet and encoding that the scenario states are those of the cases.
        for file in files:
            yield from where.kept(open_file(file, Request(wanted, _ROWS), DataSource()).chunks())
        where.finish()

    dates = DateReader(listed.date, source.date_order, from_top) if listed.date else None
    frames = [pl.DataFrame(schema=_SCHEMA)]
    with closing(chunk for chunk in from_top()) as chunks:
        for chunk in chunks:
            with reading_errors(chunk.origin):
                days = dates.read(chunk) if dates else np.full(len(chunk.rows), NO_DAY)
                reported = pl.Series(days).replace(int(NO_DAY), None)
                columns = {"id": id_text(chunk, listed.id), "reported": reported}
                frames.append(pl.DataFrame(columns, schema=_SCHEMA))
    return pl.concat(frames).drop_nulls("id")


class ZerosMatter(Exception):
    """The cases hold ids that differ only in leading zeros, so the join must keep them."""


class IdJoin:
    """Finds the listed cases.

    Excel and typed columns drop leading zeros, so 47 matches 000047, unless the cases show that
    the zeros tell ids apart. `finish` then raises ZerosMatter, for a new join that is `exact`.
    """

    def __init__(self, entries: pl.DataFrame, name: str, exact: bool) -> None:
        self._listed = listed = entries["id"]
        spelt = listed if exact else without_zeros(listed)
        self._reported = entries.with_columns(spelt).group_by("id").min()
        self._name = name
        self._exact = exact
        self._keys = without_zeros(listed).unique()
        self._stems = listed.str.strip_chars_start("0").implode()
        digits = self._keys.filter(self._keys.str.contains(r"^-?\d+$"))
        self._integers = digits.cast(pl.Int64, strict=False).drop_nulls().implode()
        self._met = [listed.clear()]
        self._example = ""

    def read(self, chunk: Chunk) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """The listed rows, and the day on which each was first reported, or NO_DAY."""
        column = chunk.columns[self._name]
        # A quick and generous sieve leaves few rows for the exact comparison.
        if column.dtype.is_signed_integer() and column.dtype != pl.Int128:
            rows = column.cast(pl.Int64).is_in(self._integers).arg_true()
        else:
            column = id_text(chunk, self._name)
            rows = column.str.strip_chars_start("0").is_in(self._stems).arg_true()
        self._example = self._example or str(column[0] or "")
        ids = column.gather(rows).cast(pl.String)
        near = without_zeros(ids).is_in(self._keys.implode())
        self._met.append(ids.filter(near).unique().rename(self._listed.name))
        is_listed = ids.is_in(self._listed.implode()) if self._exact else near
        found = (ids if self._exact else without_zeros(ids)).filter(is_listed).to_frame("id")
        days = found.join(self._reported, "id", "left", maintain_order="left")["reported"]
        return rows.filter(is_listed).to_numpy().astype(np.intp), days.fill_null(NO_DAY).to_numpy()

    def __iadd__(self, later: Self) -> Self:
        self._met += later._met
        self._example = self._example or later._example
        return self

    def forget_list(self) -> None:
        """Keep only what `+=` needs of it, so that the list does not travel back."""
        self._listed = self._keys = self._stems = self._integers = self._listed.clear()
        self._reported = self._reported.clear()

    def finish(self) -> tuple[int, int]:
        """How many ids are listed, and how many of them match no row."""
        met = pl.concat(self._met).unique()
        met_keys = without_zeros(met).unique()
        if met.is_empty() and not self._listed.is_empty():
            raise refusal(
                f"none of the listed ids ({listing(self._listed, 3)}) is in column "
                f"{quoted(self._name)}, which holds ids like {quoted(self._example)}. "
                "Check that both name the same kind of id and cover the same dates.",
                "data",
                "positives",
            )
        if not self._exact:
            if len(met_keys) < len(met):
                raise ZerosMatter
            return len(self._keys), len(self._keys) - len(met_keys)
        unmatched = self._listed.filter(~self._listed.is_in(met.implode()))
        unclear = unmatched.filter(without_zeros(unmatched).is_in(met_keys.implode()))
        if not unclear.is_empty():
            alike = met.filter(without_zeros(met) == without_zeros(unclear)[0]).sort()
            raise refusal(
                f"the listed id {quoted(unclear[0])} differs from {listing(alike)} only in leading "
                f"zeros, which tell ids apart in column {quoted(self._name)}. "
                "Export both files with the ids as text.",
                "data",
                "positives",
            )
        return len(self._listed), len(unmatched)
