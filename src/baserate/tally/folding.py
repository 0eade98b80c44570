"""Rows folded into one for each entity, in bounded memory.

What a fold gives is itself a batch, so folds of parts of the data merge by being folded again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import (
    BLANK,
    INDETERMINATE,
    MILLISECONDS_A_DAY,
    NO,
    NO_DAY,
    YES,
    Batch,
    concatenate,
)
from baserate.core.evidence.passes import Passes, split_by_key
from baserate.core.stats.arrays import Indices, Mask
from baserate.tally.sums import times

Column = NDArray[Any]

ROWS_PER_GROUP = 1 << 22  # whose entities are held in memory at once
_BATCHES_PER_FOLD = 24
_EMPTY = 0  # no entity has this key
_SMALLEST, _FULLEST = 16, 0.65
_FLAG_ORDER = np.array([BLANK, INDETERMINATE, NO, YES], np.int8)  # any clear result prevails
_FLAG_RANK = np.empty(4, np.int8)
_FLAG_RANK[_FLAG_ORDER] = range(4)


@dataclass(frozen=True)
class Order:
    """Which of an entity's scores is the top one, and which of its rows at one moment is first."""

    lower_is_riskier: Sequence[bool] = ()
    segments: Sequence[Sequence[str]] = ()  # the names behind the codes: the least comes first
    versions: Sequence[str] = ()


class Fold:
    """For each entity: its top label, scores and flags, its total amount, and its first row.

    The entities lie in a hash table with linear probing, which a whole batch probes at once.
    """

    def __init__(self, order: Order, like: Batch) -> None:
        self._order = order
        self._shape = like.take(np.arange(0))  # a copy, which does not keep the rows alive
        # Codes follow the order of the rows, so ties are settled by name.
        self._codes = [
            np.argsort(np.array(names, object)).astype(np.int32)
            for names in (*order.segments, order.versions)
        ]
        self._clear(_SMALLEST)

    def add(self, batch: Batch) -> None:
        assert batch.entity is not None
        needed = (np.count_nonzero(self._keys) + len(batch)) / _FULLEST
        if needed > len(self._keys):
            held = self.rows()
            self._clear(1 << int(needed).bit_length())
            self.add(held)
        slots = self._slots(batch.entity)
        for (column, keep), top in zip(self._topped(batch), self._tops, strict=True):
            keep.at(top, slots, column)
        if batch.amount is not None:
            np.add.at(self._amount, slots, times(batch.amount, batch.count))
        self._keep_first(slots, self._ordered(batch))

    def rows(self) -> Batch:
        shape, held = self._shape, np.flatnonzero(self._keys)
        tops, firsts = (iter([c[held] for c in each]) for each in (self._tops, self._firsts))
        day = time_of_day = None
        if shape.day is not None:
            moment, day = next(firsts), next(firsts)
            if shape.time_of_day is not None:
                since = moment - day * np.int64(MILLISECONDS_A_DAY)
                time_of_day = np.where(day == NO_DAY, 0, since).astype(np.int32)
        return Batch(
            label=next(tops),
            scores=tuple(None if score is None else next(tops) for score in shape.scores),
            flags=tuple(None if flag is None else _FLAG_ORDER[next(tops)] for flag in shape.flags),
            amount=None if shape.amount is None else self._amount[held],
            day=day,
            time_of_day=time_of_day,
            segments=tuple(self._codes[at][next(firsts)] for at in range(len(shape.segments))),
            version=None if shape.version is None else self._codes[-1][next(firsts)],
            delay=None if shape.delay is None else next(firsts),
            entity=self._keys[held],
        )

    def _clear(self, size: int) -> None:
        shape = self._shape
        self._keys = np.zeros(size, np.uint64)
        self._tops = [
            np.full(size, np.nan if column.dtype.kind == "f" else BLANK, column.dtype)
            for column, _ in self._topped(shape)
        ]
        self._firsts = [np.full(size, np.iinfo(c.dtype).max, c.dtype) for c in self._ordered(shape)]
        self._amount = np.zeros(0 if shape.amount is None else size)

    def _slots(self, keys: NDArray[np.uint64]) -> Indices:
        table, last = self._keys, len(self._keys) - 1
        slots: Indices = (keys >> np.uint64(64 - last.bit_length())).view(np.int64)
        rows = np.flatnonzero(table.take(slots) != keys)
        at, sought = slots[rows], keys[rows]
        while len(rows):
            empty = np.flatnonzero(table.take(at) == _EMPTY)
            table[at[empty]] = sought[empty]
            taken = np.flatnonzero(table.take(at) != sought)
            rows, at, sought = rows[taken], (at[taken] + 1) & last, sought[taken]
            slots[rows] = at
        return slots

    def _topped(self, batch: Batch) -> list[tuple[Column, np.ufunc]]:
        scores = zip(batch.scores, self._order.lower_is_riskier, strict=True)
        return [
            (batch.label, np.maximum),
            *((s, np.fmin if lower else np.fmax) for s, lower in scores if s is not None),
            *((_FLAG_RANK.take(flag), np.maximum) for flag in batch.flags if flag is not None),
        ]

    def _ordered(self, batch: Batch) -> list[Column]:
        """The columns that are taken from the first row, each settling ties in those before."""
        named = [*enumerate(batch.segments), (-1, batch.version)]
        ranks = [
            self._codes[at].argsort().astype(np.int32).take(codes)
            for at, codes in named
            if codes is not None
        ]
        moments = None if batch.day is None else batch.moments()
        return [each for each in (moments, batch.day, *ranks, batch.delay) if each is not None]

    def _keep_first(self, slots: Indices, columns: list[Column]) -> None:
        for at, first in enumerate(self._firsts):
            before = first.take(slots)
            if len(early := np.flatnonzero(columns[0] <= before)) < len(slots):
                slots, before, columns = slots[early], before[early], [c[early] for c in columns]
            np.minimum.at(first, slots, columns[0])
            after = first.take(slots)
            for later in self._firsts[at + 1 :]:
                later[slots[after < before]] = np.iinfo(later.dtype).max
            tied = np.flatnonzero(columns[0] == after)
            slots, columns = slots[tied], [column[tied] for column in columns[1:]]


