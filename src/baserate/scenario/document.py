"""A YAML file or a Python mapping, as one tree of text that remembers its lines.

Scalars stay as typed: YAML's own types would lose the digits of 99.90% and the zeros of 007.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from numbers import Number
from pathlib import Path
from typing import TypeAlias

from baserate.errors import BaserateError, Key, Problem, refusal
from baserate.values.numbers import EITHER_WAY
from baserate.values.spelling import one_line

MAX_DEPTH = 20
MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000
TOO_DEEP = f"the scenario is nested more than {MAX_DEPTH} deep. Write it flatter."

Tree: TypeAlias = "str | list[Tree] | dict[str, Tree] | None"

FIRST: Key = ("detectors", 0)  # the audited one
SECTION_LISTS = ("detectors", "operating_points", "positives")
_KEYED_BY_DATA = ("where", "threshold", "rates")


@dataclass
class Document:
    """What was written, where, and the mistakes found in it so far."""

    file: Path | None
    text: str = ""
    tree: Tree = None
    lines: dict[Key, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    written: set[Key] = field(default_factory=set)
    unreadable: set[Key] = field(default_factory=set)
    values: int = 0
    characters: int = 0

    def has(self, *key: str | int) -> bool:
        """Whether the key was given a value, readable or not."""
        return key in self.written or key in self.unreadable

    def lacks(self, *key: str | int) -> bool:
        """Whether the key is surely missing, and not hidden by another mistake."""
        hidden = any(key[:length] in self.unreadable for length in range(len(key)))
        return not (hidden or self.has(*key))

    def line(self, key: Key) -> int:
        """The line of the key, or of its nearest parent that is in the file."""
        while key and key not in self.lines:
            key = key[:-1]
        return self.lines.get(key, 1)

    def place(self, key: Key) -> str:
        if self.file is not None:
            return f"{one_line(str(self.file))}:{self.line(key)}"
        parents = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in key[:-1])
        return one_line("scenario" + "".join(parents))

    def report(self, key: Key, message: str, *, named: bool = True) -> None:
        name = next((part for part in reversed(key) if isinstance(part, str)), None)
        text = f"{name}: {message}" if name and named else message
        self.problems.append(Problem(text, self.place(key), key))

    def reject(self, key: Key, message: str) -> None:
        """Report a value that cannot be read, so that no check reports it as missing too."""
        self.report(key, message)
        self.unreadable.add(key)

    def count(self, value: object, key: Key, merges: int = 0) -> None:
        """Stop aliases that multiply or contain themselves."""
        self.values += 1
        self.characters += len(value) if isinstance(value, str) else 0
        if len(key) + merges > MAX_DEPTH:
            message = TOO_DEEP
        elif self.values > MAX_VALUES:
            message = f"the scenario expands to more than {MAX_VALUES:,} values. Write fewer."
        elif self.characters > MAX_CHARACTERS:
            message = (
                f"the scenario expands to more than {MAX_CHARACTERS:,} characters. Write less."
            )
        else:
            return
        raise refusal(message, place=self.place(key[:1]))

    def error(self) -> BaserateError:
        return BaserateError(sorted(dict.fromkeys(self.problems), key=lambda p: self.line(p.key)))


def read_mapping(mapping: Mapping[str, object]) -> Document:
    document = Document(None)
    document.tree = _from_python(mapping, (), document)
    return document


def key_name(typed: str, parent: Key) -> str:
    """Base Rate, base-rate and baseRate are all base_rate. A name from the data stays as it is."""
    if parent and parent[-1] in _KEYED_BY_DATA:
        return one_line(typed)
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", one_line(typed)[:100])
    name = re.sub(r"[-‐‑–_ ]+", "_", words.lower())
    return "unlabelled" if name == "unlabeled" else name


def _from_python(value: object, key: Key, document: Document) -> Tree:
    document.count(value, key)
    if value is None:
        return None
    document.written.add(key)
    if isinstance(value, Mapping):
        tree: dict[str, Tree] = {}
        for typed, item in value.items():
            name = key_name(str(typed), key)
            if name in tree:
                document.report((*key, name), "it is given twice. Keep one.")
            alone = name in SECTION_LISTS and isinstance(item, Mapping)
            tree[name] = _from_python([item] if alone else item, (*key, name), document)
        return tree
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [_from_python(item, (*key, index), document) for index, item in enumerate(value)]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | date):
        return str(value)
    if isinstance(value, Number):
        with suppress(ValueError):  # Python will not write an integer of thousands of digits
            text = str(value)
            return f"{text}0" if re.match(EITHER_WAY, text) else text
    document.reject(
        key, f"this {type(value).__name__} cannot be read. Give text, a number or a list."
    )
    return None
