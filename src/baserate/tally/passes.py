"""Batches to a tally, in two passes: the positives and the totals, then everything else."""

from dataclasses import replace

from baserate.core.calendar import Span
from baserate.core.decision.candidates import pick_threshold
from baserate.core.decision.conditions import conditions_of
from baserate.core.evidence.batch import Cases
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.tally import PeriodTally, Rows, Tally
from baserate.core.inputs import Columns, DataSource, Scenario
from baserate.tally.alerts import check_population, loosest_score, settled
from baserate.tally.blocks import check_top_scores_have_outcomes, count_unseen, with_unseen
from baserate.tally.checks import (
    check_any_cases,
    check_base_rate,
    check_labels,
    check_questions_can_be_answered,
)
from baserate.tally.corrections import Corrected
from baserate.tally.decisions import counted, decide
from baserate.tally.entities import as_entities, tally_entities
from baserate.tally.first_pass import FirstPass, first_pass
from baserate.tally.indeterminate import count_indeterminate
from baserate.tally.labelling import check_labelling_is_random
from baserate.tally.pending import pending_tally
from baserate.tally.policies import needs_groups, with_groups
from baserate.tally.rules import tally_rules
from baserate.tally.scope import Scope, mature_periods, scope_of
from baserate.tally.second_pass import second_pass
from baserate.tally.segment_thresholds import by_code
from baserate.tally.segments import SegmentCounter
from baserate.tally.strata import Strata
from baserate.tally.timeline import UNDATED, Slots, Timeline, timeline_of
from baserate.tally.versions import in_force


def columns_by_position(scenario: Scenario) -> dict[int, Columns]:
    """The detectors that are read from the data."""
    evidence = enumerate(detector.evidence for detector in scenario.detectors)
    return {position: columns for position, columns in evidence if isinstance(columns, Columns)}


def tally_cases(scenario: Scenario, source: DataSource, cases: Cases) -> Tally:
    cases = replace(cases, batches=cases.batches.map(counted))
    detectors = columns_by_position(scenario)
    detectors[0] = by_code(detectors[0], cases.threshold_segment_names)
    if source.only_alerts and _needs_threshold(detectors[0]):
        detectors[0] = replace(detectors[0], threshold=loosest_score(detectors[0], cases.batches))
    source = settled(source, list(detectors.values()), cases.batches)
    slots = Slots.covering(cases.days) if source.time else Slots()
    rows, of_rows = cases, source
    if source.unit == "entity":
        cases = as_entities(scenario, source, list(detectors.values()), rows, slots)
        window = source.window or ("all" if cases.checked.long_lived_entities else None)
        source = replace(source, entity=None, count=None, window=window)
    tally = _tally(scenario, source, cases, detectors, slots)
    # Only a tally can pick a missing threshold, and the flags it gives need a tally of their own.
    # The audited detector goes first, as its alerts show which of the others is a second stage.
    for turn in ([0], list(detectors)[1:]):
        waiting = [at for at in turn if _needs_threshold(detectors[at])]
        for at in waiting:
            threshold = pick_threshold(tally, conditions_of(scenario, tally), at)
            detectors[at] = replace(detectors[at], threshold=threshold)
        if waiting:
            tally = _tally(scenario, source, cases, detectors, slots)
    check_population(scenario, tally)
    if not of_rows.entity:
        return tally
    entities = tally_entities(scenario, of_rows, detectors[0], tally, rows, cases)
    return replace(tally, entities=entities)


def _needs_threshold(columns: Columns) -> bool:
    given = columns.flag or columns.threshold is not None or columns.thresholds
    return bool(columns.score) and not given


