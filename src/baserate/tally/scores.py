"""Tally one score column: the positives set the cut points, the negatives stream past them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from baserate.core.evidence.batch import YES, Batch
from baserate.core.evidence.roc import negative_placements, positive_placements
from baserate.core.evidence.scores import ProbabilitySums, ScoreTally
from baserate.core.findings.calibration import band_edges, scale_of
from baserate.core.stats.arrays import Floats, Indices
from baserate.tally.decisions import flags_of, scores_of
from baserate.tally.score_bins import ScoreBins, Scores
from baserate.tally.sums import Sums, add_up, sum_of_products, times, weights_of

Placed = tuple[Indices, Indices]


class _Binned:
    """The cases of one class by bin of score."""

    def __init__(self, size: int, weighted: bool, amounts: bool = False) -> None:
        self.all, self.alerted = (Sums(size, weighted, amounts) for _ in range(2))

    def add(self, batch: Batch, bins: Indices) -> None:
        self.all.add(bins, batch)
        self.alerted.add(bins, batch, np.flatnonzero(flags_of(batch, 0) == YES))


class Negatives(_Binned):
    """A partial tally."""

    def __init__(self, cuts: Scores, weighted: bool) -> None:
        size = len(cuts) + 1
        super().__init__(size, weighted)
        self.tied = Sums(size, weighted)
        self.highest = np.full(size, -np.inf, cuts.dtype)
        self.score_sums, self.squared = np.zeros(size), 0.0

    def __iadd__(self, other: Self) -> Self:
        self.all += other.all
        self.alerted += other.alerted
        self.tied += other.tied
        np.maximum(self.highest, other.highest, out=self.highest)
        self.score_sums += other.score_sums
        self.squared += other.squared
        return self


class ScoreCounter:
    """What the positives settle. It does not change, so all shares of the negatives can use it."""

    def __init__(
        self, detector: int, negated: bool, positives: Batch, risks: Sequence[float] = ()
    ) -> None:
        self._detector, self._negated = detector, negated
        scores = scores_of(positives, self._detector)
        self._out_of = 1 if negated else scale_of(scores)
        edges = band_edges(self._out_of, scores.dtype)
        edges = np.r_[edges, np.array([risk * self._out_of for risk in risks], scores.dtype)]
        self._bins = ScoreBins(np.unique(np.concatenate([scores, edges])))
        self._weighted, self._events = positives.weight is not None, positives
        self._are_probabilities = not negated and self._in_range(scores)

    def empty(self) -> Negatives:
        return Negatives(self._bins.cuts, self._weighted)

    def add_negatives(self, negatives: Negatives, batch: Batch) -> Placed:
        scores = scores_of(batch, self._detector)
        bins, tied = self._bins.place(scores)
        negatives.add(batch, bins)
        np.maximum.at(negatives.highest, bins, scores)
        negatives.tied.add(bins, batch, tied)
        if self._are_probabilities and self._in_range(scores):
            scores = scores.astype(np.float64, copy=False)
            weighted = times(scores, weights_of(batch)[0])
            add_up(negatives.score_sums, bins, weighted)
            negatives.squared += sum_of_products(weighted, scores)
        elif len(scores):
            negatives.squared = np.nan  # which no later sum can mend
        return bins, tied

    def placements_of_negatives(self, placed: Placed) -> Floats:
        (inside, on_cut), (bins, tied) = self._placements, placed
        placements = inside.take(bins)
        placements[tied] = on_cut[bins[tied]]
        return placements

    def finish(self, negatives: Negatives) -> ScoreTally:
        positives = self._positives()
        anything = positives.all.sums.cases.any() or negatives.all.sums.cases.any()
        out_of, sums, highest = self._out_of, None, negatives.highest
        # A positive lies on the cut that starts its bin.
        np.maximum(
            highest[1:], self._bins.cuts, out=highest[1:], where=positives.all.sums.cases[1:] > 0
        )
        if self._are_probabilities and not np.isnan(negatives.squared) and anything:
            negatives.score_sums /= out_of
            sums = ProbabilitySums(negatives.score_sums, negatives.squared / out_of**2, out_of)
        return ScoreTally(
            cuts=self._bins.cuts,
            negated=self._negated,
            positives=positives.all.sums,
            negatives=negatives.all.sums,
            tied_negatives=negatives.tied.sums,
            alerted_positives=positives.alerted.sums,
            alerted_negatives=negatives.alerted.sums,
            highest=highest,
            probabilities=sums if out_of == 1 else None,
            percentages=sums if out_of == 100 else None,
        )

    def _positives(self) -> _Binned:
        events = self._events
        binned = _Binned(len(self._bins.cuts) + 1, self._weighted, events.amount is not None)
        for batch in events.pieces():
            binned.add(batch, self._bins.place(scores_of(batch, self._detector))[0])
        return binned

    @cached_property
    def _placements(self) -> tuple[Floats, Floats]:
        return negative_placements(self._positives().all.sums.weight)

    def _in_range(self, scores: Scores) -> bool:
        return not len(scores) or bool(scores.min() >= 0 and scores.max() <= self._out_of)


def placements_of_events(scores: ScoreTally, own: Scores) -> Floats:
    """For each of these scores of events: the share of negatives below it."""
    by_bin = positive_placements(scores.negatives.weight, scores.tied_negatives.weight)
    return by_bin[ScoreBins(scores.cuts).place(own)[0]]
