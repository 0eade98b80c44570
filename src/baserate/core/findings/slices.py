"""The rates of some cases: what a segment, a period and the entities have in common."""

from dataclasses import dataclass, field

from baserate.core.evidence.confusion import RATES, ConfusionTable
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.kinds import FullTable
from baserate.core.findings.detectors import RateIntervals
from baserate.core.stats.rates import Counts, PartialCounts


@dataclass(frozen=True, kw_only=True)
class Slice:
    counts: Counts | PartialCounts | None = None
    precision: float | None = None
    sensitivity: float | None = None
    false_positive_rate: float | None = None
    base_rate: float | None = None
    intervals: RateIntervals = field(default_factory=RateIntervals)
    observed: ConfusionTable = field(default_factory=ConfusionTable)
    design: SamplingDesign = SamplingDesign()


def slice_of(evidence: FullTable) -> Slice:
    """From evidence that is already restated."""
    ranges = {rate: evidence.interval(rate) for rate in RATES[:3] if evidence.knows(rate)}
    return Slice(
        **{rate: evidence.rate(rate) for rate in RATES},
        counts=evidence.counts,
        intervals=RateIntervals(**ranges),
        observed=evidence.table,
        design=evidence.design,
    )
