"""The same detector where the event is rarer or commoner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from baserate.core.findings.detectors import DetectorAudit, intervals_of
from baserate.core.findings.shares import Share, share_of
from baserate.core.stats.bayes import precision_at
from baserate.core.stats.rates import OperatingPoint

_LOW_PREVALENCE = 0.01


@dataclass(frozen=True)
class SweepPoint:
    base_rate: float
    precision: float | None


def sweep(
    point: OperatingPoint, base_rate: float, stated: Sequence[float]
) -> tuple[SweepPoint, ...]:
    rates = stated or _spread_around(base_rate)
    return tuple(SweepPoint(rate, precision_at(rate, point)) for rate in rates)


def at_low_prevalence(detector: DetectorAudit, base_rate: float) -> tuple[float, Share] | None:
    """A study's patients are seldom a clinic's: a far lower prevalence, and precision there."""
    low = min(_LOW_PREVALENCE, 10 ** math.floor(math.log10(base_rate / 3)))
    value, ranges = precision_at(low, detector.outcome.point), intervals_of(detector.basis, low)
    real = share_of(value, ranges.precision, detector.sensitivity_at_most)
    return (low, real) if real else None


def _spread_around(base_rate: float) -> list[float]:
    factors = (
        (0.1, 1, 10, 50) if base_rate < 0.015 else (0.01, 0.1, 1, 2 if base_rate > 0.08 else 10)
    )
    return [base_rate * factor for factor in factors if base_rate * factor < 1]
