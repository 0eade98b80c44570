"""From the daily totals: which cases are audited, and what each of them stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from baserate.core.calendar import Span
from baserate.core.evidence.batch import BLANK, NO, YES, Batch
from baserate.core.evidence.clusters import ClusterTables, Days, DesignEffects, effects_of_entities
from baserate.core.evidence.confusion import Rate
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.stability import Shift, latest_shift
from baserate.core.evidence.tally import Dates, ShiftTally
from baserate.core.inputs import DataSource, DateRange, TrendPeriod
from baserate.core.stats.arrays import Floats, Mask
from baserate.tally.cells import Cells
from baserate.tally.corrections import Corrected, corrected
from baserate.tally.decisions import flags_of
from baserate.tally.first_pass import FirstPass
from baserate.tally.strata import Strata
from baserate.tally.sums import times
from baserate.tally.timeline import UNDATED, Run, Slots, Timeline


@dataclass(frozen=True)
class MatureDays:
    """Those on which the evidence is whole, each with its table."""

    days: Days
    tables: ClusterTables
    shift: Shift | None
    sides: tuple[Corrected, ...]  # before the shift, and after it

    def shift_tally(self, design: SamplingDesign) -> ShiftTally | None:
        sides = (side.evidence(design) for side in self.sides)
        return ShiftTally(self.shift, *sides) if self.shift else None


@dataclass(frozen=True)
class Scope:
    """`cells` are the window's cases as read; `headline` is the same after every correction."""

    source: DataSource
    cells: Cells
    headline: Corrected
    timeline: Timeline | None
    dates: Dates | None  # the timeline's, or those since a change
    history: MatureDays | None
    slots: Slots
    strata: Strata
    window: Run
    mature: int  # the last slot whose labels are in
    runs: Sequence[Run]  # of the window, each a sample of its own
    factors: Floats | None  # by slot, stratum, label and flag, if any case stands for others

    @property
    def weighted(self) -> bool:
        return self.source.weight is not None or self.factors is not None

    def within(self, batch: Batch) -> Batch:
        """The batch's cases in the window."""
        slots = self.slots.of(batch)
        if slots is None or self.window == (UNDATED, self.slots.days):
            return batch
        return batch.where((slots >= self.window[0]) & (slots <= self.window[1]))

    def weighed(self, batch: Batch) -> Batch:
        """With the weights that the corrections give."""
        if self.factors is None:
            return batch
        slots, strata = self.slots.of(batch), self.strata.of(batch)
        cell = (UNDATED if slots is None else slots, 0 if strata is None else strata)
        factor = self.factors[(*cell, batch.label - BLANK, flags_of(batch, 0))]
        return replace(batch, weight=times(factor, batch.weight))

    def audited(self, batch: Batch) -> Batch:
        return self.weighed(self.within(batch))

    def is_negative(self, batch: Batch) -> Mask:
        by_default = self.source.unlabelled == "negative"
        negative: Mask = batch.label != YES if by_default else batch.label == NO
        return negative


def scope_of(gathered: FirstPass, timeline: Timeline | None) -> Scope:
    source, daily = gathered.source, gathered.daily
    factors = np.ones(daily.cases.shape)
    window, runs, history, dates = (UNDATED, UNDATED), [(UNDATED, UNDATED)], None, None
    if timeline:
        history, dates = _history(gathered, timeline, factors), timeline.dates
        undated_too = timeline.keeps_undated
        if history.shift and source.window is None:
            dates, undated_too = replace(dates, first=history.shift.since), False
        first, last = timeline.mature(dates.first, dates.last)
        window = (UNDATED if undated_too else first, last)
        runs = _runs(source, timeline, window)
    headline = corrected(daily, runs, source)
    _spread(headline.factors, runs, factors)
    return Scope(
        source=source,
        cells=daily.cells(*window),
        headline=headline,
        timeline=timeline,
        dates=dates,
        history=history,
        slots=gathered.slots,
        strata=gathered.strata,
        window=window,
        mature=timeline.mature()[1] if timeline else UNDATED,
        runs=runs,
        factors=factors if source.labels_are_sampled or source.misses_reported else None,
    )


def mature_cases(
    gathered: FirstPass, timeline: Timeline, first: date = date.min, last: date = date.max
) -> Corrected:
    """The cases of these days whose labels are in, whatever the window."""
    runs = _runs(gathered.source, timeline, timeline.mature(first, last))
    return corrected(gathered.daily, runs, gathered.source)


def mature_periods(
    gathered: FirstPass, timeline: Timeline | None, period: TrendPeriod | None
) -> list[tuple[Span, Corrected]]:
    """Those that hold cases."""
    if not (timeline and period):
        return []
    runs = ((span, timeline.mature(span.first, span.last)) for span in timeline.spans(period))
    return [
        (span, corrected(gathered.daily, [(first, last)], gathered.source))
        for span, (first, last) in runs
        if gathered.daily.cases[first : last + 1].any()
    ]


def _history(gathered: FirstPass, timeline: Timeline, factors: Floats) -> MatureDays:
    """Test the days for a change: those of a stated range, or else all. Fills in `factors`."""
    source, slots, daily, dates = gathered.source, gathered.slots, gathered.daily, timeline.dates
    ranged = isinstance(source.window, DateRange)
    start, end = (dates.first, dates.last) if ranged else (timeline.first, timeline.last)
    rates: Sequence[Rate] = ["precision"]
    if mature_cases(gathered, timeline, start, end).misses_known:
        rates = ["sensitivity", "false_positive_rate"]
    whole = np.zeros(slots.days + 1, bool)
    for run in _runs(source, timeline, timeline.mature()):
        own = corrected(daily, [run], source)
        _spread(own.factors, [run], factors)
        # A period that lacks the labels of a whole stratum would look like a change.
        whole[run[0] : run[1] + 1] = all(map(own.evidence(SamplingDesign()).knows, rates))
    tables = daily.tables(source.unlabelled, factors)
    first, last = slots.between(start, end)
    kept = np.flatnonzero(whole & tables.weight.any(axis=1))
    kept = kept[(kept >= first) & (kept <= last)]
    days, tables = np.datetime64(slots.day(1)) + (kept - 1), tables[kept]
    entities = DesignEffects()
    if gathered.entities:
        entities = effects_of_entities(gathered.entities.tables(source.unlabelled))
    shift = latest_shift(tables, days, end, rates, entities)
    sides = [(shift.start, shift.until), (shift.since, end)] if shift else []
    return MatureDays(
        days, tables, shift, tuple(mature_cases(gathered, timeline, *s) for s in sides)
    )


def _runs(source: DataSource, timeline: Timeline, within: Run) -> list[Run]:
    """The runs of slots within which review was random: each period of the trend, if any."""
    if not (source.trend and source.labels_are_sampled):
        return [within]
    runs = [timeline.mature(span.first, span.last) for span in timeline.spans(source.trend)]
    clipped = [(max(a, within[0]), min(b, within[1])) for a, b in [(UNDATED, UNDATED), *runs]]
    return [(first, last) for first, last in clipped if first <= last] or [within]


def _spread(by_run: Floats, runs: Sequence[Run], by_slot: Floats) -> None:
    for factors, (first, last) in zip(by_run, runs, strict=True):
        by_slot[first : last + 1] = factors
