"""Settle the sampling design, once: from what the scenario states and what the rows show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.clusters import (
    DesignEffects,
    effects_of_days,
    effects_of_entities,
    month_blocks,
    two_way,
)
from baserate.core.evidence.confusion import ConfusionTable, WeightedCount
from baserate.core.evidence.design import SamplingDesign, Weighting
from baserate.core.evidence.scores import ScoreTally
from baserate.core.stats.clustering import WeightSums, dispersion_of_total
from baserate.core.stats.proportion import Z95
from baserate.tally.cells import CellCounter
from baserate.tally.clusters import GROUPS, cluster_keys, groups_of
from baserate.tally.decisions import scores_of
from baserate.tally.scope import Scope
from baserate.tally.scores import placements_of_events
from baserate.tally.sums import times, weights_of

_TELLING = 5  # light misses where heavy ones were due; chance gives that less than 1% of the time
_NEARLY_ALL = 0.9
_VISIBLE = 1.6  # a design effect that widens a range by a quarter, and is seldom chance


def design_of(
    scope: Scope, positives: Batch, scores: ScoreTally | None, entities: Sequence[CellCounter]
) -> SamplingDesign:
    """`positives` are the audited events; `entities` counts by entity, then by entity and day."""
    source = scope.source
    design = SamplingDesign(
        weighting=_weighting(scope, positives, scores),
        strata=scope.strata.count if source.sampled_by else None,
        misses_reported=source.misses_reported,
    )
    by_entity = [effects_of_entities(counter.tables(source.unlabelled)) for counter in entities]
    effects = by_entity[0] if by_entity else DesignEffects()
    if positives.entity is not None:
        count = len(np.unique(positives.entity))
        design = replace(design, clustered_by=("entity",), event_entities=count)
    if history := scope.history:
        since = np.datetime64(history.shift.since) if history.shift else None
        blocks = month_blocks(history.days, since)
        if len(np.unique(blocks)) < len(blocks):  # else no two days can be compared
            by_day = effects_of_days(history.tables, history.days, blocks)
            effects = two_way(effects, by_day, by_entity[1]) if by_entity else by_day
            design = replace(design, clustered_by=(*design.clustered_by, "day"))
    ranking = effects.sensitivity
    if design.clustered_by and scores and scores.has_both_classes:
        by_day_too = "day" in design.clustered_by
        ranking = max(ranking, *_ranking_effects(positives, scores, by_day_too))
    if by_entity and _widens(by_entity[0], scope):
        design = replace(design, widened_by="entity")
    elif "day" in design.clustered_by and _widens(effects, scope):
        design = replace(design, widened_by="day")
    return replace(design, effects=replace(effects, ranking=ranking))


def _widens(effects: DesignEffects, scope: Scope) -> bool:
    return (
        max(effects.precision, effects.sensitivity if scope.headline.misses_known else 1)
        >= _VISIBLE
    )


def _ranking_effects(positives: Batch, scores: ScoreTally, by_day: bool) -> list[float]:
    """How far the events of one cluster rank alike, for each kind of cluster."""
    weight, squares = weights_of(positives)
    placed = placements_of_events(scores, scores_of(positives, 0))
    gaps = placed - np.average(placed, weights=weight)
    effects = []
    for keys in cluster_keys(positives if by_day else replace(positives, day=None)):
        groups = groups_of(keys, GROUPS)
        terms = times(gaps, weight), times(gaps**2, squares)
        sums = WeightSums(*(np.bincount(groups, each, GROUPS).astype(float) for each in terms))
        effects.append(float(dispersion_of_total(sums).design_effect(Z95)))
    return effects


def _weighting(scope: Scope, positives: Batch, scores: ScoreTally | None) -> Weighting:
    """Exports often keep each known event and thin only the rest.

    Intervals otherwise allow for a heavy event that the sample happens to lack, which would widen
    them tenfold. It shows in that no event weighs what many would, sampled like the non-events.
    """
    if scope.source.labels_are_sampled:
        return "unequal"
    if scope.source.weight is None or positives.weight is None:
        return "equal"
    heaviest = float(positives.weight.max(initial=0.0))
    kept = heaviest and _heavy_misses_due(scope.headline.table, scores, heaviest) >= _TELLING
    return "events_kept" if kept else "unequal"


def _heavy_misses_due(table: ConfusionTable, scores: ScoreTally | None, heaviest: float) -> float:
    """How many misses would weigh more, had they been sampled like the non-events around them."""
    misses = table.missed.cases
    if scores is None or not misses:
        # Sampling may follow a score that is not given, so only one weight for all will tell.
        heavier = _share_heavier(table.left_alone, heaviest)
        return misses * heavier if heavier > _NEARLY_ALL else 0.0
    from_lowest_event = slice(int(np.flatnonzero(scores.positives.cases)[0]), None)
    return misses * _share_heavier(scores.left_alone(from_lowest_event), heaviest)


def _share_heavier(cases: WeightedCount, weight: float) -> float:
    """At least this share of the cases weighs more, by the Cauchy-Schwarz inequality."""
    excess = cases.weight - cases.cases * weight
    squared_excess = cases.squares - 2 * weight * cases.weight + cases.cases * weight**2
    if excess <= 1e-6 * cases.weight or squared_excess <= 0:
        return 0.0
    return excess**2 / (cases.cases * squared_excess)
