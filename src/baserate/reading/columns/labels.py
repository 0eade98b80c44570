"""Labels and flags: from a column's values to YES, NO and BLANK, guessing nothing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.core.evidence.batch import BLANK, INDETERMINATE, NO, YES
from baserate.core.evidence.passes import added
from baserate.core.inputs import DataSource
from baserate.errors import Key, Problem, refusal
from baserate.reading.columns.distinct import MAX_DISTINCT, Distinct, distinct
from baserate.reading.daily import Daily
from baserate.reading.missing import MISSING
from baserate.reading.table import Chunk
from baserate.values.spelling import fold, listing, quoted, suggestion

_SYNONYMS = {"true": "1", "yes": "1", "false": "0", "no": "0", "-0": "0"}
_PLAIN = {"1": YES, "0": NO, "-1": NO}
TYPO_LIKENESS = 0.88
_MOST_VALUES_DATED = 30


def canonical(value: str) -> str:
    """One spelling for 1, 1.0, TRUE and Yes, and likewise for every other value."""
    folded = fold(value)
    if whole := re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0+(?:e\+00)?)?", folded):
        folded = whole[1]
    return _SYNONYMS.get(folded, folded)


def explain_themselves(values: set[str]) -> bool:
    """Whether these canonical values need no `positive` to say which is which."""
    return values <= {"0", "1"} or values <= {"-1", "1"}


@dataclass
class Value:
    """One value of a column, as first spelt. Those that are followed also count their cases."""

    spelling: str
    place: str
    code: int
    cases: float = 0.0
    daily: Daily = field(default_factory=Daily)

    def __iadd__(self, later: Self) -> Self:
        self.cases += later.cases
        self.daily += later.daily
        return self


class LabelReader:
    """Reads one column through all files; `finish` then judges the values that occurred.

    `key` is that of `positive` or `flagged`, and the values are as the scenario types them.
    """

    def __init__(
        self,
        name: str,
        key: Key,
        yes: Sequence[str],
        no: Sequence[str] = (),
        indeterminate: Sequence[str] = (),
    ) -> None:
        self._name, self._key = name, key
        self._yes, self._no, self._indeterminate = yes, no, indeterminate
        self._is_flag = key[-1] == "flagged"
        self._stated = {canonical(value): NO for value in no}
        for value in yes:
            if self._stated.setdefault(canonical(value), YES) == NO:
                message = f"{quoted(value)} is both positive and negative. Keep it in one of them."
                raise refusal(message, *key)
        if no and not yes:
            raise refusal("negative needs positive beside it. Name both.", "data", "negative")
        self._unclear = {canonical(value) for value in indeterminate}
        self._codes: dict[str, int] = {}
        self.values: dict[str, Value] = {}  # by canonical spelling

    def read(
        self,
        chunk: Chunk,
        day: NDArray[np.int32] | None = None,
        count: NDArray[np.float64] | None = None,
    ) -> NDArray[np.int8]:
        column = chunk.columns[self._name]
        # A column that may hold unnamed values is followed value by value, as one may turn up.
        is_followed = bool(self._yes if self._is_flag else self._no)
        if not is_followed and (bits := bits_of(column)) is not None:
            spellings = ("false", "true") if column.dtype == pl.Boolean else ("0", "1")
            firsts = (int(bits.argmin()), int(bits.argmax()))
            codes = [
                self._code(spellings[bit], chunk, row) if bits[row] == bit else bit
                for bit, row in enumerate(firsts)
            ]
            # Another chunk may hold -1, and then it matters which is the majority.
            if self._is_flag and (ones := self.values.get("1")):
                ones.cases += int(np.count_nonzero(bits) if count is None else count @ bits)
            as_int8 = bits.view(np.int8)
            return as_int8 if codes == [NO, YES] else np.array(codes, np.int8).take(as_int8)
        found = distinct(column)
        new = found.first_rows(lambda value: value not in self._codes)
        if len(self._codes) + len(new) > MAX_DISTINCT:
            raise refusal(
                f"column {quoted(self._name)} has more than the limit of {MAX_DISTINCT:,} "
                f"different values, such as {listing(found.values[:3])}. Is it the right column?",
                place=chunk.origin,
            )
        for row, value in new:
            self._code(value, chunk, row)
        if self._is_flag or is_followed:
            self._count(found, day, count)
        return found.spread(self._codes.get, np.int8)

    def __iadd__(self, later: Self) -> Self:
        self._codes |= later._codes
        self.values = added(self.values, later.values)
        return self

    def _count(
        self, found: Distinct, day: NDArray[np.int32] | None, count: NDArray[np.float64] | None
    ) -> None:
        cases = found.counts if count is None else np.bincount(found.codes, count)[found.used]
        dated = bool(self._yes) and len(found.values) <= _MOST_VALUES_DATED
        for spelling, code, size in zip(found.values, found.used, cases, strict=True):
            if value := self.values.get(canonical(spelling)):
                value.cases += size
                if dated and day is not None:
                    rows = found.codes == code
                    value.daily += Daily.of(day[rows], None if count is None else count[rows])

    def _code(self, spelling: str, chunk: Chunk, row: int) -> int:
        value = canonical(spelling)
        if value in self._unclear:
            code = INDETERMINATE
        elif value in MISSING and value not in self._stated:
            code = BLANK
        else:
            other = BLANK if self._no else NO
            code = (self._stated or _PLAIN).get(value, other)
            self.values.setdefault(value, Value(spelling.strip(), chunk.place(row), code))
        self._codes[spelling] = code
        return code

    def finish(self) -> None:
        spellings = [value.spelling for value in self.values.values() if value.code == NO]
        for value in self._indeterminate:
            absent = canonical(value) not in map(canonical, self._codes)
            if absent and (hint := suggestion(value, spellings, TYPO_LIKENESS)):
                raise refusal(
                    f"indeterminate: {quoted(value)} never occurs in column "
                    f"{quoted(self._name)}.{hint}",
                    *self._key[:-1],
                    "indeterminate",
                )
        if self._yes:
            self._check_stated()
        elif not explain_themselves(set(self.values)):
            values = list(self.values)
            odd = next((value for value in values if value not in _PLAIN), None)
            first = self.values[odd or max({"0", "-1"}, key=values.index)]
            cure = (
                "Say which mean an alert with flagged"
                if self._is_flag
                else "Say which mean the event with data.positive"
                + (", and which do not with data.negative" if len(values) > 2 else "")
            )
            raise refusal(
                f"column {quoted(self._name)} holds {quoted(first.spelling)}. Its values are "
                f"{self._spellings(values)}, but only 0/1, -1/1, true/false and yes/no explain "
                f"themselves. {cure}.",
                place=first.place,
            )

    def _check_stated(self) -> None:
        others = [value for value in self.values if value not in self._stated]
        absent = [value for value in self._yes if canonical(value) not in self.values]
        none_occurs = len(absent) == len(self._yes) and len(self.values) > 1
        spellings = [self.values[value].spelling for value in others]
        for value in absent:
            hint = suggestion(value, spellings, 0.6 if none_occurs else TYPO_LIKENESS)
            # A value that `negative` lists is accounted for, so a quiet month is no typo.
            if hint or (none_occurs and others):
                raise refusal(
                    f"{self._key[-1]}: {quoted(value)} never occurs in column "
                    f"{quoted(self._name)}.{hint} Its values are {self._spellings(self.values)}.",
                    *self._key,
                )
        if len(others) > 1 and not self._is_flag and not self._no:
            raise refusal(
                f"column {quoted(self._name)} holds {self._spellings(others)} besides the positive "
                "values. List those that mean no event in data.negative; the rest then count as "
                "blank.",
                place=self.values[others[1]].place,
            )

    def _spellings(self, values: Iterable[str]) -> str:
        return listing(sorted(self.values[value].spelling for value in values))


def swap_hint(chunk: Chunk, source: DataSource, score: str | None) -> list[Problem]:
    """For labels that are more numbers than the keys account for, beside scores of two values."""
    if not (source.label and score) or source.negative:
        return []
    numbers = chunk.columns[source.label].head(200).cast(pl.String).cast(pl.Float64, strict=False)
    are_many = numbers.drop_nulls().drop_nans().n_unique() > len(source.positive) + 2
    if not are_many or chunk.columns[score].drop_nulls().n_unique() != 2:
        return []
    message = f"{quoted(source.label)} and {quoted(score)} may be swapped: the score has two values"
    return [Problem(f"{message}, and the label more. Check which is which.", chunk.origin)]


def bits_of(column: pl.Series) -> NDArray[np.bool_] | None:
    """The column, if it is nothing but zeros and ones: the common case, and the quickest."""
    if column.has_nulls():
        return None
    if column.dtype == pl.Boolean:
        return column.to_numpy()
    if column.dtype in (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt32, pl.UInt64):
        values = column.to_numpy()
        return values.astype(np.bool_) if 0 <= np.bitwise_or.reduce(values) <= 1 else None
    if column.dtype.is_float():
        values = column.to_numpy()
        ones: NDArray[np.bool_] = values == 1
        return ones if (ones | (values == 0)).all() else None
    return None
