"""Why did precision move? The one comparison of two periods, or of two editions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from baserate.core.evidence.confusion import ConfusionTable, Rate
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.tally import VersionChange
from baserate.core.findings.mix import Mix
from baserate.core.stats.proportion import ALPHA, difference_p_value

Cause = Literal["base_rate", "sensitivity", "false_positive_rate"]
_CAUSES: tuple[Cause, ...] = ("base_rate", "sensitivity", "false_positive_rate")

# Stricter, so that the two tests together still cry wolf about one time in twenty.
_ALPHA_FOR_SENSITIVITY_ALONE = 0.01
_TINY = 1e-300  # stands in for a rate of zero, whose term then outweighs the others
_HUGE = 500  # a term beyond this comes from such a stand-in


@dataclass(frozen=True)
class Reading:
    """The rates at one time. Stated rates have no `observed`, and so no noise."""

    start: date | None
    observed: ConfusionTable | None
    design: SamplingDesign
    precision: float | None
    sensitivity: float | None
    false_positive_rate: float | None
    base_rate: float | None


@dataclass(frozen=True)
class Change:
    """`moved` lists the causes that shifted beyond noise, whatever they did to precision."""

    main_cause: Cause | Literal["mix"] | None
    basis: Literal["trend", "edition"]
    before: Reading
    after: Reading
    precision_moved: bool
    sensitivity_fell: bool
    moved: tuple[Cause, ...]
    log_odds: dict[Cause, float] | None
    mix: Mix | None = None  # the shift among segments that explains most, if any explains a move
    by_mix: tuple[Rate, ...] = ()  # the rates that moved mostly through it
    new_version: VersionChange | None = None  # that took over between the two
    new_cases: int | None = None  # if `after` is of these alone, as the editions share the rest
    other_versions: bool = False  # `after` is not of the audited version alone

    @property
    def detector_fell(self) -> bool:
        """It does worse beyond noise, and neither rarity nor the mix is the cause."""
        fell = (self.after.precision or 0) < (self.before.precision or 0)
        if self.main_cause == "mix" or self.other_versions:
            return False
        return self.sensitivity_fell or (fell and self.main_cause == "false_positive_rate")

    @property
    def total_log_odds(self) -> float | None:
        return sum(self.log_odds.values()) if self.log_odds else None


def compare_readings(
    before: Reading,
    after: Reading,
    basis: Literal["trend", "edition"],
    mixes: Iterable[Mix] = (),
    alpha: float = ALPHA,
) -> Change:
    precision_moved = beyond_noise(before, after, "precision", alpha)
    terms = _log_odds_terms(before, after)
    direction = math.copysign(1, (after.precision or 0) - (before.precision or 0))
    main_cause: Cause | Literal["mix"] | None = None
    mix = max(mixes, key=lambda each: _mix_term(each, before, after) * direction, default=None)
    moved = tuple(cause for cause in _CAUSES if beyond_noise(before, after, cause))
    if precision_moved and terms:
        within = {c: terms[c] * (1 - _explained(mix, before, after, c)) for c in terms}
        # Of two terms alike in size, the one that is beyond noise is the likelier cause.
        main_cause = max(within, key=lambda c: within[c] * direction * (1 + (c in moved)))
        largest = max(term * direction for term in within.values())
        if mix and _mix_term(mix, before, after) * direction > largest:
            main_cause = "mix"
    elif precision_moved and _explained(mix, before, after, "precision") > 0.5:
        main_cause = "mix"
    by_mix = tuple(cause for cause in moved if _explained(mix, before, after, cause) > 0.5)
    alpha = ALPHA if precision_moved else _ALPHA_FOR_SENSITIVITY_ALONE
    fell = (after.sensitivity or 0) < (before.sensitivity or 0)
    return Change(
        main_cause=main_cause,
        basis=basis,
        before=before,
        after=after,
        precision_moved=precision_moved,
        sensitivity_fell=fell and beyond_noise(before, after, "sensitivity", alpha),
        moved=moved,
        mix=mix if by_mix or main_cause == "mix" else None,
        by_mix=by_mix,
        log_odds=terms if terms and all(abs(term) < _HUGE for term in terms.values()) else None,
    )


def beyond_noise(before: Reading, after: Reading, rate: Rate, alpha: float = ALPHA) -> bool:
    first, second = getattr(before, rate), getattr(after, rate)
    if first is None or second is None or math.isclose(first, second):
        return False
    if before.observed is None or after.observed is None:
        return True
    earlier = before.design.proportion(before.observed, rate)
    return difference_p_value(earlier, after.design.proportion(after.observed, rate)) < alpha


def _explained(mix: Mix | None, before: Reading, after: Reading, rate: Rate) -> float:
    """The share of a rate's move that the shift among segments accounts for."""
    move = (getattr(after, rate) or 0.0) - (getattr(before, rate) or 0.0)
    return mix.parts[rate] / move if mix and move else 0.0


def _mix_term(mix: Mix, before: Reading, after: Reading) -> float:
    """What the shift adds to the log-odds of precision, or without those to precision itself."""
    terms = _log_odds_terms(before, after)
    if terms is None:
        return mix.parts["precision"]
    return sum(term * _explained(mix, before, after, cause) for cause, term in terms.items())


def _log_odds_terms(before: Reading, after: Reading) -> dict[Cause, float] | None:
    """The log-odds of precision are logit(p) + log(s) - log(f), so a change splits exactly."""

    def logs(reading: Reading) -> tuple[float, ...] | None:
        p, s, f = reading.base_rate, reading.sensitivity, reading.false_positive_rate
        if p is None:
            return None
        log_p, log_rest, log_s, log_f = (math.log(x or _TINY) for x in (p, 1 - p, s, f))
        return log_p - log_rest, log_s, -log_f

    first, second = logs(before), logs(after)
    if first is None or second is None:
        return None
    terms = {cause: b - a for cause, a, b in zip(_CAUSES, first, second, strict=True)}
    # A rate with no cases behind it did not change: the base rate went to an extreme.
    return {
        cause: 0.0 if None in (getattr(before, cause), getattr(after, cause)) else term
        for cause, term in terms.items()
    }
