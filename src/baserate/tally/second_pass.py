"""The second pass: stream the negatives past the positives' scores; count segments and entities."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.tally import DetectorTally, SegmentTally
from baserate.core.inputs import Columns
from baserate.tally.cells import CellCounter
from baserate.tally.clusters import GROUPS, entity_group, entity_run_group
from baserate.tally.first_pass import FirstPass
from baserate.tally.pairs import PairCounter, PairSums
from baserate.tally.sampling import design_of
from baserate.tally.scope import Scope
from baserate.tally.scores import Negatives, ScoreCounter
from baserate.tally.segments import SegmentCounter, SegmentSums
from baserate.tally.sums import Bins


class _Partial(NamedTuple):
    scores: Negatives | None
    rivals: tuple[PairSums, ...]
    segments: tuple[SegmentSums, ...]
    entities: tuple[CellCounter, ...]


def second_pass(
    gathered: FirstPass,
    scope: Scope,
    columns: Sequence[Columns],
    segments: Sequence[SegmentCounter],
    risks: Sequence[float],
) -> tuple[list[DetectorTally], list[SegmentTally], SamplingDesign]:
    positives, audited = scope.audited(gathered.positives), columns[0]
    scores = ScoreCounter(0, audited.lower_is_riskier, positives, risks) if audited.score else None
    rivals = [
        PairCounter(at, columns, positives, scores, gathered.has_gaps[at], risks)
        for at in range(1, len(columns))
    ]
    sums = gathered.scored.run(partial(_count, scope, scores, rivals, segments))
    tallied = scores.finish(sums.scores) if scores and sums.scores else None
    threshold = None if audited.flag else audited.threshold
    first = DetectorTally(scope.headline.table, threshold, tallied)
    others = [each.finish(own, tallied) for each, own in zip(rivals, sums.rivals, strict=True)]
    by_segment = [each.finish(own) for each, own in zip(segments, sums.segments, strict=True)]
    return [first, *others], by_segment, design_of(scope, positives, tallied, sums.entities)


def _count(
    scope: Scope,
    scores: ScoreCounter | None,
    rivals: Sequence[PairCounter],
    segments: Sequence[SegmentCounter],
    batches: Iterator[Batch],
) -> _Partial:
    groupings: list[Callable[[Batch], Bins]] = []
    if scope.source.entity:
        groupings = [entity_group, entity_run_group] if scope.source.time else [entity_group]
    sums = _Partial(
        scores.empty() if scores else None,
        tuple(rival.empty() for rival in rivals),
        tuple(segment.empty() for segment in segments),
        tuple(CellCounter(GROUPS, scope.weighted) for _ in groupings),
    )
    for scored in batches if any(sums) else ():
        batch = scope.audited(scored)
        weighed = scope.weighed(scored) if segments else scored
        for column, counter in enumerate(segments):
            counter.add(sums.segments[column], column, weighed, batch)
        for groups, group_of in zip(sums.entities, groupings, strict=True):
            groups.add(group_of(batch), batch)
        slim = Batch(batch.label, batch.scores, batch.flags, batch.count, batch.weight)
        negatives = slim.where(scope.is_negative(batch))
        placed = scores.add_negatives(sums.scores, negatives) if scores and sums.scores else None
        for rival, own in zip(rivals, sums.rivals, strict=True):
            rival.add_negatives(own, negatives, placed)
    return sums
