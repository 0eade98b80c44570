"""How one edition of a report stands to another: the same, changed, or worth telling."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final

from baserate.core.audit import Audit, with_any_fall
from baserate.core.evidence.clusters import DesignEffects
from baserate.core.evidence.confusion import RATES
from baserate.core.findings.change import Change, Reading, beyond_noise, compare_readings
from baserate.core.findings.hindsight import Forecast, earlier_estimate

_WORTH_TELLING = 0.02
# Several rates are tested at once, and together may cry wolf one time in twenty. With dates, the
# test for drift looks at the same new cases and has used most of that.
_ALPHA_SINCE_PREVIOUS, _ALPHA_BESIDE_DRIFT, _ALPHA_SINCE_TOLD = 0.03, 0.005, 0.005
_SAME_FIGURE = 1e-6  # another machine or row order may sum the last digits differently
_FORECASTS_KEPT = 6
_GOALS = ("costs", "capacity", "queue", "target_precision", "limits")
_WOBBLE = 0.25  # of the step from today to what is advised


@dataclass(frozen=True)
class Advice:
    """`thresholds` holds each one that is advised, by name, with the one in force today."""

    kind: str
    name: str | None
    thresholds: Mapping[str, tuple[float, float]]
    about_as_cheap: tuple[float, float] | None = None
    retired: Mapping[str, float] = field(default_factory=dict)  # each rule's alerts


@dataclass(frozen=True)
class Snapshot:
    """What an edition leaves behind. `settings` has a token for each choice the analyst made."""

    reading: Reading
    advice: Advice
    limits: Mapping[str, bool | None]
    settings: Mapping[str, str]
    forecasts: tuple[Forecast, ...] = ()
    added: Reading | None = None  # of the new cases, if the rest were in the edition before
    news: frozenset[str] = frozenset()  # a name for each, which stays while it is the same news


def snapshot_of(audit: Audit, settings: Mapping[str, str]) -> Snapshot:
    limits = {name: check.met for name, check in audit.limits.items()}
    reading, news = reading_of(audit), news_of(audit)
    return Snapshot(reading, _advice(audit), limits, settings, _forecasts(audit), news=news)


def same_findings(before: Snapshot, now: Snapshot) -> bool:
    """The headline, the advice and the settings are as they were. Ranges may differ."""
    return (
        _same_rates(before.reading, now.reading)
        # This follows from the rates, and release 0.1.0 gave the same advice under other names.
        and (now.advice.kind == "replace" or not advice_changed(before.advice, now.advice))
        and before.settings == now.settings
    )


def as_edition(audit: Audit, now: Snapshot, previous: Snapshot | None) -> Audit:
    """Date the audit, and say what changed since the previous edition if no trend does."""
    audit = replace(audit, as_of=now.reading.start)
    if previous is None:
        return audit
    changed = _settings_changed(previous, now)
    before, after = previous.reading, now.reading
    if after.observed and not before.observed and _same_rates(before, after):
        # Rates that turn out to be counts, as 29/30 is, are better evidence and no new setting.
        changed = tuple(key for key in changed if key not in ("detectors", "base_rate"))
    change = audit.change
    if change is None:
        change = _change_between(previous, now, dated=audit.dates is not None)
        if changed:
            change = replace(change, main_cause=None, log_odds=None, moved=())
    audit = replace(audit, change=change, settings_changed=changed)
    return audit if _move_rates(changed, audit) else with_any_fall(audit)


def with_hindsight(audit: Audit, now: Snapshot, earlier: Iterable[Snapshot]) -> Audit:
    """Say how an estimate in one of these editions turned out, if it was of the same thing."""
    alike = (old for old in earlier if not _move_rates(_settings_changed(old, now), audit))
    editions = [(old.reading.start, old.forecasts) for old in alike if old.reading.start]
    return replace(audit, earlier_estimate=earlier_estimate(audit.settled, editions))


def news_of(audit: Audit) -> frozenset[str]:
    """What this edition announces beside its totals."""
    change, drift = audit.change, audit.drift
    news = {f"warning {warning.figure}" for warning in audit.early_warnings}
    if change:
        moved = {"precision": change.precision_moved, "sensitivity": change.sensitivity_fell}
        if any(moved[rate] and _far(change.before, change.after, rate) for rate in moved):
            news.add(f"move {change.after.start}")
    if drift:
        news.add(f"drift {drift.figure} {'worse' if drift.worse else 'better'}")
    return frozenset(news)


def worth_telling(before: Snapshot, now: Snapshot) -> bool:
    """Other advice, a limit changing state, fresh news, or real moves adding up to two points."""
    limits = before.limits.keys() | now.limits.keys()
    return (
        advice_changed(before.advice, now.advice)
        or any(before.limits.get(name, True) != now.limits.get(name, True) for name in limits)
        or bool(now.news - before.news)
        or any(
            beyond_noise(before.reading, now.reading, rate, _ALPHA_SINCE_TOLD)
            and _far(before.reading, now.reading, rate)
            for rate in RATES
        )
    )


def advice_changed(before: Advice, now: Advice) -> bool:
    """Whether a reader who acted on the old advice would have to act again."""
    if (before.kind, before.name) != (now.kind, now.name):
        return True
    if before.thresholds and "block_threshold" in before.thresholds.keys() ^ now.thresholds.keys():
        return True
    for name in before.thresholds.keys() & now.thresholds.keys():
        (old, _), (new, today) = before.thresholds[name], now.thresholds[name]
        low, high = (name == "threshold" and now.about_as_cheap) or (new, new)
        step = max(abs(old - today), abs(new - today))
        if not low <= old <= high and abs(new - old) > _WOBBLE * step:
            return True
    rules = {**before.retired, **now.retired}
    swapped = before.retired.keys() ^ now.retired.keys()
    return sum(rules[name] for name in swapped) > _WOBBLE * sum(rules.values())


def _settings_changed(before: Snapshot, now: Snapshot) -> tuple[str, ...]:
    return tuple(sorted({key for key, _ in before.settings.items() ^ now.settings.items()}))


def _move_rates(settings: Iterable[str], audit: Audit) -> bool:
    """Prices and limits do so only where they pick the threshold."""
    return any(key not in _GOALS or audit.detectors[0].threshold_picked for key in settings)


def _same_rates(before: Reading, now: Reading) -> bool:
    return all(
        a == b if a is None or b is None else math.isclose(a, b, rel_tol=_SAME_FIGURE)
        for a, b in ((getattr(before, rate), getattr(now, rate)) for rate in RATES)
    )


def _far(before: Reading, now: Reading, rate: str) -> bool:
    return bool(round(abs(getattr(now, rate) - getattr(before, rate)), 9) >= _WORTH_TELLING)


def _change_between(previous: Snapshot, now: Snapshot, dated: bool) -> Change:
    """Two totals that share rows hide a change, so the new cases are set against the old."""
    before, added = previous.reading, now.added
    if added is None or added.observed is None:
        return compare_readings(before, now.reading, "edition", alpha=_ALPHA_SINCE_PREVIOUS)
    # The new cases may be too few to show how much rows bunch, which the old ones do show.
    own, old = vars(added.design.effects), vars(before.design.effects)
    effects = DesignEffects(**{name: max(own[name], old[name]) for name in own})
    after = replace(added, design=replace(added.design, effects=effects))
    alpha = _ALPHA_BESIDE_DRIFT if dated else _ALPHA_SINCE_PREVIOUS
    change = compare_readings(before, after, "edition", alpha=alpha)
    return replace(change, new_cases=round(added.observed.counts.cases))


def _advice(audit: Audit) -> Advice:
    advised, today = audit.recommendation, audit.detectors[0].threshold
    if advised.kind == "keep":
        return Advice(advised.kind, advised.name, {})
    thresholds, now = {}, audit.options[0]
    if advised.threshold is not None:
        thresholds["threshold"] = (advised.threshold, today or 0.0)
    if advised.block_threshold is not None:
        thresholds["block_threshold"] = (advised.block_threshold, now.block_threshold or 0.0)
    for value, own in (advised.thresholds or {}).items():
        thresholds[f"for {value}"] = (own, (now.thresholds or {}).get(value, today or 0.0))
    finite = {name: pair for name, pair in thresholds.items() if math.isfinite(sum(pair))}
    cheap = audit.thresholds.about_as_cheap if audit.thresholds else None
    usable = cheap and advised.kind == "threshold" and math.isfinite(sum(cheap))
    rules = audit.detectors[0].rules or {}
    names = audit.retire.rules if audit.retire and advised.kind == "retire_rules" else ()
    retired = {name: rules[name].alerts for name in names}
    return Advice(advised.kind, advised.name, finite, cheap if usable else None, retired)


def _forecasts(audit: Audit) -> tuple[Forecast, ...]:
    figure: Final = "precision" if audit.base_rate is None else "sensitivity"
    return tuple(
        Forecast(each.start, each.complete, figure, value, getattr(each.intervals, figure))
        for each in audit.provisional[-_FORECASTS_KEPT:]
        if (value := getattr(each, figure)) is not None
    )


def reading_of(audit: Audit) -> Reading:
    audited, observed = audit.detectors[0], audit.detectors[0].observed
    if observed and audit.corrections.restated:
        cases = observed.weighted.cases
        observed = observed.reweighted(*observed.class_factors(cases, audit.base_rate))
    rates = (audited.precision, audited.sensitivity, audited.false_positive_rate, audit.base_rate)
    return Reading(audit.as_of, observed, audit.design, *rates)
