"""Whether the detector, and the data, meet the limits the scenario sets, and how surely."""

from dataclasses import dataclass, replace
from datetime import date

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.confusion import ConfusionTable, Rate
from baserate.core.evidence.kinds import AlertsOnly, Evidence, FullTable
from baserate.core.evidence.tally import Tally
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.drift import Drift
from baserate.core.findings.review import Review
from baserate.core.inputs import Scenario
from baserate.core.stats.proportion import Z95_ONE_SIDED
from baserate.core.stats.rates import SLACK, Counts

_RATE_OF: dict[str, Rate] = {
    "min_precision": "precision",
    "min_sensitivity": "sensitivity",
    "max_false_positive_rate": "false_positive_rate",
    "min_specificity": "false_positive_rate",
}


@dataclass(frozen=True)
class LimitCheck:
    """`met` follows the estimate, and is None where that is unknown.

    `proven` is whether the one-sided 95% `bound` agrees with it, and is None without a range.
    """

    limit: float
    value: float | date | None
    met: bool | None
    proven: bool | None = None
    bound: float | None = None
    since: date | None = None  # if it is the recent cases that decide
    at_most: bool = False  # the value is an upper bound
    until: date | None = None  # the last of those recent days, if they are pending

    @property
    def unreported_allowed(self) -> float:
        """The share of misses that may go unreported before the share caught is at its limit."""
        assert isinstance(self.value, float)
        return 1 - (1 / self.value - 1) / (1 / self.limit - 1)


def check_limits(
    conditions: Conditions, detector: DetectorAudit, drift: Drift | None, review: Review | None
) -> dict[str, LimitCheck]:
    checks = {}
    for name, rate in _RATE_OF.items():
        if (limit := getattr(conditions.limits, name)) is None:
            continue
        value = getattr(detector, rate)
        check = _check(name, limit, value, detector.basis, conditions.base_rate)
        if drift and drift.headline == "pooled":
            recent = _check(name, limit, drift.recent.rate(rate), drift.recent, None)
            check = min(check, replace(recent, since=drift.since), key=_standing)
        checks[name] = (
            _as_reviewed(name, check, review) if review and not review.consistent else check
        )
    return checks


def check_data(
    scenario: Scenario, tally: Tally | None, today: date | None
) -> dict[str, LimitCheck]:
    """A list of positives that stopped growing is a breach, though no scenario states it."""
    checks = {}
    if (days := scenario.limits.max_data_age) is not None:
        newest = tally.dates.covered_until if tally and tally.dates else scenario.as_of
        # The date stands in for the age, which would make a new edition every day.
        fresh = None if today is None else newest is not None and (today - newest).days <= days
        checks["max_data_age"] = LimitCheck(days, newest, fresh)
    if tally and tally.checked.labels_stopped:
        checks["labels_arriving"] = LimitCheck(0, tally.checked.labels_stopped, False)
    return checks


def _as_reviewed(name: str, check: LimitCheck, review: Review) -> LimitCheck:
    """Figures that reviewers contradict meet no limit. The reviewers' own decide on precision."""
    if name == "min_precision":
        found = ConfusionTable.of(Counts(review.real, review.alerts - review.real, 0, 0))
        return _check(name, check.limit, review.observed_precision, FullTable(found), None)
    return LimitCheck(check.limit, None, None) if check.met else check


def _check(
    name: str, limit: float, value: float | None, evidence: Evidence, base_rate: float | None
) -> LimitCheck:
    is_least = name.startswith("min")

    def meets(figure: float) -> bool:
        return figure >= limit * (1 - SLACK) if is_least else figure <= limit * (1 + SLACK)

    ends = list(evidence.interval(_RATE_OF[name], base_rate, Z95_ONE_SIDED) or ())
    if not ends and name == "min_sensitivity" and isinstance(evidence, AlertsOnly):
        ends = _caught_at_most(evidence)
    if name == "min_specificity":
        value, ends = None if value is None else 1 - value, [1 - end for end in reversed(ends)]
    if value is None:
        # Unknown cases may leave the figure open, and yet all that it could be on one side.
        sides = set(map(meets, ends))
        return LimitCheck(limit, None, *((sides.pop(), True) if len(sides) == 1 else (None, None)))
    met = meets(value)
    if not ends:
        return LimitCheck(limit, value, met)
    bound = ends[met != is_least]
    by_complaint = isinstance(evidence, FullTable) and evidence.misses_by_complaint
    at_most = by_complaint and name == "min_sensitivity"
    proven = meets(bound) == met and not (met and at_most)
    return LimitCheck(limit, value, met, proven, bound, at_most=at_most)


def _caught_at_most(evidence: AlertsOnly) -> list[float]:
    """The misses that are known cap the sensitivity, however many more there are."""
    if not evidence.table.missed.cases or evidence.alerts.cases:
        return []
    interval = evidence.proportion("sensitivity").interval(Z95_ONE_SIDED)
    return [0.0, interval[1]] if interval else []


def _standing(check: LimitCheck) -> tuple[bool, bool]:
    """Lowest for a sure breach, highest for a limit that is surely met."""
    met = check.met is not False
    return met, bool(check.proven) == met or check.met is None
