"""One recommendation, or the reason there can be none yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from baserate.core.decision.backtest import PastPeriod
from baserate.core.decision.candidates import Kind
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.margins import assured, kept_today
from baserate.core.decision.options import Option
from baserate.core.decision.pricing import rounded
from baserate.core.decision.saving import Saving
from baserate.core.decision.thresholds import MoreCapacity, Thresholds
from baserate.core.stats.rates import SLACK

Reason = Literal[
    "cheapest", "most_sensitive", "limits", "saving_unproven", "loses_nothing",
    "contradicted", "backwards", "misses_unknown", "too_few_cases", "hopeless", "alerts_unchecked",
    "nothing_qualifies", "nothing_to_choose_by", "blocks_unchecked",
]  # fmt: skip
# What best explains keeping today's setting, when nothing is surely cheaper.
Grounds = Literal[
    "queue_full", "worth_unproven", "beats_runner_up", "beats_nothing", "flags_nothing", "ties"
]


@dataclass(frozen=True)
class Recommendation:
    kind: Kind | Literal["undecided", "replace"]
    reason: Reason
    name: str | None = None
    threshold: float | None = None
    block_threshold: float | None = None
    thresholds: Mapping[str, float] | None = None  # by segment
    cost: float | None = None
    saving: Saving | None = None
    # The prices of a miss between which it stays the cheapest; None is no upper end.
    miss_cost_range: tuple[float, float | None] | None = None
    cost_of_reaching_target: float | None = None
    option: Option | None = None
    runner_up: Option | None = None
    grounds: Grounds | None = None
    more_capacity: MoreCapacity | None = None  # if it is worth enough to be part of the advice
    backtest: tuple[PastPeriod, ...] = ()
    # Where misses are known by complaint: the share reported at which the advice would change.
    flips_at_reported: float | None = None
    flips_to: Option | None = None


def choose(
    options: Sequence[Option], conditions: Conditions, thresholds: Thresholds | None
) -> Recommendation:
    """Choose among the options, the first of which is today. A tie goes to the earlier one."""
    today = options[0]
    sound = [o for o in options if not (o.assumed or o.few_cases)]
    limits_bind = any(o.meets_limits for o in sound if o.eligible)
    allowed = [o for o in options if not o.assumed and (o.meets_limits or not limits_bind)]
    if not limits_bind:
        allowed = [
            o for o in allowed if assured(kept_today(o.margins, today.margins), today.margins)[0]
        ]
    # No change may leave a limit to chance, unless today breaches it and nothing surer is on offer.
    if today.assured or any(
        o.assured and o.eligible and o.outcome.expected.alerts for o in allowed
    ):
        allowed = [o for o in allowed if o is today or o.assured]
    if conditions.costs:
        ranked = sorted(allowed, key=lambda o: rounded(_price(o)))
        choice = _first_proven(ranked, today, "cheapest")
        assert choice.option is not None
        return replace(
            choice,
            miss_cost_range=_miss_cost_range(choice.option, allowed, thresholds, conditions),
            cost_of_reaching_target=_cost_of_reaching_target(choice.option, sound),
        )
    # Rules that were shown to raise nothing but false alarms need no price to be retired.
    spare = next((o for o in allowed if o.kind == "retire_rules" and o in sound), None)
    caught = today.outcome.expected.true_positives * (1 - SLACK)
    loses_nothing = spare and spare.outcome.expected.true_positives >= caught
    if spare and loses_nothing and _nothing_else(spare, allowed, conditions):
        return Recommendation("retire_rules", "loses_nothing", option=spare, runner_up=today)
    if not conditions.has_goal and today in allowed:
        return Recommendation("undecided", "nothing_to_choose_by", runner_up=_trade(sound))
    qualified = [o for o in allowed if _qualifies(o, conditions)]
    if not any(o.eligible for o in qualified):
        return Recommendation("undecided", "nothing_qualifies", runner_up=_trade(sound))

    def merit(option: Option) -> tuple[float, float]:
        seen = option.worked.expected
        s, f = rounded(seen.true_positives), rounded(seen.false_positives)
        return (-s, f) if conditions.restrains_alerts else (f, -s)

    return _first_proven(sorted(qualified, key=merit), today, "most_sensitive")


def _nothing_else(spare: Option, allowed: Sequence[Option], conditions: Conditions) -> bool:
    """Whether no other choice meets the goal where this does not, or surely catches more."""
    others = (o for o in allowed if o is not spare and _qualifies(o, conditions))
    if not (conditions.has_goal and _qualifies(spare, conditions)):
        return not (conditions.has_goal and any(others))
    return not any(o.beats_luck and o.extra_caught > spare.extra_caught + SLACK for o in others)


def _qualifies(option: Option, conditions: Conditions) -> bool:
    on_target = option.meets_target or not conditions.stated_target
    # Alerts that a sorted queue never reaches are no work, and a threshold that fits the average
    # period would only idle the team in the quiet ones.
    harmless = option.kind == "keep" and option.by_period and is_sorted(conditions, option)
    return on_target and option.outcome.expected.alerts > 0 and (option.fits or harmless)


def is_sorted(conditions: Conditions, today: Option) -> bool:
    """Whether the team works today's highest scores first."""
    return conditions.highest_first and today.cases.today_rank is not None


