"""Tally another detector against the audited one, on the cases both have a verdict for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baserate.core.evidence.batch import NO, YES, Batch
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.pair import Pair, RankGap
from baserate.core.evidence.scores import ScoreTally
from baserate.core.evidence.tally import DetectorTally
from baserate.core.inputs import Columns
from baserate.core.stats.arrays import Floats
from baserate.tally.decisions import flags_of, scored, scores_of
from baserate.tally.scores import Negatives, Placed, ScoreCounter, placements_of_events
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

    def finish(self, sums: PairSums, audited: ScoreTally | None) -> DetectorTally:
        events, non_events = sides = self._events.sums, sums.flags.sums
        among_cleared, among_alerts = (
            ConfusionTable(*(side.total(2 * today + own) for own in (YES, NO) for side in sides))
            for today in (NO, YES)
        )
        scores = self._own.finish(sums.own) if self._own and sums.own else None
        if self._audited and sums.audited:
            audited = self._audited.finish(sums.audited)
        rank_gaps = None
        if scores and audited and scores.has_both_classes:
            gaps = placements_of_events(scores, scores_of(self._positives, self._detector))
            gaps -= placements_of_events(audited, scores_of(self._positives, 0))
            rank_gaps = (
                RankGap(events.total(slice(None)), *_gap_sums(gaps, self._positives).tolist()),
                RankGap(non_events.total(slice(None)), *sums.rank_gaps.tolist()),
            )
        pair = Pair(among_alerts, among_cleared, rank_gaps)
        threshold = None if self._columns.flag else self._columns.threshold
        return DetectorTally(pair.observed, threshold, scores, pair)

    def _add(self, sums: Sums, batch: Batch) -> None:
        sums.add(flags_of(batch, 0) * 2 + flags_of(batch, self._detector), batch)


def _gap_sums(gaps: Floats, batch: Batch) -> Floats:
    weight, squares = weights_of(batch)
    by_squares = times(gaps, squares)
    return np.array(
        [times(gaps, weight).sum(), by_squares.sum(), sum_of_products(by_squares, gaps)]
    )
