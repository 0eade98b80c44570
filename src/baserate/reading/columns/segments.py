"""A column of segments, versions or strata, as codes that mean the same in every batch."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.errors import refusal
from baserate.reading.columns.distinct import MAX_DISTINCT, distinct
from baserate.reading.table import Chunk, Wanted
from baserate.values.spelling import fold, one_line, quoted

BLANK_SEGMENT = "(blank)"
_MAX_SPELLINGS = 10 * MAX_DISTINCT


class SegmentReader:
    def __init__(self, column: Wanted) -> None:
        self._column = column
        self.codes: dict[str, int] = {}  # by folded spelling
        self._by_spelling: dict[str, int] = {}
        self._rows: Counter[str] = Counter()

    def read(self, chunk: Chunk) -> NDArray[np.int32]:
        found = distinct(chunk.columns[self._column.name])
        self._meet(zip(found.values, found.counts, strict=True))
        return found.spread(self._by_spelling.get, np.int32)

    def _meet(self, spellings: Iterable[tuple[str, int]]) -> None:
        for spelling, rows in spellings:
            if spelling not in self._by_spelling:
                # pandas writes 47 as 47.0 in any file where the column has a gap.
                meaning = re.sub(r"^(-?\d+)\.0$", r"\1", fold(spelling)) or BLANK_SEGMENT
                code = self.codes.setdefault(meaning, len(self.codes))
                self._by_spelling[spelling] = code
                if code >= MAX_DISTINCT or len(self._by_spelling) > _MAX_SPELLINGS:
                    raise refusal(
                        f"column {quoted(self._column.name)} has more than the limit of "
                        f"{MAX_DISTINCT:,} different values. Name a coarser column. One that names "
                        "cards or people belongs in data.entity.",
                        *self._column.key,
                    )
            self._rows[spelling] += rows

    def __iadd__(self, later: Self) -> Self:
        """The later one's codes are its own, so its batches need recoding."""
        self._meet(later._rows.items())
        return self

    def names(self) -> tuple[str, ...]:
        """Each code's commonest spelling; of equally common ones, the first in Unicode order."""
        tallies: list[Counter[str]] = [Counter() for _ in self.codes]
        for spelling, rows in self._rows.items():
            shown = unicodedata.normalize("NFC", one_line(spelling))
            tallies[self._by_spelling[spelling]][shown or BLANK_SEGMENT] += rows
        return tuple(min((-rows, name) for name, rows in tally.items())[1] for tally in tallies)
