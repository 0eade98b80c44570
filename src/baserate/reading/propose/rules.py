"""Tell a set of rules from a file's first rows: a column for each rule, or one of their names."""

import re

import polars as pl

from baserate.reading.columns.labels import canonical
from baserate.reading.propose.sample import Column
from baserate.values.spelling import fold

_RULE = "rules?|regeln?|règles?|reglas?"
_OF_A_RULE = "names?|ids?|codes?|fired|triggered|hits?|matched|alert"


def rule_columns(columns: list[Column]) -> list[Column]:
    """Several 0/1 columns with names like R12 or rule_velocity. One alone is a flag."""
    found = [
        column
        for column in columns
        if (column.is_binary or not column.distinct)
        and (column.is_named(_RULE) or re.match(r"r[ _-]?\d", fold(column.name)))
    ]
    return found if len(found) > 1 else []


def names_rules(column: Column) -> bool:
    """As rule_name does, and rule_score or rule_version does not."""
    is_plain = all(re.fullmatch(f"{_RULE}|{_OF_A_RULE}", word) for word in column.words)
    return column.is_named(_RULE) and is_plain and column.distinct > 1 and not column.is_binary


def pattern_or_names(rules: list[Column], names: list[str]) -> tuple[str, ...]:
    """A pattern takes in later rules, but will do only if it matches no other column."""
    own = tuple(rule.name for rule in rules)
    start = re.match(r"[^\W\d_]*[ _-]?", own[0]) if own else None
    prefix = start[0] if start else ""
    matched = tuple(name for name in names if name.startswith(prefix))
    return (f"{prefix}*",) if prefix and matched == own else own


def always_fire(rules: list[Column]) -> bool:
    fired = {
        rule.name: rule.text.is_in([value for value in rule.values if canonical(value) == "1"])
        for rule in rules
        if rule.values
    }
    return bool(fired) and bool((pl.DataFrame(fired).sum_horizontal() > 0).all())
