"""Which rules fired together. A case carries only the key of its combination of rules.

A combination's key is the sum of its rules' keys, so it is the same in every batch and file.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.clusters import run_starts
from baserate.core.inputs import MAX_RULES
from baserate.core.stats.arrays import Floats, Indices, Mask

Keys = NDArray[np.uint64]

_RULE_BITS = MAX_RULES.bit_length()


@dataclass(frozen=True)
class Firings:
    """The distinct combinations, in the order of their keys. The first is that of no rule."""

    names: tuple[str, ...]
    rule_keys: Keys
    keys: Keys
    # An entry for each rule of each combination, in the order of the combinations.
    combination: Indices
    rule: Indices

    @classmethod
    def of(
        cls, names: tuple[str, ...], rule_keys: Keys, case: Indices, rule: Indices, cases: int
    ) -> tuple[Firings, Keys]:
        """From an entry for each firing, in any order and repeated or not. Also each case's key."""
        entries = np.sort(case << _RULE_BITS | rule)
        entries = entries[run_starts(entries)[: len(entries)]]
        case, rule = entries >> _RULE_BITS, entries & (1 << _RULE_BITS) - 1
        sizes = np.bincount(case, minlength=cases + 1)  # the extra case fires nothing
        ends = sizes.cumsum()
        running = np.r_[np.uint64(0), rule_keys[rule].cumsum()]
        keys = running[ends] - running[ends - sizes]
        order = keys.argsort()
        examples = order[run_starts(keys[order])]
        combination, at = _spans(ends[examples] - sizes[examples], sizes[examples])
        return cls(names, rule_keys, keys[examples], combination, rule[at]), keys[:cases]

    def __len__(self) -> int:
        return len(self.keys)

    def __add__(self, other: Firings) -> Firings:
        """The combinations of both, which have the same rules."""
        case = np.r_[self.combination, other.combination + len(self)]
        rule = np.r_[self.rule, other.rule]
        return self.of(self.names, self.rule_keys, case, rule, len(self) + len(other))[0]

    @cached_property
    def sizes(self) -> Indices:
        """How many rules each combination holds."""
        return np.bincount(self.combination, minlength=len(self))

    @cached_property
    def _starts(self) -> Indices:
        starts: Indices = self.sizes.cumsum() - self.sizes
        return starts

    def index(self, keys: Keys) -> Indices:
        """The combination of each case."""
        # Keys sought in order are found several times as fast, and most cases fire nothing.
        fired = np.flatnonzero(keys)
        fired = fired[keys[fired].argsort()]
        found = np.zeros(len(keys), np.intp)
        found[fired] = self.keys.searchsorted(keys[fired])
        return found

    def rules_of(self, combinations: Indices) -> tuple[Indices, Indices]:
        """An entry for each rule of each: its place among `combinations`, and the rule."""
        place, at = _spans(self._starts[combinations], self.sizes[combinations])
        return place, self.rule[at]

    def united(self, keys: Keys, group: Indices, groups: int) -> tuple[Firings, Keys]:
        """The combinations when each group of cases is one case, and each group's key."""
        place, rule = self.rules_of(self.index(keys))
        return self.of(self.names, self.rule_keys, group[place], rule, groups)

    def count(self, rules: Mask) -> Indices:
        """How many of these rules each combination holds."""
        return np.bincount(self.combination[rules[self.rule]], minlength=len(self))

    def sum(self, combinations: Indices, values: Floats) -> Floats:
        """For each combination, the sum of the values that belong to it."""
        return np.bincount(combinations, values, len(self)).astype(float, copy=False)

    def whole(self, parts: Floats) -> Floats:
        """The sum of several runs of values, each with one for every combination."""
        summed: Floats = parts.reshape(-1, len(self)).sum(axis=0)
        return summed

    def by_rule(self, values: Floats) -> Floats:
        """For each rule, the sum over the combinations that hold it."""
        totals = np.bincount(self.rule, values[self.combination], len(self.names))
        return totals.astype(float, copy=False)

    def alone(self, values: Floats) -> Floats:
        """For each rule, the value of the combination that holds no other."""
        found = np.zeros(len(self.names))
        lone = np.flatnonzero(self.sizes == 1)
        found[self.rule[self._starts[lone]]] = values[lone]
        return found


def _spans(starts: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Every position in these spans, with the number of its span."""
    span = np.repeat(np.arange(len(sizes)), sizes)
    return span, np.arange(len(span)) + (starts - sizes.cumsum() + sizes)[span]
