"""Rows folded into one for each entity, in bounded memory.

What a fold gives is itself a batch, so folds of parts of the data merge by being folded again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import BLANK, INDETERMINATE, NO, YES, Batch, concatenate
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.passes import Passes, added, split_by_key
from baserate.core.stats.arrays import Indices, Mask
from baserate.tally.sums import times

Column = NDArray[Any]
RuleSets = tuple[Firings | None, ...]  # by detector
Entities = tuple[Batch, RuleSets]  # with the combinations of rules that they hold

ROWS_PER_GROUP = 1 << 21  # whose entities are held in memory at once
_BATCHES_PER_FOLD = 8
_EMPTY = 0  # no entity has this key
_FLAG_ORDER = np.array([BLANK, INDETERMINATE, NO, YES], np.int8)  # any clear result prevails
_FLAG_RANK = np.empty(4, np.int8)
_FLAG_RANK[_FLAG_ORDER] = range(4)


@dataclass(frozen=True)
class Order:
    """Which of an entity's scores is the top one, and which of its rows at one moment is first."""

    lower_is_riskier: Sequence[bool] = ()
    segments: Sequence[Sequence[str]] = ()  # the names behind the codes: the least comes first
    versions: Sequence[str] = ()


def one_row_each(
    batches: Passes[Batch],
    order: Order,
    firings: RuleSets = (),
    is_audited: Callable[[Batch], Mask] | None = None,
) -> Passes[Entities]:
    """In groups that fit in memory, each in the order of its keys."""
    fold, groups = partial(_folded, order, is_audited), -(-batches.rows // ROWS_PER_GROUP)

    def scatter(share: Iterator[Batch]) -> Iterator[tuple[int, Entities]]:
        for first in share:
            rows = concatenate([first, *islice(share, _BATCHES_PER_FOLD - 1)])
            yield 0, fold(rows.take(slice(0)), firings)  # so that there is a group, even if empty
            for group, own in split_by_key(np.asarray(rows.entity), groups):
                yield group, fold(rows.take(own), firings)

    def merged(parts: list[Entities]) -> Entities:
        rows, rules = zip(*parts, strict=True)
        return fold(concatenate(rows), reduce(added, rules))

    return batches.regrouped(scatter).map(merged)


def _folded(
    order: Order, is_audited: Callable[[Batch], Mask] | None, rows: Batch, firings: RuleSets
) -> Entities:
    """For each entity: its top label, scores and flags, its rules, its amount and its first row.

    An entity with audited rows is made of those alone, and one with events of its event rows.
    """
    keys, entity = _numbered(np.asarray(rows.entity))
    if is_audited:
        within = is_audited(rows).view(np.int8)
        own = within == _extreme(np.maximum, entity, within).take(entity)
        rows, entity = rows.where(own), entity[own]
    label, amount = _extreme(np.maximum, entity, rows.label), None
    own = (rows.label == YES) == (label == YES).take(entity)
    rows, entity = rows.where(own), entity[own]
    if rows.amount is not None:
        amount = np.where(label == YES, np.bincount(entity, times(rows.amount, rows.count)), np.nan)
    first = _first_rows(order, rows, entity)
    united = [
        each.united(np.asarray(rows.fired[at]), entity, len(keys)) if each else None
        for at, each in enumerate(firings)
    ]
    entities = Batch(
        label=label,
        scores=tuple(
            None if score is None else _extreme(np.fmin if lower else np.fmax, entity, score)
            for score, lower in zip(rows.scores, order.lower_is_riskier, strict=True)
        ),
        flags=tuple(
            None if flag is None else _FLAG_ORDER[_extreme(np.maximum, entity, _FLAG_RANK[flag])]
            for flag in rows.flags
        ),
        amount=amount,
        day=first.day,
        time_of_day=first.time_of_day,
        segments=first.segments,
        version=first.version,
        delay=first.delay,
        entity=keys,
        fired=tuple(each[1] if each else None for each in united),
    )
    return entities, tuple(each[0] if each else None for each in united)


def _numbered(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], Indices]:
    """As `np.unique` and its inverse, but quicker: all keys probe a hash table at once."""
    bits = (len(keys) * 3 // 2 + 1).bit_length()
    table, slots = np.zeros(1 << bits, np.uint64), (keys >> np.uint64(64 - bits)).view(np.int64)
    table[slots] = keys
    waiting = np.flatnonzero(table.take(slots) != keys)
    while len(waiting):
        slots[waiting] = at = (slots[waiting] + 1) % len(table)
        sought, empty = keys[waiting], table.take(at) == _EMPTY
        table[at[empty]] = sought[empty]
        waiting = waiting[table.take(at) != sought]
    held, numbers = np.flatnonzero(table != _EMPTY), np.empty(len(table), np.intp)
    held = held[table[held].argsort(kind="stable")]  # quick, as they are nearly in order
    numbers[held] = np.arange(len(held))
    return table[held], numbers.take(slots)


def _first_rows(order: Order, rows: Batch, entity: Indices) -> Batch:
    """The earliest of each entity. Every column that is taken from it settles ties."""
    # Codes follow the order of the rows, so they are compared by name.
    named = [*zip(order.segments, rows.segments, strict=True), (order.versions, rows.version)]
    ranks = [np.array(names, object).argsort().argsort()[c] for names, c in named if c is not None]
    moments = None if rows.day is None else rows.moments()
    columns = [each for each in (moments, rows.day, *ranks, rows.delay) if each is not None]
    at = np.arange(len(rows))
    for column in columns:
        whose, values = entity[at], column[at]
        at = at[values == _extreme(np.minimum, whose, values).take(whose)]
    return rows.take(_extreme(np.minimum, entity[at], at)) if columns else rows


def _extreme(keep: np.ufunc, entity: Indices, values: Column) -> Column:
    """For each entity. They are numbered from 0, and each has a value."""
    kept = np.empty(entity.max(initial=-1) + 1, values.dtype)
    kept[entity] = values
    keep.at(kept, entity, values)
    return kept
