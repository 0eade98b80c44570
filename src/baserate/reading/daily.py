"""Cases counted by day, and the days among them that cannot be right."""

from collections import Counter
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import NO_DAY, day_number
from baserate.core.stats.arrays import Floats

Days = NDArray[np.int64]

FEW_STRAYS = 0.01  # of the cases
_FAR_DAYS, _FAR_SPACINGS, _AGES = 60, 20, 10 * 365
_NEARBY, _MOST_PLACEHOLDERS = 20, 3  # days with cases


class Daily(Counter[int]):
    """Cases by the number of their day."""

    @classmethod
    def of(cls, days: NDArray[np.int32] | None, count: Floats | None = None) -> Self:
        if days is None or not len(days):
            return cls()
        first = int(days.min())
        if first == NO_DAY:
            dated = days != NO_DAY
            return cls.of(days[dated], None if count is None else count[dated])
        cases = np.bincount(days - first, count)
        filled = np.flatnonzero(cases)
        return cls(dict(zip((filled + first).tolist(), cases[filled].tolist(), strict=True)))

    @property
    def days(self) -> Days:
        """Those with any case, in order."""
        return np.array(sorted(self), np.int64)

    def on(self, days: Days) -> Floats:
        return np.array([self[day] for day in days.tolist()], np.float64)


def strays(days: Days, cases: Floats, today: date | None) -> NDArray[np.bool_]:
    """Which of these days, in order, cannot be right."""
    # It may already be tomorrow where the data was written.
    stray = days > (day_number(today) + 1 if today else -int(NO_DAY))
    possible = np.count_nonzero(~stray)
    days, cases = days[:possible], cases[:possible]
    stray[: _far_below(days, cases)] = True
    stray[possible - _far_below(-days[::-1], cases[::-1]) : possible] = True
    return stray


def _far_below(days: Days, cases: Floats) -> int:
    """How many of the first days lie apart from the rest."""
    gaps, below, total = np.diff(days), cases.cumsum(), cases.sum()
    for at in np.flatnonzero(gaps >= _FAR_DAYS)[::-1].tolist():
        beyond = gaps[at + 1 : at + 1 + _NEARBY]
        usual = beyond.mean() if len(beyond) else 0.0
        if gaps[at] < _FAR_SPACINGS * usual:
            continue
        placeholder = gaps[at] > (_AGES if len(beyond) else 3 * _AGES) and at < _MOST_PLACEHOLDERS
        outnumbered = below[at] < total / 2 or len(beyond) > at
        slip = len(beyond) >= _NEARBY / 2 and below[at] <= max(FEW_STRAYS * total, 1)
        if slip or (placeholder and outnumbered):
            return int(at) + 1
    return 0


def dates_of(days: Days) -> list[date]:
    dates: list[date] = days.astype("datetime64[D]").tolist()
    return dates
