"""Which alerts were blocked, by the audited detector's flag column."""

from collections import Counter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import BLANK
from baserate.core.evidence.checked import FAR_FEWER_LABELS
from baserate.core.inputs import Columns
from baserate.errors import refusal
from baserate.reading.columns.distinct import distinct
from baserate.reading.columns.labels import canonical
from baserate.reading.table import Chunk
from baserate.values.spelling import quoted


class BlockedReader:
    """Also counts each flagged value's labels, to notice one that is blocked but not said to be."""

    def __init__(self, name: str, columns: Columns) -> None:
        self._name, self._blocked = name, {canonical(value) for value in columns.blocked}
        self._typed = {canonical(value): value for value in columns.flagged}
        self._rows: Counter[str] = Counter()
        self._labelled: Counter[str] = Counter()

    def read(
        self, chunk: Chunk, label: NDArray[np.int8] | None, count: NDArray[np.float64] | None
    ) -> NDArray[np.bool_] | None:
        found = distinct(chunk.columns[self._name])
        values = [canonical(value) for value in found.values]
        if label is not None:
            labelled = label != BLANK if count is None else (label != BLANK) * count
            for totals, cases in ((self._rows, count), (self._labelled, labelled)):
                by_value = np.bincount(found.codes, cases)[found.used]
                for value, total in zip(values, by_value.tolist(), strict=True):
                    totals[value] += int(total)
        if not self._blocked:
            return None
        return found.spread(lambda value: canonical(value) in self._blocked, np.bool_)

    def __iadd__(self, later: Self) -> Self:
        self._rows.update(later._rows)
        self._labelled.update(later._labelled)
        return self

    def finish(self) -> None:
        reviewed = [
            value for value in self._typed if value not in self._blocked and self._rows[value]
        ]
        best = max(reviewed, key=lambda value: self._labelled[value], default="")
        for value in reviewed:
            rows, labelled = self._rows[value], self._labelled[value]
            if rows * self._labelled[best] / self._rows[best] >= FAR_FEWER_LABELS * (labelled + 1):
                typed = self._typed[value]
                raise refusal(
                    f"flagged: {rows - labelled:,} of the {rows:,} cases marked {quoted(typed)} "
                    f"have no label, while those marked {quoted(self._typed[best])} often have "
                    "one. If they are stopped with no review, and so get no outcome, add "
                    f"blocked: {typed}.",
                    "detectors",
                    0,
                    "flagged",
                )
