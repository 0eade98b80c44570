"""Sums over the cases that no policy can tell apart, kept only for the groups that occur."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import YES, Batch
from baserate.core.evidence.confusion import BinSums
from baserate.core.evidence.groups import Codes
from baserate.core.stats.arrays import Mask
from baserate.tally.sums import Bins, Sums

_MERGED_FROM = 2_000_000  # groups, counting each once for every batch it is in


class GroupSums:
    """A partial tally: runs of sorted keys with their sums, which are merged now and then."""

    def __init__(self, keys: NDArray[np.int64], batch: Batch) -> None:
        """Amounts are summed, so the batch should have them only if it is all events."""
        if batch.count is None and batch.weight is None and batch.amount is None:
            distinct, counts = np.unique(keys, return_counts=True)
            cases = counts.astype(float)
            self._runs = [(distinct, BinSums(cases, cases, cases))]
        else:
            distinct, places = np.unique(keys, return_inverse=True)
            sums = Sums(len(distinct), batch.weight is not None, batch.amount is not None)
            sums.add(places, batch)
            self._runs = [(distinct, sums.sums)]

    def __iadd__(self, other: Self) -> Self:
        self._runs += other._runs
        first, *later = (len(keys) for keys, _ in self._runs)
        if sum(later) > max(_MERGED_FROM, first):
            self._runs = [self.merged()]
        return self

    def merged(self) -> tuple[NDArray[np.int64], BinSums]:
        keys = np.concatenate([keys for keys, _ in self._runs])
        order = np.argsort(keys, kind="stable")  # quick on runs that are sorted already
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        first, *others = (sums for _, sums in self._runs)
        sums = first.map(lambda *c: np.add.reduceat(np.concatenate(c)[order], starts), *others)
        return keys[starts], sums


def count_groups(
    sizes: Mapping[str, int], columns: Mapping[str, Bins], batch: Batch, known: Mask
) -> tuple[GroupSums, GroupSums]:
    """Of events, and of non-events. Each column is a digit of the key, with so many values."""
    keys = np.zeros(len(batch), np.int64)
    for name, size in sizes.items():
        keys *= size
        keys += columns[name]
    slim = Batch(batch.label, (), (), batch.count, batch.weight)
    events, others = known & (batch.label == YES), known & (batch.label != YES)
    return (
        GroupSums(keys[events], replace(slim, amount=batch.amount).where(events)),
        GroupSums(keys[others], slim.where(others)),
    )


def groups_as_columns(
    sizes: Mapping[str, int], counted: tuple[GroupSums, GroupSums]
) -> tuple[Mask, dict[str, Codes], BinSums]:
    """Whether each group is of events, its codes, and its sums."""
    (event_keys, events), (other_keys, others) = (side.merged() for side in counted)
    keys = np.r_[event_keys, other_keys]
    digits = np.array(np.unravel_index(keys, tuple(sizes.values())))
    sums = events.map(lambda a, b: np.r_[a, b], others)
    return np.arange(len(keys)) < len(event_keys), dict(zip(sizes, digits, strict=True)), sums
