"""The rates of a part of the data: what a segment and a period have in common."""

from dataclasses import dataclass, field
from typing import Any

from baserate.core.detectors import RateIntervals
from baserate.core.observed import Observed
from baserate.core.point import Counts, known_counts
from baserate.core.serialise import REPORT_ONLY


@dataclass(frozen=True)
class Slice:
    counts: Counts
    precision: float | None
    sensitivity: float | None
    false_positive_rate: float | None
    base_rate: float | None
    intervals: RateIntervals
    observed: Observed = field(metadata=REPORT_ONLY)


def slice_fields(observed: Observed, misses_known: bool) -> dict[str, Any]:
    """The fields of a `Slice`, from outcomes that are already restated."""
    precision, s, f = observed.precision, observed.sensitivity, observed.false_positive_rate
    return {
        "counts": known_counts(observed.counts, misses_known),
        "precision": precision.value,
        "sensitivity": s.value if misses_known else None,
        "false_positive_rate": f.value if misses_known else None,
        "base_rate": observed.base_rate.value if misses_known else None,
        "intervals": RateIntervals(s.interval(), f.interval(), precision.interval())
        if misses_known
        else RateIntervals(precision=precision.interval()),
        "observed": observed,
    }
