"""What a scenario means, once its spelling is settled. Every stage reads its part from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from baserate.core.stats.rates import Counts, OperatingPoint, PartialCounts

Domain = Literal[
    "fraud", "aml", "medical", "spam", "security", "defect", "churn", "moderation", "generic",
]  # fmt: skip
Period = Literal["hour", "day", "week", "month", "quarter", "year"]
TrendPeriod = Literal["day", "week", "month", "quarter", "year"]
Unit = Literal["row", "entity"]
UnscoredAs = Literal["cleared", "left_out"]
QueueOrder = Literal["highest_first", "arrival"]
Unlabelled = Literal["negative", "sampled", "unknown"]
ClaimName = Literal["accuracy", "precision", "sensitivity", "specificity", "npv", "roc_auc"]
# In the report's order: what is particular to the data, then the lessons. Each has a template.
Section = Literal[
    "review",
    "open_month",
    "rules",
    "trend",
    "segments",
    "entities",
    "indeterminate",
    "raising",
    "unknown_misses",
    "rivals",
    "thresholds",
    "segment_thresholds",
    "expected_loss",
    "queue",
    "backtest",
    "costs",
    "net_benefit",
    "curve",
    "calibration",
    "counting",
    "accuracy",
    "sources",
    "fix",
    "second_opinion",
    "fallacy",
    "sweep",
]
Contents = Literal["all", "brief", "summary", "appendix", Section]
Word = Literal[
    "case", "cases", "event", "events", "non_event", "non_events", "alert", "alerts",
    "false_alarm", "false_alarms", "detector", "detectors", "is_event", "are_events",
    "is_non_event", "are_non_events", "condition", "review", "team", "entity", "entities",
]  # fmt: skip

MAX_RULES = 1_000  # in one set


class NamedPoint(NamedTuple):
    name: str
    point: OperatingPoint


@dataclass(frozen=True)
class Columns:
    """Where a detector's output lies in the data. With no score or flag, every row is an alert."""

    score: str | None = None
    threshold: float | None = None
    lower_is_riskier: bool = False
    flag: str | None = None
    flagged: tuple[str, ...] = ()
    block_threshold: float | None = None
    blocked: tuple[str, ...] = ()  # values of the flag
    threshold_by: str | None = None
    thresholds: tuple[tuple[str, float], ...] = ()  # for values of that column, as typed
    unflagged: tuple[str, ...] = ()  # other values are no alert either, but may be renamed ones
    rules: tuple[str, ...] = ()  # 0/1 columns, or patterns of their names
    rule: str | None = None  # the column that names the rules that fired
    indeterminate: tuple[str, ...] = ()

    @property
    def blocks(self) -> bool:
        return bool(self.blocked) or self.block_threshold is not None


@dataclass(frozen=True)
class Detector:
    name: str
    evidence: OperatingPoint | Counts | PartialCounts | Columns
    operating_points: tuple[NamedPoint, ...] = ()
    rounding: tuple[OperatingPoint, ...] | None = None  # the worst and best that stated rates mean


class Claim(NamedTuple):
    """A stated figure, with the decimals it was stated to as a fraction: 99.9% has 3."""

    name: ClaimName
    value: float
    decimals: int


@dataclass(frozen=True)
class Costs:
    """With `by_amount`, a miss costs the case's amount plus `miss`, which is then the fee."""

    false_alarm: float
    miss: float
    review: float = 0.0
    by_amount: bool = False
    currency: str | None = None
    false_block: float = 0.0


@dataclass(frozen=True)
class SecondOpinion:
    """The second stage: stated rates, another detector by position, or else the default."""

    overlap: float | None = None
    point: OperatingPoint | None = None
    detector: int | None = None


class Reviewed(NamedTuple):
    alerts: int
    real: int


@dataclass(frozen=True)
class Limits:
    min_precision: float | None = None
    min_sensitivity: float | None = None
    max_false_positive_rate: float | None = None
    min_specificity: float | None = None
    max_data_age: int | None = None  # days


class DateRange(NamedTuple):
    """Both ends are included; None leaves an end open."""

    start: date | None = None
    end: date | None = None


class Exchange(NamedTuple):
    """What one unit of each currency is worth in that of the costs."""

    column: str | None  # None if the amounts carry their own signs
    rates: Mapping[str, float]


class RowFilter(NamedTuple):
    """Keeps the rows that hold one of these values, as typed."""

    column: str
    values: tuple[str, ...]


class QueryRun(NamedTuple):
    """Stands for a query's rows as a file's hash does for the file's."""

    digest: str  # SHA-256 of its text
    rows: int


class Sample(NamedTuple):
    """A file of cases drawn at random from so many."""

    path: str
    cases: int


class PositivesList(NamedTuple):
    path: str
    id: str
    date: str | None = None
    where: tuple[RowFilter, ...] = ()


@dataclass(frozen=True)
class DataSource:
    """Paths are as typed, relative to `folder`. Label values are text, as typed."""

    folder: Path = Path()
    path: str | None = None
    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    unlabelled: Unlabelled | None = None
    unscored: UnscoredAs | None = None
    only_alerts: bool | None = None  # None: if every row is flagged
    below_the_line: Sample | None = None
    id: str | None = None
    duplicates: Literal["last"] | None = None
    entity: str | None = None
    unit: Unit | None = None
    version: str | None = None
    sampled_by: str | tuple[float, ...] | None = None  # a column, or rising score edges
    positives: tuple[PositivesList, ...] = ()
    count: str | None = None
    weight: str | None = None
    amount: str | None = None
    currency: str | Exchange | None = None
    time: str | None = None
    trend: TrendPeriod | None = None
    window: Literal["all", "latest"] | DateRange | None = None  # None: since the last change
    misses_reported: float | None = None
    labels_mature_after: int | None = None  # days
    segments: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    query: str | None = None
    database: str | None = None  # a name; the URL is in the environment
    timeout: int | None = None  # seconds
    where: tuple[RowFilter, ...] = ()

    @property
    def labels_are_sampled(self) -> bool:
        """Whether the labelled cases stand for the others, among the alerts at least."""
        return self.unlabelled in ("sampled", "unknown")


class Logo(NamedTuple):
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Look:
    """How the report is dressed. Nothing here changes a figure."""

    domain: Domain = "generic"
    words: Mapping[Word, str] = field(default_factory=dict)
    paper: Literal["A4", "Letter"] = "A4"
    accent: str | None = None  # "#rrggbb"
    logo: Logo | None = None
    owner: str | None = None
    note: str | None = None
    sections: tuple[Contents, ...] = ("all",)


@dataclass(frozen=True)
class Email:
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    bcc: tuple[str, ...] = ()
    when: Literal["always", "changed", "breach"] = "always"
    site: str | None = None  # the address at which the output folder is published


@dataclass(frozen=True)
class Scenario:
    title: str
    detectors: tuple[Detector, ...]
    population: float | None = None
    period: Period | None = None
    base_rate: float | None = None
    claims: tuple[Claim, ...] = ()
    costs: Costs | None = None
    capacity: float | None = None
    analysts: float | None = None
    queue: QueueOrder = "highest_first"
    risk_thresholds: tuple[float, ...] = ()  # at which to work out the net benefit
    target_precision: float | None = None
    sweep: tuple[float, ...] = ()
    second_opinion: SecondOpinion = SecondOpinion()
    reviewed: Reviewed | None = None
    limits: Limits = Limits()
    as_of: date | None = None
    data: DataSource | None = None
    look: Look = Look()
    email: Email | None = None
