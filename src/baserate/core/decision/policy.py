"""A policy turns each case into an action: clear, review or block."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from baserate.core.evidence.groups import BLOCK, Actions, CaseGroups, Codes
from baserate.core.stats.arrays import Mask

Agreement = Literal["both", "either"]  # which of two detectors must flag


class Policy(Protocol):
    def actions(self, cases: CaseGroups) -> Actions: ...


@dataclass(frozen=True)
class Today:
    def actions(self, cases: CaseGroups) -> Actions:
        return cases.today


@dataclass(frozen=True)
class Flagged:
    """What another detector does as it is set."""

    def actions(self, cases: CaseGroups) -> Actions:
        assert cases.flag is not None
        return cases.flag


@dataclass(frozen=True)
class Blocks:
    """The cases that are stopped with no review: from this bin up, those stopped today, or both."""

    bin: int | None = None
    as_today: bool = False

    def of(self, cases: CaseGroups) -> Mask:
        kept: Mask = (cases.today == BLOCK) & self.as_today
        return kept if self.bin is None else kept | (cases.signal >= self.bin)


@dataclass(frozen=True)
class Threshold:
    """Review from this bin up, or from one bin for each segment."""

    bin: int | tuple[int, ...]
    blocks: Blocks = Blocks()

    def actions(self, cases: CaseGroups) -> Actions:
        bins = self.bin if isinstance(self.bin, int) else np.array(self.bin)[cases.segment]
        reviewed = (cases.signal >= bins).view(np.int8)
        if self.blocks == Blocks():
            return reviewed
        return np.where(self.blocks.of(cases), np.int8(BLOCK), reviewed)


@dataclass(frozen=True)
class OnAuditedScore:
    """A threshold on the audited score, among cases that are grouped by another signal."""

    threshold: Threshold

    def actions(self, cases: CaseGroups) -> Actions:
        return self.threshold.actions(cases.by_audited_score())


@dataclass(frozen=True)
class SecondDetector:
    rule: Agreement
    second: Policy

    def actions(self, cases: CaseGroups) -> Actions:
        flagged = np.minimum(self.second.actions(cases), 1)
        return cases.today * flagged if self.rule == "both" else np.maximum(cases.today, flagged)


def ranks_under(policy: Policy, cases: CaseGroups) -> Codes | None:
    """The score that the team sorts its queue by: the audited one, unless another replaces it."""
    return cases.rank if isinstance(policy, Threshold | Flagged) else cases.today_rank
