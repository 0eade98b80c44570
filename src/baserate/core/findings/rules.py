"""A set of rules: what each is worth, which could go, and what they add to a model beside them.

Numbers are of the audited cases, weighted and at the report's base rate, and not of one period.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.pricing import gain_of
from baserate.core.decision.retirement import RuleSet, rules_to_retire, without_twins
from baserate.core.evidence.confusion import BinSums, ConfusionTable, WeightedCount
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.groups import CLEAR, CaseGroups
from baserate.core.evidence.tally import RuleTally, Tally
from baserate.core.evidence.twins import twins_of
from baserate.core.inputs import Costs, Scenario
from baserate.core.stats.proportion import HANDFUL, Interval
from baserate.core.stats.rates import ratio
from baserate.core.stats.totals import total_interval

RuleFinding = Literal["retire", "twin", "keep", "watch", "too_few", "silent"]


@dataclass(frozen=True)
class RuleAudit:
    """Unique alerts are those that no other rule raised, and added ones those a model did not."""

    alerts: float
    real: float
    precision: float | None
    interval: Interval | None
    unique_alerts: float
    unique_real: float
    worth: float | None  # what retiring this rule alone would cost
    added_alerts: float | None
    added_real: float | None
    twins: tuple[str, ...]
    finding: RuleFinding


@dataclass(frozen=True)
class Retirement:
    """The joint effect of retiring these rules, out of the set's `alerts` and `catches`."""

    rules: tuple[str, ...]
    alerts_removed: float
    catches_lost: float
    alerts: float
    catches: float
    share_removed: float
    share_removed_interval: Interval
    catches_lost_interval: Interval  # to be expected in as many cases again
    amount_lost: float | None
    saving: float | None  # if every alert is worked
    scale: float  # from the cases audited to the population


@dataclass(frozen=True)
class Added:
    """The rules' alerts that the model does not raise, and those of the model that they lack."""

    to: str
    alerts: float
    real: float
    interval: Interval | None  # of the share that is real
    shared_real: float
    shared_alerts: float
    model_real: float | None  # unknown if only the rules' alerts were checked
    model_alerts: float | None


@dataclass(frozen=True)
class RuleSetAudit:
    rules: Mapping[str, RuleAudit]
    twins: tuple[tuple[str, ...], ...]
    retire: Retirement | None  # None if the rules' own alerts were not checked
    added: Added | None
    cases: CaseGroups = field(repr=False, compare=False)
    policy: RuleSet = field(repr=False, compare=False)


def audit_rules(
    scenario: Scenario, tally: Tally, conditions: Conditions, position: int
) -> RuleSetAudit | None:
    tallied = tally.detectors[position].rules
    if tallied is None:
        return None
    firings, audited = tallied.firings, tally.evidence.table
    factors = audited.class_factors(tally.weight, conditions.base_rate)
    factors = (1.0, 1.0) if all(math.isclose(f, 1) for f in factors) else factors
    cases = (not position and tally.detectors[0].groups) or _groups(tallied)
    if not (position or conditions.misses_known or conditions.only_alerts):
        cases = cases.among_alerts(audited)  # with the volume of the cases that nobody checked
    seen = firings.by_rule(each := firings.sum(cases.signal, cases.sums.cases))
    twins = twins_of(firings, each)
    checked = conditions.misses_known or not position
    policy = RuleSet.of_all(firings)
    if checked and seen.any():
        policy = without_twins(rules_to_retire(conditions, firings, cases, cases), twins, each)
    events, others = (
        sums.scaled(np.array(factor))
        for sums, factor in zip((tallied.events, tallied.non_events), factors, strict=True)
    )
    named = [tuple(firings.names[rule] for rule in group) for group in twins]
    rules = _each_rule(conditions, tallied, events, others, audited.reweighted(*factors), checked)
    family = {name: group for group in named for name in group}
    for at, name in enumerate(firings.names):
        finding = _finding(rules[name], policy, at, seen[at], tallied.raised[at])
        own = tuple(other for other in family.get(name, ()) if other != name)
        rules[name] = replace(rules[name], twins=own, finding=finding)
    added = None
    if checked and tallied.beside is not None:
        model = scenario.detectors[tallied.beside].name
        added = _added(conditions, firings, events, others, model)
    retire = _retirement(conditions, policy, cases.scaled(*factors)) if checked else None
    return RuleSetAudit(rules, tuple(named), retire, added, cases, policy)


def _groups(tallied: RuleTally) -> CaseGroups:
    firings = tallied.firings
    sums = tallied.events.map(
        lambda *sides: np.concatenate([firings.whole(side) for side in sides]), tallied.non_events
    )
    filled = np.flatnonzero(sums.cases)
    side, combination = np.divmod(filled, len(firings))
    today = (combination > 0).view(np.int8)
    return CaseGroups(side == 0, today, combination, sums.map(lambda column: column[filled]))


