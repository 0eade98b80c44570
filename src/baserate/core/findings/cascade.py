"""Would a second opinion help?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option
from baserate.core.decision.outcome import Outcome, outcome_of
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.inputs import SecondOpinion
from baserate.core.stats.bayes import bayes_update
from baserate.core.stats.rates import OperatingPoint, ratio

_RULES = ("both", "either")
_NEARLY_ALL = 0.95
_HIGH = 0.9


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
    position: int | None
    second: OperatingPoint
    by_overlap: tuple[tuple[float, float], ...]
    needless: bool  # nobody asked, and nearly every alert is surely real already

    @property
    def leading(self) -> Outcome:
        """A measured or stated overlap leads, not the independent figure."""
        return self.measured or self.with_overlap or self.stages[1]

    @property
    def third_adds_little(self) -> bool:
        one, two, three = self.stages
        raised = (two.precision or 0.0) > max(_HIGH, one.precision or 0.0)
        return raised and 0 < three.point.sensitivity < two.point.sensitivity


def second_opinion(
    asked: SecondOpinion,
    conditions: Conditions,
    detectors: Sequence[DetectorAudit],
    tried: Sequence[Option],
) -> Cascade:
    """`tried` holds the ways to combine the two that the data could judge."""
    audited, position = detectors[0], second_detector(asked, detectors)
    first = audited.outcome.point
    second = asked.point or (first if position is None else detectors[position].outcome.point)
    measured, either = (next((o.outcome for o in tried if o.rule == r), None) for r in _RULES)
    p, f = conditions.known_base_rate, first.false_positive_rate
    overlap = None if asked.overlap is None else max(asked.overlap, second.false_positive_rate)

    def both(earlier: OperatingPoint, repeated: float) -> OperatingPoint:
        caught = earlier.sensitivity * second.sensitivity
        return OperatingPoint(caught, earlier.false_positive_rate * repeated)

    twice = both(first, second.false_positive_rate)
    later_stages = (twice, both(twice, second.false_positive_rate))
    caught = (measured.point if measured else twice).sensitivity
    lowest = max(second.false_positive_rate, 1e-9)
    overlaps = [min(lowest + (1 - lowest) * (step / 60) ** 3, 1) for step in range(61)]
    return Cascade(
        source="measured" if measured else "stated" if asked.point or position else "copy",
        name=None if position is None else detectors[position].name,
        stages=(audited.outcome, *(outcome_of(conditions, stage) for stage in later_stages)),
        overlap=overlap,
        with_overlap=None if overlap is None else outcome_of(conditions, both(first, overlap)),
        measured=measured,
        either=either,
        measured_overlap=ratio(measured.point.false_positive_rate, f) if measured else None,
        position=position,
        second=second,
        needless=asked == SecondOpinion()
        and position is None
        and (audited.precision or 0.0) > max(_NEARLY_ALL, conditions.target),
        by_overlap=tuple((each, bayes_update(p, caught, each * f) or 0.0) for each in overlaps),
    )


def second_detector(asked: SecondOpinion, detectors: Sequence[DetectorAudit]) -> int | None:
    """The one asked for, or else the second listed if it is in the data; if it has rates."""
    position = asked.detector
    if position is None and asked.point is None and len(detectors) > 1 and detectors[1].columns:
        position = 1
    if position is None:
        return None
    second = detectors[position]
    return None if None in (second.sensitivity, second.false_positive_rate) else position
