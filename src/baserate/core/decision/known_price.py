"""The thresholds that can be priced while misses are unknown.

A stricter one drops alerts whose outcomes are known, and a sample prices one looser threshold.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from baserate.core.decision.candidates import Candidate
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.curve import best_index
from baserate.core.decision.options import Option, weigh
from baserate.core.decision.thresholds import threshold_option
from baserate.core.decision.tuning import THOROUGH, best_curve
from baserate.core.evidence.groups import groups_of_tables
from baserate.core.evidence.tally import Tally
from baserate.core.stats.rates import SLACK

_KEPT = (1.0, 0.98, 0.95, 0.9, 0.75)  # shares of today's catches
NOTICEABLE = 0.02  # of the alerts


def stricter_thresholds(conditions: Conditions, today: Option) -> Iterator[Option]:
    """The best for the goal, which is tested, and a spread of others to show the trade."""
    curve = best_curve(conditions, today.cases, THOROUGH) if today.cases.cut_points else None
    if curve is None or not len(curve.bins):
        return
    now = today.outcome.expected
    has_aim = conditions.has_goal or today.meets_limits is False
    best = best_index(curve) if has_aim else None
    spread = np.searchsorted(
        curve.flagged.caught[:-1], np.array(_KEPT) * now.true_positives * (1 - SLACK)
    )
    for index in dict.fromkeys([best, *spread.tolist()]):
        fewest = SLACK if index == best else NOTICEABLE
        if index is not None and curve.alerts[index] < now.alerts * (1 - fewest):
            yield threshold_option(curve, index, today, today.cases if index == best else None)


def looser_threshold(conditions: Conditions, tally: Tally, today: Option) -> Iterator[Option]:
    """Flag the sampled band too. The sample has no dates, so a queue cannot be played out."""
    sample = tally.below_the_line
    if sample is None or sample.start is None or conditions.blocking or today.unworked_alerts:
        return
    band = sample.evidence.table.reweighted(*(tally.share_of_rows,) * 2)
    cases = groups_of_tables(tally.evidence.table, band)
    population = conditions.population * (1 + band.weighted.cases / tally.weight)
    wider = replace(conditions, population=population, design=sample.evidence.design)
    found = Candidate("threshold", today.name, cases, threshold=sample.start)
    if (option := weigh(wider, found, today)).fits:
        yield option