def _each_rule(
    conditions: Conditions,
    tallied: RuleTally,
    events: BinSums,
    others: BinSums,
    whole: ConfusionTable,
    checked: bool,
) -> dict[str, RuleAudit]:
    firings, costs = tallied.firings, conditions.costs
    real, false = (s.map(lambda c: firings.by_rule(firings.whole(c))) for s in (events, others))
    own_real, own_false = (
        s.map(lambda c: firings.alone(firings.whole(c))) for s in (events, others)
    )
    added = None
    if checked and tallied.beside is not None:
        added = [firings.by_rule(s.weight[: len(firings)]) for s in (events, others)]

    def audit(at: int) -> RuleAudit:
        table = replace(whole, caught=real.total(at), false_alarms=false.total(at))
        caught, false_alarms = own_real.total(at), own_false.total(at)
        return RuleAudit(
            alerts=table.weighted.alerts,
            real=table.caught.weight,
            precision=table.rate("precision"),
            interval=conditions.design.interval(table, "precision", whole=whole),
            unique_alerts=caught.weight + false_alarms.weight,
            unique_real=caught.weight,
            worth=_worth(costs, caught, false_alarms) if costs and checked else None,
            added_alerts=float(added[0][at] + added[1][at]) if added else None,
            added_real=float(added[0][at]) if added else None,
            twins=(),
            finding="keep",
        )

    return {name: audit(at) for at, name in enumerate(firings.names)}


def _worth(costs: Costs, caught: WeightedCount, false_alarms: WeightedCount) -> float:
    return gain_of(costs, caught.weight, false_alarms.weight, caught.amount)


def _finding(rule: RuleAudit, policy: RuleSet, at: int, seen: float, raised: float) -> RuleFinding:
    if policy.retired[at]:
        return "retire" if policy.tested[at] else "twin"
    if seen < HANDFUL:
        return "too_few" if raised else "silent"
    weak = rule.unique_real == 0 if rule.worth is None else rule.worth < 0
    return "watch" if weak and rule.unique_alerts >= HANDFUL else "keep"


def _retirement(conditions: Conditions, policy: RuleSet, cases: CaseGroups) -> Retirement:
    design, costs, firings = conditions.design, conditions.costs, policy.firings
    dropped = (cases.today != CLEAR) & (policy.actions(cases) == CLEAR)
    today, gone = cases.table(cases.today != CLEAR), cases.table(dropped)
    lost, removed = gone.caught, gone.caught + gone.false_alarms
    alerts = today.caught + today.false_alarms
    share = design.share(removed, alerts.without(removed), (0.0, 0.0), "precision")
    unit = design.variance(design.units(today)[0], "caught")
    low, high = total_interval(lost.weight, design.variance(lost.squares, "caught"), unit)
    # A rule that only just cleared the bar was probably helped over it by a lean spell. So was
    # the margin itself, which is therefore taken a standard error lower.
    by_rule = firings.by_rule(
        firings.sum(cases.signal, cases.sums.squares * (cases.event & dropped))
    )
    normal, tested = NormalDist(), policy.tested
    luck = [normal.pdf(z) / normal.cdf(z) for z in (policy.margins[tested] - 1).tolist()]
    errors = np.sqrt(design.variance(by_rule[tested], "caught") + unit**2)
    high += float((errors * luck).sum())
    return Retirement(
        rules=tuple(firings.names[at] for at in np.flatnonzero(policy.retired)),
        alerts_removed=removed.weight,
        catches_lost=lost.weight,
        alerts=alerts.weight,
        catches=today.caught.weight,
        share_removed=ratio(removed.weight, alerts.weight) or 0.0,
        share_removed_interval=share.interval() or (0.0, 0.0),
        catches_lost_interval=(low, high) if policy.retired.any() else (0.0, 0.0),
        amount_lost=None if cases.sums.amount is None else lost.amount,
        saving=None if costs is None else -_worth(costs, lost, gone.false_alarms),
        scale=conditions.population / today.weighted.cases,
    )


def _added(
    conditions: Conditions, firings: Firings, events: BinSums, others: BinSums, model: str
) -> Added:
    size = len(firings)
    only_rules, only_model, both = (
        ConfusionTable(events.total(part), others.total(part))
        for part in (slice(1, size), size, slice(size + 1, None))
    )
    known = conditions.misses_known
    return Added(
        to=model,
        alerts=only_rules.weighted.alerts,
        real=only_rules.caught.weight,
        interval=conditions.design.interval(only_rules, "precision"),
        shared_real=both.caught.weight,
        shared_alerts=both.weighted.alerts,
        model_real=only_model.caught.weight if known else None,
        model_alerts=only_model.weighted.alerts if known else None,
    )
