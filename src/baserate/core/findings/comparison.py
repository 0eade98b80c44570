"""Is a rival really better? Compared with the audited detector on the cases both scored."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pair import Pair
from baserate.core.evidence.roc import paired_difference
from baserate.core.evidence.scores import ScoreTally
from baserate.core.findings.precision_recall import PrecisionRecall
from baserate.core.stats.proportion import ALPHA, HANDFUL

RivalFinding = Literal["better", "worse", "too_close"]


@dataclass(frozen=True)
class Comparison:
    """`caught` is the audited detector's catches today, `rival_caught` the rival's at `alerts`."""

    name: str
    auc_difference: float | None = None
    p_value: float | None = None
    finding: RivalFinding | None = None
    alerts: float | None = None
    caught: float | None = None
    rival_caught: float | None = None

    @property
    def lost_among_many(self) -> bool:
        """The difference would have counted, had it been the only one tried."""
        return self.finding == "too_close" and self.p_value is not None and self.p_value < ALPHA


def compare(
    name: str,
    pair: Pair,
    scores: ScoreTally,
    curve: PrecisionRecall | None,
    rivals: int,
    design: SamplingDesign,
) -> Comparison:
    """`curve` is the rival's, or None if it saw only the audited detector's alerts."""
    result = Comparison(name)
    if pair.rank_gaps:
        difference, p_value = paired_difference(*pair.rank_gaps, design)
        enough = min(side.total.cases for side in pair.rank_gaps) >= HANDFUL
        clear = enough and p_value is not None and p_value < ALPHA / rivals
        finding: RivalFinding = (
            "too_close" if not clear else "better" if difference > 0 else "worse"
        )
        result = Comparison(name, difference, p_value, finding)
    if curve is None:
        return result
    conditions = curve.conditions
    factors = conditions.class_factors(pair.observed)
    today = pair.among_alerts.reweighted(*factors).weighted
    # Where the cut falls inside a group of tied scores, a random share of the group is flagged.
    tied = scores.positives.weight * factors[0] + scores.tied_negatives.weight * factors[1]
    alerts = np.column_stack([curve.alerts - tied[curve.bins], curve.alerts]).ravel()
    caught = np.column_stack([np.append(0.0, curve.caught[:-1]), curve.caught]).ravel()
    rival_caught = float(np.interp(today.cases, alerts, caught))
    return replace(result, alerts=today.cases, caught=today.events, rival_caught=rival_caught)
