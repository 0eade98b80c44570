"""Stated rates, under any of their names, to one operating point."""

from baserate.core.stats.bayes import bayes_update, false_positive_rate_for
from baserate.core.stats.rates import Counts, OperatingPoint
from baserate.errors import Key
from baserate.scenario.document import FIRST, Document
from baserate.scenario.syntax import ClaimKeys, RateKeys
from baserate.values.rates import StatedRate, complement

RATE_KEYS = tuple(RateKeys.model_fields)

_FLOAT_NOISE = 1 + 1e-9


def operating_point(
    rates: RateKeys, key: Key, base_rate: float | None, document: Document
) -> OperatingPoint | None:
    """None when a mistake, reported here or earlier, leaves the point unknown."""
    if all(document.lacks(*key, name) for name in ("sensitivity", "recall")):
        document.report(
            (*key, "sensitivity"), "it is missing. Add the share of real events that are flagged."
        )
    caught = sensitivity(rates, key, document)
    false_alarms = _false_positive_rate(rates, key, document)
    if caught is None:
        return None
    if false_alarms is not None:
        if rates.precision and base_rate:
            _check_precision(rates.precision, caught, false_alarms, base_rate, key, document)
        return OperatingPoint(caught.value, false_alarms.value)
    if rates.precision and base_rate:
        return _from_precision(rates.precision.value, caught.value, base_rate, key, document)
    if rates.precision and key != FIRST and document.lacks("base_rate"):
        document.report(
            (*key, "precision"),
            "it holds only at a known base rate. Add base_rate, or give false_positive_rate.",
        )
    return None


def counts_in(rates: RateKeys) -> Counts | None:
    """A leaflet's "29/30" and "120/120" are the test set's counts."""
    caught = rates.sensitivity or rates.recall
    if not (caught and caught.counted and rates.specificity and rates.specificity.counted):
        return None
    (hits, events), (cleared, non_events) = caught.counted, rates.specificity.counted
    return Counts(hits, non_events - cleared, events - hits, cleared)


def rounding_of(rates: RateKeys, point: OperatingPoint) -> tuple[OperatingPoint, OperatingPoint]:
    """The worst and the best point whose rates would have been typed the same."""
    caught = _finer(rates.sensitivity, rates.recall)
    stated, f = _finer(rates.false_positive_rate, rates.specificity), point.false_positive_rate
    fewest, most = _span(caught) if caught else (point.sensitivity,) * 2
    quietest, noisiest = _span(StatedRate(f, stated.decimals)) if stated else (f, f)
    return OperatingPoint(fewest, noisiest), OperatingPoint(most, quietest)


def sensitivity(rates: RateKeys | ClaimKeys, key: Key, document: Document) -> StatedRate | None:
    first, second = rates.sensitivity, rates.recall
    if first and second and not _agree(first, second):
        document.report(
            (*key, "recall"),
            f"{_percent(second.value)} contradicts the sensitivity of {_percent(first.value)}, "
            "which is the same thing. Keep one.",
        )
    return _finer(first, second)


def _false_positive_rate(rates: RateKeys, key: Key, document: Document) -> StatedRate | None:
    names = ("false_positive_rate", "specificity", "precision")
    if all(document.lacks(*key, name) for name in names):
        document.report(
            (*key, "false_positive_rate"), "it is missing. Add it, or specificity or precision."
        )
    stated, cleared = rates.false_positive_rate, rates.specificity
    if cleared is None:
        return stated
    implied = StatedRate(complement(cleared.value), cleared.decimals)
    if stated and not _agree(stated, implied):
        document.report(
            (*key, "specificity"),
            f"{_percent(cleared.value)} means a false_positive_rate of {_percent(implied.value)}, "
            f"not {_percent(stated.value)}. Keep the one that is right.",
        )
    return _finer(stated, implied)


def _from_precision(
    precision: float, caught: float, base_rate: float, key: Key, document: Document
) -> OperatingPoint | None:
    rate = false_positive_rate_for(precision, base_rate, caught)
    if rate is None or not caught:
        document.report(
            (*key, "precision"),
            "with no real alerts it does not tell how many false ones there are. "
            "Give false_positive_rate instead.",
        )
        return None
    if rate > _FLOAT_NOISE:
        floor = _precision(caught, 1, base_rate)
        document.report(
            (*key, "precision"),
            f"{_percent(precision)} is impossible at this base rate and sensitivity: flagging "
            f"every non-event still gives {_percent(floor, 3)}. Check the three figures.",
        )
        return None
    return OperatingPoint(caught, min(rate, 1.0))


def _check_precision(
    precision: StatedRate,
    caught: StatedRate,
    false_alarms: StatedRate,
    base_rate: float,
    key: Key,
    document: Document,
) -> None:
    """Precision must be reachable from rates that round to those stated."""
    (fewest, most), (quietest, noisiest) = _span(caught), _span(false_alarms)
    worst, best = _precision(fewest, noisiest, base_rate), _precision(most, quietest, base_rate)
    low, high = _span(precision)
    if low > best or high < worst:
        implied = _precision(caught.value, false_alarms.value, base_rate)
        document.report(
            (*key, "precision"),
            f"{_percent(precision.value)} contradicts the other rates, which give "
            f"{_percent(implied, 3)} at this base rate. Keep the rates that are right, "
            "or move precision under claims to have it checked.",
        )


def _precision(caught: float, false_alarms: float, base_rate: float) -> float:
    return bayes_update(base_rate, caught, false_alarms) or 0.0


def _rounding(rate: StatedRate) -> float:
    return max(0.5 * 10.0**-rate.decimals * _FLOAT_NOISE, 1e-15)


def _span(rate: StatedRate) -> tuple[float, float]:
    return max(rate.value - _rounding(rate), 0), min(rate.value + _rounding(rate), 1)


def _agree(one: StatedRate, other: StatedRate) -> bool:
    """Whether one could be the other, rounded."""
    return abs(one.value - other.value) <= max(_rounding(one), _rounding(other))


def _finer(*rates: StatedRate | None) -> StatedRate | None:
    return max(filter(None, rates), key=lambda rate: rate.decimals, default=None)


def _percent(rate: float, digits: int = 10) -> str:
    return f"{rate * 100:.{digits}g}%"
