"""The first pass: gather the rare positives, and the daily totals that settle every correction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from baserate.core.evidence.batch import BLANK, YES, Batch, concatenate
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import DataSource
from baserate.tally.cells import CellCounter
from baserate.tally.clusters import GROUPS, entity_group
from baserate.tally.decisions import flags_of, is_unseen, scored, without_unseen
from baserate.tally.strata import Strata
from baserate.tally.timeline import UNDATED, Slots


@dataclass(frozen=True)
class FirstPass:
    """Its sums are of the cases that the audited detector scored, less any `unseen`."""

    decided: Passes[Batch]
    source: DataSource
    slots: Slots
    strata: Strata
    daily: CellCounter
    entities: CellCounter | None  # by group and over all dates, where those are tested for a change
    positives: Batch
    no_score: int
    indeterminate: int
    unseen: int  # blocked, and so with no outcome
    has_gaps: Sequence[bool]  # for each detector, among the cases the audited one scored

    @property
    def seen(self) -> Passes[Batch]:
        return self.decided.map(partial(without_unseen, self.source))

    @property
    def scored(self) -> Passes[Batch]:
        return self.seen.map(scored)

    @property
    def days(self) -> list[date]:
        """Those that hold any case."""
        return [self.slots.day(slot) for slot in self.daily.filled() if slot != UNDATED]


def first_pass(
    decided: Passes[Batch], source: DataSource, slots: Slots, strata: Strata
) -> FirstPass:
    daily, entities, positives, *rest = decided.run(partial(_gather, source, slots, strata))
    return FirstPass(decided, source, slots, strata, daily, entities, concatenate(positives), *rest)


def _gather(
    source: DataSource, slots: Slots, strata: Strata, batches: Iterator[Batch]
) -> tuple[Any, ...]:
    weighted = source.weight is not None
    daily = CellCounter(slots.days + 1, weighted, strata.count, source.amount is not None)
    entities = CellCounter(GROUPS, weighted) if source.entity and source.time else None
    positives, blank, unclear, unseen = [], 0, 0, 0
    gaps = np.False_
    for batch in batches:
        kept = flags_of(batch, 0) != BLANK
        blank += batch.cases(~kept)
        unclear += 0 if batch.indeterminate[0] is None else batch.cases(batch.indeterminate[0])
        if batch.blocked is not None:
            blocks = is_unseen(source, batch)
            unseen += batch.cases(blocks)
            kept &= ~blocks
        batch = batch.where(kept)
        daily.add(strata.within(slots.of(batch), batch), batch)
        if entities:
            entities.add(entity_group(batch), batch)
        positives.append(batch.where(batch.label == YES))
        gaps = gaps | np.array([BLANK in flags_of(batch, at) for at in range(len(batch.flags))])
    return daily, entities, positives, blank - unclear, unclear, unseen, gaps
