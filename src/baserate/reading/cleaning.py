"""From a chunk of the named columns to a Batch, each column by its role."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import LABELLED, NO, NO_DAY, UNLISTED, UNTIMED, YES, Batch
from baserate.core.evidence.passes import added
from baserate.core.inputs import Columns, DataSource
from baserate.errors import BaserateError, Key, Problem
from baserate.reading.columns.blocked import BlockedReader
from baserate.reading.columns.currencies import CurrencyReader, currency_columns
from baserate.reading.columns.dates import DateReader
from baserate.reading.columns.ids import Padding, entity_keys, id_keys
from baserate.reading.columns.labels import LabelReader, swap_hint
from baserate.reading.columns.numbers import NumberReader, agreed_marks
from baserate.reading.columns.rules import RuleReader, rule_columns
from baserate.reading.columns.segments import SegmentReader
from baserate.reading.columns.times import times_of_day
from baserate.reading.positives import IdJoin
from baserate.reading.table import Chunk, Kind, Table, Wanted, reading_errors
from baserate.values.numbers import LARGEST, Mark


def wanted_columns(source: DataSource, detectors: Sequence[Columns]) -> list[Wanted]:
    stratum = source.sampled_by if isinstance(source.sampled_by, str) else None
    named: list[tuple[str | None, Key, Kind]] = [
        (source.label, ("data", "label"), "category"),
        (source.id, ("data", "id"), "id"),
        (source.count, ("data", "count"), "number"),
        (source.weight, ("data", "weight"), "number"),
        (source.amount, ("data", "amount"), "number"),
        (source.time, ("data", "time"), "date"),
        (source.entity, ("data", "entity"), "id"),
        (source.version, ("data", "version"), "category"),
        (stratum, ("data", "sampled_by"), "category"),
    ]
    named += [(name, ("data", "segments", i), "category") for i, name in enumerate(source.segments)]
    for index, detector in enumerate(detectors):
        named.append((detector.score, ("detectors", index, "score"), "number"))
        named.append((detector.flag, ("detectors", index, "flag"), "category"))
        named.append((detector.threshold_by, ("detectors", index, "threshold_by"), "category"))
    wanted = [Wanted(name, key, kind) for name, key, kind in named if name is not None]
    wanted += [column for at, each in enumerate(detectors) for column in rule_columns(each, at)]
    return wanted + (currency_columns(source.amount, source.currency) if source.amount else [])


class Cleaner:
    """Holds what must be remembered from one chunk to the next."""

    def __init__(
        self,
        source: DataSource,
        detectors: Sequence[Columns],
        join: IdJoin | None,
        drop_zeros: bool,
        float32: set[str],
        from_top: Callable[[], Iterator[Chunk]],
    ) -> None:
        self.source, self.detectors, self.join = source, detectors, join
        self._float32 = float32
        self._marks: dict[str, Mark] = {}
        self._problems: list[Problem] = []
        self._hint: list[Problem] = []  # at their likely cause
        wanted = wanted_columns(source, detectors)
        self._numeric = [column.name for column in wanted if column.kind == "number"]
        self._padding = Padding(source.id, drop_zeros) if source.id else None
        self._dates = DateReader(source.time, source.date_order, from_top) if source.time else None
        classes = ("data", "positive"), source.positive, source.negative
        self.label = LabelReader(source.label, *classes) if source.label else None
        self.flags = [
            LabelReader(d.flag, ("detectors", i, "flagged"), d.flagged, (), d.indeterminate)
            if d.flag
            else None
            for i, d in enumerate(detectors)
        ]
        named = {column.name for column in wanted if column.key[-1] != "rules"}
        named |= {condition.column for condition in source.where}
        self.rules = [
            RuleReader(d, i, named) if d.rules or d.rule else None for i, d in enumerate(detectors)
        ]
        self.segments = [SegmentReader(column) for column in wanted if "segments" in column.key]
        coded = {c.key[-1]: SegmentReader(c) for c in wanted if c.kind == "category"}
        self.version, self.stratum = coded.get("version"), coded.get("sampled_by")
        self.threshold_by = coded.get("threshold_by")
        audited = detectors[0]
        several = audited.blocked or len(audited.flagged) > 1
        self._blocked = BlockedReader(audited.flag, audited) if audited.flag and several else None
        self.currencies = CurrencyReader(source.amount, source.currency) if source.amount else None

    def clean(self, chunks: Iterable[Chunk], table: Table) -> Iterator[tuple[Chunk, Batch]]:
        """The chunks of one table, which has its own decimal marks."""
        numbers = NumberReader(table, self._numeric, self.source.decimal)
        self._marks = numbers.marks
        for chunk in chunks:
            with reading_errors(chunk.origin):
                batch = self._batch(self._padding.read(chunk) if self._padding else chunk, numbers)
            yield chunk, batch

    def meet_ids(self, left_out: Chunk) -> None:
        """An id that `where` leaves out is on a list rightly, and does not count as unmatched."""
        assert self.join is not None and self._padding is not None
        self.join.read(self._padding.read(left_out))

    def _batch(self, chunk: Chunk, numbers: NumberReader) -> Batch:
        """Raises with the first bad cell of every column."""
        source = self.source
        self._hint = self._hint or swap_hint(chunk, source, self.detectors[0].score)

        def by_reader(reader: Any, *more: object) -> Any:
            return self._attempt(reader.read, chunk, *more) if reader else None

        def by_name(read: Callable[..., Any], name: str | None, *more: object) -> Any:
            return self._attempt(read, chunk, name, *more) if name else None

        count, day = by_name(_counts, source.count, numbers), by_reader(self._dates)
        labels = self._attempt(self._labels, chunk, day, count)
        label, delay = labels or (np.empty(0, np.int8), None)
        fired = tuple(map(by_reader, self.rules))
        scores = (detector.score for detector in self.detectors)
        batch = Batch(
            label=label,
            scores=tuple(by_name(numbers.read, name, name in self._float32) for name in scores),
            flags=tuple(
                by_reader(flag, day, count) if keys is None else (keys != 0).view(np.int8)
                for flag, keys in zip(self.flags, fired, strict=True)
            ),
            fired=fired if any(self.rules) else (),
            count=count,
            weight=by_name(_weights, source.weight, numbers),
            amount=by_reader(self.currencies, numbers),
            day=day,
            segments=tuple(map(by_reader, self.segments)),
            entity=by_name(entity_keys, source.entity),
            version=by_reader(self.version),
            stratum=by_reader(self.stratum),
            id=by_name(partial(id_keys, zeros_matter=True), source.id),
            delay=delay,
            threshold_segment=by_reader(self.threshold_by),
        )
        self._raise_problems()
        blocked = by_reader(self._blocked, label if self.label else None, count)
        times = self._times(chunk, source.time, batch) if source.entity and source.time else None
        return replace(batch, blocked=blocked, time_of_day=times)

    def __iadd__(self, later: Self) -> Self:
        self._marks = agreed_marks(self._marks, later._marks)
        self._hint = self._hint or later._hint
        for own, other in zip(self._readers(), later._readers(), strict=True):
            added(own, other)
        return self

    def _readers(self) -> list[object]:
        single = (self.label, self._dates, self._blocked, self.currencies, self.join, self._padding)
        return [*single, *self.flags, *self.rules, *self.coded()]

    def coded(self) -> list[SegmentReader | None]:
        """The readers of the columns that `recoded` changes."""
        return [self.version, self.stratum, self.threshold_by, *self.segments]

    def finish(self) -> None:
        """Judge what only the whole column shows."""
        for reader in (self._padding, self.label, *self.flags, self._blocked):
            if reader:
                self._attempt(reader.finish)
        self._raise_problems()

    def _labels(
        self, chunk: Chunk, day: NDArray[np.int32] | None, count: NDArray[np.float64] | None
    ) -> tuple[NDArray[np.int8], NDArray[np.int16] | None]:
        if self.label:
            label = self.label.read(chunk, day, count)
        else:
            label = np.full(len(chunk.rows), NO, np.int8)
        if not self.join:
            return label, None
        label, delay = label.copy(), np.full(len(label), UNLISTED, np.int16)
        listed, reported = self.join.read(chunk)
        waited = UNTIMED if day is None else _delays(day[listed], reported)
        delay[listed] = np.where(label[listed] == YES, LABELLED, waited)
        label[listed] = YES
        return label, delay

    def _times(self, chunk: Chunk, name: str, batch: Batch) -> NDArray[np.int32]:
        """Only of events, unless it matters which of any entity's rows came first."""
        source, column = self.source, chunk.columns[name]
        assert batch.day is not None
        if source.unit == "entity" and (source.segments or source.version):
            return times_of_day(column, batch.day)
        # A blank label may yet be filled from another row with the same id.
        rows = np.flatnonzero(batch.label != NO if source.id else batch.label == YES)
        times = np.zeros(len(batch), np.int32)
        times[rows] = times_of_day(column.gather(rows), batch.day[rows])
        return times

    def _attempt(self, read: Callable[..., Any], *arguments: object) -> Any:
        try:
            return read(*arguments)
        except BaserateError as error:
            self._problems += error.problems
            return None

    def _raise_problems(self) -> None:
        if self._problems:
            raise BaserateError(dict.fromkeys([*self._hint, *self._problems]))


