"""Which rules to retire: those whose alerts are shown not to pay, once the kept rules have fired.

A rule is judged on the alerts that no kept rule raises, so that rules which cover for each other
cannot all go. The bar rises with the number of rules tried (Benjamini and Hochberg).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.queue import Priced, play_out, restated
from baserate.core.decision.rule_ledger import Ledger
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.groups import CLEAR, Actions, CaseGroups
from baserate.core.inputs import Costs
from baserate.core.stats.arrays import Floats, Indices, Mask
from baserate.core.stats.proportion import ALPHA

# Without prices, a rule may go if it catches nothing of its own and is shown to be right under
# this share as often as the whole set.
_FAR_WORSE = 0.25
_MOST_ROUNDS = 4
_SURCHARGES = 2.0 ** np.arange(0, 8.5, 0.5)


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Review a case if any rule that is not retired fires on it."""

    firings: Firings = field(repr=False)
    retired: Mask
    # How far each rule cleared the bar, in standard errors. Minus infinity if it did not.
    margins: Floats = field(repr=False)

    @classmethod
    def of_all(cls, firings: Firings) -> RuleSet:
        rules = len(firings.names)
        return cls(firings, np.zeros(rules, bool), np.full(rules, -np.inf))

    @property
    def tested(self) -> Mask:
        """The rules that go for not paying, and not as twins."""
        return self.margins > -np.inf

    def actions(self, cases: CaseGroups) -> Actions:
        still_fires = self.firings.count(~self.retired) > 0
        return still_fires[cases.signal].view(np.int8)


def rules_to_retire(
    conditions: Conditions, firings: Firings, whole: CaseGroups, cases: CaseGroups
) -> RuleSet:
    """Tuned on `cases`, which may be a part of the `whole`."""
    part, cases = cases.sums.cases.sum() / whole.sums.cases.sum(), restated(conditions, cases)
    costs = conditions.costs or _implied_costs(cases)
    ledger = Ledger.of(firings, cases, costs, conditions.design, float(part))
    sparing = replace(ledger, spares_catches=True)
    usual = _select(ledger if conditions.costs else sparing)
    if not (conditions.capacity or conditions.aims):
        return usual
    offered = {usual: play_out(conditions, cases, usual)}
    for surcharge in _SURCHARGES[bool(conditions.costs) :]:
        if not _too_noisy([*offered.values()][-1]):
            break
        leaner = _select(replace(ledger, surcharge=float(surcharge)))
        if not leaner.actions(cases).any():
            break
        offered[leaner] = play_out(conditions, cases, leaner)
    if conditions.costs and conditions.limits.min_sensitivity:
        safe = _select(sparing)
        offered[safe] = play_out(conditions, cases, safe)
    return min(offered, key=lambda policy: _demerit(offered[policy]))


def without_twins(policy: RuleSet, twins: Sequence[Sequence[int]], alerts: Floats) -> RuleSet:
    """Also retire each twin that raises no alert of its own. The last of its group must stay."""
    firings, retired = policy.firings, policy.retired.copy()
    covering = firings.count(~retired)
    for group in twins:
        for rule in reversed(group):
            own = firings.combination[firings.rule == rule]
            has_twin = not retired[rule] and np.count_nonzero(~retired[list(group)]) > 1
            if has_twin and not alerts[own[covering[own] == 1]].any():
                retired[rule] = True
                covering[own] -= 1
    return replace(policy, retired=retired)


def _implied_costs(cases: CaseGroups) -> Costs:
    """The prices at which an alert breaks even if it is real far less often than the set's are."""
    least = _FAR_WORSE * (cases.table(cases.today != CLEAR).rate("precision") or 0.0)
    return Costs(false_alarm=least, miss=1 - least)


def _aims_met(priced: Priced) -> dict[str, bool | None]:
    conditions, worked = priced.conditions, priced.worked.expected
    counts = worked.true_positives, worked.false_positives
    met = pricing.limits_met(conditions, *counts)
    met["capacity"] = pricing.fits(conditions, priced.outcome.expected.alerts)
    if conditions.stated_target and not conditions.costs:
        met["target"] = pricing.reaches(conditions.stated_target, *counts)
    return met


def _too_noisy(priced: Priced) -> bool:
    """Whether it misses an aim that fewer alerts could meet."""
    return False in (met for aim, met in _aims_met(priced).items() if aim != "min_sensitivity")


def _demerit(priced: Priced) -> tuple[int, float]:
    """With prices, a full queue is a cost like any other."""
    met = _aims_met(priced) | ({"capacity": True} if priced.conditions.costs else {})
    return list(met.values()).count(False), -float(priced.gains.sum())


def _select(ledger: Ledger) -> RuleSet:
    """Drop the kept rules that no longer pay and bring back what is missed, until that settles."""
    firings = ledger.firings
    overall = ledger.by_rule(firings.combination, firings.rule)
    tried, order = int(ledger.can_be_tried(overall).sum()) or 1, ledger.most_precise_first(overall)
    evidence = ledger.evidence(overall)
    kept, bar = np.zeros(len(evidence), bool), _bar(evidence, tried)
    for _ in range(_MOST_ROUNDS):
        before, kept = kept, _brought_back(ledger, kept & (evidence < bar), bar, order)
        evidence = ledger.evidence(ledger.uncovered(kept))
        bar = _bar(evidence, tried)
        if (kept == before).all() or (kept == (evidence < bar)).all():
            break
    else:
        kept = _brought_back(ledger, kept, bar, order)
    return RuleSet(firings, ~kept, np.where(kept, -np.inf, np.maximum(evidence - bar, 0)))


def _brought_back(ledger: Ledger, kept: Mask, bar: float, order: Indices) -> Mask:
    """Keep rules, in this order, until each one left out is shown not to pay."""
    firings, kept, rank = ledger.firings, kept.copy(), order.argsort()
    combination, rule = firings.combination, firings.rule
    shares = ledger.net / np.maximum(firings.sizes, 1)
    while True:
        covered = np.zeros(len(firings), bool)
        covered[combination[kept[rule]]] = True
        bare = np.flatnonzero(~covered[combination])
        combination, rule = combination[bare], rule[bare]
        # Rules that share their false alarms may pay together, though none does alone.
        jointly = np.bincount(rule, shares[combination], len(kept)) > 0
        wanted = ~kept & (jointly | (ledger.evidence(ledger.by_rule(combination, rule)) < bar))
        if not wanted.any():
            return kept
        # Many are kept at once, but not one that a better rule among them makes needless.
        best = np.full(len(firings), len(kept))
        np.minimum.at(best, combination, np.where(wanted, rank, len(kept))[rule])
        first = np.flatnonzero(best[combination] == rank[rule])
        needed = ledger.evidence(ledger.by_rule(combination[first], rule[first])) < bar
        needed[order[wanted[order].argmax()]] = True
        kept |= wanted & needed


def _bar(evidence: Floats, tried: int) -> float:
    """The least evidence on which a rule goes, so that few that go are there by luck."""
    ranked = np.sort(evidence[evidence > 0])[::-1][:tried]
    counts = range(1, max(len(ranked), 1) + 1)
    bars = [-NormalDist().inv_cdf(ALPHA * count / tried) for count in counts]
    return min((b for b, found in zip(bars, ranked, strict=False) if found >= b), default=bars[0])
