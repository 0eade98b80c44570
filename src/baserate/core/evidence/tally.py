"""Everything the audit needs from a table of cases, in a size that follows the positives."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from baserate.core.calendar import Hole, Span, periods_in
from baserate.core.evidence.checked import Checked
from baserate.core.evidence.clusters import ClusterTables, Days
from baserate.core.evidence.confusion import BinSums, ConfusionTable, WeightedCount
from baserate.core.evidence.entities import EntityTally
from baserate.core.evidence.firings import Firings
from baserate.core.evidence.groups import CaseGroups
from baserate.core.evidence.kinds import AlertsOnly, FullTable, UnknownCells
from baserate.core.evidence.pair import Pair
from baserate.core.evidence.pending import LabelDelay, PendingTally
from baserate.core.evidence.scores import ScoreTally
from baserate.core.evidence.stability import Shift
from baserate.core.inputs import Period
from baserate.core.stats.arrays import Floats
from baserate.core.stats.rates import ratio

_FEW_UNCHECKED = 0.1  # of the other alerts: so few with no outcome only widen the ranges


@dataclass(frozen=True)
class Indeterminate:
    """The cases with no clear result. If none has a label, they are both events and non-events."""

    cases: float = 0.0
    events: WeightedCount = WeightedCount()
    non_events: WeightedCount = WeightedCount()


@dataclass(frozen=True)
class RuleTally:
    """A bin for each combination of rules, and again for those that the detector `beside` flags."""

    firings: Firings
    beside: int | None
    events: BinSums
    non_events: BinSums
    raised: Floats  # by rule: its alerts, labelled or not


@dataclass(frozen=True)
class DetectorTally:
    observed: ConfusionTable
    threshold: float | None
    scores: ScoreTally | None
    pair: Pair | None = None
    rules: RuleTally | None = None
    indeterminate: Indeterminate = Indeterminate()
    groups: CaseGroups | None = None  # if a queue, a choice or related cases call for them


@dataclass(frozen=True)
class Rows:
    """Cases, not lines: a row with a `count` is that many."""

    read: int
    duplicates: int
    stray_dates: int
    no_score: int
    indeterminate: int
    no_date: int
    pending: int
    outside_window: int
    unlabelled: int
    blocked_unlabelled: int
    audited: int
    listed_ids: int | None
    unmatched_ids: int | None


@dataclass(frozen=True)
class PeriodTally:
    """The cases of one period."""

    span: Span
    evidence: FullTable
    unchecked_alerts: WeightedCount  # alerts that no labelled case stands for


@dataclass(frozen=True)
class ShiftTally:
    """A change in the detector, with the cases on either side of it."""

    shift: Shift
    before: FullTable
    after: FullTable


@dataclass(frozen=True)
class SegmentTally:
    """One column. The cluster tables have an entry for each of `names`, audited or not."""

    audited: Mapping[str, ConfusionTable]
    names: tuple[str, ...]
    starts: Days  # of the runs into which the mature days are cut
    by_run: ClusterTables
    by_entity: ClusterTables | None


@dataclass(frozen=True)
class VersionChange:
    start: date
    version: str


@dataclass(frozen=True)
class Versions:
    """The version audited, its first day, and each day on which another took over."""

    audited: str
    since: date
    changes: tuple[VersionChange, ...]
    other: str | None = None  # that still runs beside it, or else that it replaced
    other_share: float | None = None  # of the last week's cases, if it still runs

    def in_force(self, day: date) -> str | None:
        """None before the first change."""
        return next((each.version for each in reversed(self.changes) if each.start <= day), None)

    @property
    def successor(self) -> VersionChange | None:
        """The version now in force, if it came in too late to be audited."""
        return next((last for last in self.changes[-1:] if last.version != self.audited), None)


@dataclass(frozen=True)
class Dates:
    """The data's newest day, the last day with mature labels, and the days audited."""

    newest: date
    mature_until: date | None
    first: date
    last: date
    covered_until: date  # later than `newest` if a date stands for its whole week or month
    holes: tuple[Hole, ...] = ()

    def periods(self, period: Period) -> float:
        """How many periods' traffic the audited days hold."""
        return periods_in(self.first, self.last, period, self.holes)


@dataclass(frozen=True)
class SampleTally:
    """The band just under the threshold, as if it were flagged, scaled up from a sample of it."""

    start: float | None  # its least risky score
    evidence: FullTable


@dataclass(frozen=True)
class Tally:
    """`detectors` is keyed by position in the scenario. Weights include any review correction."""

    evidence: FullTable  # on the audited detector
    only_alerts: bool  # the data holds no other case
    detectors: Mapping[int, DetectorTally]
    rows: Rows
    share_of_traffic: float  # on the days audited, that the audited version scored
    unflagged: float  # how many cases the audited detector left alone, labelled or not
    dates: Dates | None
    versions: Versions | None
    shift: ShiftTally | None
    segments: Mapping[str, SegmentTally]
    trend: tuple[PeriodTally, ...]
    workload: tuple[PeriodTally, ...]  # by the period in which capacity is stated
    checked: Checked
    label_delay: LabelDelay | None
    pending: PendingTally | None
    unseen_blocks: WeightedCount = WeightedCount()  # blocked, and so with no outcome
    entities: EntityTally | None = None
    below_the_line: SampleTally | None = None
    expected_loss: CaseGroups | None = None  # the cases by score times amount
    threshold_segments: tuple[str, ...] = ()  # the values of `threshold_by`, by code
    thresholds_by_segment: tuple[tuple[str, float], ...] = ()  # those in use, if there are any
    backtest: tuple[Span, ...] = ()
    other_version: FullTable | None = None  # the mature cases of `versions.other`

    @property
    def weight(self) -> float:
        """The cases that those audited stand for."""
        return self.evidence.table.weighted.cases

    @property
    def share_of_rows(self) -> float:
        """Of all the data, that which lies on the days audited."""
        rows = self.rows
        others = rows.pending + rows.outside_window + rows.no_date
        return 1 - others / (rows.read - rows.duplicates)

    @property
    def misses_known(self) -> bool:
        return not isinstance(self.evidence, AlertsOnly)

    @property
    def unchecked_alerts(self) -> float:
        """Unblocked alerts that no labelled one stands for, if there are too many to pass over."""
        evidence = self.evidence
        if not isinstance(evidence, UnknownCells) or evidence.knows("precision"):
            return 0.0
        unchecked = evidence.alerts.weight - self.unseen_blocks.weight
        if unchecked <= _FEW_UNCHECKED * evidence.table.weighted.alerts:
            return 0.0
        return float(round(evidence.alerts.cases - self.unseen_blocks.cases))

    def is_second_stage(self, position: int) -> bool:
        """Whether a detector saw few of the cleared cases, and a far larger share of the alerts."""
        pair = self.detectors[position].pair
        if pair is None:
            return False
        audited = self.detectors[0].observed.weighted
        of_cleared = ratio(pair.among_cleared.weighted.cases, audited.cleared)
        of_alerts = ratio(pair.among_alerts.weighted.cases, audited.alerts) or 0.0
        return of_cleared is not None and of_cleared <= of_alerts / 2
