"""Tally a set of rules: cases by the combination that fired, and by what a model did with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from baserate.core.evidence.batch import YES, Batch, Cases, concatenate
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import RuleTally
from baserate.core.inputs import Columns
from baserate.core.stats.arrays import Floats, Mask
from baserate.tally.decisions import flags_of
from baserate.tally.folding import by_entity, entity_groups
from baserate.tally.scope import Scope
from baserate.tally.sums import Sums, add_up, weights_of


def tally_rules(
    scored: Passes[Batch], scope: Scope, firings: Firings, detectors: Mapping[int, Columns], at: int
) -> RuleTally:
    """A set stands beside the audited detector or, if it is that one, beside the first score."""
    columns, positions = list(detectors.values()), list(detectors)
    others = sorted(range(1, len(columns)), key=lambda other: columns[other].score is None)
    model = 0 if at else next(iter(others), None)
    size = len(firings) * (1 if model is None else 2)

    def count(batches: Iterator[Batch]) -> tuple[Sums, Sums, Floats]:
        events = Sums(size, scope.weighted, amounts=scope.source.amount is not None)
        non_events, raised = Sums(size, scope.weighted), np.zeros(len(firings))
        for as_read in map(scope.within, batches):
            bins, batch = firings.index(np.asarray(as_read.fired[at])), scope.weighed(as_read)
            add_up(raised, bins, weights_of(as_read)[0])
            if model is not None:
                bins += (flags_of(batch, model) == YES) * len(firings)
            events.add(bins, batch, np.flatnonzero(batch.label == YES))
            non_events.add(bins, batch, np.flatnonzero(scope.is_negative(batch)))
        return events, non_events, raised

    events, non_events, raised = scored.run(count)
    beside = None if model is None else positions[model]
    return RuleTally(firings, beside, events.sums, non_events.sums, firings.by_rule(raised))


def united_by_entity(
    cases: Cases, entities: Passes[Batch], is_audited: Callable[[Batch], Mask]
) -> tuple[Passes[Batch], tuple[Firings | None, ...]]:
    """Give each entity the rules that fired on any of the rows that it is made of."""
    groups = entity_groups(entities.rows)

    def scatter(batches: Iterator[Batch]) -> Iterator[tuple[int, Batch]]:
        for batch in batches:
            fired = np.any([keys != 0 for keys in batch.fired if keys is not None], axis=0)
            slim = Batch(batch.label, (), (), day=batch.day, entity=batch.entity, fired=batch.fired)
            yield from by_entity(slim.where(fired), groups)

    paired = entities.beside(cases.batches.regrouped(scatter))
    united = paired.map(partial(_united, cases.firings, is_audited)).kept()
    return united.map(lambda each: each[0]), united.total(lambda each: each[1])


def _united(
    firings: Sequence[Firings | None],
    is_audited: Callable[[Batch], Mask],
    group: tuple[Batch, list[Batch]],
) -> tuple[Batch, tuple[Firings | None, ...]]:
    entities, nothing = group[0], group[0].take(slice(0))
    none = Batch(nothing.label, (), (), day=nothing.day, entity=nothing.entity)
    rows = concatenate(group[1] or [replace(none, fired=(nothing.entity,) * len(firings))])
    owner = np.asarray(entities.entity).searchsorted(np.asarray(rows.entity))
    own = (rows.label == YES) == (entities.label == YES)[owner]
    own &= is_audited(rows) == is_audited(entities)[owner]
    united = [
        (None, None)
        if each is None or keys is None
        else each.united(keys[own], owner[own], len(entities))
        for each, keys in zip(firings, rows.fired, strict=True)
    ]
    return replace(entities, fired=tuple(keys for _, keys in united)), tuple(f for f, _ in united)