def _first_proven(ranked: Sequence[Option], today: Option, reason: Reason) -> Recommendation:
    """The best option, passing over any whose lead on today, or on a simpler one, could be luck."""
    if today in ranked:
        proven = [o for o in ranked if o is today or o.beats_luck]
    else:
        proven = [o for o in ranked if o.eligible]
    simple = next((o for o in proven if o.kind == "threshold"), None)
    chosen = next(o for o in proven if simple is None or o.beats_simpler is not False)
    others = [o for o in ranked if o is not chosen]
    if chosen is today and ranked[0] is not today:
        reason = "saving_unproven"
    else:
        others = [o for o in others if not o.few_cases]
        reason = "limits" if chosen.meets_limits and not today.meets_limits else reason
    return Recommendation(
        kind=chosen.kind,
        reason=reason,
        name=chosen.name,
        threshold=chosen.threshold,
        block_threshold=chosen.block_threshold,
        thresholds=chosen.thresholds,
        cost=chosen.worked.cost,
        saving=chosen.saving,
        option=chosen,
        runner_up=others[0] if others else None,
    )


def _miss_cost_range(
    chosen: Option, allowed: Sequence[Option], thresholds: Thresholds | None, conditions: Conditions
) -> tuple[float, float | None] | None:
    """Each option's cost is a line in the price of a miss; find where the chosen one is lowest."""
    own, miss = chosen.worked.bill, conditions.miss_price
    # Another price would retune these, and their other settings are not on the table.
    retunes = chosen.kind in ("segment_thresholds", "expected_loss", "retire_rules")
    if own is None or not miss or retunes or (conditions.blocking and conditions.blocking.tunable):
        return None
    bills = [o.worked.bill for o in allowed if o.worked.bill and not o.few_cases]
    misses, alerts = np.array([[b.misses for b in bills], [b.alerts for b in bills]])
    if thresholds:
        every, eligible = thresholds.curve.bill, thresholds.sound & thresholds.curve.allowed
        misses = np.r_[misses, every.misses[eligible]]
        alerts = np.r_[alerts, every.alerts[eligible]]
    more_misses, fewer_alerts = misses - own.misses, own.alerts - alerts
    noise = SLACK * (own.total or 1.0)
    more, fewer = more_misses > noise, more_misses < -noise
    low = float((fewer_alerts[more] / more_misses[more]).max(initial=0.0))
    high = float((fewer_alerts[fewer] / more_misses[fewer]).min(initial=np.inf))
    undercut = (fewer_alerts[~(more | fewer)] > noise).any()
    if undercut or not low - SLACK <= 1 <= high + SLACK or high - low <= SLACK:
        return None
    return low * miss, None if high == np.inf else high * miss


def _cost_of_reaching_target(chosen: Option, sound: Sequence[Option]) -> float | None:
    on_target = [o.extra_cost or 0.0 for o in sound if o.meets_target]
    if chosen.meets_target or not on_target:
        return None
    return min(on_target) - (chosen.extra_cost or 0.0)


def _trade(options: Sequence[Option]) -> Option | None:
    """The alternative to weigh against today: one that is better on both counts, or the nearest."""
    others = [o for o in options[1:] if o.outcome.expected.alerts]
    better = [
        o for o in others if o.extra_caught >= 0 >= o.extra_false_alarms
        and (o.extra_caught or o.extra_false_alarms)
    ]  # fmt: skip
    trades = [o for o in others if o.exchange_rate]
    return next(iter(better or sorted(trades, key=lambda o: abs(o.extra_caught))), None)


def _price(option: Option) -> float:
    """The total, or the difference from today's if misses are unknown."""
    cost = option.worked.cost
    return option.extra_cost or 0.0 if cost is None else cost
