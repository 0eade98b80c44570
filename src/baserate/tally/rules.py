"""Tally a set of rules: cases by the combination that fired, and by what a model did with them."""

from collections.abc import Iterator, Mapping

import numpy as np

from baserate.core.evidence.batch import YES, Batch
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import RuleTally
from baserate.core.inputs import Columns
from baserate.core.stats.arrays import Floats
from baserate.tally.decisions import flags_of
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
