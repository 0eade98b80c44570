"""Phases 2 and 3 for each detector: how many alerts, how many are real, and how sure that is."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from baserate.core.bayes import natural_frequencies, total_probability
from baserate.core.inputs import Columns, Scenario
from baserate.core.observed import Observed
from baserate.core.outcome import Outcome, outcome_of
from baserate.core.point import Counts, ratio
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import Setting, observed_of, point_of
from baserate.core.tally import DetectorTally, Tally
from baserate.core.uncertainty import Interval, restated_precision_interval

if TYPE_CHECKING:
    from baserate.core.calibration import Calibration
    from baserate.core.curve import Cheapest, Sketch


@dataclass(frozen=True)
class Intervals:
    sensitivity: Interval | None = None
    false_positive_rate: Interval | None = None
    precision: Interval | None = None
    roc_auc: Interval | None = None


@dataclass(frozen=True)
class Frequencies:
    true_positives: float | None
    false_positives: float | None
    false_negatives: float | None
    true_negatives: float | None


@dataclass(frozen=True)
class Amounts:
    caught: float
    missed: float | None


@dataclass(frozen=True)
class DetectorAudit:
    name: str
    evidence: Literal["stated", "counts", "data"]
    threshold: float | None
    threshold_picked: bool
    sensitivity: float | None
    false_positive_rate: float | None
    accuracy: float | None
    flag_rate: float | None
    precision: float | None
    negative_predictive_value: float | None
    f1: float | None
    positive_likelihood_ratio: float | None
    negative_likelihood_ratio: float | None
    cost: float | None
    counts: Counts | None
    frequencies: Frequencies | None
    intervals: Intervals
    amounts: Amounts | None
    outcome: Outcome = field(metadata=REPORT_ONLY)
    observed: Observed | None = field(metadata=REPORT_ONLY)
    columns: Columns | None = field(metadata=REPORT_ONLY)
    # It saw only the audited detector's alerts, so its rates describe those and no population.
    second_stage_only: bool = False
    roc_auc: float | None = None
    average_precision: float | None = None
    cheapest: Cheapest | None = None
    calibration: Calibration | None = None
    sketch: Sketch | None = field(default=None, metadata=REPORT_ONLY)


def audit_detector(
    scenario: Scenario, tally: Tally | None, setting: Setting, position: int
) -> DetectorAudit:
    detector = scenario.detectors[position]
    columns = detector.evidence if isinstance(detector.evidence, Columns) else None
    observed = observed_of(scenario, tally, position)
    tallied = tally.detectors.get(position) if tally else None
    second_stage_only = bool(tally and tallied and _sees_only_alerts(tally, tallied))
    if second_stage_only and observed and tally:
        setting = _among_its_own_cases(setting, tally.detectors[0].observed, observed)
    point = point_of(scenario, tally, position)
    outcome = outcome_of(setting, point, amount_share(observed) if observed else None)
    expected, s, f = outcome.expected, point.sensitivity, point.false_positive_rate
    seen = observed.counts if observed else expected
    has_amounts = bool(columns and scenario.data and scenario.data.amount)
    result = DetectorAudit(
        name=detector.name,
        evidence="data" if columns else "counts" if observed else "stated",
        threshold=tallied.threshold if tallied else None,
        threshold_picked=bool(columns and columns.flag is None and columns.threshold is None),
        sensitivity=s if seen.events else None,
        false_positive_rate=f if seen.non_events else None,
        accuracy=(expected.true_positives + expected.true_negatives) / expected.cases,
        flag_rate=total_probability(setting.base_rate, s, f),
        precision=outcome.precision,
        negative_predictive_value=ratio(expected.true_negatives, expected.cleared),
        f1=ratio(2 * expected.true_positives, expected.alerts + expected.events),
        positive_likelihood_ratio=ratio(s, f) if seen.events else None,
        negative_likelihood_ratio=ratio(1 - s, 1 - f) if seen.events and seen.non_events else None,
        cost=outcome.cost,
        counts=observed.counts if observed else None,
        frequencies=Frequencies(
            *vars(natural_frequencies(setting.population, setting.base_rate, s, f)).values()
        ),
        intervals=_intervals(setting, observed) if observed else Intervals(),
        amounts=Amounts(observed.caught.amount, observed.missed.amount)
        if observed and has_amounts
        else None,
        outcome=outcome,
        observed=observed,
        columns=columns,
    )
    if not setting.misses_known:
        return _with_misses_unknown(result) if position == 0 else _with_nothing_known(result)
    if second_stage_only:
        return replace(result, second_stage_only=True, cost=None, frequencies=None)
    return result


def amount_share(observed: Observed) -> float | None:
    return ratio(observed.caught.amount, observed.caught.amount + observed.missed.amount)


def _sees_only_alerts(tally: Tally, tallied: DetectorTally) -> bool:
    """A second stage scores few of the cleared cases, if any, and a far larger share of alerts."""
    if tallied.pair is None:
        return False
    audited = tally.detectors[0].observed.weighted
    of_cleared = ratio(tallied.pair.among_cleared.weighted.cases, audited.cleared)
    of_alerts = ratio(tallied.pair.among_alerts.weighted.cases, audited.alerts) or 0.0
    return of_cleared is not None and of_cleared <= of_alerts / 2


def _among_its_own_cases(setting: Setting, audited: Observed, own: Observed) -> Setting:
    seen = own.reweighted(*audited.class_factors(setting.population, setting.base_rate)).weighted
    return replace(setting, base_rate=ratio(seen.events, seen.cases) or 0.0)


def _intervals(setting: Setting, observed: Observed) -> Intervals:
    sensitivity, false_positive_rate = observed.sensitivity, observed.false_positive_rate
    precision = observed.precision.interval()
    if not math.isclose(observed.base_rate.value or 0.0, setting.base_rate):
        precision = restated_precision_interval(setting.base_rate, sensitivity, false_positive_rate)
    return Intervals(sensitivity.interval(), false_positive_rate.interval(), precision)


def _with_misses_unknown(result: DetectorAudit) -> DetectorAudit:
    """Only alerts were checked: whatever needs the other cases' labels is unknown."""
    return replace(
        result,
        sensitivity=None,
        false_positive_rate=None,
        accuracy=None,
        negative_predictive_value=None,
        f1=None,
        positive_likelihood_ratio=None,
        negative_likelihood_ratio=None,
        frequencies=result.frequencies
        and replace(result.frequencies, false_negatives=None, true_negatives=None),
        intervals=Intervals(precision=result.intervals.precision),
        amounts=result.amounts and Amounts(result.amounts.caught, None),
    )


def _with_nothing_known(result: DetectorAudit) -> DetectorAudit:
    """Another detector's own alerts were not checked, and there is no base rate to assume."""
    return replace(
        _with_misses_unknown(result),
        flag_rate=None,
        precision=None,
        frequencies=None,
        intervals=Intervals(),
        amounts=None,
    )
