"""Cases with no score, and scores that are not what they seem."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import BLANK, NO, YES, Batch
from baserate.core.evidence.checked import Unscored
from baserate.core.inputs import Unlabelled
from baserate.core.stats.arrays import Floats
from baserate.errors import refusal
from baserate.reading.checks.data import Data, unscored_in
from baserate.values.spelling import quoted

_FEWEST_EVENTS = 3
_TIMES_AS_OFTEN = 1.25
_DEVIANCE = 10.8  # chance exceeds it, in this direction, once in 2,000
_ENOUGH_SCORES = 50


def unscored_cases(data: Data) -> None:
    """Leaving them out flatters the detector if they are more often events than the rest."""
    if not data.summary.unscored_rows:
        return
    totals, any_cleared = data.batches.total(partial(_by_scoring, data.source.unlabelled))
    (cases, known, events), (scored, known_scored, events_scored) = totals.tolist()
    if not cases or not scored:
        return
    detector, meaning = data.detectors[0], data.source.unscored
    column = quoted(detector.score or detector.flag)
    cure = (
        "If they went through unchecked, write unscored: cleared under data, and their events "
        "count as misses. If they were never this detector's job, write unscored: left_out."
    )
    found = data.first(unscored_in)
    if meaning is None and found and _more_often(events, known, events_scored, known_scored):
        raise refusal(
            f"column {column} is blank for {cases:,} cases, and {events:,} of these are events: "
            f"{events / known:.1%}, against {events_scored / known_scored:.1%} of the rest. {cure}",
            place=found[0],
        )
    if meaning is None and found and not any_cleared and cases > scored:
        raise refusal(
            f"column {quoted(detector.flag)} is blank for {cases:,} cases, and marks every other "
            f"one as an alert. {cure}",
            place=found[0],
        )
    data.note(unscored=Unscored(cases, events, cleared=meaning == "cleared"))
    if meaning == "cleared":
        safest = _safest_score(data)
        data.mend(lambda batch: _cleared(batch, safest))


def _by_scoring(unlabelled: Unlabelled | None, batch: Batch) -> tuple[NDArray[np.int64], bool]:
    """Unscored and scored: the cases, those labelled and the events. And whether any is cleared."""
    unscored = unscored_in(batch)
    labelled = (batch.label != BLANK) | (unlabelled == "negative")
    totals = [
        [batch.cases(rows & each) for each in (rows, labelled, batch.label == YES)]
        for rows in (unscored, ~unscored)
    ]
    return np.array(totals), batch.flags[0] is None or NO in batch.flags[0]


def _more_often(events: int, cases: int, other_events: int, other_cases: int) -> bool:
    """By the likelihood ratio of the two-by-two table, and by enough to matter."""
    if events < _FEWEST_EVENTS or events * other_cases <= _TIMES_AS_OFTEN * other_events * cases:
        return False
    share = (events + other_events) / (cases + other_cases)
    cells = [
        (seen, size * expected)
        for hits, size in ((events, cases), (other_events, other_cases))
        for seen, expected in ((hits, share), (size - hits, 1 - share))
    ]
    return 2 * sum(seen * math.log(seen / due) for seen, due in cells if seen) > _DEVIANCE


def _safest_score(data: Data) -> float:
    """Below every threshold, and still a probability if the other scores are."""
    detector = data.detectors[0]
    probabilities = not data.batches.total(
        lambda batch: (score := batch.scores[0]) is not None and ((score < 0) | (score > 1)).any()
    )
    stated = [detector.threshold, *(threshold for _, threshold in detector.thresholds)]
    thresholds = np.array([each for each in stated if each is not None])
    if detector.lower_is_riskier:
        return 1.0 if probabilities and all(thresholds < 1) else math.inf
    return 0.0 if probabilities and all(thresholds > 0) else -math.inf


def _cleared(batch: Batch, safest: float) -> Batch:
    score, flag = batch.scores[0], batch.flags[0]
    if score is not None:
        score = np.where(np.isnan(score), score.dtype.type(safest), score)
    if flag is not None:
        flag = np.where(flag == BLANK, np.int8(NO), flag)
    return replace(batch, scores=(score, *batch.scores[1:]), flags=(flag, *batch.flags[1:]))


def confidence_as_score(data: Data) -> None:
    """The confidence in the predicted class runs from a half to 1, and is high for non-events."""
    suspects = [
        detector.score
        for at, detector in enumerate(data.detectors)
        if detector.score and not detector.lower_is_riskier and _is_confidence(data, at)
    ]
    data.note(confidence_scores=tuple(dict.fromkeys(suspects)))


def _is_confidence(data: Data, at: int) -> bool:
    ends, sums = data.as_read.run(partial(_while_confident, at))
    lowest, highest = np.fmin.reduce(ends), np.fmax.reduce(ends)
    if not _may_be_confidence(lowest, highest):
        return False
    if not sums[0, 0] or sums[1, 0] < _ENOUGH_SCORES:
        return False
    scale = 100 if highest > 1 else 1
    of_events, of_others = sums[:, 1] / sums[:, 0] / scale
    # In an export of alerts the scores start at a half too, but events score higher.
    return bool(lowest / scale < 0.65 and of_others > 0.8 and of_others > of_events)


def _while_confident(at: int, batches: Iterator[Batch]) -> tuple[list[float], Floats]:
    """The lowest and highest score. For events and for the rest: the cases, and their scores."""
    lowest = highest = math.nan
    sums = np.zeros((2, 2))
    for batch in batches:
        score = batch.scores[at]
        assert score is not None
        lowest = np.fmin(lowest, np.fmin.reduce(score))
        highest = np.fmax(highest, np.fmax.reduce(score))
        if not _may_be_confidence(lowest, highest):
            break
        count = np.ones(len(batch)) if batch.count is None else batch.count
        for side, rows in enumerate((batch.label == YES, batch.label != YES)):
            rows &= ~np.isnan(score)
            sums[side] += count[rows].sum(), count[rows] @ score[rows]
    return [lowest, highest], sums


def _may_be_confidence(lowest: float, highest: float) -> bool:
    return not (lowest < 0.5 or highest > 100 or (highest > 1 and lowest < 50))
