"""Every threshold worth having on a score, and the one that costs, capacity or a target pick."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.margins import (
    Margins,
    assured,
    kept_today,
    margins_of,
    margins_of_policy,
)
from baserate.core.decision.outcome import Totals, totals_of
from baserate.core.decision.policy import Blocks, Threshold, Today
from baserate.core.decision.queue import periods_of, play_out, restated, share_within, worked_shares
from baserate.core.evidence.groups import CaseGroups, Codes, add_by
from baserate.core.stats.arrays import Floats, Mask
from baserate.core.stats.clustering import WeightSums


@dataclass(frozen=True)
class Curve:
    """One entry for each bin that holds an event, from strict to loose.

    No other threshold can be better: loosening between two of them only adds false alarms.
    """

    conditions: Conditions
    cases: CaseGroups
    blocks: Blocks
    bins: Codes

    def policy(self, index: int) -> Threshold:
        return Threshold(min(int(self.bins[index]), self.strictest), self.blocks)

    @property
    def strictest(self) -> int:
        """The highest bin from which to review: none is above the block threshold."""
        return self.blocks.bin or int(self.bins[0])

    @cached_property
    def blocked(self) -> Mask:
        """Of the groups."""
        return self.blocks.of(self.cases)

    @cached_property
    def flagged(self) -> Totals:
        waiting = (~self.blocked).astype(float)
        return Totals(*(self._reached(column, waiting) for column in totals_of(self.cases)))

    @cached_property
    def worked(self) -> Totals:
        """As each threshold would play out under the capacity."""
        if self.conditions.capacity is None:
            return self.flagged
        return Totals(*map(self._worked, totals_of(self.cases)))

    @cached_property
    def alerts(self) -> Floats:
        return self.flagged.caught + self.flagged.false_alarms

    @cached_property
    def reviews(self) -> Floats:
        return self.alerts - sum(self.blocked_by_class)

    @cached_property
    def fits(self) -> Mask:
        return np.asarray(pricing.fits(self.conditions, self.reviews))

    @cached_property
    def meets_limits(self) -> Mask:
        return self.meets_limits_with(self.worked.caught, self.worked.false_alarms)

    def meets_limits_with(self, caught: Floats, false_alarms: Floats) -> Mask:
        met = np.ones(len(caught), dtype=bool)
        for limit_met in pricing.limits_met(self.conditions, caught, false_alarms).values():
            met &= True if limit_met is None else limit_met
        return met

    @cached_property
    def margins(self) -> Margins:
        if not self.conditions.aims:
            return {}
        squares, event = self.cases.sums.squares, self.cases.event
        caught = WeightSums(self.worked.caught, self._worked(squares * event))
        false_alarms = WeightSums(self.worked.false_alarms, self._worked(squares * ~event))
        return margins_of(self.conditions, self.cases, caught, false_alarms)

    @cached_property
    def assured(self) -> Mask:
        return assured(self.margins, self._margins_today, len(self.bins))

    @cached_property
    def _margins_today(self) -> Margins:
        return self.margins and margins_of_policy(play_out(self.conditions, self.cases, Today()))

    @cached_property
    def allowed(self) -> Mask:
        """Those that surely keep to the aims; or the likeliest; or those no worse than today."""
        conditions = self.conditions
        allowed, today = self.meets_limits.copy(), self._margins_today
        if not allowed.any():
            allowed = assured(kept_today(self.margins, today), today, len(self.bins))
        if not conditions.costs:
            allowed &= self.fits
            if conditions.stated_target:
                allowed &= pricing.reaches(conditions.stated_target, *self.worked[:2])
        if not self.margins or (allowed & self.assured).any():
            return allowed & self.assured
        weakest = np.where(allowed, np.min(list(self.margins.values()), axis=0), -np.inf)
        likeliest: Mask = weakest == weakest.max(initial=-np.inf)
        return allowed & likeliest

    @cached_property
    def bill(self) -> pricing.Bill[Floats]:
        """If misses are unknown, it leaves out those that are."""
        events, _, amount = (float(column.sum()) for column in totals_of(self.cases))
        caught, false_alarms, money = self.worked
        if self.conditions.misses_known and amount:
            money = money * (self.conditions.event_amount / amount)
            amount = self.conditions.event_amount
        missed = (events - caught, amount - money)
        costs = self.conditions.stakes
        return pricing.bill_of(costs, *missed, caught, false_alarms, *self.blocked_by_class)

    @cached_property
    def cost(self) -> Floats:
        return self.bill.total

    @cached_property
    def blocked_by_class(self) -> tuple[float, float]:
        events, non_events = (float(side[self.blocked].sum()) for side in self.cases.by_class)
        return events, non_events

    @cached_property
    def _first_reached(self) -> Codes:
        """For each group, the strictest entry that flags it; one past the end if none does."""
        by_bin = np.searchsorted(-self.bins, -np.arange(self.cases.signal.max(initial=0) + 1))
        return by_bin[self.cases.signal]

    def _reached(self, values: Floats, shares: Floats) -> Floats:
        by_entry = add_by(self._first_reached, values * shares, len(self.bins) + 1)
        return np.cumsum(by_entry[:-1]) + float(values[self.blocked].sum())

    def _worked(self, values: Floats) -> Floats:
        if self._shares_in_order is not None:
            return self._reached(values, self._shares_in_order)
        totals: Floats = (self._by_period(values) * self._shares_at_random).sum(axis=0)
        return totals + float(values[self.blocked].sum())

    @cached_property
    def _shares_in_order(self) -> Floats | None:
        """With the highest worked first, what lies below a case cannot affect it."""
        conditions, cases = self.conditions, self.cases
        if conditions.capacity and not (conditions.highest_first and cases.rank is not None):
            return None
        return worked_shares(conditions, cases, ~self.blocked, cases.rank)

    @cached_property
    def _shares_at_random(self) -> Floats:
        _, capacity = periods_of(self.conditions, self.cases)
        return share_within(self._by_period(self.cases.sums.weight), capacity[:, None])

    def _by_period(self, values: Floats) -> Floats:
        (period, capacity), width = periods_of(self.conditions, self.cases), len(self.bins) + 1
        place = period * width + self._first_reached
        table = add_by(place, values * ~self.blocked, len(capacity) * width).reshape(-1, width)
        return np.cumsum(table[:, :-1], axis=1)


def curve_of(conditions: Conditions, cases: CaseGroups, blocks: Blocks) -> Curve:
    cases = restated(conditions, cases)
    bins = np.flatnonzero(add_by(cases.signal, cases.by_class[0])[1:])[::-1] + 1
    return Curve(conditions, cases, blocks, bins)


def lowest(cost: Floats, among: Mask | bool = True) -> int | None:
    """The index of the lowest cost, the strictest if tied."""
    cost = np.where(among, cost, np.inf)
    least = cost.min(initial=np.inf)
    if least == np.inf:
        return None
    return int(np.argmax(cost <= least + abs(least) * 1e-12))


def loosest(among: Mask) -> int | None:
    indices = np.flatnonzero(among)
    return int(indices[-1]) if len(indices) else None


def best_index(curve: Curve) -> int | None:
    """The cheapest; without costs, the most sensitive within the target and the capacity.

    With only a least sensitivity to meet, it is the strictest that does.
    """
    if curve.conditions.costs:
        return lowest(curve.cost, curve.allowed)
    if not curve.conditions.restrains_alerts:
        return lowest(curve.alerts, curve.allowed)
    return loosest(curve.allowed)