# Only the source can give `float32`, the columns of that type throughout, and `from_top`.
NewCleaner = Callable[[set[str], Callable[[], Iterator[Chunk]]], Cleaner]


def recoded(batch: Batch, codes: Sequence[NDArray[np.int32]]) -> Batch:
    """With a new code for each old one, by column in the order of `Cleaner.coded`."""
    old = (batch.version, batch.stratum, batch.threshold_segment, *batch.segments)
    new: list[Any] = [None if c is None else to.take(c) for c, to in zip(old, codes, strict=True)]
    return replace(
        batch, version=new[0], stratum=new[1], threshold_segment=new[2], segments=tuple(new[3:])
    )


def _delays(day: NDArray[np.int32], reported: NDArray[np.int32]) -> NDArray[np.int64]:
    """Two time zones may date a report one day before its case. Any earlier, the date is wrong."""
    delay = reported.astype(np.int64) - day
    is_known = (day != NO_DAY) & (delay >= -1)
    return np.where(is_known, delay.clip(0, np.iinfo(np.int16).max), UNTIMED)


def _counts(chunk: Chunk, name: str, numbers: NumberReader) -> NDArray[np.floating]:
    count = numbers.read(chunk, name)
    whole = (count >= 0) & (count <= LARGEST) & (count == np.floor(count))
    cure = (
        "but a count must be a whole number from 0 to 1e15. For sampling weights use data.weight."
    )
    chunk.require(name, whole, cure)
    return count


def _weights(chunk: Chunk, name: str, numbers: NumberReader) -> NDArray[np.floating]:
    weight = numbers.read(chunk, name)
    cure = "but a weight must be above zero, up to 1e15. Write 1 for a row sure to be kept."
    chunk.require(name, (weight > 0) & (weight <= LARGEST), cure)
    return weight
