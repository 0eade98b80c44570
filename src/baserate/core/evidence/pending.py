"""What is known of the cases whose labels are not all in, and of how long labels take."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from baserate.core.calendar import Span
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.inputs import TrendPeriod
from baserate.core.stats.clustering import WeightSums

Unmeasured = Literal["few_labels", "short_history"]
NoEstimate = (
    Literal["undated", "sampled", "unknown", "labels_stopped", "delay_changed"]
    | Literal["unreviewed", "too_early", "labels_behind"]  # of one period
    | Unmeasured
)

CLEARED_BINS, ALERT_BINS = 10, 5  # of score, in this order and the safest first


@dataclass(frozen=True)
class LabelDelay:
    """As measured on `labels` dated labels. If it is `unmeasured`, the wait is a least value."""

    median_days: int | None
    mature_after_days: int | None
    wait_days: int  # that which the audit uses
    stated_days: int | None
    labels: int
    unmeasured: Unmeasured | None
    shares: tuple[float, ...]  # of the labels that are in after 0, 1, 2 ... days

    @property
    def corrected(self) -> bool:
        return self.stated_days is not None and self.wait_days > self.stated_days

    @property
    def none_mature(self) -> bool:
        """Whether even the audited cases may well lack labels, with no stated wait to go by."""
        return self.unmeasured == "short_history" and self.wait_days != self.stated_days


class LateLabels(NamedTuple):
    """Events that a dated list has named so far, and the share of them all that this should be."""

    seen: WeightedCount
    share: float = 1.0
    variance: float = 0.0  # of the share's logarithm
    other_share: float | None = None  # if the delay looks to have changed, though not surely


@dataclass(frozen=True)
class Intake:
    """The cases of some days, with the labels that are in so far."""

    span: Span
    flagged: WeightedCount
    blocked: WeightedCount  # of those, which need no review
    alerts: WeightedCount  # those flagged, less any that were blocked and can get no label
    cleared: WeightedCount
    reviewed: float  # the share of the alerts that a label calls real or false
    caught_at_once: WeightedCount
    missed_at_once: WeightedCount
    caught_late: LateLabels
    missed_late: LateLabels
    scores: WeightSums  # by bin


@dataclass(frozen=True)
class PendingTally:
    """`watched` are the runs of days that are tested for news: months, or else four weeks."""

    period: TrendPeriod
    usual: Intake  # the headline's cases
    periods: tuple[Intake, ...]
    watched: tuple[Intake, ...]
    settled: tuple[Intake, ...]  # the latest periods that are mature
    no_estimate: NoEstimate | None
    alerts_settled: bool  # by their review, so that precision waits for no list
    segments: Mapping[tuple[str, str], tuple[WeightSums, WeightSums]]  # usual, and recent