def _tally(
    scenario: Scenario,
    source: DataSource,
    cases: Cases,
    detectors: dict[int, Columns],
    slots: Slots,
) -> Tally:
    columns = list(detectors.values())
    decided = cases.batches.map(lambda batch: decide(batch, columns))
    everything = first_pass(decided, source, slots, Strata.stated(source, columns[0], cases))
    check_any_cases(everything, columns[0])

    timeline = _timeline(scenario, cases, everything)
    gathered, own_timeline, versions, other = in_force(everything, timeline, cases.version_names)
    scope = scope_of(gathered, own_timeline)
    if cases.checked.long_lived_entities:  # those first seen late have had less time to be flagged
        scope = replace(scope, history=None)
    check_top_scores_have_outcomes(gathered.seen, columns[0], scope)
    check_labels(source, scope.cells)
    check_base_rate(scenario, scope.headline)

    trend = mature_periods(everything, timeline, source.trend)
    spans = [span for span, _ in trend]
    segments = [SegmentCounter(names, scope, spans) for names in cases.segment_names]
    risks = scenario.risk_thresholds
    tallied, by_segment, design = second_pass(gathered, scope, columns, segments, risks)
    for at, (own, firings) in enumerate(zip(columns, cases.firings, strict=True)):
        if firings is not None:
            rules = tally_rules(gathered.scored, scope, firings, detectors, at)
            tallied[at] = replace(tallied[at], rules=rules)
        if own.indeterminate:
            unclear = count_indeterminate(gathered.seen, at, scope)
            tallied[at] = replace(tallied[at], indeterminate=unclear)
    check_labelling_is_random(gathered.scored, scope, tallied[0], design)

    unseen = count_unseen(gathered.decided, scope) if columns[0].blocks else WeightedCount()
    by_capacity = scenario.period if scenario.capacity and scenario.period != "hour" else None
    tally = Tally(
        evidence=with_unseen(scope.headline, unseen).evidence(design),
        only_alerts=bool(source.only_alerts),
        detectors=dict(zip(detectors, tallied, strict=True)),
        rows=_rows(cases, everything, scope),
        share_of_traffic=scope.cells.weight / everything.daily.cells(*scope.window).weight,
        unflagged=scope.cells.cleared.weight,
        dates=scope.dates,
        versions=versions,
        other_version=other.evidence(design) if other else None,
        shift=scope.history.shift_tally(design) if scope.history else None,
        segments=dict(zip(source.segments, by_segment, strict=True)),
        trend=_period_tallies(trend, scope, design),
        workload=_period_tallies(mature_periods(everything, timeline, by_capacity), scope, design),
        checked=cases.checked,
        label_delay=timeline.delay if timeline else None,
        pending=pending_tally(cases, everything, scope, design),
        unseen_blocks=unseen,
        thresholds_by_segment=tuple(sorted(columns[0].thresholds)),
        threshold_segments=cases.threshold_segment_names,
    )
    check_questions_can_be_answered(scenario, tally, columns[0])
    if needs_groups(scenario, source, columns, tally):
        return with_groups(scenario, tally, gathered, scope)
    return tally


def _timeline(scenario: Scenario, cases: Cases, everything: FirstPass) -> Timeline | None:
    source, slots, days = everything.source, everything.slots, everything.days
    if not source.time:
        return None
    if days and source.unit == "entity":  # the rows run on after the last entity's first
        days = sorted({*days, slots.day(slots.days)})
    return timeline_of(scenario, source, cases.checked, slots, days, everything.positives)


def _period_tallies(
    periods: list[tuple[Span, Corrected]], scope: Scope, design: SamplingDesign
) -> tuple[PeriodTally, ...]:
    """No period knows its misses unless the headline does."""
    if not scope.headline.misses_known:
        periods = [(span, replace(own, misses_known=False)) for span, own in periods]
    return tuple(PeriodTally(s, own.evidence(design), own.unchecked_alerts) for s, own in periods)


def _rows(cases: Cases, everything: FirstPass, scope: Scope) -> Rows:
    def between(first: int, last: int) -> int:
        return round(float(everything.daily.cases[first : last + 1].sum()))

    no_date = 0 if scope.window[0] == UNDATED else between(UNDATED, UNDATED)
    duplicates, strays = cases.checked.duplicates, cases.checked.stray_dates
    left_out = everything.no_score + everything.indeterminate + duplicates + strays
    return Rows(
        read=between(UNDATED, scope.slots.days) + left_out + everything.unseen,
        blocked_unlabelled=everything.unseen,
        duplicates=duplicates,
        stray_dates=strays,
        no_score=everything.no_score,
        indeterminate=everything.indeterminate,
        no_date=no_date,
        pending=between(scope.mature + 1, scope.slots.days),
        outside_window=between(UNDATED, scope.mature) - no_date - round(scope.cells.cases),
        unlabelled=round(scope.cells.blanks.cases),
        audited=round(scope.headline.table.counts.cases),
        listed_ids=cases.listed_ids,
        unmatched_ids=cases.unmatched_ids,
    )
