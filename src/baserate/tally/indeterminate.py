"""Cases on which a detector gave no clear result. They lie outside its table, and bound it."""

from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import YES, Batch
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import Indeterminate
from baserate.tally.cells import CellCounter
from baserate.tally.scope import Scope


def count_indeterminate(batches: Passes[Batch], detector: int, scope: Scope) -> Indeterminate:
    """Those within the window."""

    def count(batch: Batch) -> CellCounter:
        batch = scope.within(batch.where(np.asarray(batch.indeterminate[detector])))
        # They are a stratum of their own for the audited detector, and in its strata for a rival.
        batch = scope.weighed(batch) if detector else batch
        flagged = np.full(len(batch), YES, np.int8)
        return CellCounter.of(replace(batch, flags=(flagged,), amount=None))

    cells = batches.total(count).cells(0, 0).read_as(scope.source.unlabelled)
    events, non_events = cells.labelled.by_class
    labelled = (events + non_events).weight
    if not labelled:  # each could be either
        return Indeterminate(cells.cases, cells.blanks, cells.blanks)
    factor = cells.weight / labelled if scope.source.labels_are_sampled and not detector else 1.0
    return Indeterminate(cells.cases, events.scaled(factor), non_events.scaled(factor))
