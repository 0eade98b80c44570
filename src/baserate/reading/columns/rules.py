"""A set of rules, from a 0/1 column for each or from one column that names those that fired."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl

from baserate.core.evidence.firings import Firings, Keys
from baserate.core.inputs import MAX_RULES, Columns
from baserate.core.stats.arrays import Indices
from baserate.errors import BaserateError, Key, refusal
from baserate.reading.columns.distinct import distinct
from baserate.reading.columns.labels import bits_of, canonical
from baserate.reading.header import is_pattern, matching
from baserate.reading.missing import MISSING_QUANTITY
from baserate.reading.table import Chunk, Wanted
from baserate.values.spelling import fold, listing, one_line, quoted

_NO_RULE = MISSING_QUANTITY | {"-"}


def rule_columns(columns: Columns, position: int) -> list[Wanted]:
    key = ("detectors", position, "rule" if columns.rule else "rules")
    if columns.rule:
        return [Wanted(columns.rule, key, "id")]
    return [Wanted(name, key, "category", many=is_pattern(name)) for name in columns.rules]


class RuleReader:
    """Gives each row the key of the rules that fired, and remembers what the keys stand for."""

    def __init__(self, columns: Columns, position: int, named: Collection[str]) -> None:
        self._columns, self._named = columns, named
        self._key: Key = rule_columns(columns, position)[0].key
        self._by_fold: dict[str, int] = {}
        self._by_spelling: dict[str, int] = {}
        self._names: list[str] = []
        self._rule_keys: list[int] = []
        self._found: list[Firings] = []

    def read(self, chunk: Chunk) -> Keys:
        row, rule = self._by_name(chunk) if self._columns.rule else self._by_column(chunk)
        found, keys = Firings.of((), np.array(self._rule_keys, "u8"), row, rule, len(chunk.rows))
        self._found.append(found)
        # Most of a chunk's combinations were met before, and memory should follow the others.
        if sum(map(len, self._found[1:])) > 4 * len(self._found[0]):
            self._found = [self._merged(np.arange(len(self._names)))]
        return keys

    def __iadd__(self, later: Self) -> Self:
        rule = np.array([self._rule(name) for name in later._names], np.intp)
        self._found += [replace(found, rule=rule[found.rule]) for found in later._found]
        return self

    def finish(self) -> Firings:
        """With the rules in the order of their names, however the rows were ordered."""
        if not self._names:
            raise refusal(
                f"rule: column {quoted(self._columns.rule)} is blank in every row. "
                "Name the column that says which rule fired.",
                *self._key,
            )
        return self._merged(np.array(sorted(self._by_fold.values(), key=self._place_in_order)))

    def _place_in_order(self, rule: int) -> tuple[str, str]:
        name = fold(self._names[rule])
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name

    def _merged(self, order: Indices) -> Firings:
        offsets = np.cumsum([0, *map(len, self._found)])
        parts = list(zip(self._found, offsets, strict=False))
        return Firings.of(
            tuple(self._names[rule] for rule in order),
            np.array(self._rule_keys, "u8")[order],
            np.concatenate([part.combination + offset for part, offset in parts]),
            order.argsort()[np.concatenate([part.rule for part, _ in parts])],
            int(offsets[-1]),
        )[0]

    def _by_column(self, chunk: Chunk) -> tuple[Indices, Indices]:
        """A file from before a rule was written lacks its column, and so its firings."""
        free = [name for name in chunk.columns if name not in self._named]
        names = dict.fromkeys(
            name
            for typed in self._columns.rules
            for name in (matching(free, typed) if is_pattern(typed) else [typed])
        )
        rules = [self._rule(name) for name in names]
        rows = [_fired_rows(chunk, name) for name in names]
        return np.concatenate(rows), np.repeat(rules, [len(each) for each in rows])

    def _by_name(self, chunk: Chunk) -> tuple[Indices, Indices]:
        assert self._columns.rule is not None
        column = chunk.columns[self._columns.rule]
        text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
        text, row = text.fill_null(""), np.arange(len(text))
        if text.str.contains("|", literal=True).any():
            text = text.str.replace_all("|", ";", literal=True)
        if text.str.contains(";", literal=True).any():
            lists = text.str.split(";")
            text, row = lists.explode(), np.repeat(row, lists.list.len().to_numpy())
        found = distinct(text)
        for spelling in found.values:
            if spelling not in self._by_spelling:
                self._by_spelling[spelling] = self._rule_named(spelling)
        rule = found.spread(self._by_spelling.get, np.intp)
        return row[rule >= 0], rule[rule >= 0]

    def _rule_named(self, spelling: str) -> int:
        if fold(spelling) in _NO_RULE:
            return -1
        # A column of rule numbers that has gaps is often saved as 17.0.
        return self._rule(re.sub(r"^\s*(\d+)\.0+\s*$", r"\1", spelling))

    def _rule(self, spelling: str) -> int:
        name, folded = unicodedata.normalize("NFC", one_line(spelling)), fold(spelling)
        if folded not in self._by_fold:
            if len(self._names) == MAX_RULES:
                raise self._too_many()
            digest = hashlib.blake2b(folded.encode(), digest_size=8).digest()
            self._by_fold[folded] = len(self._names)
            self._names.append(name)
            self._rule_keys.append(int.from_bytes(digest))
        rule = self._by_fold[folded]
        self._names[rule] = min(self._names[rule], name)
        return rule

    def _too_many(self) -> BaserateError:
        cure = "Audit them in several sets."
        if self._columns.rule:
            cure = "Is it the right column? Where a cell names several, part them with ; or |."
        return refusal(
            f"{self._key[-1]}: there are more than the limit of {MAX_RULES:,} rules, such as "
            f"{listing(self._names[-3:])}. {cure}",
            *self._key,
        )


def _fired_rows(chunk: Chunk, name: str) -> Indices:
    """A blank is a rule that did not fire, as a pivot table leaves it."""
    column = chunk.columns[name]
    if (bits := bits_of(column)) is not None:
        return np.flatnonzero(bits)
    found = distinct(column)
    for row, _ in found.first_rows(lambda value: canonical(value) not in {"0", "1", *_NO_RULE}):
        raise chunk.bad_cell(
            name,
            row,
            "but a rule's column holds 0/1, true/false or yes/no. If it is no rule, "
            "narrow the pattern under rules or list the columns.",
        )
    return np.flatnonzero(found.spread(lambda value: canonical(value) == "1", np.bool_))
