"""How the team's capacity shapes what is caught, and how often the team was swamped."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from baserate.core.decision import pricing
from baserate.core.decision.candidates import Candidate
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option, option_of
from baserate.core.decision.policy import Today
from baserate.core.decision.queue import price
from baserate.core.decision.recommendation import is_sorted
from baserate.core.decision.saving import Saving, saving_between
from baserate.core.evidence.groups import REVIEW, add_by
from baserate.core.evidence.tally import Tally
from baserate.core.findings.trend import restated_periods


@dataclass(frozen=True)
class Queue:
    order: Literal["highest_first", "arrival"]
    by_period: bool  # it was played out in each period of the data, and not in an average one
    highest_first: Option | None  # today's setting in that order, if it is worked in another

    @property
    def highest_first_saving(self) -> Saving | None:
        """In catches if there are no prices."""
        return self.highest_first.saving if self.highest_first else None


@dataclass(frozen=True)
class Workload:
    """Of the complete periods in which capacity is stated, how many had more alerts."""

    periods: int
    over_capacity: int
    busiest: float


def queue_of(conditions: Conditions, today: Option) -> Queue | None:
    if conditions.capacity is None:
        return None
    cases, reordered = today.cases, None
    if cases.today_rank is not None and not conditions.highest_first and today.unworked_alerts:
        ordered = replace(conditions, highest_first=True)
        saving = saving_between(price(conditions, cases, Today()), price(ordered, cases, Today()))
        candidate = Candidate(kind="highest_first", name=None, cases=cases, policy=Today())
        reordered = replace(option_of(ordered, candidate, today), saving=saving)
    in_order = is_sorted(conditions, today)
    return Queue("highest_first" if in_order else "arrival", today.by_period, reordered)


def workload_of(tally: Tally, conditions: Conditions) -> Workload | None:
    reviews = _reviews(tally) if conditions.blocking else _alerts(tally, conditions)
    over = sum(not pricing.fits(conditions, each) for each in reviews)
    return Workload(len(reviews), over, max(reviews)) if reviews else None


def _alerts(tally: Tally, conditions: Conditions) -> list[float]:
    complete = [tallied for tallied in tally.workload if tallied.span.complete]
    return [alerts.weight for _, _, alerts in restated_periods(complete, tally, conditions)]


def _reviews(tally: Tally) -> list[float]:
    """Where some alerts are blocked, only the others count against the capacity."""
    cases = tally.detectors[0].groups
    cases = cases and (cases.history or cases)
    if not cases or cases.period is None or cases.room is None:
        return []
    whole = np.isclose(cases.room, cases.room.max())
    reviews = add_by(cases.period, cases.sums.weight * (cases.today == REVIEW), len(whole))
    return [float(each) for each in reviews[whole] / cases.room[whole]]
