"""An edition's figures as the history and the mail record keep them, whatever the core calls them.

Every release must go on reading this shape. Keys may be added; an absent one is unknown.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import date
from typing import Any

from baserate.core.audit import Audit
from baserate.core.editions import Advice, Snapshot, same_findings, snapshot_of
from baserate.core.evidence.clusters import DesignEffects
from baserate.core.evidence.confusion import RATES, ConfusionTable, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.findings.change import Reading
from baserate.core.findings.hindsight import Forecast
from baserate.core.inputs import Columns, DateRange, Scenario
from baserate.core.stats.rates import Counts, OperatingPoint
from baserate.publish.digest import digest

Figures = Mapping[str, Any]

# The keys of audit.json that say what was observed or stated, so that a new method leaves them be.
# An early warning is the one sign of labels that came in for cases still pending.
_EVIDENCE = """
    rows.read rows.pending rows.listed_ids claims.*.claimed review.alerts review.real
    detectors.*.name detectors.*.roc_auc detectors.0.amounts.caught detectors.0.amounts.missed
    detectors.*.counts.true_positives detectors.*.counts.false_positives
    detectors.*.sensitivity detectors.*.false_positive_rate population period
    below_the_line.cases below_the_line.sampled below_the_line.found entities.counts.true_positives
    entities.counts.false_positives
    trend.*.counts.true_positives trend.*.counts.false_positives trend.*.counts.false_negatives
    early_warnings.*.figure
"""
_KINDS = {OperatingPoint: "OperatingPoint", Counts: "Counts", Columns: "Columns"}
# These are in a setting's digest even when unset. A later field is in it only when set.
_COLUMNS = "score threshold lower_is_riskier flag flagged"
_COSTS = "false_alarm miss review by_amount currency"
_LIMITS = "min_precision min_sensitivity max_false_positive_rate max_data_age"
# One that is added must be None where a scenario does not give it.
_DATA = """
    label positive negative unlabelled count weight time labels_mature_after
    unscored duplicates entity version sampled_by misses_reported
