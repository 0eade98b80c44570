"""The one place where a policy meets the cases, the team's capacity and the prices."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.outcome import Outcome, outcome_of_groups, totals_of
from baserate.core.decision.policy import Policy, ranks_under
from baserate.core.decision.pricing import gain_of
from baserate.core.evidence.confusion import ConfusionTable, WeightedCount
from baserate.core.evidence.groups import BLOCK, CLEAR, REVIEW, Actions, CaseGroups, Codes, add_by
from baserate.core.stats.arrays import Floats, Mask
from baserate.core.stats.rates import SLACK


@dataclass(frozen=True)
class Priced:
    conditions: Conditions
    cases: CaseGroups
    actions: Actions
    reviewed: Floats  # the share of each group that the team gets to

    @cached_property
    def blocked(self) -> Floats:
        return np.equal(self.actions, BLOCK).astype(float)

    @cached_property
    def handled(self) -> Floats:
        shares: Floats = self.reviewed + self.blocked
        return shares

    @cached_property
    def outcome(self) -> Outcome:
        """If every alert were worked."""
        flagged = (self.actions != CLEAR) * 1.0
        return outcome_of_groups(self.conditions, self.cases, flagged, self.blocked)

    @cached_property
    def worked(self) -> Outcome:
        return outcome_of_groups(self.conditions, self.cases, self.handled, self.blocked)

    @property
    def gains(self) -> Floats:
        """For each group, what the policy saves against clearing it."""
        caught, false_alarms, amount = (each * self.handled for each in totals_of(self.cases))
        blocked = (side * self.blocked for side in self.cases.by_class)
        return gain_of(self.conditions.stakes, caught, false_alarms, amount, *blocked)


def price(conditions: Conditions, cases: CaseGroups, policy: Policy) -> Priced:
    """What the policy does to the population."""
    return play_out(conditions, restated(conditions, cases), policy)


def play_out(conditions: Conditions, cases: CaseGroups, policy: Policy) -> Priced:
    """What it does to just these cases. A blocked case needs no analyst."""
    actions = policy.actions(cases)
    reviewed = worked_shares(conditions, cases, actions == REVIEW, ranks_under(policy, cases))
    return Priced(conditions, cases, actions, reviewed)


def restated(conditions: Conditions, cases: CaseGroups) -> CaseGroups:
    """Scaled to the population, at its base rate."""
    seen = ConfusionTable(*(WeightedCount(weight=float(side.sum())) for side in cases.by_class))
    factors = conditions.class_factors(seen)
    unchanged = all(math.isclose(factor, 1, rel_tol=1e-13) for factor in factors)
    return cases if unchanged else cases.scaled(*factors)


def worked_shares(
    conditions: Conditions, cases: CaseGroups, waiting: Mask, ranks: Codes | None
) -> Floats:
    """In each period the team works down the ranks, and at random among equals or without ranks."""
    shares, rows = waiting.astype(float), np.flatnonzero(waiting)
    if conditions.capacity is None or not len(rows):
        return shares
    period, capacity = periods_of(conditions, cases)
    rank = ranks[rows] if ranks is not None and conditions.highest_first else 0 * rows
    width = int(rank.max()) + 1
    place = period[rows] * width + (width - 1 - rank)
    alerts = add_by(place, cases.sums.weight[rows], len(capacity) * width).reshape(-1, width)
    left = capacity[:, None] - (np.cumsum(alerts, axis=1) - alerts)
    shares[rows] = share_within(alerts, left).ravel()[place]
    return shares


def periods_of(conditions: Conditions, cases: CaseGroups) -> tuple[Codes, Floats]:
    """Each group's period, and each period's capacity. With no dates there is one, the average."""
    assert conditions.capacity is not None
    if cases.period is None or cases.room is None:
        return np.zeros(len(cases.event), np.intp), np.array([conditions.capacity], float)
    return cases.period, conditions.capacity * cases.room


def share_within(alerts: Floats, capacity: Floats) -> Floats:
    over = alerts > capacity * (1 + SLACK)
    left = np.where(capacity > SLACK * alerts, capacity, 0.0)
    shares: Floats = np.divide(left, alerts, out=1.0 * ~over, where=over & (alerts > 0))
    return shares
