"""Passes on one machine: two threads take the batches in turn."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from baserate.core.evidence.passes import Item, added
from baserate.reading.spool import Spool

T = TypeVar("T")

# On any machine, since the last digits of a sum depend on how its terms were shared out.
THREADS = 2
GROUPS_IN_MEMORY = 128 << 20  # bytes; the rest go to an unnamed temporary file


@dataclass(frozen=True)
class Threads:
    items: Callable[[int], Iterator[Item]]  # from a row on
    group: Callable[[int], list[Any]] | None = None  # by its key, if the items are groups
    is_ordered: bool = True

    def run(self, work: Callable[[Iterator[Item]], T], merge: Callable[[T, T], T]) -> T:
        items = self.items(0)
        firsts = deque(islice(items, THREADS))
        if len(firsts) < 2:
            return work(iter(firsts))
        _keep_freed_memory()
        turns = _Turns(items, len(firsts))

        def share(at: int, first: Iterator[Item]) -> T:
            try:
                return work(chain(first, turns.of(at)))
            finally:
                turns.stop()

        shares = [(at, iter([firsts.popleft()])) for at in range(len(firsts))]
        with ThreadPoolExecutor(THREADS) as pool:
            try:
                futures = [pool.submit(share, *each) for each in shares]
                return reduce(merge, (future.result() for future in futures))
            finally:
                turns.stop()  # as after Ctrl-C

    def regrouped(self, scatter: Callable[[Iterator[Item]], Iterable[Item]]) -> "Threads":
        spool = Spool(GROUPS_IN_MEMORY)

        def put_aside(items: Iterator[Item]) -> dict[int, list[int]]:
            offsets: dict[int, list[int]] = {}
            for key, value in scatter(items):
                offsets.setdefault(key, []).append(spool.put(value))
            return offsets

        places = self.run(put_aside, added)

        def group(key: int) -> list[Any]:
            return [spool.get(offset) for offset in places.get(key, ())]

        return Threads(lambda _: ((key, group(key)) for key in sorted(places)), group)

    def beside(self, groups: "Threads") -> "Threads":
        group = groups.group
        assert group is not None
        return Threads(lambda since: ((k, (value, group(k))) for k, value in self.items(since)))


def _keep_freed_memory() -> None:
    """Once glibc has freed so large a block, it stops handing smaller ones back to the system.

    Faulting their pages in anew for every batch would take a quarter of the time of a pass.
    """
    np.empty(16 << 20, np.uint8)


class _Turns:
    """Deals the items out in strict rotation, so that a share never depends on timing."""

    def __init__(self, items: Iterator[Item], shares: int) -> None:
        self._items, self._shares, self._next = items, shares, 0
        self._is_over, self._changed = False, threading.Condition()

    def of(self, share: int) -> Iterator[Item]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_over or self._next == share)
                item = None if self._is_over else next(self._items, None)
                if item is None:
                    return
                self._next = (share + 1) % self._shares
                self._changed.notify_all()
            yield item

    def stop(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify_all()
