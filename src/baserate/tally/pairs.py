"""Tally another detector against the audited one, on the cases both have a verdict for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.pair import Pair, RankGap
from baserate.core.evidence.tally import DetectorTally
from baserate.core.inputs import Columns
from baserate.core.stats.arrays import Floats
from baserate.tally.decisions import flags_of, scored
from baserate.tally.scores import Negatives, Placed, ScoreCounter
from baserate.tally.sums import Sums, sum_of_products, times, weights_of


class PairSums(NamedTuple):
    """Over the negatives that both detectors scored: a partial tally."""

    flags: Sums
    own: Negatives | None
    audited: Negatives | None  # only if this detector has gaps
    rank_gaps: Floats


class PairCounter:
    """`audited` is the first detector's counter, shared unless this one has gaps."""

    def __init__(
        self,
        detector: int,
        columns: Sequence[Columns],
        positives: Batch,
        audited: ScoreCounter | None,
        has_gaps: bool,
        risks: Sequence[float],
    ) -> None:
        self._detector, self._columns = detector, columns[detector]
        self._positives = positives = scored(positives, detector)
        weighted = positives.weight is not None
        self._events = Sums(4, weighted, positives.amount is not None)
        self._add(self._events, positives)
        self._own = self._audited = None
        self._has_gaps = has_gaps
        if self._columns.score:
            self._own = ScoreCounter(detector, self._columns.lower_is_riskier, positives, risks)
            if audited and len(positives):
                negated = columns[0].lower_is_riskier
                self._audited = ScoreCounter(0, negated, positives) if has_gaps else audited

    def empty(self) -> PairSums:
        return PairSums(
            Sums(4, self._positives.weight is not None),
            self._own.empty() if self._own else None,
            self._audited.empty() if self._audited and self._has_gaps else None,
            np.zeros(3),
        )

    def add_negatives(self, sums: PairSums, batch: Batch, audited_placed: Placed | None) -> None:
        batch = scored(batch, self._detector)
        self._add(sums.flags, batch)
        if self._own is None or sums.own is None:
            return
        placed = self._own.add_negatives(sums.own, batch)
        if self._audited and audited_placed:
            if sums.audited:
                audited_placed = self._audited.add_negatives(sums.audited, batch)
            gaps = self._own.placements_of_negatives(placed)
            gaps -= self._audited.placements_of_negatives(audited_placed)
            sums.rank_gaps[:] += _gap_sums(gaps, batch)

    def finish(self, sums: PairSums, audited: Negatives | None) -> DetectorTally:
        events, non_events, audited = self._events.sums, sums.flags.sums, sums.audited or audited
        among_cleared, among_alerts = (
            ConfusionTable(
                events.total(at + 1),
                non_events.total(at + 1),
                events.total(at),
                non_events.total(at),
            )
            for at in (0, 2)
        )
        rank_gaps = None
        if self._own and sums.own and self._audited and audited and non_events.cases.any():
            gaps = self._own.placements_of_positives(sums.own)
            gaps -= self._audited.placements_of_positives(audited)
            rank_gaps = (
                RankGap(events.total(slice(None)), *_gap_sums(gaps, self._positives).tolist()),
                RankGap(non_events.total(slice(None)), *sums.rank_gaps.tolist()),
            )
        pair = Pair(among_alerts, among_cleared, rank_gaps)
        return DetectorTally(
            observed=pair.observed,
            threshold=None if self._columns.flag else self._columns.threshold,
            scores=self._own.finish(sums.own) if self._own and sums.own else None,
            pair=pair,
        )

    def _add(self, sums: Sums, batch: Batch) -> None:
        sums.add(flags_of(batch, 0) * 2 + flags_of(batch, self._detector), batch)


def _gap_sums(gaps: Floats, batch: Batch) -> Floats:
    weight, squares = weights_of(batch)
    by_squares = times(gaps, squares)
    return np.array(
        [times(gaps, weight).sum(), by_squares.sum(), sum_of_products(by_squares, gaps)]
    )
