"""Which version of the model was in force on each day, and so which one is audited."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.clusters import run_starts
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import VersionChange, Versions
from baserate.core.inputs import DateRange
from baserate.core.stats.arrays import Floats
from baserate.errors import refusal
from baserate.tally.corrections import Corrected
from baserate.tally.first_pass import FirstPass, first_pass
from baserate.tally.scope import mature_cases
from baserate.tally.sums import histogram
from baserate.tally.timeline import Slots, Timeline

MOST_VERSIONS = 1_000
_CLEAR_LEAD = 3  # standard errors
_STILL_RUNS = 0.05  # of the cases, on the last day and over the last week
_WEEK = 7


class InForce(NamedTuple):
    """The cases of the version that is audited, which are all of them if none is named."""

    gathered: FirstPass
    timeline: Timeline | None
    versions: Versions | None = None
    other: Corrected | None = None  # the mature cases of `versions.other`


def in_force(every: FirstPass, timeline: Timeline | None, names: Sequence[str]) -> InForce:
    """On the last day that can be audited."""
    if not (every.source.version and timeline):
        return InForce(every, timeline)
    dates, ranged = timeline.dates, isinstance(every.source.window, DateRange)
    last = dates.last if ranged else timeline.last
    versions = _versions(every.scored, every.slots, names, last)
    if len(names) == 1:
        return InForce(every, timeline, versions)

    def only(version: str) -> FirstPass:
        code = names.index(version)
        batches = every.decided.map(lambda batch: batch.where(np.asarray(batch.version == code)))
        return first_pass(batches, every.source, every.slots, every.strata)

    other = None if versions.other is None else mature_cases(only(versions.other), timeline)
    # It may have come in after the latest complete period.
    dates = replace(dates, first=max(dates.first, versions.since))
    dates = replace(dates, last=last) if dates.first > dates.last else dates
    first = max(timeline.first, versions.since)
    own = replace(timeline, dates=dates, first=first, keeps_undated=False)
    return InForce(only(versions.audited), own, versions, other)


def _versions(
    scored: Passes[Batch], slots: Slots, names: Sequence[str], last_audited: date
) -> Versions:
    """The version in force on a day is the one that scored most of its cases."""
    if len(names) > MOST_VERSIONS:
        raise refusal(
            f"version: the column has {len(names):,} values, more than the limit of "
            f"{MOST_VERSIONS:,}. Name the column that says which model scored each case.",
            "data",
            "version",
        )
    size = (slots.days + 1) * len(names)
    counts = histogram(scored, size, lambda b: np.asarray(slots.of(b)) * len(names) + b.version)
    counts = counts.reshape(-1, len(names))
    filled = np.flatnonzero(counts[1:].any(axis=1)) + 1
    # A tie goes to the version that came later, whatever the order of the rows.
    arrival = (counts[filled] > 0).argmax(axis=0)
    latest_first = np.array(sorted(range(len(names)), key=lambda v: (-arrival[v], names[v])))
    leader = latest_first[_steadied(counts[filled])[:, latest_first].argmax(axis=1)]
    so_far = filled <= slots.between(last_audited, last_audited)[1]
    audited, last = leader[so_far][-1], filled[so_far][-1]
    week = counts[max(last - _WEEK + 1, 1) : last + 1].sum(axis=0)
    shares = week / week.sum() * (counts[last] >= _STILL_RUNS * counts[last].sum())
    shares[audited] = 0
    beside = [at for at in latest_first if shares[at] >= max(shares.max(), _STILL_RUNS)]
    others = beside or [at for at in leader[so_far][::-1] if at != audited]
    return Versions(
        audited=names[audited],
        since=slots.day(int(filled[arrival[audited]])),
        changes=tuple(
            VersionChange(slots.day(int(filled[at])), names[leader[at]])
            for at in run_starts(leader)[1:]
        ),
        other=names[others[0]] if others else None,
        other_share=float(shares[beside[0]]) if beside else None,
    )


def _steadied(counts: Floats) -> Floats:
    """Days on which no version has a clear lead are decided together, not each by its luck."""
    if counts.shape[1] < 2:
        return counts
    second, top = np.sort(counts, axis=1)[:, -2:].T
    close = (top < 2 * second) & (top - second < _CLEAR_LEAD * np.sqrt(top + second))
    starts = np.union1d(run_starts(close), np.flatnonzero(~close))
    return np.add.reduceat(counts, starts).repeat(np.diff(starts, append=len(counts)), axis=0)
