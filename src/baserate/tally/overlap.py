"""Finding an earlier edition's undated rows among today's, by the alerts at its two ends.

An export that grows, or rolls on, keeps its rows in order. A run of alerts, with the rows between
them, is as good as a fingerprint, and labels that arrive late do not disturb it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import LAST_ROWS, YES, Batch, Cases
from baserate.core.inputs import Columns
from baserate.tally.decisions import decide, flags_of

_RUN = 24  # alerts
_VARIED = 4  # a run with fewer distinct marks could turn up anywhere
# Histories hold digests made with these, so they cannot change.
_ODD = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_ODD, power + 1, 2**64) for power in range(_RUN)], np.uint64)


class Landmark(NamedTuple):
    digest: int  # of a run of alerts
    row: int  # of its last one


class Landmarks(NamedTuple):
    first: Landmark
    last: Landmark
    rows: int


def without_rows(cases: Cases, left_out: range) -> Cases:
    sizes = cases.batches.numbered().total(lambda each: {each[0]: len(each[1])})
    keys = sorted(sizes)
    firsts = dict(zip(keys, accumulate((sizes[k] for k in keys), initial=0), strict=False))

    def outside(batch: Batch, key: int) -> Batch:
        row = firsts[key] + np.arange(len(batch))
        return batch.where((row < left_out.start) | (row >= left_out.stop))

    return replace(cases, batches=cases.batches.map_numbered(outside))


def landmarks_of(cases: Cases, columns: Columns) -> Landmarks | None:
    """Only the two ends of the rows are looked at, if they hold enough alerts."""
    batches = cases.batches
    if not batches.engine.is_ordered:
        return None
    runs = (each for each in _alerts(batches, columns) if len(each[0]) >= _RUN)
    if (top := next(runs, None)) is None:
        return None
    for since in (max(batches.rows - LAST_ROWS, 0), 0):
        bottom, rows = None, 0
        for marks, at, so_far in _alerts(batches.since(since), columns):
            bottom, rows = (marks[-_RUN:], at[-1]) if len(marks) >= _RUN else bottom, so_far
        if bottom:
            break
    assert bottom is not None
    ends = [(top[0][:_RUN], top[1][_RUN - 1]), (bottom[0], bottom[1] + cases.rows - rows)]
    if min(len(np.unique(run)) for run, _ in ends) < _VARIED:
        return None
    first, last = (Landmark(int(_digests(run)[0]), int(row)) for run, row in ends)
    return Landmarks(first, last, cases.rows)


def shared_rows(cases: Cases, columns: Columns, old: Landmarks) -> range | None:
    """Where the old rows lie. None unless they lie together, and there are others."""
    if not cases.batches.engine.is_ordered:
        return None
    found: dict[Landmark, set[int]] = {old.first: set(), old.last: set()}
    rows = 0
    for marks, at, so_far in _alerts(cases.batches, columns):
        rows = so_far
        if len(marks) >= _RUN:
            digests = _digests(marks)
            for landmark in found:
                matches = at[_RUN - 1 :][digests == np.uint64(landmark.digest)]
                found[landmark] |= set((matches[:2] - landmark.row).tolist())
    shifts = found[old.first] | found[old.last]
    if len(shifts) != 1:
        return None
    start = shifts.pop()
    # An end may be missing only because the window has rolled past it.
    lost_first = not found[old.first] and start >= 0
    lost_last = not found[old.last] and start + old.last.row < rows
    shared = range(max(start, 0), min(start + old.rows, rows))
    return None if lost_first or lost_last or len(shared) == rows else shared


def _alerts(
    batches: Iterable[Batch], columns: Columns
) -> Iterator[tuple[NDArray[Any], NDArray[Any], int]]:
    """A mark and a row number for each alert, and the rows so far. Every run is in just one."""
    marks, at, rows = np.empty(0, np.uint64), np.empty(0, np.int64), 0
    for batch in batches:
        own = replace(batch, scores=batch.scores[:1], flags=batch.flags[:1])
        alerts = np.flatnonzero(flags_of(decide(own, [columns]), 0) == YES)
        new = np.diff(alerts + rows, prepend=at[-1] if len(at) else 0).astype(np.uint64)
        if (scores := batch.scores[0]) is not None:
            with np.errstate(over="ignore"):
                bits = scores[alerts].astype(np.float32).view(np.uint32)
            new += bits.astype(np.uint64) << np.uint64(24)
        if batch.id is not None:
            new += batch.id[alerts]
        marks = np.concatenate([marks[1 - _RUN :], new if len(at) else new[1:]])
        at = np.concatenate([at[-_RUN:], alerts + rows])
        rows += len(batch)
        # The very first alert has no mark, as the rows before it depend on where the data starts.
        yield marks, at[len(at) - len(marks) :], rows


def _digests(marks: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Of every run of marks, as a polynomial that wraps around."""
    digests: NDArray[np.uint64] = np.convolve(marks, _POWERS, "valid")
    return digests
