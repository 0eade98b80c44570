"""From a chunk of the named columns to a Batch, each column by its role."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import LABELLED, NO, NO_DAY, UNLISTED, UNTIMED, YES, Batch
from baserate.core.evidence.passes import added
from baserate.core.inputs import Columns, DataSource, Exchange
from baserate.errors import BaserateError, Key, Problem
from baserate.reading.blocked import BlockedReader
from baserate.reading.currencies import CurrencyReader, currency_heading, currency_in_name
from baserate.reading.dates import DateReader
from baserate.reading.ids import Padding, entity_keys, id_keys
from baserate.reading.labels import LabelReader
from baserate.reading.numbers import NumberReader
from baserate.reading.positives import IdJoin
from baserate.reading.rules import RuleReader, rule_columns
from baserate.reading.segments import SegmentReader
from baserate.reading.table import Chunk, Kind, Wanted, reading_errors
from baserate.reading.times import times_of_day

_FOUND_CURRENCY = "(currency)"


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
    return [*wanted, currency] if (currency := _currency_column(source)) else wanted


def _currency_column(source: DataSource) -> Wanted | None:
    """The stated one, or any that turns up while nothing says what the amounts are in."""
    key, stated = ("data", "currency"), source.currency
    if isinstance(stated, Exchange) and stated.column:
        return Wanted(stated.column, key, "category")
    if source.amount and not stated and not currency_in_name(source.amount):
        return Wanted(_FOUND_CURRENCY, key, "category", partial(currency_heading, source.amount))
    return None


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
        self._source = source
        self._scores = [detector.score for detector in detectors]
        self.join = join
        self.padding = Padding(source.id, drop_zeros) if source.id else None
        self._float32 = float32
        self.label = (
            LabelReader(source.label, ("data", "positive"), source.positive, source.negative)
            if source.label
            else None
        )
        self.flags = [
            LabelReader(d.flag, ("detectors", i, "flagged"), d.flagged, (), d.indeterminate)
            if d.flag
            else None
            for i, d in enumerate(detectors)
        ]
        named = {c.name for c in wanted_columns(source, detectors) if c.key[-1] != "rules"}
        named |= {condition.column for condition in source.where}
        self.rules = [
            RuleReader(d, i, named) if d.rules or d.rule else None for i, d in enumerate(detectors)
        ]
        self._dates = DateReader(source.time, source.date_order, from_top) if source.time else None
        wanted = wanted_columns(source, detectors)
        self.segments = [SegmentReader(column) for column in wanted if "segments" in column.key]
        coded = {c.key[-1]: SegmentReader(c) for c in wanted if c.kind == "category"}
        self.version, self.stratum = coded.get("version"), coded.get("sampled_by")
        self.threshold_by, audited = coded.get("threshold_by"), detectors[0] if detectors else None
        several = audited and (audited.blocked or len(audited.flagged) > 1)
        self._blocked = (
            BlockedReader(audited.flag, audited) if audited and audited.flag and several else None
        )
        currency = _currency_column(source)
        exchange = source.currency if isinstance(source.currency, Exchange) else None
        self.currencies = (
            CurrencyReader(source.amount, currency.name if currency else None, exchange)
            if source.amount
            else None
        )
        self._problems: list[Problem] = []

    def clean(self, chunk: Chunk, numbers: NumberReader) -> Batch:
        """Raises with the first bad cell of every column."""
        source, attempt = self._source, self._attempt

        def score(name: str) -> NDArray[np.floating]:
            return numbers.read(chunk, name, keep_float32=name in self._float32)

        with reading_errors(chunk.origin):
            chunk = self.padding.read(chunk) if self.padding else chunk
            count = attempt(_counts, chunk, source.count, numbers) if source.count else None
            day = attempt(self._dates.read, chunk) if self._dates else None
            label, delay = attempt(self._labels, chunk, day, count) or (np.empty(0, np.int8), None)
            fired = tuple(attempt(each.read, chunk) if each else None for each in self.rules)
            flags = (attempt(f.read, chunk, day, count) if f else None for f in self.flags)
            batch = Batch(
                label=label,
                scores=tuple(attempt(score, name) if name else None for name in self._scores),
                flags=tuple(
                    flag if keys is None else (keys != 0).view(np.int8)
                    for flag, keys in zip(flags, fired, strict=True)
                ),
                fired=fired if any(self.rules) else (),
                count=count,
                weight=attempt(_weights, chunk, source.weight, numbers) if source.weight else None,
                amount=attempt(self._amounts, chunk, numbers) if source.amount else None,
                day=day,
                segments=tuple(attempt(segment.read, chunk) for segment in self.segments),
                entity=attempt(entity_keys, chunk, source.entity) if source.entity else None,
                version=attempt(self.version.read, chunk) if self.version else None,
                stratum=attempt(self.stratum.read, chunk) if self.stratum else None,
                id=attempt(id_keys, chunk, source.id, True) if source.id else None,
                delay=delay,
                blocked=self._blocked.read(
                    chunk, label if self.label and not self._problems else None, count
                )
                if self._blocked
                else None,
                threshold_segment=attempt(self.threshold_by.read, chunk)
                if self.threshold_by
                else None,
            )
        self._raise_problems()
        if source.entity and source.time:
            batch = replace(batch, time_of_day=self._times(chunk, source.time, batch))
        return batch

    def __iadd__(self, later: Self) -> Self:
        for own, other in zip(self._readers(), later._readers(), strict=True):
            added(own, other)
        return self

    def _readers(self) -> list[object]:
        single = (self.label, self._dates, self._blocked, self.currencies, self.join, self.padding)
        return [*single, *self.flags, *self.rules, *self.coded()]

    def coded(self) -> list[SegmentReader | None]:
        """The readers of the columns that `recoded` changes."""
        return [self.version, self.stratum, self.threshold_by, *self.segments]

    def finish(self) -> None:
        """Judge what only the whole column shows."""
        for reader in (self.padding, self.label, *self.flags, self._blocked):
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
        source, column = self._source, chunk.columns[name]
        assert batch.day is not None
        if source.unit == "entity" and (source.segments or source.version):
            return times_of_day(column, batch.day)
        # A blank label may yet be filled from another row with the same id.
        rows = np.flatnonzero(batch.label != NO if source.id else batch.label == YES)
        times = np.zeros(len(batch), np.int32)
        times[rows] = times_of_day(column.gather(rows), batch.day[rows])
        return times

    def _amounts(self, chunk: Chunk, numbers: NumberReader) -> NDArray[np.floating]:
        assert self._source.amount is not None and self.currencies is not None
        return self.currencies.read(chunk, numbers.read(chunk, self._source.amount))

    def _attempt(self, read: Callable[..., Any], *arguments: object) -> Any:
        try:
            return read(*arguments)
        except BaserateError as error:
            self._problems += error.problems
            return None

    def _raise_problems(self) -> None:
        if self._problems:
            raise BaserateError(dict.fromkeys(self._problems))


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
    whole = np.isfinite(count) & (count >= 0) & (count == np.floor(count))
    cure = "but a count must be a whole number, zero or more. For sampling weights use data.weight."
    chunk.require(name, whole, cure)
    return count


def _weights(chunk: Chunk, name: str, numbers: NumberReader) -> NDArray[np.floating]:
    weight = numbers.read(chunk, name)
    cure = "but a weight must be a number above zero. Write 1 for a row that was sure to be kept."
    chunk.require(name, np.isfinite(weight) & (weight > 0), cure)
    return weight