"""


def figures_of(audit: Audit) -> Figures:
    snapshot = snapshot_of(audit, settings_of(audit.scenario))
    advice = snapshot.advice
    return {
        **stored_reading(snapshot.reading),
        "recommendation": [advice.kind, advice.name],
        "thresholds": advice.thresholds,
        "about_as_cheap": advice.about_as_cheap,
        "retired": advice.retired,
        "limits": snapshot.limits,
        "settings": snapshot.settings,
        "forecasts": [
            [each.start.isoformat(), each.complete, each.figure, each.estimate, *each.interval]
            for each in snapshot.forecasts
        ],
        "evidence": _evidence(audit.to_dict()),
    }


def stored_reading(reading: Reading) -> Figures:
    design, cells = reading.design, reading.observed.cells if reading.observed else ()
    return {
        **{rate: getattr(reading, rate) for rate in RATES},
        # Format 1 has six numbers to a cell, the last two of which are no longer used.
        "observed": [[c.cases, c.weight, c.squares, c.settled, 0, 0] for c in cells] or None,
        "weighting": design.weighting,
        "misses_reported": design.misses_reported,
        "design_effects": {rate: round(getattr(design.effects, rate), 4) for rate in RATES},
    }


def snapshot_from(figures: Figures, day: date | None = None) -> Snapshot:
    kind, name = figures["recommendation"]
    return Snapshot(
        reading=_reading(figures, day),
        advice=Advice(
            kind,
            name,
            figures.get("thresholds", {}),
            figures.get("about_as_cheap"),
            figures.get("retired", {}),
        ),
        limits=figures["limits"],
        settings=figures["settings"],
        added=_reading(figures["added"], day) if figures.get("added") else None,
        news=frozenset(figures.get("news", ())),
        forecasts=tuple(
            Forecast(date.fromisoformat(start), complete, figure, estimate, (low, high))
            for start, complete, figure, estimate, low, high in figures.get("forecasts", ())
        ),
    )


def _reading(stored: Figures, day: date | None) -> Reading:
    cells = [WeightedCount(n, w, w2, settled=s) for n, w, w2, s, *_ in stored["observed"] or ()]
    design = SamplingDesign(
        weighting=stored.get("weighting", "unequal"),
        misses_reported=stored.get("misses_reported"),
        effects=DesignEffects(**stored.get("design_effects", {})),
    )
    observed = ConfusionTable(*cells) if cells else None
    return Reading(day, observed, design, **{rate: stored[rate] for rate in RATES})


def same_edition(before: Figures, now: Figures) -> bool:
    """Whether the same evidence led to the same findings, as far as both records tell."""
    old, new = before.get("evidence", {}), now["evidence"]
    return all(old[key] == new[key] for key in old.keys() & new.keys()) and same_findings(
        snapshot_from(before), snapshot_from(now)
    )


def figures_in(exported: Mapping[str, Any]) -> Figures:
    """What an audit.json adds to figures stored by release 0.1.0."""
    advised, today = exported["recommendation"]["threshold"], exported["detectors"][0]["threshold"]
    thresholds = {} if advised is None else {"threshold": (float(advised), float(today or 0))}
    return {"evidence": _evidence(exported), "thresholds": thresholds}


def _evidence(exported: Mapping[str, Any]) -> dict[str, str]:
    """A digest for each part of an audit.json, so that more parts can be compared one day."""
    parts: dict[str, list[Any]] = {}
    for path in _EVIDENCE.split():
        steps = path.split(".")
        if steps[0] in exported:
            parts.setdefault(steps[0], []).append(_at(exported, steps))
    return {part: digest(values)[:8] for part, values in parts.items()}


def _at(value: Any, steps: list[str]) -> Any:
    if value is None or not steps:
        return value
    step, *rest = steps
    if step == "*":  # a rival's threshold, if left open, is the method's to pick
        stated = (v for at, v in enumerate(value) if not (at and v.get("threshold_picked")))
        return [_at(item, rest) for item in stated]
    return _at(value[int(step)] if step.isdigit() else value.get(step), rest)


def settings_of(scenario: Scenario) -> dict[str, str]:
    """A digest of each choice the analyst made, as opposed to the evidence, by scenario key."""
    first, data = scenario.detectors[0], scenario.data
    columns = first.evidence if isinstance(first.evidence, Columns) else None
    settings: dict[str, Any] = {
        "detectors": [(first.name, _KINDS.get(type(first.evidence), "Counts"))],
        "threshold": columns and columns.threshold,
        "columns": columns and _stated(_as_compared(columns), _COLUMNS),
        "base_rate": None if isinstance(first.evidence, OperatingPoint) else scenario.base_rate,
        "costs": scenario.costs and _stated(scenario.costs, _COSTS),
        "capacity": scenario.capacity,
        "queue": "arrival" if scenario.queue == "arrival" else None,
        "target_precision": scenario.target_precision,
        "limits": _stated(scenario.limits, _LIMITS),
    }
    if data:
        settings |= {name: getattr(data, name) for name in _DATA.split()}
        # A new file, or a new month's dates, is new evidence and no new setting.
        settings["window"] = "dates" if isinstance(data.window, DateRange) else data.window or "all"
        settings["unit"] = data.unit if data.unit == "entity" else None
        settings["only_alerts"] = False if data.only_alerts is False else None
        settings["positives"] = bool(data.positives)
        conditions = [data.where, *(listed.where for listed in data.positives)]
        settings["where"] = conditions if any(conditions) else None
    return {key: digest(value)[:8] for key, value in settings.items() if value is not None}


def _as_compared(columns: Columns) -> Columns:
    """The threshold is a setting of its own, and the case of a segment's name changes nothing."""
    thresholds = tuple((name.lower(), score) for name, score in columns.thresholds)
    return replace(columns, threshold=None, thresholds=thresholds)


def _stated(inputs: Any, always: str) -> dict[str, Any]:
    values = ((field, getattr(inputs, field.name)) for field in fields(inputs))
    return {f.name: v for f, v in values if f.name in always.split() or v != f.default}
