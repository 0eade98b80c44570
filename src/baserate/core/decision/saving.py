"""What a change would save against today, and how much of that could be luck."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.outcome import Outcome
from baserate.core.decision.policy import Policy, Today
from baserate.core.decision.pricing import gain_of, gain_per_case
from baserate.core.decision.queue import Priced, play_out, price, restated
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.design import Bunching
from baserate.core.evidence.groups import CLEAR, CaseGroups, add_by
from baserate.core.stats.arrays import Floats
from baserate.core.stats.proportion import ALPHA, HANDFUL, Z95, Interval
from baserate.core.stats.rates import SLACK

Tune = Callable[[CaseGroups], Policy | None]

# Cases of each class that the interval allows for wherever two options differ, as Agresti and Coull
# do for a share. Without them, dropping alerts that by luck hold few events would look too sure.
_UNSEEN_CASES = 2
_MOST_LEAN = 0.25  # of the standard error; beyond it the correction overshoots
_SEED = 2007
_MOST_SPLITS = 10
_GROUPS_FOR_ALL_SPLITS = 40_000  # with many groups, one split is already steady


class Difference(NamedTuple):
    """Between two policies' costs, with what its interval needs."""

    estimate: float
    variance: float
    unseen: float = 0.0  # what the unseen cases would add
    skew: float = 0.0  # the third cumulant, from a few large amounts


@dataclass(frozen=True)
class Saving:
    """`estimate` is the difference on the cases audited. A tuned policy's interval is held out."""

    estimate: float
    interval: Interval
    error: float = 0.0  # the standard error
    lean: float = 0.0  # times z² − 1, how far skew moves both ends (Cornish and Fisher)
    held_out: float | None = None  # the saving on cases that the policy was not tuned on

    @classmethod
    def of(cls, difference: Difference) -> "Saving":
        """A loss from the unseen cases comes off the end that decides."""
        estimate, variance, unseen, skew = difference
        error = math.sqrt(variance)
        lean = float(np.clip(skew / (6 * variance or 1.0), -_MOST_LEAN * error, _MOST_LEAN * error))
        middle = estimate + lean * (Z95**2 - 1)
        ends = (middle - Z95 * error + min(unseen, 0.0), middle + Z95 * error)
        return cls(estimate, ends, error, lean)

    @property
    def proven(self) -> bool:
        return self.interval[0] > 0

    def widened(self, down: float, up: float) -> "Saving":
        return replace(self, interval=(self.interval[0] - down, self.interval[1] + up))

    def best_of(self, options: int) -> "Saving":
        """So that luck favours any of so many options at most one time in twenty (Bonferroni)."""
        z = max(NormalDist().inv_cdf(1 - ALPHA / max(options, 2)), Z95)
        more, shift = (z - Z95) * self.error, (z**2 - Z95**2) * self.lean
        return self.widened(max(more - shift, 0.0), max(more + shift, 0.0))

    def seen_as(self, estimate: float) -> "Saving":
        """Tuning on half the cases undersells a policy, and trying it on its own oversells it."""
        low, high = self.interval
        high += max(estimate - self.estimate, 0.0) / 2
        # If the halves did better still, they picked a bolder policy than the one on offer.
        low -= max(self.estimate - estimate, 0.0)
        interval = (min(low, estimate), max(high, estimate))
        return replace(self, estimate=estimate, interval=interval, held_out=self.estimate)


def paired_saving(conditions: Conditions, cases: CaseGroups, policy: Policy) -> Saving:
    return saving_between(price(conditions, cases, Today()), price(conditions, cases, policy))


def saving_between(before: Priced, after: Priced) -> Saving:
    return Saving.of(_paired(before, after))


def held_out_savings(
    conditions: Conditions, cases: CaseGroups, tune: Tune, simpler: Tune | None = None
) -> tuple[Saving | None, Saving | None]:
    """Against today, and against a simpler policy that is tuned likewise.

    Each half of the cases tunes the policies and the other half pays for them.
    """
    on_today, on_simpler = [], []
    for tuning, held_out in _halves(conditions, cases):
        if policy := tune(tuning):
            priced = play_out(conditions, held_out, policy)
            on_today.append(_paired(play_out(conditions, held_out, Today()), priced))
            if simpler and (plain := simpler(tuning)):
                on_simpler.append(_paired(play_out(conditions, held_out, plain), priced))
    return _of_halves(on_today), _of_halves(on_simpler)


