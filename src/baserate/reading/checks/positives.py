"""Lists of positives that do not cover the data: every miss beyond them would pass unseen."""

from collections.abc import Iterator

import numpy as np

from baserate.core.calendar import DAYS_IN
from baserate.core.evidence.batch import date_of, day_number
from baserate.core.inputs import DateRange
from baserate.errors import refusal
from baserate.reading.checks.data import Data
from baserate.reading.daily import Daily, Days

_SHORTEST_SILENCE = 14  # days
_REPORTS_DUE = 3
_SPACINGS = 10  # chance leaves a gap of this many average ones once in 20,000
_SHORTEST_GAP = 25  # days: longer than a holiday, and shorter than a month's file
_DUE_IN_GAP = 20  # listed cases
_PACE_HOLDS = 35  # days
_NEARBY = 10  # days with listed cases, on each side of a gap
_LONGEST_WAIT = 120  # days from a case to its report, as a rule


def list_stopped(data: Data) -> None:
    """Nothing has been listed for far longer than ever before, though more was due."""
    days, listed = data.summary.daily.days, data.summary.listed.days
    if not len(listed):
        return
    newest = day_number(data.context.as_of) if data.context.as_of else days[-1]
    if any(data.reports):
        _dated_lists_stopped(data, newest)
        return
    due = days[days <= newest - (data.source.labels_mature_after or 0)]
    silent = due[due > listed[-1]]
    if len(silent) and _is_telling(days, listed, silent):
        data.note(labels_stopped=date_of(listed[-1]))


def _dated_lists_stopped(data: Data, newest: int) -> None:
    """Also settles the day up to which the lists can be trusted to be complete."""
    lists = [(each.days, each.on(each.days)) for each in data.reports if each]
    newest = max(newest, *(days[-1] for days, _ in lists))
    complete, stopped = [newest], []
    for days, reports in lists:
        silence = int(newest - days[-1])
        # A thin list is often silent for a while. A busy one ends on its last report.
        if silence * reports.sum() / (newest - days[0] + 1) > _REPORTS_DUE:
            complete.append(days[-1])
        # Reports rightly dry up once the cases that they are about have ended.
        overdue = int(min(newest, data.summary.daily.days[-1]) - days[-1])
        if overdue >= _SHORTEST_SILENCE and _is_unusual(overdue, np.diff(days)):
            stopped.append(days[-1])
    until = min(complete)
    data.note(
        labels_until=date_of(until), labels_stopped=date_of(min(stopped)) if stopped else None
    )


def list_starts_late(data: Data) -> None:
    """The same at the other end, as when only the newest file of chargebacks was kept."""
    days, listed, window = data.summary.daily.days, data.summary.listed.days, data.source.window
    if not len(listed) or window == "latest":
        return
    start = window.start if isinstance(window, DateRange) else None
    silent = days[(days < listed[0]) & (days >= (day_number(start) if start else days[0]))]
    if len(silent) and _is_telling(days, listed, silent):
        first = date_of(listed[0])
        raise refusal(
            f"positives: no case before {first} is listed, though the data starts on "
            f"{date_of(days[0])}, so every earlier miss would pass unseen. Add the earlier lists, "
            f"or write window: {{from: {first}}}.",
            "data",
            "positives",
        )


def list_has_gap(data: Data) -> None:
    """The same in the middle, as when one month's file of chargebacks is missing."""
    dated = [reports for reports in data.reports if reports]
    wait = _LONGEST_WAIT if dated else 0
    for listed in dated or [data.summary.listed]:
        for before, after in _gaps(listed, data.summary.daily):
            first, last = date_of(before + 1), date_of(after - 1)
            # Days with no cases leave a gap in the reports some time later.
            is_explained = any(
                before - wait < day_number(hole.last) and hole.first <= last
                for hole in data.checked.holes
            )
            if not is_explained and _is_audited(data, before - wait, after):
                raise refusal(
                    f"positives: nothing is listed from {first} to {last}, though much is before "
                    "and after, so the misses of that time would pass unseen. Add the missing "
                    f"list, or write window: {{from: {date_of(after)}}}. If there really were "
                    "none, give the events as a label column and not as a list.",
                    "data",
                    "positives",
                )


def _gaps(listed: Daily, traffic: Daily) -> Iterator[tuple[int, int]]:
    """The days around each silence in which even the quieter side's pace would list many."""
    days, all_days = listed.days, traffic.days
    spacings, counts = np.diff(days), listed.on(days)
    so_far = np.r_[0, traffic.on(all_days).cumsum()]
    until, through = (so_far[all_days.searchsorted(days + shift)] for shift in (0, 1))
    for at in np.flatnonzero(spacings > _SHORTEST_GAP).tolist():
        sides = [(max(at - _NEARBY, 0), at), (at + 1, min(at + 1 + _NEARBY, len(days) - 1))]
        if any(end - start < 2 or through[end] == through[start] for start, end in sides):
            continue
        usual = max(np.quantile(spacings[start:end], 0.75) for start, end in sides)
        pace = min(counts[a + 1 : b + 1].sum() / (through[b] - through[a]) for a, b in sides)
        # A pace says little of months later, when a season may have ended.
        due = pace * (until[at + 1] - through[at]) * min(_PACE_HOLDS / spacings[at], 1)
        if spacings[at] > 1.75 * usual and due >= _DUE_IN_GAP:
            yield int(days[at]), int(days[at + 1])


def _is_audited(data: Data, before: int, after: int) -> bool:
    """Whether the headline may rest on a day between these two."""
    source, window = data.source, data.source.window
    if window == "latest" and source.trend:
        reach = 2 * DAYS_IN[source.trend] + (source.labels_mature_after or _LONGEST_WAIT)
        return bool(after > data.summary.daily.days[-1] - reach)
    if not isinstance(window, DateRange):
        return True
    starts_later = window.start and day_number(window.start) >= after
    return not (starts_later or (window.end and day_number(window.end) <= before))


def _is_telling(days: Days, listed: Days, silent: Days) -> bool:
    """Counted in days that have cases, so that a gap in the data is no silence in the list."""
    spacings = np.diff(days.searchsorted(listed))
    # A table grouped by week or month has few dates, each of them long.
    is_long = silent[-1] - silent[0] + 1 >= _SHORTEST_SILENCE
    return bool(is_long and _is_unusual(len(silent), spacings))


def _is_unusual(silence: int, spacings: Days) -> bool:
    """Whether chance would hardly leave such a gap among these. A few tell less than many."""
    if len(spacings) < 2:
        return False
    by_chance = len(spacings) * np.log1p(silence / spacings.sum())
    is_regular = len(spacings) > 2 and 5 <= spacings.max() / 1.25 <= spacings.min()
    return bool(silence > 2 * spacings.max() and (is_regular or by_chance > _SPACINGS))
