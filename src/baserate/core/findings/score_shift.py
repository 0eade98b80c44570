"""Whether the scores have moved, which can be told before any label is in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pending import ALERT_BINS, PendingTally
from baserate.core.stats.arrays import Floats
from baserate.core.stats.clustering import WeightSums

InWords = Literal[
    "much safer", "safer", "safer at the top", "stable", "riskier at the top", "riskier",
    "much riskier",
]  # fmt: skip

_MOVED, _MOVED_FAR = 0.1, 0.25  # the customary marks of the index
_MORE_ALERTS = 1.25
_SURE, _SURE_OF_A_SEGMENT = 3.5, 4.5  # standard errors, for the bin that moved most
_SEGMENTS_NAMED = 5
_ALERTS = slice(-ALERT_BINS, None)


@dataclass(frozen=True)
class ScoreShift:
    index: float  # the population stability index
    in_words: InWords


@dataclass(frozen=True)
class ShiftedSegment:
    column: str
    value: str
    score_shift: float
    score_shift_in_words: InWords
    flag_rate: float
    usual_flag_rate: float


def score_shift(
    usual: WeightSums, now: WeightSums, design: SamplingDesign, sure: float = _SURE
) -> ScoreShift:
    """Rare alerts can double and hardly move the index, so the words look at them apart."""
    (before, before_variance), (after, after_variance) = _shares(usual), _shares(now)
    index = _index(usual, now, slice(None))
    variances = design.variance(before_variance + after_variance, "false_alarms", "cases")

    def is_sure(bins: slice | int) -> bool:
        return bool(np.sum(after[bins] - before[bins]) ** 2 > sure**2 * np.sum(variances[bins]))

    moved = [is_sure(at) for at in range(len(before))]
    ranks = np.arange(len(before))
    if index >= _MOVED and any(moved):
        far, riskier = index >= _MOVED_FAR, ranks @ after > ranks @ before
        up: InWords = "much riskier" if far else "riskier"
        down: InWords = "much safer" if far else "safer"
        return ScoreShift(index, up if riskier else down)
    alerts, usual_alerts = after[_ALERTS].sum(), before[_ALERTS].sum()
    riskier = alerts > usual_alerts
    if not (
        is_sure(_ALERTS) and max(alerts, usual_alerts) > _MORE_ALERTS * min(alerts, usual_alerts)
    ):
        if not (any(moved[_ALERTS]) and _index(usual, now, _ALERTS) >= _MOVED_FAR):
            return ScoreShift(index, "stable")
        top = ranks[_ALERTS]
        riskier = top @ after[_ALERTS] * usual_alerts > top @ before[_ALERTS] * alerts
    return ScoreShift(index, "riskier at the top" if riskier else "safer at the top")


def shifted_segments(pending: PendingTally, design: SamplingDesign) -> tuple[ShiftedSegment, ...]:
    """Those whose recent cases score unlike their usual ones, by how much they moved."""
    shifted = []
    for (column, value), (usual, now) in pending.segments.items():
        if usual.weight.any() and now.weight.any():
            shift = score_shift(usual, now, design, _SURE_OF_A_SEGMENT)
            if shift.in_words != "stable":
                rates = (float(b.weight[_ALERTS].sum() / b.weight.sum()) for b in (now, usual))
                shifted.append(ShiftedSegment(column, value, shift.index, shift.in_words, *rates))
    shifted.sort(key=lambda each: (-round(each.score_shift, 9), each.column, each.value))
    return tuple(shifted[:_SEGMENTS_NAMED])


def _shares(bins: WeightSums) -> tuple[Floats, Floats]:
    """Each bin's share and its variance, as though it held one more case than it does."""
    total = bins.weight.sum()
    unit = bins.squares.sum() / total
    units = np.divide(
        bins.squares, bins.weight, np.full(len(bins.weight), unit), where=bins.weight > 0
    )
    return bins.weight / total, (bins.squares + units**2) / total**2


def _index(usual: WeightSums, now: WeightSums, bins: slice) -> float:
    """An empty bin counts as half a case, since the index is otherwise infinite."""
    filled = (usual.weight + now.weight)[bins] > 0
    shares = []
    for side in (usual, now):
        weight, squares = side.weight[bins][filled], side.squares[bins][filled]
        half = squares.sum() / weight.sum() / 2 if weight.any() else 1.0
        weight = np.where(weight > 0, weight, half)
        shares.append(weight / weight.sum())
    before, after = shares
    return float((after - before) @ np.log(after / before))