def one_row_each(
    batches: Passes[Batch], order: Order, is_audited: Callable[[Batch], Mask] | None = None
) -> Passes[Batch]:
    """A batch for each of `entity_groups`, in the order of the keys.

    An entity with audited rows is made of those alone, and one with events of its event rows.
    """
    scatter = partial(_folded_shares, order, is_audited, entity_groups(batches.rows))
    return batches.regrouped(scatter).map(partial(_folded_group, order))


def entity_groups(rows: int) -> int:
    return -(-rows // ROWS_PER_GROUP)


def by_entity(batch: Batch, groups: int) -> Iterator[tuple[int, Batch]]:
    assert batch.entity is not None
    return ((group, batch.take(rows)) for group, rows in split_by_key(batch.entity, groups))


def _folded_shares(
    order: Order, is_audited: Callable[[Batch], Mask] | None, groups: int, batches: Iterator[Batch]
) -> Iterator[tuple[int, tuple[int, Batch]]]:
    """Each piece with its rank: audited events, audited rows, other events, other rows."""
    for first in batches:
        likes = (first, replace(first, amount=None)) * (2 if is_audited else 1)
        folds = [Fold(order, like) for like in likes]
        for batch in chain([first], islice(batches, _BATCHES_PER_FOLD - 1)):
            sides = [batch]
            if is_audited:
                sides = [batch.where(within := is_audited(batch)), batch.where(~within)]
            for events, everything, side in zip(folds[::2], folds[1::2], sides, strict=True):
                events.add(side.where(side.label == YES))
                everything.add(replace(side, amount=None))
        for rank in range(len(folds)):
            rows = folds.pop(0).rows()
            if rank == 0:  # so that there is a group, even with no entities
                yield 0, (rank, rows.take(slice(0)))
            if rank % 2 and first.amount is not None:  # only events have amounts
                rows = replace(rows, amount=np.full(len(rows), np.nan))
            yield from ((group, (rank, piece)) for group, piece in by_entity(rows, groups))


def _folded_group(order: Order, pieces: list[tuple[int, Batch]]) -> Batch:
    parts = []
    for rank in sorted({rank for rank, _ in pieces}):
        rows = concatenate([piece for own, piece in pieces if own == rank])
        fold = Fold(order, rows)
        fold.add(rows)
        parts.append(fold.rows())
    rows = concatenate(parts)
    assert rows.entity is not None
    return rows.take(np.unique(rows.entity, return_index=True)[1])
