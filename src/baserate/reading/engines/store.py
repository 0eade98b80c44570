"""Clean rows, kept for later passes: in memory up to a budget, and beyond it in a temporary file.

What is quick to read again is not kept at all.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from baserate.core.evidence.batch import LAST_ROWS, Batch, concatenate
from baserate.reading.spool import Spool


def recut(batches: Iterable[Batch], size: int) -> Iterator[Batch]:
    """Into batches of `size` rows, however the rows were split among files."""
    pending: list[Batch] = []
    room = size
    for batch in batches:
        start = 0
        while start < len(batch):
            pending.append(batch.take(slice(start, start + room)))
            start, room = start + room, room - len(pending[-1])
            if not room:
                yield _joined(pending)
                pending, room = [], size
    if pending:
        yield _joined(pending)


class Store:
    """`again` is asked when the budget is spent, for a way to read the same batches anew."""

    def __init__(
        self, budget: float, again: Callable[[], Callable[[], Iterator[Batch]] | None]
    ) -> None:
        self.rows = 0
        self._budget, self._again = budget, again
        self._kept: deque[tuple[int, Batch]] = deque()  # each under its first row's number
        self._spooled: list[tuple[int, int]] = []  # likewise, by their offsets
        self._spool = Spool()
        self._anew: Callable[[], Iterator[Batch]] | None = None

    def add(self, batch: Batch) -> None:
        start, self.rows = self.rows, self.rows + len(batch)
        self._budget -= sum(array.nbytes for array in batch.arrays())
        if self._budget < 0 and not (self._spooled or self._anew):
            self._anew = self._again()
        if self._anew:
            self._kept.append((start, _read_only(batch)))
            while self._kept[0][0] < start - LAST_ROWS:
                self._kept.popleft()
        elif self._budget >= 0:
            # A view would keep its whole chunk alive, beyond the budget.
            is_view = not all(array.flags.owndata for array in batch.arrays())
            own = concatenate([batch]) if is_view and self._budget < math.inf else batch
            self._kept.append((start, _read_only(own)))
        else:
            self._spooled.append((start, self._spool.put(batch)))

    def batches(self, since: int) -> Iterator[tuple[int, Batch]]:
        """Those that start at this row or later, each with its first row's number."""
        if not self._spool.close.alive:
            raise ValueError("The cases are closed.")
        if self._anew and since < self._kept[0][0]:
            start = 0
            for batch in self._anew():
                if start >= since:
                    yield start, batch
                start += len(batch)
            return
        yield from (each for each in self._kept if each[0] >= since)
        yield from ((start, self._spool.get(at)) for start, at in self._spooled if start >= since)

    def close(self) -> None:
        self._kept.clear()
        self._spool.close()


def _joined(parts: Sequence[Batch]) -> Batch:
    return parts[0] if len(parts) == 1 else concatenate(parts)


def _read_only(batch: Batch) -> Batch:
    for array in batch.arrays():
        array.flags.writeable = False  # every pass sees the same arrays
    return batch
