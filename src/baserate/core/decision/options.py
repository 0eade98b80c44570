"""The choices on the table, each judged as it would play out."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.candidates import Candidate
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.margins import Margins, assured, margins_of_policy
from baserate.core.decision.outcome import Outcome
from baserate.core.decision.policy import Flagged, Threshold
from baserate.core.decision.queue import price
from baserate.core.decision.saving import Saving, held_out_savings, paired_saving
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.groups import CLEAR, CaseGroups, add_by, groups_of_tables
from baserate.core.inputs import Costs
from baserate.core.stats.proportion import HANDFUL

_SWAMPED = 0.1  # of the alerts, left unworked


@dataclass(frozen=True, kw_only=True)
class Option(Candidate):
    """`outcome` is what the detector does; `worked` is what is left once capacity has its say."""

    outcome: Outcome
    worked: Outcome
    unworked_alerts: float
    cost_per_case: float | None
    meets_limits: bool | None  # None if one is unknown and no other is breached
    meets_target: bool
    fits: bool  # the capacity, in the average period
    assured: bool  # chance is unlikely to put it past a limit, or no likelier than today
    margins: Margins = field(compare=False, repr=False)
    few_cases: bool  # it rests on a handful of cases
    # Against today. All but the alerts are as worked.
    extra_cost: float | None
    extra_caught: float
    extra_false_alarms: float
    extra_alerts: float
    assumed: bool = False  # it rests on assumed independence or overlap
    saving: Saving | None = None  # against today
    tuned: bool = False  # so its saving was held out
    beats_simpler: bool | None = None  # a new threshold, beyond chance, if it is more trouble

    @property
    def exchange_rate(self) -> float | None:
        """The false alarms paid for each extra catch, when more catches do cost more of them."""
        catches, false_alarms = self.extra_caught, self.extra_false_alarms
        return false_alarms / catches if catches * false_alarms > 0 else None

    @property
    def by_period(self) -> bool:
        """Whether its queue was played out in each period, and not in an average one."""
        return self.cases.room is not None

    @property
    def swamped(self) -> bool:
        """Whether so many alerts go unworked that it is the news."""
        return self.unworked_alerts > _SWAMPED * self.outcome.expected.alerts

    @property
    def gain(self) -> float:
        """Against today: in money, or in catches if there are no prices."""
        return self.extra_caught if self.extra_cost is None else -self.extra_cost

    @property
    def beats_luck(self) -> bool:
        """Whether a lead over today can be believed. Stated rates are taken at their word."""
        return self.eligible and (self.saving is None or self.saving.proven)

    @property
    def eligible(self) -> bool:
        """Whether it may be recommended. The menu's untested thresholds are only for show."""
        untested = self.saving is None and isinstance(self.policy, Threshold)
        return not (self.assumed or self.few_cases or untested)


def option_of(conditions: Conditions, candidate: Candidate, today: Option | None = None) -> Option:
    """Price a candidate against today, or as today."""
    priced = price(conditions, candidate.cases, candidate.policy)
    seen = candidate.cases.table(priced.actions != CLEAR)
    if today and candidate.cases.room is None and today.cases.room is not None:
        priced = price(conditions, _with_peaks_of(seen, today.cases), Flagged())
    outcome, worked, costs = priced.outcome, priced.worked, conditions.costs
    raised, baseline = (today.outcome, today.worked) if today else (outcome, worked)
    caught, false_alarms = worked.expected.true_positives, worked.expected.false_positives
    limits = pricing.limits_met(conditions, caught, false_alarms).values()
    margins = margins_of_policy(priced)
    counted = seen.counts  # none lie behind stated rates
    return Option(
        **vars(replace(candidate, cases=priced.cases)),
        outcome=outcome,
        worked=worked,
        unworked_alerts=_change(worked.expected.alerts, outcome.expected.alerts),
        cost_per_case=None if worked.cost is None else worked.cost / conditions.population,
        meets_limits=False not in limits and (None if None in limits else True),
        meets_target=pricing.reaches(conditions.target, caught, false_alarms),
        fits=bool(pricing.fits(conditions, outcome.reviews)),
        assured=bool(assured(margins, today.margins if today else margins)[0]),
        margins=margins,
        few_cases=bool(today and counted.cases)
        and min(seen.caught.cases, counted.non_events) < HANDFUL,
        extra_cost=_change(_cost(costs, baseline), _cost(costs, worked)) if costs else None,
        extra_caught=_change(baseline.expected.true_positives, caught),
        extra_false_alarms=_change(baseline.expected.false_positives, false_alarms),
        extra_alerts=_change(raised.expected.alerts, outcome.expected.alerts),
    )


def weigh(conditions: Conditions, candidate: Candidate, today: Option) -> Option:
    """Price a candidate and test its saving, on cases it was not tuned on."""
    option = option_of(conditions, candidate, today)
    cases, policy, tune = candidate.cases, candidate.policy, candidate.tune
    saving = lead = None
    if tune or candidate.simpler:
        saving, lead = held_out_savings(
            conditions, cases, tune or (lambda _: policy), candidate.simpler
        )
    if not tune:
        saving = paired_saving(conditions, cases, policy)
    elif saving:
        saving = saving.seen_as(option.gain)
    return replace(
        option,
        saving=saving,
        tuned=tune is not None,
        beats_simpler=lead.proven if lead else None,
        few_cases=option.few_cases or saving is None,
    )


def _with_peaks_of(seen: ConfusionTable, audited: CaseGroups) -> CaseGroups:
    """The four outcomes, in busy and quiet periods as the audited cases came."""
    assert audited.period is not None and audited.room is not None
    cases = groups_of_tables(None, seen)
    periods, alerted = len(audited.room), audited.today != CLEAR
    volume = add_by(audited.period, audited.sums.weight, periods)
    # Catches and false alarms follow today's, so that today's own rates would queue as today does.
    own = (add_by(audited.period, side * alerted, periods) for side in audited.by_class)
    shapes = np.array([*(each if each.any() else volume for each in own), volume, volume])
    period, at = np.divmod(np.arange(4 * periods), 4)
    shares = (shapes / shapes.sum(axis=1, keepdims=True))[at, period]
    sums = cases.sums.map(lambda column: column[at] * shares)
    room = audited.room * (sums.weight.sum() / volume.sum())
    flag = Flagged().actions(cases)[at]
    return CaseGroups(
        cases.event[at], 0 * flag, cases.signal[at], sums, flag, period=period, room=room
    )


def _change(before: float, after: float) -> float:
    """Zero if the two differ only by the order in which they were summed."""
    return 0.0 if math.isclose(before, after, rel_tol=1e-11) else after - before


def _cost(costs: Costs, outcome: Outcome) -> float:
    """If misses are unknown, less the cost of missing everything, which no choice changes."""
    if outcome.cost is not None:
        return outcome.cost
    alerts = (outcome.expected.true_positives, outcome.expected.false_positives)
    blocked = (outcome.events_blocked, outcome.false_blocks)
    return -pricing.gain_of(costs, *alerts, outcome.caught_amount, *blocked)
