"""An earlier edition's rows are found exactly, however they are cut into batches, or not at all."""

import numpy as np
import pytest

from baserate.core.evidence.batch import Batch, Cases
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import Columns
from baserate.reading.engines.threads import Threads
from baserate.tally.overlap import landmarks_of, shared_rows, without_rows

SCORES = np.random.default_rng(0).random(9000).round(2)
SCORED, FLAGGED = Columns(score="score", threshold=0.9), Columns(flag="flag")


def cases(scores, columns=SCORED, size=1000):
    def batch(part):
        given = ((part,), (None,)) if columns.score else ((None,), ((part >= 0.9).view(np.int8),))
        return Batch(np.zeros(len(part), np.int8), *given)

    def items(since):
        starts = (start for start in range(0, len(scores), size) if start >= since)
        return ((start, batch(scores[start : start + size])) for start in starts)

    return Cases(Passes(Threads(items), len(scores)), rows=len(scores))


@pytest.mark.parametrize("size", [37, 10_000])
@pytest.mark.parametrize("columns", [SCORED, FLAGGED], ids=["scores", "flags"])
@pytest.mark.parametrize(
    ("start", "end", "shared"),
    [
        (2000, 7000, range(4000)),
        (1000, 6000, range(1000, 5000)),
        (1000, 7000, range(1000, 5000)),
        (3000, 7000, range(3000)),
        (1000, 5000, range(1000, 4000)),
        (2000, 6000, None),
        (6000, 9000, None),
    ],
    ids=["appended", "prepended", "both", "rolled", "rolled, newest first", "same", "all new"],
)
def test_the_old_rows_are_found(start, end, shared, columns, size):
    old = landmarks_of(cases(SCORES[2000:6000], columns), columns)
    now = cases(SCORES[start:end], columns, size)
    assert shared_rows(now, columns, old) == shared
    if shared:
        assert sum(map(len, without_rows(now, shared).batches)) == end - start - len(shared)


def test_rows_added_in_the_middle_or_in_a_new_order_are_not_guessed_at():
    old = landmarks_of(cases(SCORES[:4000]), SCORED)
    inserted = np.concatenate([SCORES[:2000], SCORES[4000:5000], SCORES[2000:4000]])
    for scores in (inserted, SCORES[::-1], np.tile(SCORES[:4000], 2)):
        assert shared_rows(cases(scores), SCORED, old) is None


@pytest.mark.parametrize("scores", [SCORES[:100], np.sort(SCORES), np.tile([0.0, 1.0], 500)])
def test_few_or_regular_alerts_mark_nothing(scores):
    assert landmarks_of(cases(scores, FLAGGED), FLAGGED) is None
