"""An export with a row for each firing of a rule, so that one case may have several."""

from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.clusters import run_starts
from baserate.reading.checks.data import Data
from baserate.reading.columns.ids import NO_ID, mixed


def firings_by_id(data: Data) -> None:
    """Give each row all the rules of its case. `repeated_ids` then keeps one of the rows."""
    for at, detector in enumerate(data.detectors):
        if detector.rule:
            _unite(data, at)


def _unite(data: Data, detector: int) -> None:
    parts = []
    for start, batch in data.as_read.numbered():
        keys = batch.fired[detector]
        assert keys is not None and batch.id is not None
        at = np.flatnonzero(keys)
        count = np.ones(len(at)) if batch.count is None else batch.count[at]
        parts.append((start + at, batch.id[at], keys[at], count))
    rows, ids, keys, counts = map(np.concatenate, zip(*parts, strict=True))
    order = ids.argsort()
    ids, keys = ids[order], keys[order]
    is_new = np.r_[True, (ids[1:] != ids[:-1]) | (ids[1:] == NO_ID)]
    if is_new.all():
        return
    case, firings = is_new.cumsum() - 1, data.firings[detector]
    assert firings is not None
    data.firings[detector], by_case = firings.united(keys, case, int(case[-1]) + 1)
    united = np.empty(len(rows), np.uint64)
    united[order] = by_case[case]
    # The same rule on the same case again is a duplicate, and another rule is not.
    firing = mixed(case.view(np.uint64)) ^ keys
    if data.source.count is None:
        further = len(run_starts(np.sort(firing))) - len(by_case)
    else:
        counts = counts[order]
        further = int(counts[np.unique(firing, return_index=True)[1]].sum() - counts[is_new].sum())
    data.further_firings = max(data.further_firings, further)

    def with_all_rules(batch: Batch, start: int) -> Batch:
        first, last = rows.searchsorted([start, start + len(batch)])
        own = np.zeros(len(batch), np.uint64)
        own[rows[first:last] - start] = united[first:last]
        return replace(batch, fired=(*batch.fired[:detector], own, *batch.fired[detector + 1 :]))

    data.batches = data.batches.map_numbered(with_all_rules)
