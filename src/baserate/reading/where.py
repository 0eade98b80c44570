"""`where`: only the rows with certain values, which match as labels do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.inputs import RowFilter
from baserate.errors import BaserateError, Key, Problem
from baserate.reading.columns.distinct import MAX_DISTINCT, distinct
from baserate.reading.columns.labels import TYPO_LIKENESS, canonical
from baserate.reading.columns.segments import BLANK_SEGMENT
from baserate.reading.table import Chunk, Table, Wanted, reading_errors
from baserate.values.dates import readings
from baserate.values.spelling import listing, quoted, suggestion


class Where:
    def __init__(self, conditions: Sequence[RowFilter], key: Key = ("data", "where")) -> None:
        self._conditions = conditions
        self.key = key
        self.columns = [Wanted(column, (*key, column), "category") for column, _ in conditions]
        self._seen: dict[str, dict[str, str]] = {column: {} for column, _ in conditions}

    def narrowed(self, table: Table) -> Table:
        return replace(table, chunks=lambda: self.kept(table.chunks()))

    def kept(
        self, chunks: Iterable[Chunk], left_out: Callable[[Chunk], object] | None = None
    ) -> Iterator[Chunk]:
        for chunk in chunks:
            if not self._conditions or (keeps := self._keeps(chunk)).all():
                yield chunk
                continue
            if left_out:
                left_out(chunk.only(~keeps))
            if keeps.any():
                yield chunk.only(keeps)

    def _keeps(self, chunk: Chunk) -> NDArray[np.bool_]:
        kept = np.ones(len(chunk.rows), np.bool_)
        for column, values in self._conditions:
            with reading_errors(chunk.origin):
                found = distinct(chunk.columns[column])
            sought, seen = set(map(canonical, values)), self._seen[column]
            meanings = {value: canonical(value) or BLANK_SEGMENT for value in found.values}
            for value, meaning in meanings.items():
                if len(seen) < MAX_DISTINCT or meaning in sought:
                    seen.setdefault(meaning, value or BLANK_SEGMENT)
            kept &= found.spread({v: m in sought for v, m in meanings.items()}.get, np.bool_)
        return kept

    def __iadd__(self, later: Self) -> Self:
        self._seen = {column: later._seen[column] | seen for column, seen in self._seen.items()}
        return self

    def finish(self) -> None:
        """A value may be absent for a month, but not all of them, nor one beside its near twin."""
        problems = []
        for column, values in self._conditions:
            seen, sought = self._seen[column], set(map(canonical, values))
            absent = [value for value in values if canonical(value) not in seen]
            none_occurs = bool(seen) and len(absent) == len(values)
            others = sorted(value for meaning, value in seen.items() if meaning not in sought)
            for value in absent:
                hint = suggestion(value, others, 0.6 if none_occurs else TYPO_LIKENESS)
                # Codes such as 10.4 and 10.5 are alike without being typos.
                if none_occurs or (hint and not any(map(str.isdigit, value))):
                    if value.startswith(("<", ">", "!", "=")):
                        hint = " Only whole values match. To compare, use data.query."
                    elif readings(value):
                        hint = " To choose dates, use data.window."
                    message = (
                        f"{quoted(value)} never occurs in column {quoted(column)}.{hint} "
                        f"Its other values are {listing(others)}."
                    )
                    problems.append(Problem(message, key=(*self.key, column)))
        if problems:
            raise BaserateError(problems)
