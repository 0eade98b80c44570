"""The decision curve of Vickers and Elkin: is acting on the score better than on all, or none?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from baserate.core.evidence.scores import ScoreTally


@dataclass(frozen=True)
class NetBenefit:
    """True positives per case, less false positives weighed by the odds of the threshold."""

    threshold: float
    detector: float
    act_on_all: float

    @property
    def best(self) -> Literal["detector", "act_on_all", "act_on_none"]:
        if self.detector > max(self.act_on_all, 0.0):
            return "detector"
        return "act_on_all" if self.act_on_all > 0 else "act_on_none"


def net_benefit(
    scores: ScoreTally, base_rate: float, risks: Sequence[float]
) -> tuple[NetBenefit, ...]:
    """Each risk must be one of the tally's cuts."""
    found = []
    for risk in risks:
        first = int(np.searchsorted(scores.cuts, scores.cuts.dtype.type(risk))) + 1
        s, f = (
            float(w[first:].sum() / w.sum())
            for w in (scores.positives.weight, scores.negatives.weight)
        )
        harm = (1 - base_rate) * risk / (1 - risk)
        found.append(NetBenefit(risk, s * base_rate - f * harm, base_rate - harm))
    return tuple(found)
