"""What the prices imply, beyond each option's cost."""

from dataclasses import dataclass

from baserate.core.decision.conditions import Conditions
from baserate.core.stats.rates import ratio


@dataclass(frozen=True)
class Prices:
    currency: str | None
    false_alarm: float
    miss: float | None  # the average, when misses are priced by amount
    review: float
    by_amount: bool
    false_block: float | None  # if the detector blocks


def prices_of(conditions: Conditions) -> Prices | None:
    if (costs := conditions.costs) is None:
        return None
    miss, block = conditions.miss_price, costs.false_block if conditions.blocking else None
    return Prices(costs.currency, costs.false_alarm, miss, costs.review, costs.by_amount, block)


def act_above(prices: Prices) -> float | None:
    """The probability above which acting on a case pays. Above 1, it never does."""
    if prices.miss is None:
        return None
    return ratio(prices.false_alarm + prices.review, prices.false_alarm + prices.miss)
