"""Find each score's bin among the cut points, exactly, without sorting the scores."""

import numpy as np
from numpy.typing import NDArray

from baserate.core.stats.arrays import Indices

Scores = NDArray[np.floating]

_BUCKETS_PER_CUT, _FEWEST_BUCKETS, _MOST_BUCKETS = 32, 1 << 12, 1 << 22
_OCTAVES_BELOW = 16 << 23  # in a float32's bits: how far under the least positive cut they start
_CUTS_THAT_FIT_THE_CACHE = 1 << 12


class ScoreBins:
    """A table on a score's leading bits places most scores at once; the rest are searched for.

    A bucket holds the number of cuts in lower buckets, or its complement if it has cuts itself.
    """

    def __init__(self, cuts: Scores) -> None:
        self._next_cut = np.append(cuts, cuts.dtype.type(np.nan))
        self.cuts = self._next_cut[:-1]
        self._signed = bool(len(cuts) and cuts[0] < 0)
        keys = ordered_bits(cuts, self._signed)
        low, high = (int(keys[0]), int(keys[-1])) if len(cuts) else (0, 0)
        if low == 0 < high:  # most of the bit patterns lie next to zero, where no score does
            low = max(int(keys[keys.searchsorted(1)]) - _OCTAVES_BELOW, 0)
        most = np.clip(_BUCKETS_PER_CUT * len(cuts), _FEWEST_BUCKETS, _MOST_BUCKETS)
        self._shift = max(((high - low) // int(most)).bit_length(), 1)
        # An empty bucket at each end takes all that lies beyond.
        self._first = (low >> self._shift) - 1
        self._size = (high >> self._shift) - self._first + 2
        held = np.bincount(self._buckets(keys), minlength=self._size).astype(np.int32)
        self._table = held.cumsum(dtype=np.int32) - held
        np.invert(self._table, out=self._table, where=held > 0)

    def place(self, scores: Scores) -> tuple[Indices, Indices]:
        """How many cuts lie at or below each score, and which scores lie exactly on one."""
        entries = self._table.take(self._buckets(ordered_bits(scores, self._signed)))
        bins, crowded = entries.astype(np.intp), np.flatnonzero(entries < 0)
        scores, found = scores.take(crowded), ~bins.take(crowded)
        found += scores >= self._next_cut.take(found)
        further = np.flatnonzero(scores >= self._next_cut.take(found))
        if len(self.cuts) > _CUTS_THAT_FIT_THE_CACHE:
            further = further[np.argsort(scores[further])]
        found[further] = np.searchsorted(self.cuts, scores[further], side="right")
        bins[crowded] = found
        return bins, crowded[scores == self._next_cut.take(found - 1)]

    def _buckets(self, keys: NDArray[np.int32]) -> NDArray[np.int32]:
        keys >>= self._shift
        keys -= self._first
        return keys.clip(0, self._size - 1, out=keys)


def ordered_bits(scores: Scores, signed: bool) -> NDArray[np.int32]:
    """Whole numbers that never fall as scores rise. Unless `signed`, negative ones are as zero."""
    with np.errstate(over="ignore", under="ignore"):
        short = scores.astype(np.float32)
    bits = short.view(np.int32)
    if not signed:
        return np.maximum(bits, 0, out=bits)
    short += np.float32(0)  # -0.0 becomes 0.0, which it equals
    bits ^= (bits >> 31) & np.int32(0x7FFFFFFF)  # the bits of negative floats run backwards
    return bits
