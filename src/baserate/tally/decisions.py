"""What each detector did with each case."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baserate.core.evidence.batch import BLANK, INDETERMINATE, YES, Batch
from baserate.core.inputs import Columns, DataSource
from baserate.core.stats.arrays import Mask


def counted(batch: Batch) -> Batch:
    """Less the rows that stand for no case, whose dates and scores must not matter."""
    return batch if batch.count is None else batch.where(batch.count > 0)


def decide(batch: Batch, detectors: Sequence[Columns]) -> Batch:
    """Turn scores so that higher is riskier, and give every detector a flag column.

    The flag is BLANK wherever one of the detector's columns is. A detector still waiting for
    its threshold flags nothing.
    """
    scores, flags, unclear = [], [], []
    blocked = batch.blocked
    for columns, score, flag in zip(detectors, batch.scores, batch.flags, strict=True):
        unclear.append(
            np.equal(flag, INDETERMINATE) if flag is not None and columns.indeterminate else None
        )
        if flag is not None and columns.indeterminate:
            flag = np.maximum(flag, np.int8(BLANK))
        if score is None and flag is None:
            flag = np.full(len(batch), YES, np.int8)
        if score is not None:
            sign = -1 if columns.lower_is_riskier else 1
            score = -score if columns.lower_is_riskier else score
            if flag is None and columns.thresholds:
                by_code = np.array([sign * threshold for _, threshold in columns.thresholds])
                flag = _at_or_above(score, by_code[batch.threshold_segment])
            elif flag is None:
                threshold = np.nan if columns.threshold is None else columns.threshold
                flag = _at_or_above(score, sign * threshold)
            if columns.block_threshold is not None:
                blocked = _at_or_above(score, sign * columns.block_threshold).view(np.bool_)
                flag = np.where(blocked, np.int8(YES), flag)
            missing = np.isnan(score)
            if missing.any():
                flag = np.where(missing, np.int8(BLANK), flag)
        scores.append(score)
        flags.append(flag)
    blocked = None if blocked is None else blocked & (flags[0] == YES)
    return replace(
        batch,
        scores=tuple(scores),
        flags=tuple(flags),
        indeterminate=tuple(unclear),
        blocked=blocked,
    )


def flags_of(batch: Batch, detector: int) -> NDArray[np.int8]:
    flags = batch.flags[detector]
    assert flags is not None, "the batch has not been through decide()"
    return flags


def scores_of(batch: Batch, detector: int) -> NDArray[np.floating]:
    scores = batch.scores[detector]
    assert scores is not None
    return scores


def scored(batch: Batch, detector: int = 0) -> Batch:
    """The cases on which the detector gave an answer."""
    return batch.where(flags_of(batch, detector) != BLANK)


def is_unseen(source: DataSource, batch: Batch) -> Mask:
    """Blocked, with no outcome. With only a list of positives, a case not on it has none."""
    assert batch.blocked is not None
    unseen: Mask = batch.blocked & (batch.label == BLANK if source.label else batch.label != YES)
    return unseen


def without_unseen(source: DataSource, batch: Batch) -> Batch:
    return batch if batch.blocked is None else batch.where(~is_unseen(source, batch))


def _at_or_above(score: NDArray[np.floating], threshold: ArrayLike) -> NDArray[np.int8]:
    # In the column's own precision: a float32 0.7 lies below the double 0.7, yet must be flagged.
    with np.errstate(over="ignore"):
        flagged: NDArray[np.bool_] = score >= np.asarray(threshold).astype(score.dtype)
    return flagged.view(np.int8)
