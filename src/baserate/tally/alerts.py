"""Data that holds only the alerts, and so says nothing of the cases that were cleared."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from baserate.core.decision.conditions import conditions_of
from baserate.core.evidence.batch import NO, YES, Batch
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import Tally
from baserate.core.inputs import Columns, DataSource, Scenario
from baserate.errors import refusal
from baserate.tally.decisions import decide, flags_of


def settled(source: DataSource, detectors: list[Columns], batches: Passes[Batch]) -> DataSource:
    """With `only_alerts` stated. It is the default when every row is flagged."""
    if source.only_alerts is False:
        return source
    flagged, cleared = batches.run(partial(_by_flag, detectors, not source.only_alerts))
    if cleared and source.only_alerts:
        cause, key = _why_cleared(detectors[0])
        raise refusal(
            f"only_alerts: {cleared:,.0f} of the {flagged + cleared:,.0f} cases {cause}, so they "
            f"are not alerts. Correct the detector's {key}, or take those rows out. If the data "
            "holds every case, leave only_alerts out.",
            "data",
            "only_alerts",
        )
    source = replace(source, only_alerts=bool(source.only_alerts or (flagged and not cleared)))
    if source.only_alerts and source.misses_reported:
        raise refusal(
            "misses_reported: every row is an alert, so there are no reported misses to scale. "
            "Add the unflagged cases to the data, or leave it out.",
            "data",
            "misses_reported",
        )
    return source


def _why_cleared(audited: Columns) -> tuple[str, str]:
    """In words, and the key that decides it."""
    if audited.flag:
        return f'are not flagged in the column "{audited.flag}"', "flagged"
    if audited.rules or audited.rule:
        return "fire no rule", "rules" if audited.rules else "rule"
    if audited.threshold is None:
        return "fall short of their threshold", "threshold"
    return f"fall short of the threshold of {audited.threshold:,g}", "threshold"


def _by_flag(
    detectors: list[Columns], may_stop: bool, batches: Iterator[Batch]
) -> tuple[float, float]:
    flagged = cleared = 0.0
    for batch in batches:
        batch = decide(batch, detectors)
        flags = flags_of(batch, 0)
        flagged, cleared = flagged + batch.cases(flags == YES), cleared + batch.cases(flags == NO)
        if cleared and may_stop:
            break
    return flagged, cleared


def loosest_score(audited: Columns, batches: Passes[Batch]) -> float:
    """The least risky score in the data, which stands in for a threshold that is not stated."""
    extreme = np.fmax if audited.lower_is_riskier else np.fmin
    end = batches.total(lambda b: extreme.reduce(np.asarray(b.scores[0]), initial=np.nan), extreme)
    return float(str(end))


def check_population(scenario: Scenario, tally: Tally) -> None:
    if not (tally.only_alerts and scenario.population):
        return
    alerts = conditions_of(scenario, tally).population
    if scenario.population < round(alerts):
        each = f" each {scenario.period}" if scenario.period and tally.dates else ""
        cure = "Write how many cases were checked"
        if scenario.period and not tally.dates:
            cure = f"If the data covers more than one {scenario.period}, add data.time. {cure}"
        raise refusal(
            f"population: {scenario.population:,.0f} is fewer than the {alerts:,.0f} alerts{each} "
            f"in the data, but it counts all cases, flagged or not. {cure}, or leave it out.",
            "population",
        )
