"""Sums over the cases that no policy can tell apart, kept only for the groups that occur."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import YES, Batch
from baserate.core.evidence.confusion import BinSums
from baserate.core.evidence.groups import Codes
from baserate.tally.sums import Bins, Sums

Keys = NDArray[np.int64]

_MERGED_FROM = 2_000_000  # groups, counting each once for every batch it is in


@dataclass(frozen=True)
class GroupSums:
    """A partial tally. Any number of them merge into one, in any order."""

    keys: Keys
    sums: BinSums

    @classmethod
    def of(cls, keys: Keys, batch: Batch) -> GroupSums:
        """Amounts are summed, so the batch should have them only if it is all events."""
        if batch.count is None and batch.weight is None and batch.amount is None:
            distinct, counts = np.unique(keys, return_counts=True)
            cases = counts.astype(float)
            return cls(distinct, BinSums(cases, cases, cases))
        distinct, places = np.unique(keys, return_inverse=True)
        sums = Sums(len(distinct), batch.weight is not None, batch.amount is not None)
        sums.add(places, batch)
        return cls(distinct, sums.sums)

    @classmethod
    def merged(cls, parts: Sequence[GroupSums]) -> GroupSums:
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys, kind="stable")  # quick on runs that are sorted already
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        first, *others = (part.sums for part in parts)
        sums = first.map(lambda *c: np.add.reduceat(np.concatenate(c)[order], starts), *others)
        return cls(keys[starts], sums)


def _extend(parts: list[GroupSums], more: list[GroupSums]) -> None:
    parts += more
    if sum(len(part.keys) for part in parts[1:]) > max(_MERGED_FROM, len(parts[0].keys)):
        parts[:] = [GroupSums.merged(parts)]


class GroupCounter:
    """Each named column of codes is a digit of a group's key, with so many values."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = sizes
        self._events: list[GroupSums] = []
        self._non_events: list[GroupSums] = []

    def add(self, columns: Mapping[str, Bins], batch: Batch, known: NDArray[np.bool_]) -> None:
        keys = np.zeros(len(batch), np.int64)
        for name, size in self._sizes.items():
            keys *= size
            keys += columns[name]
        event = batch.label == YES
        sides = (
            (self._events, event & known, batch.amount),
            (self._non_events, ~event & known, None),
        )
        for parts, rows, amount in sides:
            slim = Batch(batch.label, (), (), batch.count, batch.weight, amount).where(rows)
            _extend(parts, [GroupSums.of(keys[rows], slim)])

    def __iadd__(self, other: Self) -> Self:
        _extend(self._events, other._events)
        _extend(self._non_events, other._non_events)
        return self

    def finish(self) -> tuple[NDArray[np.bool_], dict[str, Codes], BinSums]:
        """Whether each group is of events, its codes, and its sums."""
        events, others = map(GroupSums.merged, (self._events, self._non_events))
        keys, columns = np.r_[events.keys, others.keys], {}
        for name in list(self._sizes)[::-1]:
            keys, columns[name] = np.divmod(keys, self._sizes[name])
        sums = events.sums.map(lambda a, b: np.r_[a, b], others.sums)
        return np.arange(len(keys)) < len(events.keys), columns, sums
