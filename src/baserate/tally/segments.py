"""Tally one segment column: by value, by run of days and by group of entities."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from baserate.core.calendar import Span
from baserate.core.evidence.batch import Batch
from baserate.core.evidence.clusters import ClusterTables
from baserate.core.evidence.tally import SegmentTally
from baserate.core.stats.arrays import Indices
from baserate.tally.cells import CellCounter
from baserate.tally.clusters import entity_group
from baserate.tally.corrections import volume_of
from baserate.tally.scope import Scope
from baserate.tally.timeline import UNDATED

_MOST_RUNS = 200  # in the window; beyond as many days, a few days make one cluster
_PERIODS_COMPARED = 24  # the latest periods of the trend, among which a change is sought
_ENTITY_GROUPS = 256


def _run_starts(scope: Scope, trend: Sequence[Span]) -> Indices:
    """The first slot of each run, so that any stretch the audit compares is a sum of runs."""
    slots, (first, last) = scope.slots, scope.window
    spans = [(each.first, each.last) for each in trend[-_PERIODS_COMPARED:]]
    if scope.history and (shift := scope.history.shift):
        spans += [(shift.start, shift.until), (shift.since,) * 2]
    edges = [slots.between(day, day)[0] for a, b in spans for day in (a, b + timedelta(days=1))]
    within = np.linspace(first, last + 1, _MOST_RUNS + 1).round()
    starts = np.unique(np.r_[UNDATED, UNDATED + 1, scope.mature + 1, edges, within].astype(np.intp))
    return starts[starts <= slots.days]


class SegmentSums(NamedTuple):
    by_run: CellCounter
    by_entity: CellCounter | None


class SegmentCounter:
    def __init__(self, names: Sequence[str], scope: Scope, trend: Sequence[Span]) -> None:
        self._names, self._scope = names, scope
        self._starts = starts = _run_starts(scope, trend)
        self._run_of = np.searchsorted(starts, np.arange(scope.slots.days + 1), side="right") - 1

    def empty(self) -> SegmentSums:
        values, weighted = len(self._names), self._scope.weighted
        return SegmentSums(
            CellCounter(values * len(self._starts), weighted),
            CellCounter(values * _ENTITY_GROUPS, weighted) if self._scope.source.entity else None,
        )

    def add(self, sums: SegmentSums, column: int, everything: Batch, audited: Batch) -> None:
        codes, slots = everything.segments[column], self._scope.slots.of(everything)
        runs = codes if slots is None else codes * len(self._starts) + self._run_of.take(slots)
        sums.by_run.add(runs, everything)
        if sums.by_entity:
            groups = entity_group(audited, _ENTITY_GROUPS)
            sums.by_entity.add(audited.segments[column] * _ENTITY_GROUPS + groups, audited)

    def finish(self, sums: SegmentSums) -> SegmentTally:
        scope, runs, unlabelled = self._scope, len(self._starts), self._scope.source.unlabelled
        first, last = self._run_of[list(scope.window)].tolist()
        audited = {}
        for code, name in enumerate(self._names):
            cells = sums.by_run.cells(code * runs + first, code * runs + last).read_as(unlabelled)
            table = cells.labelled
            if not scope.headline.misses_known:
                table += volume_of(cells.blank_cleared)
            if table.weighted.cases:
                audited[name] = table
        dated = np.flatnonzero((self._starts > UNDATED) & (self._starts <= scope.mature))
        return SegmentTally(
            audited=audited,
            names=tuple(self._names),
            starts=np.datetime64(scope.slots.day(1)) + (self._starts[dated] - 1),
            by_run=self._by_value(sums.by_run)[:, dated],
            by_entity=self._by_value(sums.by_entity) if sums.by_entity else None,
        )

    def _by_value(self, counter: CellCounter) -> ClusterTables:
        tables = counter.tables(self._scope.source.unlabelled)
        return tables.map(lambda sums: sums.reshape(len(self._names), -1, 4))
