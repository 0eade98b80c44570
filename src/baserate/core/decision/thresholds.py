"""The thresholds a manager could choose among, and what the choice is sensitive to."""

from dataclasses import dataclass, field, replace

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.candidates import with_threshold
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.curve import Curve, best_index, loosest, lowest
from baserate.core.decision.options import Option, option_of, weigh
from baserate.core.decision.tuning import THOROUGH, best_curve
from baserate.core.evidence.groups import CaseGroups, add_by
from baserate.core.stats.arrays import Mask
from baserate.core.stats.proportion import HANDFUL
from baserate.core.stats.rates import SLACK

_MENU_SIZE = 6
_SPREAD = (0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)  # sensitivities to choose among
_ABOUT_THE_SAME = 1.05
_FAR_OVER_CAPACITY = 3  # times; nobody would choose such a threshold


@dataclass(frozen=True)
class MoreCapacity:
    alerts: float
    extra_alerts: float
    extra_caught: float
    saving: float


@dataclass(frozen=True)
class Thresholds:
    """`menu` runs from strict to loose and includes today. The others block as the best does."""

    menu: tuple[Option, ...]
    best: Option | None
    about_as_cheap: tuple[float, float] | None
    more_capacity: MoreCapacity | None  # all that would pay
    one_more_analyst: MoreCapacity | None
    curve: Curve = field(compare=False, repr=False)

    @property
    def blocked(self) -> float:
        """The alerts that need no analyst, under every threshold of the curve."""
        return sum(self.curve.blocked_by_class)

    @property
    def sound(self) -> Mask:
        """The thresholds that rest on more than a handful of catches."""
        cases = self.curve.cases
        events = add_by(cases.signal, cases.sums.cases * cases.event)
        return np.cumsum(events[self.curve.bins]) >= HANDFUL


def threshold_menu(conditions: Conditions, cases: CaseGroups, today: Option) -> Thresholds:
    curve = best_curve(conditions, cases, THOROUGH)

    def is_today(index: int) -> bool:
        return bool((curve.policy(index).actions(curve.cases) == curve.cases.today).all())

    chosen = best_index(curve) if conditions.has_goal or not today.meets_limits else None
    best = None
    if chosen is not None and not is_today(chosen):
        best = threshold_option(curve, chosen, today, cases)
    on_target = np.asarray(pricing.reaches(conditions.target, *curve.flagged[:2]))
    landmarks = [
        lowest(curve.cost, on_target) if conditions.costs else loosest(on_target),
        loosest(curve.fits) if conditions.capacity else None,
    ]
    indices = [i for i in dict.fromkeys([chosen, *landmarks]) if i is not None and not is_today(i)]
    indices = _filled(indices, curve, today.outcome.expected.true_positives)
    distinct = {curve.policy(i): i for i in reversed(indices) if not is_today(i)}.values()
    menu = [best if best and i == chosen else threshold_option(curve, i, today) for i in distinct]
    extra = conditions.one_analyst
    return Thresholds(
        menu=tuple(sorted([today, *menu], key=lambda o: o.outcome.expected.alerts)),
        best=best,
        about_as_cheap=_about_as_cheap(curve, chosen),
        more_capacity=_more_capacity(curve, chosen, None),
        one_more_analyst=_more_capacity(curve, chosen, extra) if extra else None,
        curve=curve,
    )


def threshold_option(
    curve: Curve, index: int, today: Option, tested_on: CaseGroups | None = None
) -> Option:
    """Only a test needs the folds, which the curve's groups do without."""
    conditions, cases = curve.conditions, tested_on or curve.cases
    found = with_threshold(conditions, "threshold", today.name, cases, curve.policy(index))
    return (weigh if tested_on else option_of)(conditions, found, today)


def _filled(indices: list[int], curve: Curve, caught_today: float) -> list[int]:
    """Add the thresholds that differ most, in what they catch, from those already there."""
    events = curve.cases.by_class[0].sum()
    shares = np.minimum(np.r_[curve.flagged.caught, caught_today] / events, 1)
    spare = sorted({int(i) for i in np.searchsorted(shares[:-2], _SPREAD)})
    workable = [
        i for i in spare if pricing.fits(curve.conditions, curve.reviews[i] / _FAR_OVER_CAPACITY)
    ]
    spare = spare[: max(len(workable), _MENU_SIZE - 1)]

    def distance(index: int) -> float:
        # On this scale the step from 90% to 98% counts for as much as 50% to 70%.
        angles = np.arcsin(np.sqrt(shares[[index, -1, *indices]]))
        return float(np.abs(angles[1:] - angles[0]).min())

    while len(indices) < _MENU_SIZE - 1 and distance(farthest := max(spare, key=distance)) > 1e-6:
        indices = [*indices, farthest]
    return indices


def _about_as_cheap(curve: Curve, chosen: int | None) -> tuple[float, float] | None:
    """The unbroken run of thresholds around the chosen one that cost within 5% of it.

    It ends where a limit that the chosen one keeps to could be breached.
    """
    costs, points = curve.conditions.costs, curve.cases.cut_points
    if chosen is None or costs is None or points is None:
        return None
    most = curve.cost[chosen] * _ABOUT_THE_SAME + SLACK
    at_a_cut = (curve.cost > most) | (~curve.assured & curve.assured[chosen])
    at_a_cut |= ~curve.meets_limits & curve.meets_limits[chosen]
    at_a_cut |= curve.bins > curve.strictest
    # Between two cuts, the worst threshold has the next one's false alarms but not its catches.
    caught, _, amount = (np.diff(column) for column in curve.flagged)
    worked = ((curve.worked.caught + curve.worked.false_alarms) / curve.alerts)[1:]
    forgone = pricing.gain_of(costs, caught, 0 * caught, amount) * worked
    met = curve.meets_limits_with(curve.worked.caught[:-1], curve.worked.false_alarms[1:])
    between = (curve.cost[1:] + forgone > most) | (~met & curve.meets_limits[chosen])
    breaks = np.flatnonzero(at_a_cut[:-1] | between | at_a_cut[1:])
    first = int(breaks[breaks < chosen].max(initial=-1)) + 1
    last = int(breaks[breaks >= chosen].min(initial=len(curve.bins) - 1))
    if first == last:
        return None
    low, high = sorted(points.short(int(curve.bins[end])) for end in (first, last))
    return low, high


def _more_capacity(curve: Curve, chosen: int | None, extra: float | None) -> MoreCapacity | None:
    """What the best threshold would add with `extra` capacity, or with all that it can use."""
    conditions = curve.conditions
    if chosen is None or conditions.capacity is None or conditions.costs is None:
        return None
    roomier = replace(conditions, capacity=None if extra is None else conditions.capacity + extra)
    more = best_curve(roomier, curve.cases, THOROUGH // 10)
    best = best_index(more)
    if best is None or (extra is None and pricing.fits(conditions, more.reviews[best])):
        return None
    capacity = roomier.capacity or float(more.reviews[best])
    caught = float(more.worked.caught[best] - curve.worked.caught[chosen])
    saving = float(curve.cost[chosen] - more.cost[best])
    pays = saving > SLACK * curve.cost[chosen]
    return MoreCapacity(capacity, capacity - conditions.capacity, caught, saving) if pays else None
