"""Cases by the audited flag and the score's leading bits: quantiles, to a few digits, unsorted."""

from functools import partial

import numpy as np

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.passes import Passes
from baserate.core.stats.arrays import Floats
from baserate.tally.decisions import flags_of
from baserate.tally.score_bins import ordered_bits
from baserate.tally.sums import Bins, histogram


def keys_of(batch: Batch, bits: int) -> Bins:
    """Whole numbers in the order of flag and then score, of which so many bits count."""
    keys: Bins = flags_of(batch, 0).astype(np.int32) << bits
    if (score := batch.scores[0]) is not None:
        keys += (ordered_bits(score, signed=True) >> (32 - bits)) + (1 << (bits - 1))
    return keys


def by_key(scored: Passes[Batch], bits: int, weighted: bool = False) -> Floats:
    """A row for the unflagged cases, and one for the flagged."""
    return histogram(scored, 2 << bits, partial(keys_of, bits=bits), weighted).reshape(2, -1)
