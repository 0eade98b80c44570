"""The periods whose labels are not all in: their alerts, their scores and their labels so far."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from baserate.core import calendar
from baserate.core.calendar import Span
from baserate.core.evidence.batch import NO, UNTIMED, YES, Batch, Cases, day_number
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pending import (
    Intake,
    LabelDelay,
    LateLabels,
    NoEstimate,
    PendingTally,
)
from baserate.core.inputs import DataSource
from baserate.tally.decisions import flags_of
from baserate.tally.delays import Completion, Late
from baserate.tally.first_pass import FirstPass
from baserate.tally.scope import Scope
from baserate.tally.score_shift import ShiftCounter
from baserate.tally.sums import total_of

_FOUR_WEEKS = 28
_MOST_WATCHED, _MOST_SETTLED = 4, 12
_MOST_UNDATED = 0.2  # of the misses, or too many of them would be taken as known at once
_MOST_OVERTURNED = 0.01  # of the catches, which a list named though their review did not


def pending_tally(
    cases: Cases, gathered: FirstPass, scope: Scope, design: SamplingDesign
) -> PendingTally | None:
    source, slots, dates = gathered.source, gathered.slots, scope.dates
    days, until = gathered.days, dates.mature_until if dates else None
    if not (scope.timeline and dates and until and days[-1] > until):
        return None
    delay, opens = scope.timeline.delay, min(day for day in days if day > until)
    recent_since = max(opens, dates.newest - timedelta(_FOUR_WEEKS - 1))
    recent = slots.between(recent_since, dates.newest)
    scores = ShiftCounter(gathered, scope.window, recent, list(map(len, cases.segment_names)))
    late = Late.among(gathered.positives, cases.checked.labels_until)
    completions = []
    if late and delay and delay.mature_after_days is not None:
        effects = (design.effects.missed, design.effects.caught)
        completions = [
            Completion(late, flag, delay.mature_after_days, effects[flag]) for flag in (NO, YES)
        ]

    def intake(span: Span) -> Intake:
        return _intake(span, gathered, scores, late, completions)

    def intakes(spans: Iterator[Span]) -> tuple[Intake, ...]:
        return tuple(each for each in map(intake, spans) if (each.alerts + each.cleared).cases)

    period = source.trend or "month"
    start = max(calendar.period_around(opens, period)[0], days[0])
    periods = intakes(calendar.spans(start, dates.covered_until, period, dates.holes))
    settled = list(calendar.spans(days[0], start - timedelta(1), period, dates.holes))
    watched = periods
    if period != "month":
        watched = intakes(_four_week_runs(opens, dates.covered_until, dates.holes))
    usual = intake(Span(dates.first, dates.last, dates.first, dates.last, dates.holes))
    return PendingTally(
        period=period,
        usual=usual,
        periods=periods,
        watched=watched[-_MOST_WATCHED:],
        settled=intakes(span for span in settled[-_MOST_SETTLED:] if delay),
        no_estimate=_why_no_estimate(source, cases, delay, usual, completions),
        alerts_settled=_reviews_settle_alerts(gathered, dates.last),
        segments={
            (column, name): scores.of_segment(at, code)
            for at, column in enumerate(source.segments)
            for code, name in enumerate(cases.segment_names[at])
        },
    )


def _four_week_runs(first: date, last: date, holes: tuple[calendar.Hole, ...]) -> Iterator[Span]:
    for back in reversed(range(0, (last - first).days + 1, _FOUR_WEEKS)):
        end = last - timedelta(back)
        start = max(end - timedelta(_FOUR_WEEKS - 1), first)
        yield Span(start, end, start, end, calendar.holes_in(start, end, holes))


def _intake(
    span: Span,
    gathered: FirstPass,
    scores: ShiftCounter,
    late: Late | None,
    completions: list[Completion],
) -> Intake:
    first, last = gathered.slots.between(span.first, span.last)
    cells = gathered.daily.cells(first, last)
    days = np.arange(first, last + 1) + (gathered.slots.first - 1)
    exposure = gathered.daily.cases[first : last + 1].sum(axis=(1, 2, 3))

    def inside(events: Batch, flag: int) -> NDArray[np.bool_]:
        day = np.asarray(events.day)
        dated = (day >= day_number(span.first)) & (day <= day_number(span.last))
        return np.asarray(dated & (flags_of(events, 0) == flag))

    def at_once(flag: int) -> WeightedCount:
        events = gathered.positives
        untimed = True if events.delay is None else events.delay < 0
        return total_of(events.where(inside(events, flag) & untimed))

    def later(flag: int) -> LateLabels:
        seen = total_of(late.events.where(inside(late.events, flag))) if late else WeightedCount()
        return completions[flag].of(seen, days, exposure) if completions else LateLabels(seen)

    # Where reviewers mark only the real alerts, a blank does not say that one is waiting.
    has_verdicts = cells.alerts.weight and _has_verdicts(gathered)
    flagged, blocked = scores.traffic(first, last)
    return Intake(
        span=span,
        flagged=flagged,
        blocked=blocked,
        alerts=cells.alerts,
        cleared=cells.cleared,
        reviewed=1 - cells.blank_alerts.weight / cells.alerts.weight if has_verdicts else 1.0,
        caught_at_once=at_once(YES),
        missed_at_once=at_once(NO),
        caught_late=later(YES),
        missed_late=later(NO),
        scores=scores.between(first, last),
    )


def _has_verdicts(gathered: FirstPass) -> bool:
    return bool(gathered.daily.cases[..., NO + 1, YES].any())


def _reviews_settle_alerts(gathered: FirstPass, mature_until: date) -> bool:
    """Whether, among the mature cases, the label names the catches and the lists the misses.

    A label that also names misses is filled in afterwards, and may come late for alerts too.
    """
    events = gathered.positives
    if events.delay is None or not _has_verdicts(gathered):
        return False
    mature = np.asarray(events.day) <= day_number(mature_until)
    listed, flagged = (events.delay >= 0) | (events.delay == UNTIMED), flags_of(events, 0) == YES
    caught, overturned, labelled_misses = (
        total_of(events.where(mature & rows)).weight
        for rows in (flagged, flagged & listed, ~flagged & ~listed)
    )
    return max(overturned, labelled_misses) < _MOST_OVERTURNED * caught


def _why_no_estimate(
    source: DataSource,
    cases: Cases,
    delay: LabelDelay | None,
    usual: Intake,
    completions: list[Completion],
) -> NoEstimate | None:
    if cases.checked.labels_stopped:
        return "labels_stopped"
    if delay is None:
        return "undated"
    if source.unlabelled == "sampled" or source.sampled_by:
        return "sampled"
    if delay.unmeasured:
        return delay.unmeasured
    undated, dated = usual.missed_at_once.cases, usual.missed_late.seen.cases
    if undated > _MOST_UNDATED * (undated + dated):
        return "undated"
    return "delay_changed" if any(each.changed for each in completions) else None
