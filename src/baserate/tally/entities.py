"""Cards, customers and patients: the cases as entities, and what passed before each was flagged."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
from numpy.typing import NDArray

from baserate.core.calendar import DAYS_IN
from baserate.core.evidence.batch import NO_DAY, YES, Batch, Cases, concatenate, day_number
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.entities import EntityTally, Obstacle, Waits
from baserate.core.evidence.kinds import FullTable
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import Dates, Tally
from baserate.core.inputs import Columns, DataSource, Scenario
from baserate.core.stats.arrays import Floats
from baserate.errors import refusal
from baserate.tally.cells import CellCounter, Cells
from baserate.tally.corrections import corrected
from baserate.tally.decisions import decide, flags_of, is_unseen, scored
from baserate.tally.folding import Order, one_row_each
from baserate.tally.sums import histogram, times
from baserate.tally.timeline import Slots, timeline_of
from baserate.values.spelling import quoted

_LONG_LIVED = 0.05  # of the days: how much later than its entity's first the average row may come
_SHORT_STAY = 7  # days
_FEW_BLANKS = 0.01
_NEVER = np.iinfo(np.int64).max


def as_entities(
    scenario: Scenario, source: DataSource, detectors: Sequence[Columns], cases: Cases, slots: Slots
) -> Cases:
    """One row for each entity, whose key is the row's id.

    An entity with rows on the days to be audited is made of those alone.
    """
    lower = [columns.lower_is_riskier for columns in detectors]
    order = Order(lower, cases.segment_names, cases.version_names)
    by_slot = _cases_by_day(cases.batches, slots)
    days = [slots.day(slot + 1) for slot in np.flatnonzero(by_slot).tolist()]
    timeline = None
    if days:
        events = concatenate(cases.batches.total(lambda batch: [batch.where(batch.label == YES)]))
        positives = scored(decide(events, detectors))
        timeline = timeline_of(scenario, source, cases.checked, slots, days, positives)
    dates, undated_too = (timeline.dates, timeline.keeps_undated) if timeline else (None, True)
    is_audited = partial(_within, dates=dates, undated_too=undated_too) if dates else None
    folded = one_row_each(cases.batches, order, cases.firings, is_audited).kept()
    entities, firings = folded.map(lambda each: each[0]), folded.total(lambda each: each[1])
    long_lived = False
    if len(days) > 1 and (firsts := _cases_by_day(entities, slots)).any():
        row_day, first_day = (np.average(range(slots.days), weights=w) for w in (by_slot, firsts))
        long_lived = bool(row_day - first_day > _LONG_LIVED * slots.days)
        if long_lived:
            _check_queue(scenario, source, row_day - first_day)
    return replace(
        cases,
        batches=entities.map(lambda b: replace(b, id=b.entity, entity=None, time_of_day=None)),
        firings=firings,
        checked=replace(cases.checked, long_lived_entities=long_lived),
    )


def _check_queue(scenario: Scenario, source: DataSource, days_after_first: float) -> None:
    """An entity joins the queue once, which will not do for one that returns period on period."""
    period = scenario.period
    if scenario.capacity and period and days_after_first > max(DAYS_IN[period], _SHORT_STAY):
        raise refusal(
            f"capacity: the entities of column {quoted(source.entity)} return from {period} to "
            f"{period}, but unit: entity counts each once, on its first date, so the queue would "
            "be wrong. Remove unit: entity to queue the rows, and group them into one for each "
            f"entity and {period} if a review covers them all. Or remove capacity.",
            "capacity",
        )


def tally_entities(
    scenario: Scenario,
    source: DataSource,
    audited: Columns,
    tally: Tally,
    rows: Cases,
    cases: Cases,
) -> EntityTally:
    """The audited cases both ways. `cases` are what `tally` counted: the `rows`, or entities."""
    by_entity = source.unit == "entity"
    audited_rows = _audited(rows, audited, tally)
    of_rows, events, blocked_unseen = audited_rows.total(partial(_count_rows, source))
    if by_entity:
        entities = _audited(cases, audited, tally).map(lambda b: replace(b, entity=b.id))
    else:
        slim = audited_rows.map(lambda b: Batch(b.label, (None,), b.flags, entity=b.entity))
        entities = one_row_each(slim, Order([False])).map(lambda each: each[0])
    of_entities, with_events = entities.total(_count_entities)
    event_rows = concatenate(events)
    is_scored = np.isin(np.asarray(event_rows.entity), np.concatenate(with_events))
    event_rows = event_rows.where(is_scored)
    gap = None if by_entity else _gap(scenario, source, tally, of_rows.cells(0, 0))
    gap = "blocked" if blocked_unseen else gap
    evidence = tally.evidence if by_entity else _evidence(of_entities, source, tally)
    timed = source.time and tally.misses_known and not gap and len(event_rows)
    return EntityTally(
        unit=source.unit or "row",
        evidence=None if gap else evidence,
        gap=gap,
        by_row=_evidence(of_rows, source, tally) if by_entity else tally.evidence,
        cases=round(of_rows.cells(0, 0).cases),
        entities=round(of_entities.cells(0, 0).cases),
        waits=_waits(event_rows) if timed else None,
    )


def _count_rows(source: DataSource, batch: Batch) -> tuple[CellCounter, list[Batch], bool]:
    """With the events, and whether any blocked row lacks its outcome."""
    unseen = batch.blocked is not None and bool(is_unseen(source, batch).any())
    return CellCounter.of(scored(batch)), [batch.where(batch.label == YES)], unseen


def _count_entities(batch: Batch) -> tuple[CellCounter, list[NDArray[np.uint64]]]:
    """With the keys of those that have events."""
    batch = scored(batch)
    return CellCounter.of(batch), [np.asarray(batch.entity)[batch.label == YES]]


def _gap(scenario: Scenario, source: DataSource, tally: Tally, rows: Cells) -> Obstacle | None:
    if source.weight:
        return "weighted"
    if source.labels_are_sampled:
        blank, due = (
            (rows.blanks, rows.cases)
            if tally.misses_known
            else (rows.blank_alerts, rows.alerts.cases)
        )
        if blank.cases > _FEW_BLANKS * due:
            return "sampled"
    if scenario.base_rate and tally.misses_known:
        return "restated"
    return "misses_unreported" if source.misses_reported else None


def _evidence(counter: CellCounter, source: DataSource, tally: Tally) -> FullTable:
    table = corrected(counter, [(0, 0)], replace(source, misses_reported=None)).table
    return replace(tally.evidence.like(table), design=SamplingDesign())


def _audited(cases: Cases, audited: Columns, tally: Tally) -> Passes[Batch]:
    """The cases of the days and the version audited, with the audited detector's flag alone."""
    version = tally.versions and cases.version_names.index(tally.versions.audited)
    dates, undated_too = tally.dates, not tally.rows.no_date

    def own(batch: Batch) -> Batch:
        kept = _within(batch, dates, undated_too)
        kept = kept if version is None else kept & (batch.version == version)
        slim = replace(batch, scores=batch.scores[:1], flags=batch.flags[:1], segments=())
        return decide(slim.where(kept), [audited])

    return cases.batches.map(own)


