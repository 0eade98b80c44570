"""Can the scores be read as probabilities?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from baserate.core.evidence.confusion import BinSums, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.scores import ProbabilitySums, ScoreTally
from baserate.core.stats.arrays import Floats
from baserate.core.stats.proportion import (
    ALPHA,
    Z95_ONE_SIDED,
    Interval,
    Proportion,
    p_value_against,
)
from baserate.core.stats.rates import SLACK

# Dense at both ends, where the cases and the alerts are; neighbours merge until each has events.
BAND_EDGES = (1e-4, 1e-3, 3e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)
_LEAST_TOP_PERCENT = 20  # if no event scores this much, the scale is more likely out of 5 or 10
_MOST_BANDS = 7
_MATERIAL_ODDS = 1.25  # a smaller gap changes no decision, however sure it is
_CLOSE_ODDS = 1.75  # the scores are called probabilities only if shown to be nearer than this

Lean = Literal["too_high", "too_low"]
Reliability = Lean | Literal["yes", "mixed", "too_few"]


@dataclass(frozen=True)
class Band:
    """`cases` and `events` are restated, so they are whole only when nothing was reweighted."""

    low: float
    high: float
    mean_score: float
    cases: float
    events: float
    events_promised: float
    share: float
    interval: Interval
    lean: Lean | None
    variance: float  # of `events`, were the scores right
    judged: bool = True  # not where unreported events could make up any shortfall

    @property
    def information(self) -> float:
        """How many more events there would be for each unit added to the scores' log-odds."""
        return self.events_promised * (1 - self.mean_score)


@dataclass(frozen=True)
class Calibration:
    """Brier = miscalibration - discrimination + uncertainty (Dimitriadis and others, 2021)."""

    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    verdict: Reliability
    bands: tuple[Band, ...]
    out_of: int  # 100 if the scores were read as percentages

    @property
    def mostly_off(self) -> bool:
        return 2 * sum(band.lean is not None for band in self.bands) >= len(self.bands)


def scale_of(event_scores: np.ndarray) -> int:
    """What a score would be out of, were it a chance."""
    return 100 if _LEAST_TOP_PERCENT <= event_scores.max(initial=0) <= 100 else 1


def band_edges(out_of: int, dtype: np.dtype) -> np.ndarray:
    return np.array([round(edge * out_of, 6) for edge in BAND_EDGES], dtype)


def calibrate(
    scores: ScoreTally,
    sums: ProbabilitySums,
    base_rate: float,
    design: SamplingDesign,
    by_complaint: bool,
) -> Calibration:
    """If misses are known only `by_complaint`, unflagged cases hold more events than are seen."""
    seen = (float(scores.positives.weight.sum()), float(scores.negatives.weight.sum()))
    total = sum(seen)
    factors = (total * base_rate / (seen[0] or 1), total * (1 - base_rate) / (seen[1] or 1))
    events, non_events = scores.positives.weight * factors[0], scores.negatives.weight * factors[1]
    floors = np.concatenate([[0.0], scores.cuts]) / sums.out_of
    brier = float(((events * (1 - floors) ** 2).sum() + sums.squared * factors[1]) / total)
    recalibrated = _isotonic_brier(events, events + non_events) / total
    uncertainty = base_rate * (1 - base_rate)
    promised = events * floors + sums.by_bin * factors[1]
    bands = _bands(scores, promised, factors, design, sums.out_of, by_complaint)
    verdict = _verdict(bands)
    return Calibration(
        brier=brier,
        miscalibration=max(brier - recalibrated, 0.0),
        discrimination=max(uncertainty - recalibrated, 0.0),
        uncertainty=uncertainty,
        verdict="too_few" if by_complaint and verdict == "yes" else verdict,
        bands=bands,
        out_of=sums.out_of,
    )


def _verdict(bands: tuple[Band, ...]) -> Reliability:
    leans = {band.lean for band in bands if band.lean}
    if leans:
        return "mixed" if len(leans) > 1 else leans.pop()
    # In two halves, so that high scores that are too high cannot make up for low ones too low.
    passed = np.cumsum([band.information for band in bands])
    middle = int(np.abs(passed - passed[-1] / 2).argmin()) + 1
    halves = [half for half in (bands[:middle], bands[middle:]) if half]
    return "yes" if all(map(_shown_close, halves)) else "too_few"


def _shown_close(bands: tuple[Band, ...]) -> bool:
    """Whether the factor by which the odds are off is surely small (two one-sided tests)."""
    information = sum(band.information for band in bands)
    surplus = sum(band.events - band.events_promised for band in bands)
    error = math.sqrt(sum(band.variance for band in bands))
    return abs(surplus) + Z95_ONE_SIDED * error < information * math.log(_CLOSE_ODDS)


