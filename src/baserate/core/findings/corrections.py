"""What was done to the evidence before it was audited, and what it still cannot tell."""

import math
from dataclasses import dataclass

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.tally import Tally
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.inputs import Scenario, Unlabelled
from baserate.core.stats.proportion import Z95
from baserate.core.stats.rates import ratio

SENSITIVITY_TO_SHOW = 0.8


@dataclass(frozen=True)
class SampleNeeded:
    """If this many random unflagged cases hold no event, `sensitivity` is shown at 95%."""

    cases: int | None  # None if the number of unflagged cases is unknown
    of: int | None
    share: float  # of the unflagged cases
    sensitivity: float


@dataclass(frozen=True)
class Corrections:
    sample_base_rate: float | None  # among the cases as seen, if they were restated or weighted
    restated: bool
    weighted: bool
    unlabelled: Unlabelled | None
    sample_needed: SampleNeeded | None
    unchecked_alerts: float = 0.0  # of strata with no labels, which the counts leave out
    cleared_in_part: bool = False  # some strata of the unflagged were sampled, and others not


def corrections_of(
    scenario: Scenario, tally: Tally | None, conditions: Conditions, audited: DetectorAudit
) -> Corrections:
    data, counts = scenario.data, audited.observed and audited.observed.counts
    restated = bool(counts and scenario.base_rate and conditions.misses_known)
    weighted = bool(data and data.weight)
    corrected = counts and conditions.misses_known and (restated or weighted)
    return Corrections(
        sample_base_rate=ratio(counts.events, counts.cases) if counts and corrected else None,
        restated=restated,
        weighted=weighted,
        unlabelled=data.unlabelled if data else None,
        sample_needed=_sample_needed(tally, conditions, audited),
        unchecked_alerts=tally.unchecked_alerts if tally else 0.0,
        cleared_in_part=bool(data and data.unlabelled == "sampled" and counts and counts.cleared)
        and not conditions.misses_known,
    )


def _sample_needed(
    tally: Tally | None, conditions: Conditions, audited: DetectorAudit
) -> SampleNeeded | None:
    known = conditions.misses_known or audited.sensitivity is not None
    if known or (tally and tally.below_the_line) or not audited.observed:
        return None
    caught, unflagged = audited.observed.caught.weight, round(tally.unflagged) if tally else 0
    if conditions.only_alerts and conditions.all_cases:
        cleared_per_alert = conditions.all_cases / conditions.population - 1
        unflagged = round(audited.observed.weighted.alerts * cleared_per_alert)
    if not caught or (conditions.all_cases and unflagged <= 0):
        return None
    misses_allowed = caught * (1 - SENSITIVITY_TO_SHOW) / SENSITIVITY_TO_SHOW
    if audited.observed.missed.weight >= misses_allowed:  # the known misses rule it out already
        return None
    # With no event in n cases, Wilson's upper bound on their share is under z² / n.
    share = min(Z95**2 / misses_allowed, 1.0)
    if not conditions.all_cases:
        return SampleNeeded(None, None, share, SENSITIVITY_TO_SHOW)
    return SampleNeeded(math.ceil(share * unflagged), unflagged, share, SENSITIVITY_TO_SHOW)
