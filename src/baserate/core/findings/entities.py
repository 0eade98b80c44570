"""The figures by card or patient beside those by row, and how late the first alert came."""

from dataclasses import dataclass, replace

import numpy as np

from baserate.core.evidence.entities import EntityTally, Obstacle, Waits
from baserate.core.findings.detectors import RateIntervals
from baserate.core.findings.slices import Slice, slice_of
from baserate.core.inputs import Unit

_STEPS = (1, 6, 24, 24 * 7)  # hours
_STEPS_IN_DAYS = (24, 24 * 7, 24 * 30)
_DIFFERENT = 0.05


@dataclass(frozen=True)
class WaitBand:
    """The caught entities that waited up to this long, and longer than in the band before."""

    hours: float | None  # None for the last band, which has no end
    entities: int


@dataclass(frozen=True)
class TimeToFirstAlert:
    """From an entity's first event to its first flagged one, among those that were caught."""

    entities: int
    median_hours: float
    nine_in_ten_hours: float
    times_of_day: bool  # without them, every wait is a whole number of days
    bands: tuple[WaitBand, ...]


@dataclass(frozen=True)
class Entities(Slice):
    """`unknown` says why there are no figures by entity, if there are none."""

    unit: Unit
    entities: int
    rows: int
    unknown: Obstacle | None
    by_row: Slice
    time_to_first_alert: TimeToFirstAlert | None
    amount_before_first_alert: float | None
    amount_never_flagged: float | None  # the part of it on entities that were never caught
    amount_from_first_alert: float | None

    @property
    def several_rows(self) -> bool:
        return self.rows > self.entities

    @property
    def catches_more(self) -> bool | None:
        """Whether a clearly larger share of entities is caught than of rows. None if much alike."""
        if self.sensitivity is None or self.by_row.sensitivity is None:
            return None
        lead = self.sensitivity - self.by_row.sensitivity
        return lead > 0 if abs(lead) >= _DIFFERENT else None


def entities_of(tallied: EntityTally) -> Entities:
    waits, unit = tallied.waits, tallied.unit
    after, late, never = waits.amounts if waits and waits.amounts else (None, None, None)
    by_row = slice_of(tallied.by_row)
    return Entities(
        **vars(slice_of(tallied.evidence) if tallied.evidence else Slice()),
        unit=unit,
        entities=tallied.entities,
        rows=tallied.cases,
        unknown=tallied.gap,
        # In an audit of entities the rows are not tallied by cluster, so they have no ranges.
        by_row=by_row if unit == "row" else replace(by_row, intervals=RateIntervals()),
        time_to_first_alert=_time_to_first_alert(waits) if waits and len(waits.hours) else None,
        amount_before_first_alert=None if late is None or never is None else late + never,
        amount_never_flagged=never,
        amount_from_first_alert=after,
    )


def _time_to_first_alert(waits: Waits) -> TimeToFirstAlert:
    ends = (0, *(_STEPS if waits.times_of_day else _STEPS_IN_DAYS))
    within = np.searchsorted(waits.hours, (*ends, np.inf), side="right")
    counts = np.diff(within, prepend=0).tolist()
    return TimeToFirstAlert(
        entities=len(waits.hours),
        median_hours=float(np.median(waits.hours)),
        nine_in_ten_hours=float(np.quantile(waits.hours, 0.9, method="inverted_cdf")),
        times_of_day=waits.times_of_day,
        bands=tuple(map(WaitBand, (*ends, None), counts)),
    )
