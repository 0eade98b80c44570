"""Phase 5: would a second opinion help?"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from baserate.core.bayes import precision_at
from baserate.core.detectors import DetectorAudit
from baserate.core.inputs import Scenario
from baserate.core.observed import Mass, Observed
from baserate.core.outcome import Outcome, outcome_of
from baserate.core.point import OperatingPoint, ratio
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import Setting
from baserate.core.tally import Pair, Tally


@dataclass(frozen=True)
class Cascade:
    """`overlap` is the share of the first detector's false alarms that the second repeats."""

    source: Literal["copy", "stated", "measured"]
    name: str | None
    stages: tuple[Outcome, ...]
    overlap: float | None
    with_overlap: Outcome | None
    measured: Outcome | None
    either: Outcome | None
    measured_overlap: float | None
    position: int | None = field(metadata=REPORT_ONLY)
    second: OperatingPoint = field(metadata=REPORT_ONLY)
    by_overlap: tuple[tuple[float, float], ...] = field(metadata=REPORT_ONLY)

    @property
    def leading(self) -> Outcome:
        """A measured or stated overlap leads, not the independent figure."""
        return self.measured or self.with_overlap or self.stages[1]


def second_opinion(
    scenario: Scenario, tally: Tally | None, setting: Setting, detectors: Sequence[DetectorAudit]
) -> Cascade:
    asked, audited = scenario.second_opinion, detectors[0]
    position = asked.detector
    if position is None and asked.point is None and tally and 1 in tally.detectors:
        position = 1
    first = audited.outcome.point
    second = asked.point or (first if position is None else detectors[position].outcome.point)
    tallied = tally.detectors.get(position) if tally and position else None
    measured = either = measured_overlap = None
    if tallied and tallied.pair and audited.observed:
        measured, either = _measured(setting, audited.observed, tallied.pair)
        if detectors[position or 0].second_stage_only:
            either = None
        if measured:
            measured_overlap = ratio(measured.false_positive_rate, first.false_positive_rate)
    stages = [first]
    for _ in range(2):
        stages.append(_both(stages[-1], second, 0.0))
    lowest = max(second.false_positive_rate, 1e-9)
    overlaps = [lowest + (1 - lowest) * (step / 60) ** 3 for step in range(61)]
    return Cascade(
        source="measured" if measured else "stated" if asked.point or position else "copy",
        name=None if position is None else detectors[position].name,
        stages=(audited.outcome, *(outcome_of(setting, stage) for stage in stages[1:])),
        overlap=None if asked.overlap is None else max(asked.overlap, second.false_positive_rate),
        with_overlap=None
        if asked.overlap is None
        else outcome_of(setting, _both(first, second, asked.overlap)),
        measured=measured,
        either=either,
        measured_overlap=measured_overlap,
        position=position,
        second=second,
        by_overlap=tuple(
            (overlap, precision_at(setting.base_rate, _both(first, second, min(overlap, 1))) or 0.0)
            for overlap in overlaps
        ),
    )


def _both(first: OperatingPoint, second: OperatingPoint, overlap: float) -> OperatingPoint:
    return OperatingPoint(
        first.sensitivity * second.sensitivity,
        first.false_positive_rate * max(overlap, second.false_positive_rate),
    )


def _measured(
    setting: Setting, audited: Observed, pair: Pair
) -> tuple[Outcome | None, Outcome | None]:
    """Both flag, and either flags. Cases the second did not score are taken to be like the rest."""
    alerts, cleared = pair.among_alerts, pair.among_cleared
    kept = _flagged_again(audited.caught, alerts.caught, alerts.missed)
    repeated = _flagged_again(audited.false_alarms, alerts.false_alarms, alerts.left_alone)
    rescued = _flagged_again(audited.missed, cleared.caught, cleared.missed)
    added = _flagged_again(audited.left_alone, cleared.false_alarms, cleared.left_alone)
    events, non_events = audited.caught + audited.missed, audited.false_alarms + audited.left_alone

    def outcome(caught: Mass, false_alarms: Mass) -> Outcome:
        point = OperatingPoint(
            min(caught.weight / events.weight, 1), min(false_alarms.weight / non_events.weight, 1)
        )
        return outcome_of(setting, point, ratio(caught.amount, events.amount))

    both = outcome(kept, repeated) if kept and repeated else None
    if not (both and rescued and added):
        return both, None
    return both, outcome(audited.caught + rescued, audited.false_alarms + added)


def _flagged_again(group: Mass, flagged: Mass, unflagged: Mass) -> Mass | None:
    scored = flagged.weight + unflagged.weight
    if not scored:
        return None if group.weight else Mass()
    return flagged.scaled(group.weight / scored)