def _halves(conditions: Conditions, cases: CaseGroups) -> Iterator[tuple[CaseGroups, ...]]:
    random = np.random.default_rng(_SEED)
    for _ in range(min(max(_GROUPS_FOR_ALL_SPLITS // len(cases.event), 1), _MOST_SPLITS)):
        halves = cases.halves(random)
        if all(len(half.event) for half in halves):
            yield from permutations([restated(conditions, half) for half in halves])


def _of_halves(tried: list[Difference]) -> Saving | None:
    if not tried:
        return None
    # Repeated splits steady the estimate but bring no new cases: two halves are all there is.
    return Saving.of(Difference(*(np.mean(tried, axis=0) / (1, 2, 2, 4)).tolist()))


def _paired(before: Priced, after: Priced) -> Difference:
    """Only cases that the two treat differently count, which is what makes a pairing sharp."""
    conditions, every = before.conditions, before.cases
    reviewed, blocked = after.reviewed - before.reviewed, after.blocked - before.blocked
    differs = (np.abs(reviewed) > SLACK) | (blocked != 0)
    cases, reviewed, blocked = every.where(differs), reviewed[differs], blocked[differs]
    # What an unseen case would weigh, by cell. Those that differ may be sampled more thinly than
    # the rest, and a fair number of non-events among them shows how densely those were kept.
    units = list(conditions.design.units(every.table(every.today != CLEAR)))
    for at, own in enumerate(cases.table(cases.today != CLEAR).cells):
        units[at] = own.unit if at % 2 and own.cases >= HANDFUL else max(own.unit, units[at])
    # A move is from one action to another, or to a better or worse place in the queue.
    moves = (before.actions[differs] * 3 + after.actions[differs]) * 2 + (reviewed + blocked > 0)
    mean_amount, total = every.mean_amount, np.zeros(4)
    for move in np.flatnonzero(np.bincount(moves)):
        rows = moves == move
        total += _of_move(
            conditions, cases.where(rows), reviewed[rows], blocked[rows], units, mean_amount
        )
    return Difference(*total.tolist())


def _of_move(
    conditions: Conditions,
    cases: CaseGroups,
    reviewed: Floats,
    blocked: Floats,
    units: Sequence[float],
    mean_amount: float,
) -> Difference:
    """For groups whose shares reviewed and blocked change by so much, all in one direction."""
    costs, design, sums = conditions.stakes, conditions.design, cases.sums
    handled, event = reviewed + blocked, cases.event
    none = 0 * handled
    if_event = gain_of(costs, handled, none, none, blocked)
    if_not = gain_of(costs, none, handled, none, none, blocked)
    money = money_squares = 0.0
    if costs.by_amount and sums.amount is not None and sums.amount_squares is not None:
        money = (handled * sums.amount).sum()
        money_squares = (handled**2 * sums.amount_squares).sum()
    alerted = add_by(cases.today != CLEAR, sums.cases, 2).argmax()
    event_unit, non_event_unit = units[:2] if alerted else units[2:]
    typical = sums.weight / (sums.weight.sum() or 1.0)
    gain = event_unit * (typical * (if_event + handled * mean_amount * costs.by_amount)).sum()
    loss = non_event_unit * (typical * if_not).sum()
    # Exact for a flat price; with amounts, an upper bound that needs no cross products.
    of_events = (
        math.sqrt((if_event**2 * sums.squares)[event].sum()) + math.sqrt(money_squares)
    ) ** 2
    of_others = (if_not**2 * sums.squares)[~event].sum()
    like: Bunching = "caught" if alerted else "missed"
    return Difference(
        estimate=(np.where(event, if_event, if_not) * sums.weight).sum() + money,
        variance=design.variance(of_events + _UNSEEN_CASES * gain**2, like)
        + design.variance(of_others + _UNSEEN_CASES * loss**2, "false_alarms"),
        unseen=_UNSEEN_CASES * (gain + loss),
        # A sum of amounts is taken to be as skewed as a gamma with its mean and variance.
        skew=2 * design.variance(money_squares, like) ** 2 / money if money else 0.0,
    )


def unpaired_saving(
    conditions: Conditions, estimate: float, sides: Iterable[tuple[Outcome, ConfusionTable | None]]
) -> Saving | None:
    """For figures from separate counts, whose errors add. Stated rates have none to add."""
    per_catch, per_false_alarm = gain_per_case(conditions.stakes, conditions.mean_amount or 0.0)
    design, capacity = conditions.design, conditions.capacity
    variances = []
    for outcome, observed in sides:
        if observed is None:
            continue
        worked = capacity / max(outcome.expected.alerts, capacity) if capacity else 1.0
        for share, money in (
            (design.proportion(observed, "sensitivity"), conditions.events * per_catch),
            (
                design.proportion(observed, "false_positive_rate"),
                conditions.non_events * per_false_alarm,
            ),
        ):
            low, high = share.interval() or (0.0, 0.0)
            value = share.value or 0.0
            variances.append((max(high - value, value - low) / Z95 * money * worked) ** 2)
    return Saving.of(Difference(estimate, sum(variances))) if variances else None
