"""Each detector's evidence, and the second opinion that may name one."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from baserate.core.inputs import Columns, Detector, NamedPoint, SecondOpinion
from baserate.core.stats.rates import Counts, OperatingPoint, PartialCounts
from baserate.errors import Key
from baserate.scenario.columns import COLUMN_KEYS, columns_of
from baserate.scenario.document import FIRST, Document
from baserate.scenario.rates import RATE_KEYS, counts_in, operating_point, rounding_of
from baserate.scenario.syntax import CountKeys, DetectorKeys, OperatingPointKeys, ScenarioKeys
from baserate.values.spelling import alternatives, fold, quoted

Given = OperatingPoint | Counts | PartialCounts | Columns
Entry = TypeVar("Entry", DetectorKeys, OperatingPointKeys)

_KINDS = {"rates": RATE_KEYS, "counts": ("counts",), "columns": COLUMN_KEYS}


def evidence_kind(key: Key, document: Document) -> str | None:
    """The one kind of evidence a detector gives; None if it gives none or several."""
    kinds = _kinds_given(key, document)
    return next(iter(kinds)) if len(kinds) == 1 else None


def _kinds_given(key: Key, document: Document) -> dict[str, str]:
    """Each kind of evidence in a detector, with a key that shows it."""
    return {
        kind: name
        for kind, names in _KINDS.items()
        for name in reversed(names)
        if document.has(*key, name)
    }


def detectors(keys: ScenarioKeys, document: Document) -> tuple[Detector, ...]:
    base_rate, found = _known_base_rate(keys), []
    for key, name, entry in _named(keys.detectors, "Detector", ("detectors",), document):
        if key == FIRST and keys.data and keys.data.only_alerts and not _kinds_given(key, document):
            evidence: Given | None = Columns()
        else:
            evidence = _evidence(entry, key, base_rate, document)
        settings = _named(entry.operating_points, "Setting", (*key, "operating_points"), document)
        points = tuple(
            NamedPoint(setting, point)
            for at, setting, rates in settings
            if (point := operating_point(rates, at, base_rate, document))
        )
        rounding = rounding_of(entry, evidence) if isinstance(evidence, OperatingPoint) else None
        if evidence is not None:
            found.append(Detector(name, evidence, points, rounding))
    return tuple(found)


def second_opinion(keys: ScenarioKeys, document: Document) -> SecondOpinion:
    entry, key = keys.second_opinion, ("second_opinion",)
    if entry is None:
        return SecondOpinion()
    has_rates = any(document.has(*key, name) for name in RATE_KEYS)
    if has_rates and document.has(*key, "detector"):
        document.report(key, "it gives both rates and a detector. Keep one.")
    elif has_rates:
        point = operating_point(entry, key, _known_base_rate(keys), document)
        return SecondOpinion(entry.overlap, point)
    elif entry.detector and keys.detectors:
        named = _named(keys.detectors, "Detector", ("detectors",), document)
        position = _rival_named(entry.detector, [name for _, name, _ in named], document)
        return SecondOpinion(entry.overlap, detector=position)
    return SecondOpinion(entry.overlap)


def _rival_named(name: str, names: list[str], document: Document) -> int | None:
    for position, candidate in enumerate(names[1:], start=1):
        if fold(candidate) == fold(name):
            return position
    cure = "List another under detectors, or give its rates here."
    if names[1:]:
        cure = f"Write {alternatives(map(quoted, names[1:]))}."
    cause = "the audited detector itself" if fold(name) == fold(names[0]) else "no detector"
    document.report(("second_opinion", "detector"), f"{quoted(name)} names {cause}. {cure}")
    return None


def _known_base_rate(keys: ScenarioKeys) -> float | None:
    """The base rate at which a stated precision holds: stated, or from the audited counts."""
    first = keys.detectors[0] if keys.detectors else None
    counts = (_counts(first.counts) or counts_in(first)) if first else None
    if keys.base_rate is None and counts and counts.events and counts.non_events:
        return counts.events / counts.cases
    return keys.base_rate


def _named(
    entries: Sequence[Entry] | None, default: str, parent: Key, document: Document
) -> Iterator[tuple[Key, str, Entry]]:
    """Each entry of a list, with its key and a name that no other may have."""
    seen = set()
    for index, entry in enumerate(entries or ()):
        name = entry.name or (f"{default} {index + 1}" if index else default)
        if fold(name) in seen:
            document.report((*parent, index, "name"), f"{quoted(name)} is used twice. Rename one.")
        seen.add(fold(name))
        yield (*parent, index), name, entry


def _evidence(
    entry: DetectorKeys, key: Key, base_rate: float | None, document: Document
) -> Given | None:
    match evidence_kind(key, document):
        case "rates":
            point = operating_point(entry, key, base_rate, document)
            return point and (counts_in(entry) or point)
        case "counts":
            if document.lacks(*key, "counts", "true_negatives"):
                return _partial_counts(entry.counts, key, document)
            return _usable_counts(entry.counts, key, document)
        case "columns":
            return columns_of(entry, key, document)
    if kinds := _kinds_given(key, document):
        document.report(
            key,
            f"this detector mixes {' and '.join(kinds.values())}. Give one kind of evidence: "
            "rates, counts or columns. Figures to be checked go under claims.",
        )
    elif document.lacks(*key, "counts"):
        hint = " If every row is an alert, add only_alerts: true to data."
        document.report(
            key,
            "this detector has no evidence. Give sensitivity and false_positive_rate, "
            "counts, a score or flag column, or rules."
            + (hint if key == FIRST and document.has("data") else ""),
        )
    return None


def _counts(entry: CountKeys | None) -> Counts | None:
    four = {name: count for name, count in entry or () if count is not None}
    return Counts(**four) if len(four) == len(CountKeys.model_fields) else None


def _partial_counts(
    entry: CountKeys | None, detector: Key, document: Document
) -> PartialCounts | None:
    key = (*detector, "counts")
    if entry is None or entry.true_positives is None or entry.false_positives is None:
        return None
    counts = PartialCounts(entry.true_positives, entry.false_positives, entry.false_negatives)
    if detector != FIRST:
        document.report(
            key,
            "a detector can be compared with the first only by all four outcomes. "
            "Add false_negatives and true_negatives.",
        )
    elif not counts.alerts:
        document.report(key, "they hold no alert. Write how many were real and how many false.")
    return counts


def _usable_counts(entry: CountKeys | None, detector: Key, document: Document) -> Counts | None:
    counts, key, is_rival = _counts(entry), (*detector, "counts"), detector != FIRST
    if document.lacks(*key, "false_negatives"):
        document.report(
            (*key, "false_negatives"),
            "it is missing. Add it, or leave true_negatives out too if misses are unknown.",
        )
    if counts is None:
        return None
    if not counts.cases:
        document.report(key, "all four are 0. Write how many cases had each outcome.")
    elif not (counts.events and counts.non_events) and (is_rival or document.has("base_rate")):
        absent = "non-events" if counts.events else "events"
        use = "compared with the first detector's" if is_rival else "restated at base_rate"
        document.report(
            key, f"they hold no {absent}, so they cannot be {use}. Count a test set with both."
        )
    return counts
