"""Guess which column is which from a file's first rows, for the user to confirm."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from baserate.core.inputs import Domain
from baserate.reading.columns.currencies import currency_in_name
from baserate.reading.columns.labels import canonical
from baserate.reading.propose.rules import always_fire, names_rules, pattern_or_names, rule_columns
from baserate.reading.propose.sample import Column, sample_columns
from baserate.values.spelling import fold

# Words of column names: English, then German, French, Spanish, Italian and Dutch.
_TRUTH = (
    "actual|truth|true|outcome|disposition|resolution|reference|gold|confirmed"
    "|biopsy|histology|pathology|adjudicat(ed|ion)"
)
_LABEL = (
    "label|class|target|y|fraud(ulent)?|chargeback|sar|laundering|spam|phishing|disease[d]?|cancer"
    "|malignant|diagnosis|dx|culture|sepsis|infected|died|event|churn(ed)?|defect(ive)?|default(ed)?|anomaly"
    "|attack|malicious|malware|toxic|violation"
    "|betrug|.*ergebnis|fraude|frode|résultat|resultado|esito|uitkomst"
)
_PREDICTED = "pred(iction|icted)?|model|hat"
_FLAG = (
    f"flag(ged)?|alert(ed)?|{_PREDICTED}|fired|triggered|outlier|decision|action|blocked|test|rapid|screen(ing)?|recall(ed)?"
    "|entscheidung|alarm|alert[ae]|décision|decisión|decisione|besluit"
)
_SCORE = "scores?|prob(a|ability)?|p|risk|confidence|likelihood|logit|pred(iction|icted)?"
_NON_EVENT = (
    "[a-z]*0|neg(ative)?|no[nt]?|false|legit(imate)?|genuine|ham|benign|normal|healthy|good"
)
_AMOUNT = "amount|amt|value|price|loss|total|.*betrag|montant|import[eo]|bedrag"
_ID = "id|uuid|key|ref(erence)?|n[or]|number|hash|token|.*nummer|n[uú]m[eé]ro"
# Whom several rows can be about, the likeliest first.
_ENTITIES = (
    "patient|mrn|subject|participant|card|pan|karten?(nummer|nr)?|carte|tarjeta|patienten.*",
    "customer|cust|client|account|acct|user|member|person|kunde.*|konto.*",
    "device|host|sender|machine",
)
_ALERT = "alerts?|alarms?|alarme|alert[ae]s?"
_CASE = f"{_ALERT}|case|transaction|txn?|payment|order|claim"
_VERSION = "version|ver|release|build"
_DOMAINS: dict[Domain, str] = {
    "medical": "patient|mrn|cancer|disease|diagnosis|biopsy|specimen|clinic|hospital|sepsis",
    "fraud": "fraud(ulent|e)?|betrug|chargebacks?|merchant|cards?|payments?|transactions?|aml|sar",
    "spam": "spam|phishing",
    "security": "malware|malicious|attack|intrusion|threat",
    "churn": "churn(ed)?",
    "defect": "defect(ive|s)?",
    "moderation": "toxic(ity)?|moderat(ion|or)",
}
_LATER = "birth|dob|closed|resolved|reported|reviewed|updated|opening|signup|chargeback|label"
_COMMON = 0.2  # of the cases: events are seldom so common, except in a test set


@dataclass(frozen=True)
class Proposal:
    """Guesses only. Which value is positive, and the threshold, are left to the user."""

    columns: tuple[str, ...]
    label: str | None = None
    label_values: tuple[str, ...] = ()  # empty if they explain themselves, as 0 and 1 do
    scores: tuple[str, ...] = ()  # the likeliest first
    flag: str | None = None
    flag_values: tuple[str, ...] = ()  # as `label_values`
    rules: tuple[str, ...] = ()  # a column for each rule, or one pattern for them all
    rule: str | None = None  # the column that names the rules that fired
    id: str | None = None
    entity: str | None = None
    version: str | None = None
    amount: str | None = None
    currency: str | None = None  # that of the amounts, if their name gives it
    time: str | None = None
    count: str | None = None
    weight: str | None = None
    segments: tuple[str, ...] = ()
    domain: Domain = "generic"
    only_alerts: bool = False
    has_blank_labels: bool = False
    common_events: float | None = None  # their share, if it is too high to be the real one
    doubled: tuple[str, ...] = ()  # names that several columns have, and no scenario can use


def propose(path: Path) -> Proposal:
    columns = sample_columns(path)
    names = [column.name for column in columns]
    free = [column for column in columns if names.count(column.name) == 1]

    def take(*tests: Callable[[Column], object]) -> Column | None:
        """Claim the first free column that passes the earliest test."""
        found = next((column for test in tests for column in free if test(column)), None)
        free[:] = [column for column in free if column is not found]
        return found

    rules = rule_columns(free)
    free[:] = [column for column in free if column.name not in _names(rules)]
    version = take(
        lambda c: c.is_named(_VERSION) and c.is_named("model|rules?|detector") and c.is_grouping,
        lambda c: fold(c.name) in ("version", "model") and c.is_grouping and not c.is_binary,
    )
    time = take(lambda c: c.is_dates and not c.is_named(_LATER), lambda c: c.is_dates)
    binary = [c for c in free if c.is_binary and c.distinct > 1 and not c.is_named(_FLAG)]
    label = take(
        lambda c: c.is_named(_TRUTH) and c.is_classes and not c.is_named(_PREDICTED),
        lambda c: (
            c.is_named(_LABEL)
            and c.is_named("final|discharge")
            and c.is_classes
            and not c.is_named(_FLAG)
        ),
        lambda c: c.is_named(_LABEL) and c.is_binary and not c.is_named(_FLAG),
        lambda c: c.is_named(_LABEL) and c.is_classes and not c.is_named(_FLAG),
        lambda c: c.is_named(_LABEL) and c.is_binary and not c.is_named(_PREDICTED),
        lambda c: len(binary) == 1 and c is binary[0],
        lambda c: c.is_named("status|result|verdict") and c.is_classes and not c.is_named(_FLAG),
    )
    flag = take(
        lambda c: c.is_named(_FLAG) and c.is_binary,
        lambda c: c.is_named(_FLAG) and c.is_classes and not c.is_named("type|name|rule|reason"),
        lambda c: label and c.is_named("result") and c.is_classes,
    )
    count = take(lambda c: c.numbers is not None and fold(c.name) in ("n", "count", "cases"))
    entity = take(*(lambda c, who=who: not count and _is_entity(c, who) for who in _ENTITIES))
    identifier = take(
        lambda c: not count and any(map(names_rules, free)) and _is_case_id(c),
        lambda c: not count and _is_id(c) and not c.is_named("|".join(_ENTITIES)),
        lambda c: not count and _is_id(c),
    )
    weight = take(_is_weight)
    amount = take(lambda c: _is_amount(c) and currency_in_name(c.name), _is_amount)
    numeric = [c for c in free if c.numbers is not None and not (c.is_binary or _is_amount(c))]
    likely = [column for column in numeric if column.is_named(_SCORE) or column.is_probability]
    likely = [c for c in likely if not any(_is_complement(c, other) for other in likely)]
    likely.sort(key=lambda c: (not c.is_named(_SCORE), not c.is_probability))
    if is_all_flagged := bool(flag and flag.text.count() == flag.rows and _always_alerts(flag)):
        flag = None
    rule = None if flag or likely or rules else take(names_rules)
    if rule:
        only_alerts = not rule.text.has_nulls()
    elif rules and not (flag or likely):
        only_alerts = always_fire(rules)
    else:
        only_alerts = is_all_flagged or (
            not flag and _seem_alerts(path, [identifier, label], likely)
        )
    share = _share_of_events(label, count) if label and not (weight or only_alerts) else None
    return Proposal(
        columns=tuple(names),
        label=_name(label),
        label_values=_unexplained(label),
        scores=_names(
            likely
            or [
                c for c in numeric if c.has_fractions and not (flag or only_alerts or rule or rules)
            ]
        ),
        flag=_name(flag),
        flag_values=_unexplained(flag),
        rules=pattern_or_names(rules, names),
        rule=_name(rule),
        id=_name(identifier),
        entity=_name(entity),
        version=_name(version) if time else None,
        amount=_name(amount),
        currency=currency_in_name(amount.name) if amount else None,
        time=_name(time),
        count=_name(count),
        weight=_name(weight),
        segments=_names(c for c in (*free, *([] if time else [version])) if c and _is_segment(c)),
        domain=next(
            (name for name, words in _DOMAINS.items() if any(c.is_named(words) for c in columns)),
            "generic",
        ),
        only_alerts=only_alerts,
        has_blank_labels=bool(label and label.text.has_nulls()),
        common_events=share if share and share >= _COMMON else None,
        doubled=tuple(dict.fromkeys(name for name in names if names.count(name) > 1)),
    )


def _always_alerts(flag: Column) -> bool:
    return all(re.fullmatch(f"1|y|flagged|{_ALERT}", canonical(value)) for value in flag.values)


def _seem_alerts(path: Path, columns: list[Column | None], scores: list[Column]) -> bool:
    """By the names, unless the score reaches down to cases that nobody would flag."""
    if scores and scores[0].numbers is not None:
        numbers = scores[0].numbers.to_numpy()
        if 0 <= numbers.min() < 0.05 * numbers.max():
            return False
    is_named = any(c and c.is_named(f"{_ALERT}|disposition") for c in columns)
    return is_named or bool(re.search(rf"(?<![a-z])({_ALERT})(?![a-z])", fold(path.name)))


def _is_complement(column: Column, other: Column) -> bool:
    """Whether it is the chance of no event, as predict_proba gives it beside that of one."""
    if not (column.is_named(_NON_EVENT) and column.is_probability and other.is_probability):
        return False
    one, another = (
        c.text.str.replace(",", ".").cast(pl.Float64, strict=False) for c in (column, other)
    )
    return not other.is_named(_NON_EVENT) and bool(((one + another - 1).abs() < 0.011).all())


def _is_id(column: Column) -> bool:
    return column.is_named(_ID) and not column.has_fractions and column.distinct > 0.9 * column.rows


def _is_case_id(column: Column) -> bool:
    """By its name alone, as it repeats where there is a row for each firing."""
    is_named = column.is_named(_ID) and (len(column.words) == 1 or column.is_named(_CASE))
    return is_named and not names_rules(column) and column.distinct > column.rows / 10


def _is_entity(column: Column, who: str) -> bool:
    """Named for a person or a card, and not for something about them, such as card_type."""
    is_named = column.is_named(who) and (len(column.words) == 1 or column.is_named(_ID))
    return is_named and not column.has_fractions and 10 < column.distinct < column.text.count()


def _is_weight(column: Column) -> bool:
    """Not a patient's or a parcel's weight, which varies far more and is seldom near 1."""
    if column.numbers is None or not column.is_named("w|wt|weights?|ipw|gewicht|poids|peso"):
        return False
    if column.is_named("kg|g|lbs?|body|birth") or not (column.numbers > 0).all():
        return False
    is_rate = column.distinct <= min(20, column.rows / 2) or column.numbers.to_numpy().min() == 1
    return is_rate or column.is_named("sampl(e|ing)|ipw|survey|case|row")


def _is_amount(column: Column) -> bool:
    return column.numbers is not None and column.is_named(_AMOUNT) and not column.is_named(_SCORE)


def _is_segment(column: Column) -> bool:
    is_personal = column.is_named(f"{_ID}|e?mail|phone|ip|analyst|reviewer|currency")
    return column.numbers is None and column.is_grouping and not (is_personal or column.is_dates)


def _share_of_events(label: Column, count: Column | None) -> float | None:
    """Where the values do not say which is the event, that of the rarer of two."""
    meanings = label.text.replace_strict({value: canonical(value) for value in label.values})
    cases = count.text.cast(pl.Float64, strict=False) if count else 1.0
    totals = pl.DataFrame({"label": meanings}).with_columns(cases=cases).group_by("label").sum()
    by_label = dict(totals.iter_rows())
    known = [cases for value, cases in by_label.items() if value is not None]
    events = by_label.get("1", 0) if label.is_binary else min(known) if len(known) == 2 else None
    return events / sum(by_label.values()) if events else None


def _name(column: Column | None) -> str | None:
    return column.name if column else None


def _names(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _unexplained(column: Column | None) -> tuple[str, ...]:
    if column is None or column.is_binary:
        return ()
    return tuple({canonical(value): value for value in column.values}.values())
