"""Passes on Spark: the batches lie pickled in a cached DataFrame, and each partition is a share.

Only the DataFrame interface is used, so that it serves Spark Connect too.
"""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, groupby
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from baserate.core.evidence.passes import Item
from baserate.errors import BaserateError

T = TypeVar("T")

MERGED_AT_ONCE = 16  # partial results, by one executor or by the driver

_COLUMNS = "key long, side long, rank long, value binary"
_SCHEMA = pa.schema(
    [*((name, pa.int64()) for name in ("key", "side", "rank")), ("value", "binary")]
)
_RANKS_PER_PARTITION = 1 << 32


class Entry(NamedTuple):
    """A row of the DataFrame. Those with one key lie together, in the order of side and rank."""

    key: int
    side: int
    rank: int
    value: bytes


Decode = Callable[[int, list[Entry]], Any]  # gives None for entries that are no item


@dataclass(frozen=True)
class Executors:
    table: DataFrame
    partitions: int
    decode: Decode
    guard: Callable[[], Any]  # a context in which Spark's errors become messages
    caches: ExitStack
    sides: int = 1
    is_ordered: bool = False

    def items(self, since: int) -> Iterator[Item]:
        raise TypeError("Rows on Spark stay there: run a pass over them.")

    def run(self, work: Callable[[Iterator[Item]], T], merge: Callable[[T, T], T]) -> T:
        with self.guard():
            partials = mapped(self.table, partial(_partial_result, self.decode, work))
            return merged(partials, self.partitions, merge)

    def regrouped(self, scatter: Callable[[Iterator[Item]], Iterable[Item]]) -> "Executors":
        pieces = mapped(self.table, partial(_pieces, self.decode, scatter))
        return replace(self, table=self._by_key(pieces), decode=_group, sides=1)

    def beside(self, groups: "Executors") -> "Executors":
        added = groups.table.withColumn("side", groups.table["side"] + self.sides)
        decode = partial(_pair, self.decode, self.sides)
        table = self._by_key(self.table.union(added))
        return replace(self, table=table, decode=decode, sides=self.sides + 1)

    def _by_key(self, table: DataFrame) -> DataFrame:
        with self.guard():
            return cached(_together(table, self.partitions), self.caches)


def cached(table: DataFrame, caches: ExitStack) -> DataFrame:
    caches.callback(table.persist().unpersist)
    return table


def partition() -> int:
    context = TaskContext.get()
    assert context is not None
    return context.partitionId()


def mapped(table: DataFrame, change: Callable[[Iterator[Any]], Iterable[Entry]]) -> DataFrame:
    """`change` gets a partition's Arrow batches."""

    def on_executor(batches: Iterable[Any]) -> Iterator[Any]:
        for entry in change(iter(batches)):
            yield pa.record_batch([[field] for field in entry], schema=_SCHEMA)

    return table.mapInArrow(on_executor, _COLUMNS)


def packed(result: Callable[[], object]) -> bytes:
    """A refusal travels as a result, since Spark would retry the task and bury the message."""
    try:
        value = result()
    except BaserateError as error:
        value = error
    return zlib.compress(pickle.dumps(value, protocol=5), 1)


def merged(partials: DataFrame, keys: int, merge: Callable[[T, T], T]) -> T:
    """In the order of their keys, from 0 to `keys`, and in stages so that few reach the driver."""
    while keys > MERGED_AT_ONCE:
        keys = -(-keys // MERGED_AT_ONCE)
        wider = partials.selectExpr(f"key div {MERGED_AT_ONCE} key", "side", "key rank", "value")
        partials = mapped(_together(wider, keys), partial(_merged_by_key, merge))
    return _sum(merge, sorted(Entry(*row) for row in partials.collect()))


def _together(table: DataFrame, partitions: int) -> DataFrame:
    return table.repartition(partitions, "key").sortWithinPartitions("key", "side", "rank")


def _sum(merge: Callable[[T, T], T], partials: Iterable[Entry]) -> T:
    def unpacked(entry: Entry) -> T:
        value: T = pickle.loads(zlib.decompress(entry.value))
        if isinstance(value, BaserateError):
            raise value
        return value

    return reduce(merge, map(unpacked, partials))


def _by_key(batches: Iterator[Any]) -> Iterator[tuple[int, list[Entry]]]:
    def entries(batch: Any) -> Iterator[Entry]:
        *numbers, values = batch.columns
        buffers = (value.as_buffer() for value in values)  # not copied
        return map(Entry, *(column.to_pylist() for column in numbers), buffers)

    runs = groupby(chain.from_iterable(map(entries, batches)), lambda entry: entry.key)
    return ((key, list(run)) for key, run in runs)


def _items(decode: Decode, batches: Iterator[Any]) -> Iterator[Iterator[Item]]:
    """The partition's items, unless it has none."""
    decoded = ((key, decode(key, entries)) for key, entries in _by_key(batches))
    items = (item for item in decoded if item[1] is not None)
    if (first := next(items, None)) is not None:
        yield chain([first], items)


def _partial_result(
    decode: Decode, work: Callable[[Iterator[Item]], object], batches: Iterator[Any]
) -> Iterator[Entry]:
    for items in _items(decode, batches):
        yield Entry(partition(), 0, 0, packed(partial(work, items)))


def _merged_by_key(merge: Callable[[T, T], T], batches: Iterator[Any]) -> Iterator[Entry]:
    for key, partials in _by_key(batches):
        yield Entry(key, 0, 0, packed(partial(_sum, merge, partials)))


def _pieces(
    decode: Decode, scatter: Callable[[Iterator[Item]], Iterable[Item]], batches: Iterator[Any]
) -> Iterator[Entry]:
    for items in _items(decode, batches):
        for rank, (key, value) in enumerate(scatter(items), partition() * _RANKS_PER_PARTITION):
            yield Entry(key, 0, rank, pickle.dumps(value, protocol=5))


def _group(_key: int, entries: list[Entry]) -> list[Any]:
    return [pickle.loads(entry.value) for entry in entries]


def _pair(decode: Decode, sides: int, key: int, entries: list[Entry]) -> object:
    own = [entry for entry in entries if entry.side < sides]
    value = decode(key, own) if own else None
    return None if value is None else (value, _group(key, entries[len(own) :]))
