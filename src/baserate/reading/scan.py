"""The first reading of some rows: all of them on one machine, or a partition on an executor."""

from collections.abc import Iterable, Iterator
from typing import Self

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.passes import added
from baserate.errors import refusal
from baserate.reading.checks.data import Summary
from baserate.reading.checks.totals import Totals
from baserate.reading.cleaning import Cleaner
from baserate.reading.daily import Daily
from baserate.reading.table import Chunk, Table
from baserate.reading.where import Where


class Scan:
    """What the rows showed as they were chosen and cleaned. Scans add up."""

    def __init__(self, cleaner: Cleaner) -> None:
        source = cleaner.source
        self.cleaner, self.summary = cleaner, Summary(Daily(), Daily())
        self.rows_read = 0  # with those that `where` leaves out
        self._where, self._totals = Where(source.where), Totals(source.count, source.label)

    def read(self, chunks: Iterable[Chunk], table: Table) -> Iterator[tuple[Chunk, Batch]]:
        """Their `table` is read from the top again if a number is in doubt."""
        for chunk, batch in self.cleaner.clean(self._kept(chunks), self._where.narrowed(table)):
            self.summary = added(self.summary, Summary.of(batch))
            yield chunk, batch

    def _kept(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        left_out = self.cleaner.meet_ids if self.cleaner.join else None
        for whole in chunks:
            self.rows_read += len(whole.rows)
            for chunk in self._where.kept([whole], left_out):
                self._totals.look_at(chunk)
                yield chunk

    def __iadd__(self, later: Self) -> Self:
        self.cleaner += later.cleaner
        self.summary = added(self.summary, later.summary)
        self.rows_read += later.rows_read
        self._where += later._where
        self._totals += later._totals
        return self

    def finish(self, origin: str) -> None:
        """Judge what only all the rows show."""
        self._where.finish()
        if not self.rows_read:
            raise refusal(f"{origin} has no rows of data.", "data", "path")
        if not self.summary.rows:
            message = "where: no row holds all these values together. Loosen it."
            raise refusal(message, *self._where.key)
        if not self.summary.cases:
            raise refusal(
                f'count: the column "{self.cleaner.source.count}" is 0 in every row, so there is '
                "nothing to audit. Name the column that says how many cases a row stands for.",
                "data",
                "count",
            )
        self._totals.finish()
        self.cleaner.finish()
