"""What raising the threshold would spare the team, and the catches it would lose."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.known_price import NOTICEABLE
from baserate.core.decision.options import Option
from baserate.core.evidence.groups import CLEAR
from baserate.core.stats.proportion import Interval

_CATCH_IN_ALERTS = 5  # with no prices: losing 1% of the catches must spare 5% of the alerts


@dataclass(frozen=True)
class Stricter:
    """A threshold against today's, with every alert worked."""

    threshold: float | None
    alerts_removed: float
    share_removed: float
    catches_lost: float
    share_lost: float
    share_lost_interval: Interval | None
    amount_lost: float | None
    option: Option = field(repr=False)


@dataclass(frozen=True)
class Raising:
    steps: tuple[Stricter, ...]  # from loose to strict
    suggested: Stricter | None  # the one to weigh first, if any spares many alerts for few catches


def raising_of(conditions: Conditions, options: Sequence[Option]) -> Raising | None:
    today = options[0]
    stricter = [o for o in options if o.kind == "threshold" and o.extra_alerts < 0]
    if conditions.misses_known or not stricter:
        return None
    stricter.sort(key=lambda option: -option.extra_alerts)
    steps = tuple(_step(conditions, option, today) for option in stricter)

    def merit(step: Stricter) -> float:
        return step.share_removed - _CATCH_IN_ALERTS * step.share_lost

    noticeable = (step for step in steps if step.share_removed >= NOTICEABLE)
    sound = (step for step in noticeable if merit(step) > 0 and not step.option.few_cases)
    return Raising(steps, max(sound, key=merit, default=None))


def _step(conditions: Conditions, option: Option, today: Option) -> Stricter:
    alerts = option.cases.where(option.cases.today != CLEAR)
    table = alerts.table(option.policy.actions(alerts) != CLEAR)
    lost = conditions.design.share(table.missed, table.caught, (0.0, 0.0), "precision")
    return Stricter(
        threshold=option.threshold,
        alerts_removed=-option.extra_alerts,
        share_removed=-option.extra_alerts / today.outcome.expected.alerts,
        catches_lost=table.missed.weight,
        share_lost=table.missed.weight / table.weighted.events,
        share_lost_interval=lost.interval(),
        amount_lost=None if alerts.sums.amount is None else table.missed.amount,
        option=option,
    )