def _within(batch: Batch, dates: Dates | None, undated_too: bool) -> NDArray[np.bool_]:
    if dates is None or batch.day is None:
        return np.ones(len(batch), np.bool_)
    last = min(dates.last, dates.mature_until or date.max)
    within = (batch.day >= day_number(dates.first)) & (batch.day <= day_number(last))
    return within | (batch.day == NO_DAY) if undated_too else within


def _cases_by_day(batches: Passes[Batch], slots: Slots) -> Floats:
    if not slots.days:
        return np.zeros(0)
    return histogram(batches, slots.days + 1, lambda batch: np.asarray(slots.of(batch)))[1:]


def _waits(events: Batch) -> Waits:
    """Events at the very moment of the first alert did not come before it."""
    assert events.entity is not None
    keys, entity = np.unique(events.entity, return_inverse=True)
    moment, flagged = events.moments(), flags_of(events, 0) == YES
    first_event, first_alert = np.full((2, len(keys)), _NEVER)
    np.minimum.at(first_event, entity, moment)
    np.minimum.at(first_alert, entity[flagged], moment[flagged])
    caught = np.bincount(entity[flagged], minlength=len(keys)) > 0
    before = ~caught[entity] | (moment < first_alert[entity])
    amounts = None
    if events.amount is not None:
        amount = times(events.amount, events.count)
        parts = (~before, before & caught[entity], ~caught[entity])
        amounts = tuple(float(amount[part].sum()) for part in parts)
    dated = first_alert != _NEVER
    return Waits(
        hours=np.sort(first_alert[dated] - first_event[dated]) / 3_600_000,
        times_of_day=bool(
            events.time_of_day is not None and len(np.unique(events.time_of_day)) > 1
        ),
        amounts=amounts,
    )
