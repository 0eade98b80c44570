"""How an earlier edition's provisional figure turned out, now that its labels are in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from baserate.core.findings.provisional import Provisional
from baserate.core.stats.proportion import Interval


@dataclass(frozen=True)
class Forecast:
    """What an edition said of a period that was pending then."""

    start: date
    complete: bool
    figure: Literal["sensitivity", "precision"]
    estimate: float
    interval: Interval


@dataclass(frozen=True)
class EarlierEstimate(Forecast):
    edition: date
    outcome: float

    @property
    def held(self) -> bool:
        return self.interval[0] <= self.outcome <= self.interval[1]


def earlier_estimate(
    settled: Sequence[Provisional], editions: Sequence[tuple[date, Sequence[Forecast]]]
) -> EarlierEstimate | None:
    """Of the latest settled period: the first estimate of it all, or else the last of a part."""
    for period in reversed(settled):
        made = [
            EarlierEstimate(**vars(forecast), edition=edition, outcome=outcome)
            for edition, forecasts in sorted(editions, key=lambda each: each[0])
            for forecast in forecasts
            if forecast.start == period.start
            and (outcome := getattr(period, forecast.figure)) is not None
        ]
        if made:
            return next((each for each in made if each.complete), made[-1])
    return None
