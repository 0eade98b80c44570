"""Batches to a tally, in two passes: the positives and the totals, then everything else."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from baserate.core.decision.candidates import pick_threshold
from baserate.core.decision.conditions import conditions_of
from baserate.core.evidence.batch import Batch, Cases
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.evidence.kinds import AlertsOnly, FullTable
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import PeriodTally, Rows, Tally, Versions
from baserate.core.inputs import Columns, DataSource, DateRange, Scenario
from baserate.errors import refusal
from baserate.tally.alerts import check_population, loosest_score, settled
from baserate.tally.blocks import (
    check_top_scores_have_outcomes,
    count_unseen,
    with_outcomes,
    with_unseen,
)
from baserate.tally.decisions import decide
from baserate.tally.delays import Late, label_delay
from baserate.tally.entities import as_entities, tally_entities
from baserate.tally.first_pass import FirstPass, first_pass
from baserate.tally.indeterminate import count_indeterminate
from baserate.tally.labels import check_labels
from baserate.tally.pending import pending_tally
from baserate.tally.policies import needs_groups, with_groups
from baserate.tally.rules import tally_rules
from baserate.tally.schedule import schedule_of
from baserate.tally.scope import Scope, mature_evidence, period_tallies, scope_of
from baserate.tally.second_pass import second_pass
from baserate.tally.segment_thresholds import by_code
from baserate.tally.segments import SegmentCounter, run_starts_of
from baserate.tally.strata import Strata, check_labelling_is_random
from baserate.tally.timeline import UNDATED, Slots, Timeline, timeline_of
from baserate.tally.versions import versions_of


class _Audited(NamedTuple):
    """The cases of the version that is audited, which are all of them if none is named."""

    batches: Passes[Batch]
    gathered: FirstPass
    timeline: Timeline | None
    versions: Versions | None = None
    other_version: FullTable | None = None


def columns_by_position(scenario: Scenario) -> dict[int, Columns]:
    """The detectors that are read from the data."""
    evidence = enumerate(detector.evidence for detector in scenario.detectors)
    return {position: columns for position, columns in evidence if isinstance(columns, Columns)}


def tally_cases(scenario: Scenario, source: DataSource, cases: Cases) -> Tally:
    detectors = columns_by_position(scenario)
    detectors[0] = by_code(detectors[0], cases.threshold_segment_names)
    if source.only_alerts and _needs_threshold(detectors[0]):
        detectors[0] = replace(detectors[0], threshold=loosest_score(detectors[0], cases.batches))
    source = settled(source, list(detectors.values()), cases.batches)
    slots = Slots.covering(cases.batches) if source.time else Slots()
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
    batches = decided.map(lambda batch: with_outcomes(batch, source))
    everything = first_pass(batches, source, slots, Strata.stated(source, columns[0], cases))
    _check_any_cases(everything, source, columns[0])
    days = [slots.day(slot) for slot in everything.daily.filled() if slot != UNDATED]
    if days and source.unit == "entity":  # the rows run on after the last entity's first
        days = sorted({*days, slots.day(slots.days)})
    late = Late.among(everything.positives, cases.checked.labels_until)
    delay = label_delay(source, late, days[0]) if days else None
    timeline = timeline_of(scenario, source, days, cases.checked, delay) if source.time else None
    audited = _of_one_version(_Audited(batches, everything, timeline), source, cases)
    scope = scope_of(source, audited.gathered, audited.timeline)
    if cases.checked.long_lived_entities:  # those first seen late have had less time to be flagged
        scope = replace(scope, history=None)
    unseen, all_unseen = WeightedCount(), 0
    if columns[0].blocks:
        unseen, all_unseen = count_unseen(decided, source, scope)
    if columns[0].score and not source.sampled_by:
        check_top_scores_have_outcomes(audited.batches, columns[0], scope)
    check_labels(source, scope.cells)
    _check_base_rate(scenario, scope)
    trend = period_tallies(source, everything, timeline, source.trend)
    starts = run_starts_of(scope, trend)
    segments = [SegmentCounter(names, starts, scope, source) for names in cases.segment_names]
    tallied, by_segment, design = second_pass(
        audited.batches,
        audited.gathered,
        columns,
        segments,
        source,
        scope,
        scenario.risk_thresholds,
    )
    if source.unlabelled in ("sampled", "unknown") and columns[0].score and not source.sampled_by:
        check_labelling_is_random(
            audited.batches, slots, scope.runs, design.effects.cases, source.unlabelled == "sampled"
        )
    for at in (at for at, each in enumerate(columns) if each.indeterminate):
        unclear = count_indeterminate(audited.batches, at, scope, source)
        tallied[at] = replace(tallied[at], indeterminate=unclear)

    def with_design(period: PeriodTally) -> PeriodTally:
        evidence = period.evidence
        evidence = evidence if scope.misses_known else AlertsOnly(**vars(evidence))
        return replace(period, evidence=replace(evidence, design=design))

    rules = tally_rules(cases, audited.batches, detectors, scope, source, design)
    for at, found in rules.items():
        tallied[at] = replace(tallied[at], rules=found)
    by_capacity = scenario.period if scenario.capacity and scenario.period != "hour" else None
    shift = scope.history.shift if scope.history else None
    tally = Tally(
        evidence=replace(with_unseen(scope.evidence, unseen), design=design),
        only_alerts=bool(source.only_alerts),
        detectors=dict(zip(detectors, tallied, strict=True)),
        rows=_rows(cases, everything, scope, all_unseen),
        share_of_traffic=scope.cells.weight / everything.daily.cells(*scope.window).weight,
        unflagged=scope.cells.cleared.weight,
        dates=scope.dates,
        versions=audited.versions,
        other_version=audited.other_version and replace(audited.other_version, design=design),
        shift=shift and shift.with_design(design),
        segments=dict(zip(source.segments, by_segment, strict=True)),
        trend=tuple(map(with_design, trend)),
        workload=period_tallies(source, everything, timeline, by_capacity),
        checked=cases.checked,
        label_delay=delay,
        pending=pending_tally(source, cases, decided, everything, scope, design, delay),
        unseen_blocks=unseen,
        thresholds_by_segment=tuple(sorted(columns[0].thresholds)),
        threshold_segments=cases.threshold_segment_names,
    )
    _check_questions_can_be_answered(scenario, tally, columns[0])
    if not needs_groups(scenario, source, columns, tally):
        return tally
    schedule = schedule_of(scenario, source, tally, audited.gathered, scope, audited.timeline)
    positives = scope.audited(audited.gathered.positives)
    return with_groups(tally, audited.batches, scenario, scope, schedule, positives)


def _of_one_version(every: _Audited, source: DataSource, cases: Cases) -> _Audited:
    """That which is in force on the last day that can be audited."""
    timeline, slots = every.timeline, every.gathered.slots
    if not (source.version and timeline):
        return every
    dates, ranged = timeline.dates, isinstance(source.window, DateRange)
    last = dates.last if ranged else timeline.last
    versions = versions_of(every.batches, slots, cases.version_names, last)
    if len(cases.version_names) == 1:
        return every._replace(versions=versions)

    def only(version: str) -> tuple[Passes[Batch], FirstPass]:
        code = cases.version_names.index(version)
        batches = every.batches.map(lambda batch: batch.where(np.asarray(batch.version == code)))
        return batches, first_pass(batches, source, slots, every.gathered.strata)

    other = None
    if versions.other is not None:
        other = mature_evidence(source, only(versions.other)[1], timeline)
    # It may have come in after the latest complete period.
    dates = replace(dates, first=max(dates.first, versions.since))
    dates = replace(dates, last=last) if dates.first > dates.last else dates
    first = max(timeline.first, versions.since)
    own = replace(timeline, dates=dates, first=first, keeps_undated=False)
    return _Audited(*only(versions.audited), own, versions, other)


def _rows(cases: Cases, everything: FirstPass, scope: Scope, blocked: int) -> Rows:
    def between(first: int, last: int) -> int:
        return round(float(everything.daily.cases[first : last + 1].sum()))

    no_date = 0 if scope.window[0] == UNDATED else between(UNDATED, UNDATED)
    duplicates, strays = cases.checked.duplicates, cases.checked.stray_dates
    left_out = everything.no_score + everything.indeterminate + duplicates + strays
    return Rows(
        read=between(UNDATED, scope.slots.days) + left_out + blocked,
        blocked_unlabelled=blocked,
        duplicates=duplicates,
        stray_dates=strays,
        no_score=everything.no_score,
        indeterminate=everything.indeterminate,
        no_date=no_date,
        pending=between(scope.mature + 1, scope.slots.days),
        outside_window=between(UNDATED, scope.mature) - no_date - round(scope.cells.cases),
        unlabelled=round(scope.cells.blanks.cases),
        audited=round(scope.evidence.table.counts.cases),
        listed_ids=cases.listed_ids,
        unmatched_ids=cases.unmatched_ids,
    )


def _check_any_cases(gathered: FirstPass, source: DataSource, audited: Columns) -> None:
    if gathered.daily.filled():
        return
    if gathered.indeterminate:
        raise refusal(
            f'indeterminate: no case has a clear result in the column "{audited.flag}", so there '
            "is nothing to audit. List only the values that are neither an alert nor an all-clear.",
            "detectors",
            0,
            "indeterminate",
        )
    if not gathered.no_score:
        raise refusal(
            f'count: the column "{source.count}" is 0 in every row, so there is nothing to audit. '
            "Name the column that says how many cases a row stands for.",
            "data",
            "count",
        )
    raise refusal(
        f'the column "{audited.score or audited.flag}" is blank in every row, so there is nothing '
        "to audit. Name the column that holds the detector's output.",
        "detectors",
        0,
    )


def _check_questions_can_be_answered(scenario: Scenario, tally: Tally, audited: Columns) -> None:
    if audited.threshold_by and not audited.thresholds and not tally.misses_known:
        raise refusal(
            "threshold_by: a threshold for each value cannot be chosen while misses are unknown. "
            "Label a random sample of the unflagged cases, or list the column under data.segments.",
            "detectors",
            0,
            "threshold_by",
        )
    scores = tally.detectors[0].scores
    if (
        scenario.risk_thresholds
        and scenario.look.domain != "medical"
        and not (scores and scores.probabilities)
    ):
        raise refusal(
            f'risk_thresholds: the scores in "{audited.score}" are not risks between 0 and 1. '
            "Name a column of probabilities, or remove risk_thresholds.",
            "risk_thresholds",
        )


def _check_base_rate(scenario: Scenario, scope: Scope) -> None:
    seen = scope.evidence.table.counts
    if scenario.base_rate and scope.misses_known and not (seen.events and seen.non_events):
        lacking = "negative" if seen.events else "positive"
        raise refusal(
            f"base_rate: the audited cases include no {lacking} one, so they cannot be restated at "
            "another base rate. Check `label` and `positive`, or leave `base_rate` out.",
            "base_rate",
        )
