"""Cases by day, segment and bin of score. The headline's cases fill the bins evenly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from baserate.core.evidence.batch import BLANK, Batch
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.evidence.pending import ALERT_BINS, CLEARED_BINS
from baserate.core.stats.arrays import Floats
from baserate.core.stats.clustering import WeightSums
from baserate.tally.decisions import flags_of
from baserate.tally.first_pass import FirstPass
from baserate.tally.quantiles import by_key, keys_of
from baserate.tally.sums import Bins, Sums
from baserate.tally.timeline import Run, Slots

BINS = CLEARED_BINS + ALERT_BINS
_KEY_BITS = 18  # of a score as a float32: about three digits
_DAYS_FOR_EDGES = 91


class ShiftCounter:
    """Alerts are too few to show in tenths of all cases, so they have bins of their own."""

    def __init__(
        self, gathered: FirstPass, usual: Run, recent: Run, segment_sizes: Sequence[int]
    ) -> None:
        batches, slots = gathered.decided, gathered.slots
        weighted = gathered.source.weight is not None
        lately = (max(usual[0], usual[1] - _DAYS_FOR_EDGES), usual[1])
        weight = by_key(batches.map(partial(_within, slots, lately)), _KEY_BITS, weighted=True)
        bin_of_key = _even_bins(weight)
        side = np.full(slots.days + 1, 2)
        side[usual[0] : usual[1] + 1], side[recent[0] : recent[1] + 1] = 0, 1

        def count(scored: Iterator[Batch]) -> tuple[Sums, Sums, tuple[Sums, ...]]:
            days, blocked = (Sums((slots.days + 1) * each, weighted) for each in (BINS, 1))
            segments = tuple(Sums(size * 3 * BINS, weighted) for size in segment_sizes)
            for batch in scored:
                day, bins = np.asarray(slots.of(batch)), bin_of_key.take(keys_of(batch, _KEY_BITS))
                days.add(day * BINS + bins, batch)
                if batch.blocked is not None:
                    blocked.add(day, batch, np.flatnonzero(batch.blocked))
                if segments:
                    bins = side.take(day) * BINS + bins
                for sums, codes in zip(segments, batch.segments, strict=True):
                    sums.add(codes * (3 * BINS) + bins, batch)
            return days, blocked, segments

        scored = batches.map(partial(_within, slots, (0, slots.days)))
        self._days, self._blocked, self._segments = scored.run(count)

    def between(self, first: int, last: int) -> WeightSums:
        sums = self._days.sums
        by_day = (each.reshape(-1, BINS) for each in (sums.weight, sums.squares))
        return WeightSums(*(each[first : last + 1].sum(axis=0) for each in by_day))

    def traffic(self, first: int, last: int) -> tuple[WeightedCount, WeightedCount]:
        """All the alerts of these days, and those among them that were blocked."""
        alerts = (
            self._days.sums.total(slice(first * BINS + at, (last + 1) * BINS, BINS))
            for at in range(CLEARED_BINS, BINS)
        )
        return sum(alerts, WeightedCount()), self._blocked.sums.total(slice(first, last + 1))

    def of_segment(self, column: int, code: int) -> tuple[WeightSums, WeightSums]:
        """Its usual cases and its recent ones."""
        sums = self._segments[column].sums
        weight, squares = (each.reshape(-1, 3, BINS)[code] for each in (sums.weight, sums.squares))
        return WeightSums(weight[0], squares[0]), WeightSums(weight[1], squares[1])


def _within(slots: Slots, run: Run, batch: Batch) -> Batch:
    """The scored cases of these days, with only the columns needed."""
    day = np.asarray(slots.of(batch))
    slim = Batch(batch.label, batch.scores[:1], batch.flags[:1], batch.count, batch.weight)
    slim = replace(slim, day=batch.day, segments=batch.segments, blocked=batch.blocked)
    return slim.where((day >= run[0]) & (day <= run[1]) & (flags_of(batch, 0) != BLANK))


def _even_bins(weight: Floats) -> Bins:
    """The bin of each key."""
    bins = []
    for side, first, count in zip(
        weight, (0, CLEARED_BINS), (CLEARED_BINS, ALERT_BINS), strict=True
    ):
        middle = np.round((side.cumsum() - side / 2) / (side.sum() or 1), 9)
        bins.append(first + np.minimum(middle * count, count - 1).astype(np.int32))
    return np.concatenate(bins)
