"""What the alerts of each combination of rules gain and lose, and the test of whether they pay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from baserate.core.decision.pricing import gain_per_case
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.groups import CaseGroups
from baserate.core.inputs import Costs
from baserate.core.stats.arrays import Floats, Indices, Mask
from baserate.core.stats.clustering import WeightSums
from baserate.core.stats.proportion import HANDFUL
from baserate.core.stats.totals import shortfall

# The rows of a ledger's sums. With related cases, the loss in each fold follows.
_CASES, _GAIN, _GAIN_SQUARES, _LOSS, _LOSS_SQUARES, _FOLDS = range(6)


@dataclass(frozen=True)
class Ledger:
    firings: Firings
    sums: Floats  # with a column for each combination
    unseen: float  # what one more catch would add to a gain
    # The share of the cases that these are. A part must draw its line where the whole would, or
    # trying it on the other part would test another policy.
    part: float
    spares_catches: bool = False
    surcharge: float = 1.0  # on the price of a false alarm

    @classmethod
    def of(
        cls, firings: Firings, cases: CaseGroups, costs: Costs, design: SamplingDesign, part: float
    ) -> Ledger:
        sums, event = cases.sums, cases.event
        per_event, per_alarm = (max(each, 0.0) for each in gain_per_case(costs))
        gain, spread = sums.weight * per_event, np.sqrt(sums.squares) * per_event
        if costs.by_amount and sums.amount is not None and sums.amount_squares is not None:
            gain, spread = gain + sums.amount, spread + np.sqrt(sums.amount_squares)
        loss = sums.weight * ~event * per_alarm
        folds = () if cases.fold is None else np.flatnonzero(np.bincount(cases.fold))
        columns = (
            sums.cases / design.effects.cases,
            gain * event,
            design.variance(spread**2 * event, "caught"),
            loss,
            sums.squares * ~event * design.variance(per_alarm**2, "false_alarms"),
            *(loss * (cases.fold == fold) for fold in folds),
        )
        totals = np.array([firings.sum(cases.signal, each) for each in columns])
        gained, squares = totals[[_GAIN, _GAIN_SQUARES], 1:].sum(axis=1)
        return cls(firings, totals, squares / gained if gained else np.inf, part)

    def by_rule(self, combination: Indices, rule: Indices) -> Floats:
        """The sums over these firings, with a column for each rule."""
        rules = len(self.firings.names)
        return np.array([np.bincount(rule, each[combination], rules) for each in self.sums], float)

    def uncovered(self, kept: Mask) -> Floats:
        """Each rule's sums over the alerts that no other kept rule raises."""
        combination, rule = self.firings.combination, self.firings.rule
        alone = self.firings.count(kept)[combination] == kept[rule]
        return self.by_rule(combination[alone], rule[alone])

    @property
    def net(self) -> Floats:
        return np.asarray(self.sums[_GAIN] - self.sums[_LOSS] * self.surcharge)

    def can_be_tried(self, sums: Floats) -> Mask:
        return np.asarray(sums[_CASES] >= HANDFUL * self.part)

    def most_precise_first(self, sums: Floats) -> Indices:
        gain, loss = sums[_GAIN], sums[_LOSS]
        return np.lexsort((loss, -gain / (loss + self.unseen)))

    def evidence(self, sums: Floats) -> Floats:
        """By how many standard errors each rule's gain falls short of its loss."""
        gain = WeightSums(sums[_GAIN], sums[_GAIN_SQUARES] * self.part)
        variance = np.maximum(sums[_LOSS_SQUARES], self._variance_among_folds(sums))
        loss = WeightSums(sums[_LOSS] * self.surcharge, variance * self.part * self.surcharge**2)
        tried = self.can_be_tried(sums) & (sums[_LOSS] > 0) & np.isfinite(self.unseen)
        tried &= ~((sums[_GAIN] > 0) & self.spares_catches)
        found = np.full(len(tried), -np.inf)
        found[tried] = shortfall(gain[tried], loss[tried], self.unseen * self.part)
        return found

    def _variance_among_folds(self, sums: Floats) -> Floats | float:
        """One rule's false alarms may come from two cards or one bad day, when others' do not."""
        own, folds = sums[_FOLDS:], len(sums) - _FOLDS
        if folds < 2:
            return 0.0
        everything = self.sums[_FOLDS:].sum(axis=1, keepdims=True)
        others = np.maximum(everything - own, 1e-9 * everything.sum() or 1.0)
        due = sums[_LOSS] * others / others.sum(axis=0)
        variance: Floats = ((own - due) ** 2).sum(axis=0) * folds / (folds - 1)
        return variance
