"""A confusion table for each day or group of entities, and the design effects that they show."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.confusion import CELLS_OF, RATES, Rate
from baserate.core.stats.arrays import Indices
from baserate.core.stats.clustering import (
    Dispersion,
    WeightSums,
    dispersion_of_share,
    dispersion_of_total,
)
from baserate.core.stats.proportion import Z95

Days = NDArray[np.datetime64]

_TOTALS = {"caught": (0,), "false_alarms": (1,), "missed": (2,), "events": (0, 2)}
_LIKENESS = 4  # clusters that the whole's effect counts for in a part's
DAYS_IN_A_RUN = 8  # so that a month has four


class ClusterTables(WeightSums):
    """Sums by cluster and by cell, the last two axes. Cells are in a `ConfusionTable`'s order."""

    def sums(self, cells: tuple[int, ...]) -> WeightSums:
        return self.map(lambda sums: sums[..., list(cells)].sum(axis=-1))

    def sides(self, rate: Rate) -> tuple[WeightSums, WeightSums]:
        hits, others = CELLS_OF[rate]
        return self.sums(hits), self.sums(others)

    def merged(self, starts: Indices) -> Self:
        """Each run of clusters as one."""
        return self.map(lambda sums: np.add.reduceat(sums, starts, -2))

    def complements(self) -> Self:
        """For each entry of the first axis, the sum of all the others."""
        return self.map(lambda sums: np.maximum(sums.sum(0) - sums, 0))


@dataclass(frozen=True)
class DesignEffects:
    """The factor by which related rows raise the variance of each rate and of each total."""

    precision: float = 1.0
    sensitivity: float = 1.0
    false_positive_rate: float = 1.0
    base_rate: float = 1.0
    caught: float = 1.0
    false_alarms: float = 1.0
    missed: float = 1.0
    events: float = 1.0
    cases: float = 1.0  # the size of the typical case's entity
    ranking: float = 1.0  # of the events' part in the ROC area


def effects_of_entities(groups: ClusterTables) -> DesignEffects:
    """Entities are hashed into groups. That keeps memory fixed, and the variance unbiased."""

    def bunching(cells: tuple[int, ...]) -> Dispersion:
        return dispersion_of_total(groups.sums(cells))

    # Where no entity shows a miss, say, each must be taken to be caught or missed as a whole.
    rates = {
        rate: dispersion_of_share(*groups.sides(rate)).towards(bunching(hits + others).ratio, 1)
        for rate, (hits, others) in CELLS_OF.items()
    }
    totals = {**_TOTALS, "cases": (0, 1, 2, 3)}
    return _effects(rates, {name: bunching(cells) for name, cells in totals.items()})


def effects_of_days(daily: ClusterTables, days: Days, blocks: Days) -> DesignEffects:
    """Days vary about the rate of their block, so that a real change does not pass for noise."""

    def dispersion(hits: tuple[int, ...], others: tuple[int, ...]) -> Dispersion:
        by_day = dispersion_of_share(daily.sums(hits), daily.sums(others), run_starts(blocks))
        by_run = dispersion_of_share(runs.sums(hits), runs.sums(others), run_starts(blocks[starts]))
        # An attack may last for days. Runs of days are few, so only a clear excess counts.
        noise = 2 * np.sqrt(2 / max(float(by_run.degrees), 1e-9))
        return by_run if by_run.ratio > max(float(by_day.ratio), 1) * (1 + noise) else by_day

    def bunching(cells: tuple[int, ...]) -> Dispersion:
        return dispersion(cells, tuple(cell for cell in range(4) if cell not in cells))

    into_month = (days - days.astype("datetime64[M]")).astype(int)
    starts = np.union1d(run_starts(blocks), run_starts(into_month // DAYS_IN_A_RUN))
    runs = daily.merged(starts)
    totals = {name: bunching(cells) for name, cells in _TOTALS.items()}
    priors = {"precision": bunching((0, 1)).ratio, "sensitivity": totals["events"].ratio}
    rates = {rate: dispersion(*CELLS_OF[rate]).towards(priors.get(rate, 1), 1) for rate in RATES}
    return _effects(rates, totals)


def effects_of_parts(
    clusters: Sequence[tuple[ClusterTables, Indices]],
    whole: DesignEffects,
    critical_values: Sequence[float],
) -> list[list[DesignEffects]]:
    """For each critical value, the rates' effects in each part, such as a segment.

    `clusters` holds each kind with the starts of its blocks. A small part is taken to be like the
    whole, and a large one speaks for itself.
    """
    dispersions = [
        [
            dispersion_of_share(*tables.sides(rate), blocks).towards(
                getattr(whole, rate), _LIKENESS
            )
            for rate in RATES
        ]
        for tables, blocks in clusters
    ]
    return [
        [DesignEffects(*part) for part in np.max(effects, axis=0).T.tolist()]
        for z in critical_values
        for effects in [[[each.design_effect(z) for each in kind] for kind in dispersions]]
    ]


def two_way(entities: DesignEffects, days: DesignEffects, both: DesignEffects) -> DesignEffects:
    """The two kinds of cluster add, less what `both` (an entity on a few days) has in each."""

    def combined(name: str) -> float:
        entity, day, shared = (float(getattr(each, name)) for each in (entities, days, both))
        return max(entity, day, entity + day - shared)

    return DesignEffects(**{field.name: combined(field.name) for field in fields(DesignEffects)})


def month_blocks(days: Days, split: np.datetime64 | None = None) -> Days:
    """The first day of each day's block: its month, parted at a known change."""
    blocks = days.astype("datetime64[M]").astype("datetime64[D]")
    return blocks if split is None else np.where(days >= split, np.maximum(blocks, split), blocks)


def run_starts(values: NDArray[Any]) -> Indices:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.r_[True, values[1:] != values[:-1]])


def _effects(rates: dict[Rate, Dispersion], totals: dict[str, Dispersion]) -> DesignEffects:
    named = (*rates.items(), *totals.items())
    return DesignEffects(**{name: float(each.design_effect(Z95)) for name, each in named})
