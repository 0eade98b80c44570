"""The sampling design: how the rows came about, and so how sure any figure from them can be.

Every interval, test and saving gets its variance here. Weights act through the effective number
of cases on each side of a share, and related rows through a design effect that divides both.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from baserate.core.evidence.clusters import DesignEffects
from baserate.core.evidence.confusion import CELLS_OF, ConfusionTable, Rate, WeightedCount
from baserate.core.stats.arrays import Floats
from baserate.core.stats.proportion import (
    HANDFUL,
    Z95,
    Interval,
    Proportion,
    normal_interval,
    restated_precision_interval,
)
from baserate.core.stats.rates import ratio

# `events_kept`: only non-events were thinned, so no heavy event can have gone unseen.
Weighting = Literal["equal", "events_kept", "unequal"]
Bunching = Literal["caught", "false_alarms", "missed", "events", "cases"]  # the totals
Many = TypeVar("Many", float, Floats)

_MISSED = 2  # its place among the four cells


@dataclass(frozen=True)
class SamplingDesign:
    """The default is a plain random sample of unrelated cases."""

    weighting: Weighting = "equal"
    strata: int | None = None  # of `sampled_by`, within which labelled cases are a random sample
    misses_reported: float | None = None  # the share of misses that come to light
    clustered_by: tuple[Literal["entity", "day"], ...] = ()
    event_entities: int | None = None  # how many entities the events came from
    widened_by: Literal["entity", "day"] | None = None  # if page one's ranges are visibly wider
    effects: DesignEffects = DesignEffects()

    @property
    def design_effects(self) -> dict[str, float]:
        return {f"on_{rate}": getattr(self.effects, rate) for rate in CELLS_OF}

    def proportion(
        self, table: ConfusionTable, rate: Rate, whole: ConfusionTable | None = None
    ) -> Proportion:
        """A rate of the table, which may be a part of a `whole` such as a segment is."""
        (hits, others), unseen = table.sides(rate), self._unseen(table, whole)
        if rate in ("precision", "base_rate"):  # these do not set one stratum against another
            hits, others = replace(hits, settled=0.0), replace(others, settled=0.0)
        # In a class as a whole, only a heavy miss is rare enough to go unseen.
        hit_at, other_at = (side[-1] for side in CELLS_OF[rate])
        heavy_other = 0.0 if rate == "base_rate" and others.weight else unseen[other_at]
        return self.share(hits, others, (unseen[hit_at], heavy_other), rate)

    def share(
        self, hits: WeightedCount, others: WeightedCount, unseen: tuple[float, float], like: Rate
    ) -> Proportion:
        """Of two groups clustered `like` a rate, each allowing for a case of `unseen` weight."""
        hit_unit, other_unit = _unit(hits, unseen[0]), _unit(others, unseen[1])
        fallback, effect = hit_unit or other_unit or 1.0, getattr(self.effects, like)
        hit_unit, other_unit = (hit_unit or fallback) * effect, (other_unit or fallback) * effect
        return Proportion(hits.weight / hit_unit, others.weight / other_unit, hit_unit / other_unit)

    def interval(
        self,
        table: ConfusionTable,
        rate: Rate,
        base_rate: float | None = None,
        z: float = Z95,
        whole: ConfusionTable | None = None,
    ) -> Interval | None:
        """Of a rate where events are as common as `base_rate`, or else as in the table."""
        own = table.rate("base_rate") or 0.0
        if rate == "precision" and base_rate is not None and not math.isclose(own, base_rate):
            s = self.proportion(table, "sensitivity", whole)
            f = self.proportion(table, "false_positive_rate", whole)
            return restated_precision_interval(base_rate, s, f, z)
        return self.proportion(table, rate, whole).interval(z)

    def variance(self, unrelated: Many, *like: Bunching | Rate) -> Many:
        """From what it would be in unrelated rows, which bunch `like` the worst of these."""
        return unrelated * float(max(getattr(self.effects, name) for name in like))

    def alerts_interval(self, alerts: WeightedCount) -> Interval:
        return normal_interval(alerts.weight, self.variance(alerts.squares, "false_alarms"), 0.0)

    def units(self, table: ConfusionTable) -> tuple[float, ...]:
        """What one more case in each cell would weigh."""
        return tuple(map(_unit, table.cells, self._unseen(table)))

    def _unseen(
        self, table: ConfusionTable, whole: ConfusionTable | None = None
    ) -> tuple[float, ...]:
        """For each cell, what a case would weigh that the sample happens to lack."""
        unseen = tuple(self._implied_weight(table, at) for at in range(4))
        if whole is None:
            return unseen
        # A small part may by chance lack the heavy cases that the whole shows there are. Its most
        # numerous cell shows whether the part as such was sampled more or less densely.
        own, overall = table.left_alone, whole.left_alone
        density = own.unit / overall.unit if own.cases >= HANDFUL else 1.0
        events = density if self.weighting == "unequal" else 1.0
        factors = zip(unseen, self.units(whole), (events, density, events, density), strict=True)
        return tuple(max(weight, unit * factor) for weight, unit, factor in factors)

    def _implied_weight(self, table: ConfusionTable, at: int) -> float:
        """Sampling goes by class, by flag or by both, so the other three cells tell."""
        filled = bool(table.cells[at].weight)
        same_class, same_flag, opposite = (table.cells[at ^ flip].unit for flip in (2, 1, 3))
        if self.weighting == "equal" or (self.weighting == "events_kept" and at % 2 == 0):
            reported = self.misses_reported if at == _MISSED else None
            return 0.0 if filled else same_class / (reported or 1.0)
        # Misses are few and lie where sampling is thinnest, so a sample often lacks the heavy ones.
        if filled and at != _MISSED:
            return 0.0
        if same_class and same_flag and opposite:
            return max(same_class * same_flag / opposite, min(same_class, same_flag))
        return 0.0 if filled else max(same_class, same_flag) or opposite


def _unit(group: WeightedCount, unseen: float) -> float:
    """What a case stands for in the variance. A heavier, unseen one counts as one more."""
    own = ratio(group.squares - group.settled, group.weight) or 0.0
    if group.weight and unseen <= group.unit * (1 + 1e-9):
        return own
    return ratio(own * group.weight + unseen**2, group.weight + unseen) or 0.0
