"""Tally a set of rules: cases by the combination that fired, and by what a model did with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from baserate.core.evidence.batch import BLANK, NO, YES, Batch, Cases, concatenate
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import RuleTally
from baserate.core.inputs import Columns, DataSource
from baserate.core.stats.arrays import Mask
from baserate.errors import refusal
from baserate.tally.decisions import flags_of
from baserate.tally.folding import by_entity, entity_groups
from baserate.tally.scope import Scope
from baserate.tally.sums import Sums, add_up, weights_of
from baserate.values.spelling import quoted

_BEYOND_CHANCE = 4  # standard errors, which none of a thousand rules should reach by luck
_GAP, _SHARE_OF_ALL = 1 / 3, 0.02  # the least gap that matters, of a rule's alerts and of all


def tally_rules(
    cases: Cases,
    batches: Passes[Batch],
    detectors: Mapping[int, Columns],
    scope: Scope,
    source: DataSource,
    design: SamplingDesign,
) -> dict[int, RuleTally]:
    """A set stands beside the audited detector or, if it is that one, beside the first score."""
    columns, positions = list(detectors.values()), list(detectors)
    others = sorted(range(1, len(columns)), key=lambda at: columns[at].score is None)
    found = {}
    for at in (at for at, each in enumerate(columns) if each.rules or each.rule):
        firings, model = cases.firings[at], 0 if at else next(iter(others), None)
        assert firings is not None
        counter = batches.count(partial(_RuleCounter, at, model, firings, source, scope))
        sums = (counter.events.sums, counter.non_events.sums, firings.by_rule(counter.raised))
        found[at] = RuleTally(firings, None if model is None else positions[model], *sums)
    if 0 in found and source.unlabelled in ("sampled", "unknown") and not source.sampled_by:
        _check_labelling_is_random(found[0], design)
    return found


def _check_labelling_is_random(tallied: RuleTally, design: SamplingDesign) -> None:
    """Scaled up, each rule's labelled alerts must come to about as many as it raised."""
    firings, raised = tallied.firings, tallied.raised
    labelled = tallied.events.map(np.add, tallied.non_events)
    cases, weight, squares = (
        firings.by_rule(firings.whole(sums))
        for sums in (labelled.cases, labelled.weight, labelled.squares)
    )
    gap, unit = np.abs(weight - raised), squares.sum() / (weight.sum() or 1.0)
    noise = _BEYOND_CHANCE * np.sqrt(raised * unit * design.effects.cases)
    odd = gap > np.maximum(noise, np.maximum(_GAP * raised, _SHARE_OF_ALL * raised.sum()))
    if odd.any():
        at = int((odd * gap / np.maximum(np.minimum(weight, raised), 1)).argmax())
        raise refusal(
            f"unlabelled: the rule {quoted(firings.names[at])} raised {raised[at]:,.0f} alerts and "
            f"{cases[at]:,.0f} have a label, where a random sample would hold about "
            f"{raised[at] * cases.sum() / raised.sum():,.0f}. Add sampled_by, a column such as the "
            "queue or the main rule, within which the labelled alerts are a random sample.",
            "data",
            "unlabelled",
        )


def united_by_entity(
    cases: Cases, entities: Passes[Batch], is_audited: Callable[[Batch], Mask]
) -> tuple[Passes[Batch], tuple[Firings | None, ...]]:
    """Give each entity the rules that fired on any of the rows that it is made of."""
    groups = entity_groups(entities.rows)

    def scatter(batches: Iterator[Batch]) -> Iterator[tuple[int, Batch]]:
        for batch in batches:
            fired = np.any([keys != 0 for keys in batch.fired if keys is not None], axis=0)
            slim = Batch(batch.label, (), (), day=batch.day, entity=batch.entity, fired=batch.fired)
            yield from by_entity(
                slim.where(fired if batch.count is None else fired & (batch.count > 0)), groups
            )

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


class _RuleCounter:
    def __init__(
        self, detector: int, model: int | None, firings: Firings, source: DataSource, scope: Scope
    ) -> None:
        self._scope, weighted = scope, source.weight is not None or scope.factors is not None
        self._detector, self._model, self._firings = detector, model, firings
        self._blanks_are_negative = source.unlabelled == "negative"
        size = len(firings) * (1 if model is None else 2)
        self.events = Sums(size, weighted, amounts=source.amount is not None)
        self.non_events = Sums(size, weighted)
        self.raised = np.zeros(len(firings))

    def add(self, batch: Batch) -> None:
        scored = batch.where(flags_of(batch, 0) != BLANK)
        as_read = replace(self._scope, factors=None).audited(scored)
        batch = self._scope.weighed(as_read)  # with the labelled cases scaled up
        keys, blank = batch.fired[self._detector], batch.label == BLANK
        assert keys is not None
        bins = self._firings.index(keys)
        add_up(self.raised, bins, weights_of(as_read)[0])
        if self._model is not None:
            bins += (flags_of(batch, self._model) == YES) * len(self._firings)
        negative = (batch.label == NO) | (blank & self._blanks_are_negative)
        self.events.add(bins, batch, np.flatnonzero(batch.label == YES))
        self.non_events.add(bins, batch, np.flatnonzero(negative))

    def __iadd__(self, other: Self) -> Self:
        self.events += other.events
        self.non_events += other.non_events
        self.raised += other.raised
        return self
