"""Which days the data covers, which are mature, and which the headline is about."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from baserate.core import calendar
from baserate.core.evidence.batch import Batch, date_of, day_number
from baserate.core.evidence.checked import Checked
from baserate.core.evidence.pending import LabelDelay
from baserate.core.evidence.tally import Dates
from baserate.core.inputs import DataSource, DateRange, Scenario, TrendPeriod
from baserate.errors import refusal
from baserate.tally.delays import Late, label_delay
from baserate.tally.sums import Bins

MOST_YEARS = 100
MOST_PERIODS = 5_000
UNDATED = 0

Run = tuple[int, int]  # the first and last slot of some days


@dataclass(frozen=True)
class Slots:
    """Numbers the days from 1. Slot 0 holds the cases with no date."""

    first: int = 0  # days since 1970
    days: int = 0

    @classmethod
    def covering(cls, days: range) -> "Slots":
        if not days:
            raise refusal(
                "time: every date is blank. Name the column that holds them.", "data", "time"
            )
        slots = cls(days.start, len(days))
        if slots.days > MOST_YEARS * 366:
            raise refusal(
                f"time: the dates run from {slots.day(1)} to {slots.day(slots.days)}, more than "
                f"{MOST_YEARS} years. If one of those stands for a missing date, leave it blank.",
                "data",
                "time",
            )
        return slots

    def of(self, batch: Batch) -> Bins | None:
        if batch.day is None:
            return None
        slots: Bins = np.maximum(batch.day, self.first - 1) - np.int32(self.first - 1)
        return slots

    def day(self, slot: int) -> date:
        return date_of(self.first + slot - 1)

    def between(self, first: date, last: date) -> Run:
        """The first and last slot of these days; an empty run if the data has none of them."""
        before = self.first - 1
        return max(day_number(first) - before, 1), min(max(day_number(last) - before, 0), self.days)


@dataclass(frozen=True)
class Timeline:
    dates: Dates
    first: date  # of the mature data, whatever the window
    last: date
    keeps_undated: bool
    slots: Slots
    delay: LabelDelay | None

    def mature(self, first: date = date.min, last: date = date.max) -> Run:
        """The slots of those among these days whose labels are in."""
        return self.slots.between(first, min(last, self.dates.mature_until or date.max))

    def spans(self, period: TrendPeriod) -> Iterator[calendar.Span]:
        return calendar.spans(self.first, self.last, period, self.dates.holes)


def timeline_of(
    scenario: Scenario,
    source: DataSource,
    checked: Checked,
    slots: Slots,
    days: list[date],
    positives: Batch,
) -> Timeline:
    """`days` are the distinct dates of the scored cases, in order."""
    if not days:
        raise refusal(
            "time: no case has both a date and a score. Check the two columns.", "data", "time"
        )
    delay = label_delay(source, Late.among(positives, checked.labels_until), days[0])
    unit = calendar.grouped_by(days, (source.trend, scenario.period))
    covered_until = calendar.period_around(days[-1], unit or "day")[1]
    mature_until, wait = None, delay.wait_days if delay else source.labels_mature_after
    if wait is not None:
        known = checked.labels_until or checked.labels_stopped or scenario.as_of or covered_until
        mature_until = date.fromordinal(max(known.toordinal() - wait, 400))
        # A row that stands for a month is mature only once the whole month is.
        opens = calendar.period_around(mature_until + timedelta(1), unit or "day")[0]
        mature_until = opens - timedelta(1)
    mature = [day for day in days if mature_until is None or day <= mature_until]
    if not mature and checked.labels_stopped:
        raise refusal(
            f"positives: the list stopped growing around {checked.labels_stopped}, before any case "
            "had a mature label. Bring it up to date.",
            "data",
            "positives",
        )
    if not mature:
        raise refusal(
            f"labels_mature_after: every case is dated after {mature_until}, so none has a mature "
            "label yet. Add older cases, or shorten the wait.",
            "data",
            "labels_mature_after",
        )
    first, last = mature[0], min(days[-1], mature_until or days[-1])
    if unit:
        first, last = (
            calendar.period_around(first, unit)[0],
            calendar.period_around(mature[-1], unit)[1],
        )
    if source.trend and calendar.periods_in(first, last, source.trend) > MOST_PERIODS:
        raise refusal(
            f"trend: {first} to {last} is more than {MOST_PERIODS:,} periods of a {source.trend}. "
            "Choose a longer period.",
            "data",
            "trend",
        )
    start, end = _window(source, mature, first, last, checked.holes)
    whole = source.window in (None, "all") and not (wait or checked.labels_stopped)
    dates = Dates(days[-1], mature_until, start, end, covered_until, checked.holes)
    return Timeline(dates, first, last, whole, slots, delay)


def _window(
    source: DataSource,
    mature: list[date],
    first: date,
    last: date,
    holes: tuple[calendar.Hole, ...],
) -> tuple[date, date]:
    if isinstance(source.window, DateRange):
        start, end = max(source.window.start or first, first), min(source.window.end or last, last)
        if not any(start <= day <= end for day in mature):
            raise refusal(
                f"window: it holds no case with a mature label. Those run from {mature[0]} to "
                f"{mature[-1]}; choose dates among them.",
                "data",
                "window",
            )
        return start, end
    if source.window == "latest" and source.trend:
        starts = {calendar.period_around(day, source.trend)[0] for day in mature}
        spans = calendar.spans(first, last, source.trend, holes)
        filled = [span for span in spans if span.start in starts]
        complete = [span for span in filled if span.complete]
        latest = (complete or filled)[-1]
        return latest.first, latest.last
    return first, last
