"""How surely a policy keeps to each limit, for one policy and for an array of thresholds alike."""

from collections.abc import Mapping

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.queue import Priced
from baserate.core.evidence.confusion import Rate
from baserate.core.evidence.groups import CLEAR, CaseGroups
from baserate.core.stats.arrays import Floats, Mask
from baserate.core.stats.clustering import WeightSums
from baserate.core.stats.proportion import Z95_ONE_SIDED
from baserate.core.stats.rates import SLACK

# For each limit, by how many standard errors it is kept. Minus infinity if it is breached.
Margins = Mapping[str, Floats]


def margins_of(
    conditions: Conditions, cases: CaseGroups, caught: WeightSums, false_alarms: WeightSums
) -> Margins:
    design, table = conditions.design, cases.table(cases.today != CLEAR)
    missed, left_alone = (
        WeightSums(*np.maximum([whole.weight - part.weight, whole.squares - part.squares], 0))
        for whole, part in zip(table.by_class, (caught, false_alarms), strict=True)
    )
    sides: dict[Rate, tuple[WeightSums, WeightSums]] = {
        "precision": (caught, false_alarms),
        "sensitivity": (caught, missed),
        "false_positive_rate": (left_alone, false_alarms),
    }
    # The misses that a sample shows are seldom its heaviest.
    heavy = {"sensitivity": design.units(table)[2] if table.caught.cases else 0.0}
    return {
        name: _margin(*sides[rate], least, design.variance(1.0, rate), heavy.get(rate, 0.0))
        for name, (rate, least) in conditions.aims.items()
        if conditions.misses_known or rate == "precision"
    }


def margins_of_policy(priced: Priced) -> Margins:
    if not priced.conditions.aims:
        return {}
    cases = priced.cases
    handled = np.array([cases.sums.weight, cases.sums.squares]) * priced.handled
    caught, false_alarms = (
        WeightSums(*handled[:, kind].sum(axis=1, keepdims=True))
        for kind in (cases.event, ~cases.event)
    )
    return margins_of(priced.conditions, cases, caught, false_alarms)


def assured(margins: Margins, today: Margins, size: int = 1) -> Mask:
    """Each limit is kept at its one-sided 95% bound, or no less surely than today keeps it."""
    sure = np.ones(size, bool)
    for name, margin in margins.items():
        needed = np.where(today[name] >= 0, np.minimum(today[name], Z95_ONE_SIDED), Z95_ONE_SIDED)
        sure &= margin >= needed - SLACK
    return sure


def kept_today(margins: Margins, today: Margins) -> Margins:
    """Where no choice meets every limit, it must still keep to those that today does."""
    return {name: margin for name, margin in margins.items() if today[name][0] >= 0}


def _margin(
    good: WeightSums, bad: WeightSums, least: float, effect: float, bad_unit: float
) -> Floats:
    """The score test behind Wilson's bound, on the effective number of cases."""
    total = good.weight + bad.weight
    with np.errstate(all="ignore"):
        share, own = good.weight / total, good.squares / good.weight
        other = np.where(bad.weight > SLACK * total, bad.squares / bad.weight, own)
        unit = effect * ((1 - share) * own + share * np.maximum(other, bad_unit))
        error = np.sqrt(least * (1 - least) * unit / total)
        margin = np.where(unit > 0, (share - least - unit / total / 2) / error, np.inf)
    return np.where(share >= least * (1 - SLACK), np.fmax(margin, 0.0), -np.inf)
