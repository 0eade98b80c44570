"""The strata within which labelled cases are a random sample."""

from dataclasses import dataclass

import numpy as np

from baserate.core.evidence.batch import Batch, Cases
from baserate.core.inputs import Columns, DataSource
from baserate.errors import refusal
from baserate.tally.sums import Bins

MOST_STRATUM_DAYS = 2_000_000  # each has its own sums, of 50 to 400 bytes


@dataclass(frozen=True)
class Strata:
    """Bands of the audited score, turned so that higher is riskier; or the values of a column."""

    count: int = 1
    edges: tuple[float, ...] = ()

    @classmethod
    def stated(cls, source: DataSource, audited: Columns, cases: Cases) -> "Strata":
        if isinstance(source.sampled_by, str):
            count, days = len(cases.stratum_names), len(cases.days)
            if count * days > MOST_STRATUM_DAYS:
                raise refusal(
                    f"sampled_by: {count:,} strata on each of {days:,} days are more than the "
                    f"limit of {MOST_STRATUM_DAYS:,} in all. Name a coarser column, such as the "
                    "queue, within which the labelled cases are a random sample.",
                    "data",
                    "sampled_by",
                )
            return cls(count)
        sign = -1 if audited.lower_is_riskier else 1
        edges = sorted(sign * edge for edge in source.sampled_by or ())
        return cls(len(edges) + 1, tuple(edges))

    def of(self, batch: Batch) -> Bins | None:
        score = batch.scores[0]
        if not self.edges or score is None:
            return batch.stratum
        with np.errstate(over="ignore"):
            return np.searchsorted(np.array(self.edges, score.dtype), score, side="right")

    def within(self, groups: Bins | None, batch: Batch) -> Bins | None:
        """Each case's bin in a `CellCounter` with these strata."""
        strata = self.of(batch)
        if strata is None or groups is None:
            return groups if strata is None else strata
        return groups * self.count + strata
