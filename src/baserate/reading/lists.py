"""The lists of positives: every id on them, and the day on which it was first reported."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from baserate.core.evidence.batch import NO_DAY
from baserate.core.inputs import DataSource, PositivesList
from baserate.reading.daily import Daily, strays
from baserate.reading.dates import DateReader
from baserate.reading.files import File, find_files, open_file
from baserate.reading.ids import id_text
from baserate.reading.table import Chunk, Request, Wanted, reading_errors
from baserate.reading.where import Where, where_columns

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
        entries = _entries(listed, at, found, source)
        if listed.date:
            daily = Daily()
            daily.add(entries["reported"].drop_nulls().to_numpy())
            # A report with an impossible date still makes its case positive.
            wrong = daily.days[strays(daily.days, daily.on(daily.days), today)].tolist()
            reported = pl.col("reported")
            entries = entries.with_columns(pl.when(~reported.is_in(wrong)).then(reported))
            reports.append(Daily({day: daily[day] for day in daily.keys() - wrong}))
        frames.append(entries)
        files += found
    earliest = pl.concat(frames).group_by("id").min().sort("id")
    return Lists(earliest, tuple(reports), tuple(files))


def _entries(listed: PositivesList, at: int, files: list[File], source: DataSource) -> pl.DataFrame:
    wanted = [Wanted(listed.id, ("data", "positives", at, "id"), "id")]
    if listed.date:
        wanted.append(Wanted(listed.date, ("data", "positives", at, "date"), "date"))

    key = ("data", "positives", at, "where")
    wanted += where_columns(listed.where, key)

    def from_top() -> Iterator[Chunk]:
        # The sheet and encoding that the scenario states are those of the cases.
        where = Where(listed.where, key)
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
