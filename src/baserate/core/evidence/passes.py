"""A pass is a function from some of the batches to a partial result, and partial results add up.

So one kernel serves two threads over a file and the executors of a cluster alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
U = TypeVar("U")
Item = tuple[int, Any]  # a batch under the number of its first row, or a group under its own
Step = Callable[[Any, int], Any]


def added(one: Any, other: Any) -> Any:
    """Tuples add up by position and dicts by key, lists are joined, and None is nothing.

    `one` may be changed in place.
    """
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, tuple):
        return getattr(one, "_make", tuple)(map(added, one, other))
    if type(one) is dict:
        return one | {key: added(one.get(key), value) for key, value in other.items()}
    one += other
    return one


class Engine(Protocol):
    """Holds the items, and deals them out in shares that do not depend on the number of cores."""

    @property
    def is_ordered(self) -> bool:
        """Whether the rows have an order, in which `items` gives them."""

    def items(self, since: int, /) -> Iterator[Item]: ...

    def run(self, work: Callable[[Iterator[Item]], T], merge: Callable[[T, T], T]) -> T: ...

    def regrouped(self, scatter: Callable[[Iterator[Item]], Iterable[Item]]) -> Engine:
        """An item for each key that `scatter` gives, holding the list of its values."""

    def beside(self, groups: Any) -> Engine:
        """Each value paired with the list that `groups` holds under its key."""


@dataclass(frozen=True)
class Passes(Generic[T]):
    """Batches, wherever they lie, for any number of passes."""

    engine: Engine
    rows: int  # at most
    steps: tuple[Step, ...] = ()

    def map(self, change: Callable[[T], U]) -> Passes[U]:
        return self.map_numbered(lambda batch, _: change(batch))

    def map_numbered(self, change: Callable[[T, int], U]) -> Passes[U]:
        """`change` is also told the number that the batch's first row had when it was read."""
        return Passes(self.engine, self.rows, (*self.steps, change))

    def numbered(self) -> Passes[tuple[int, T]]:
        return self.map_numbered(lambda value, key: (key, value))

    def run(self, work: Callable[[Iterator[T]], U], merge: Callable[[U, U], U] = added) -> U:
        """`work` gets one batch at least, and must change nothing but what it returns.

        It may stop early, if no later batch of any share could alter the answer.
        """
        steps = self.steps
        return self.engine.run(lambda items: work(_changed(steps, items)), merge)

    def total(self, of_batch: Callable[[T], U], merge: Callable[[U, U], U] = added) -> U:
        """The pass whose partial result is small enough to be made anew for each batch."""
        return self.run(lambda batches: reduce(merge, map(of_batch, batches)), merge)

    def regrouped(
        self, scatter: Callable[[Iterator[T]], Iterable[tuple[int, U]]]
    ) -> Passes[list[U]]:
        """Brings together what `scatter` gives under the same key, from all shares."""
        steps = self.steps
        engine = self.engine.regrouped(lambda items: scatter(_changed(steps, items)))
        return Passes(engine, self.rows)

    def kept(self) -> Passes[T]:
        """The same, worked out once and not at every pass."""
        return self.numbered().regrouped(iter).map(lambda values: values[0])

    def beside(self, groups: Passes[list[U]]) -> Passes[tuple[T, list[U]]]:
        """Each batch with the group, fresh from `regrouped`, that has its number as key."""
        steps = self.steps

        def paired(pair: tuple[Any, list[U]], key: int) -> tuple[T, list[U]]:
            return next(_changed(steps, iter([(key, pair[0])]))), pair[1]

        return Passes(self.engine.beside(groups.engine), self.rows, (paired,))

    def since(self, row: int) -> Iterator[T]:
        """The batches from this row on, in order, which only the rows on one machine have."""
        return _changed(self.steps, self.engine.items(row))

    def __iter__(self) -> Iterator[T]:
        return self.since(0)


def split_by_key(keys: NDArray[np.uint64], groups: int) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """The rows of each group that has any, by the low bits of well-mixed keys."""
    group = (keys & np.uint64(0xFFFFFFFF)) * np.uint64(groups) >> np.uint64(32)
    short = group.astype(np.min_scalar_type(groups))  # a short type is sorted by counting
    runs = np.split(short.argsort(kind="stable"), np.bincount(short).cumsum()[:-1])
    return ((at, rows) for at, rows in enumerate(runs) if len(rows))


def _changed(steps: tuple[Step, ...], items: Iterator[Item]) -> Iterator[Any]:
    for key, value in items:
        for step in steps:
            value = step(value, key)
        yield value
