"""A sample from below the line must lie below it, and have been checked."""

import numpy as np

from baserate.core.evidence.batch import BLANK, Batch
from baserate.core.stats.arrays import Mask
from baserate.errors import refusal
from baserate.reading.checks.data import Data
from baserate.values.spelling import quoted


def sample_below_the_line(data: Data) -> None:
    detector = data.detectors[0]

    def flagged(batch: Batch) -> Mask:
        score, threshold = batch.scores[0], detector.threshold
        if score is None or threshold is None:
            return np.zeros(len(batch), np.bool_)
        cut = score.dtype.type(threshold)
        return score <= cut if detector.lower_is_riskier else score >= cut

    if found := data.first(flagged):
        place, row = found
        raise refusal(
            f"{quoted(detector.score)} is {np.asarray(row.scores[0])[0]:,g}, which the threshold "
            f"of {detector.threshold:,g} flags, but below_the_line is a sample of cases that were "
            "not flagged. Take the alerts out of it, or correct the threshold.",
            place=place,
        )
    # A blank that a later row with the same id has filled is none.
    blanks = data.batches.total(lambda batch: batch.cases(batch.label == BLANK))
    is_unfinished = blanks and data.source.unlabelled != "negative"
    if is_unfinished and (found := data.first(lambda b: b.label == BLANK)):
        raise refusal(
            f"{quoted(data.source.label)} gives no outcome, but every case in the below_the_line "
            "sample needs one, or it is no longer random. Finish checking the sample.",
            place=found[0],
        )