def _isotonic_brier(events: Floats, cases: Floats) -> float:
    """The summed Brier score after the best order-preserving recalibration (pooled violators)."""
    # Negatives between two cuts always pool with the cut below them, so a bin is one block.
    events, cases = events[cases > 0], cases[cases > 0]
    while len(cases) > 64:
        shares = events / cases
        starts = np.flatnonzero(np.concatenate([[True], shares[1:] > shares[:-1]]))
        if len(starts) > 0.95 * len(cases):
            break
        events, cases = np.add.reduceat(events, starts), np.add.reduceat(cases, starts)
    pools: list[tuple[float, float]] = []
    for hits, size in zip(events.tolist(), cases.tolist(), strict=True):
        while pools and pools[-1][0] * size >= hits * pools[-1][1]:
            earlier_hits, earlier_size = pools.pop()
            hits, size = hits + earlier_hits, size + earlier_size
        pools.append((hits, size))
    return sum(hits * (1 - hits / size) for hits, size in pools)


def _bands(
    scores: ScoreTally,
    promised: Floats,
    factors: tuple[float, float],
    design: SamplingDesign,
    out_of: int,
    by_complaint: bool,
) -> tuple[Band, ...]:
    edges = [0.0, *BAND_EDGES, 1.0]
    inner = np.searchsorted(scores.cuts, band_edges(out_of, scores.cuts.dtype), side="right")
    starts = [0, *inner.tolist(), len(promised)]
    lightest = [_lightest(scores.positives) * factors[0], _lightest(scores.negatives) * factors[1]]

    def totals(low: int, high: int) -> tuple[WeightedCount, WeightedCount, float]:
        part = slice(starts[low], starts[high])
        events, non_events = scores.positives.total(part), scores.negatives.total(part)
        return events.scaled(factors[0]), non_events.scaled(factors[1]), float(promised[part].sum())

    def band(low: int, high: int, alpha: float) -> Band:
        events, non_events, promise = totals(low, high)
        event = _unseen(events, non_events, *lightest)
        event = lightest[0] if design.weighting == "events_kept" else event
        non_event = _unseen(non_events, events, *lightest[::-1])
        if events.cases > scores.alerted_positives.cases[starts[low] : starts[high]].sum():
            non_event = max(non_event, _cleared_unit(scores, starts[low]) * factors[1])
        share = design.share(events, non_events, (event, non_event), like="precision")
        found = _band(edges[low], edges[high], events, non_events, promise, share, alpha)
        alerted = scores.alerted_negatives.cases[starts[low] : starts[high]].sum()
        may_hide_events = by_complaint and non_events.cases > alerted
        judged = found.lean == "too_low" or not may_hide_events
        return found if judged else replace(found, lean=None, judged=False)

    # Walk down from the top, closing a band once it holds, or promises, its share of the events.
    all_events, _, all_promised = totals(0, len(edges) - 1)
    least = max(1 / (_MOST_BANDS + 1), min(5 / (all_events.cases or 1), 0.5))
    spans: list[tuple[int, int]] = []
    high = len(edges) - 1
    for low in range(high - 1, -1, -1):
        events, non_events, promise = totals(low, high)
        full = events.weight >= least * all_events.weight * (
            1 - SLACK
        ) > 0 or promise >= 2 * least * all_promised * (1 - SLACK)
        if events.cases + non_events.cases == 0:
            high = low
        elif low == 0 or (full and len(spans) < _MOST_BANDS - 1):
            spans.append((low, high))
            high = low
    return tuple(band(low, high, ALPHA / len(spans)) for low, high in spans[::-1])


def _unseen(
    own: WeightedCount, other: WeightedCount, own_lightest: float, other_lightest: float
) -> float:
    """Within a band, one class is sampled like the other, but for a factor on the whole class."""
    like_other = other.unit * own_lightest / (other_lightest or 1.0)
    return like_other if own.cases else max(like_other, own_lightest)


def _cleared_unit(scores: ScoreTally, bin: int) -> float:
    """What the nearest unflagged non-event at or below this bin weighs.

    A band that reaches below the threshold may by chance hold none of those heavier cases.
    """
    everything, alerted = scores.negatives, scores.alerted_negatives
    cleared = np.flatnonzero(everything.cases[: bin + 1] > alerted.cases[: bin + 1])
    return scores.left_alone(int(cleared[-1])).unit if len(cleared) else 0.0


def _lightest(side: BinSums) -> float:
    filled = side.cases > 0
    return float((side.weight[filled] / side.cases[filled]).min()) if filled.any() else 0.0


def _band(
    low: float,
    high: float,
    events: WeightedCount,
    non_events: WeightedCount,
    promised: float,
    share: Proportion,
    alpha: float,
) -> Band:
    cases = events.weight + non_events.weight
    mean_score = min(promised / cases, 1.0)
    observed = events.weight / cases
    claimed_odds, observed_odds = mean_score * (1 - observed), observed * (1 - mean_score)
    lean: Lean | None = None
    # However extreme the score, one or two cases against it are no finding.
    if p_value_against(share, mean_score) < alpha:
        if claimed_odds > observed_odds * _MATERIAL_ODDS and non_events.cases > 2:
            lean = "too_high"
        elif observed_odds > claimed_odds * _MATERIAL_ODDS and events.cases > 2:
            lean = "too_low"
    interval = share.interval() or (0.0, 1.0)
    per_case = cases / (share.hits * share.odds_factor + share.others)  # a non-event's unit
    unit = per_case * ((1 - mean_score) * share.odds_factor + mean_score)
    variance = promised * (1 - mean_score) * unit
    figures = (mean_score, cases, events.weight, promised, observed)
    return Band(low, high, *figures, interval, lean, variance)
