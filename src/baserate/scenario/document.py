"""A YAML file or a Python mapping, as one tree of text that remembers its lines.

Scalars stay as typed: YAML's own types would lose the digits of 99.90% and the zeros of 007.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from numbers import Number
from pathlib import Path
from typing import TypeAlias

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from baserate.errors import BaserateError, Key, Problem
from baserate.scenario.yaml_nodes import MAX_DEPTH, TOO_DEEP, compose
from baserate.values.numbers import EITHER_WAY
from baserate.values.spelling import one_line, quoted

MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000

Tree: TypeAlias = "str | list[Tree] | dict[str, Tree] | None"

FIRST: Key = ("detectors", 0)  # the audited one
SECTION_LISTS = ("detectors", "operating_points", "positives")

_NULLS = ("", "~", "null", "Null", "NULL")
_FREE_TEXT = ("title", "name", "owner", "note")
_KEYED_BY_DATA = ("where", "threshold", "rates")
_RATE_LISTS = (("sweep",), ("risk_thresholds",))
_IN_CURLY_QUOTES = re.compile(r"[“„]([^“”]*)[”“]|‘([^‘]*)’")


@dataclass
class Document:
    """What was written, where, and the mistakes found in it so far."""

    file: Path | None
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

    def error(self) -> BaserateError:
        return BaserateError(sorted(dict.fromkeys(self.problems), key=lambda p: self.line(p.key)))


def read_file(file: Path) -> Document:
    document = Document(file)
    text, root = compose(file)
    document.tree = None if root is None else _from_node(root, (), document, text)
    return document


def read_mapping(mapping: Mapping[str, object]) -> Document:
    document = Document(None)
    document.tree = _from_python(mapping, (), document)
    return document


def _count(value: object, key: Key, document: Document, merges: int = 0) -> None:
    """Stop aliases that multiply or contain themselves."""
    document.values += 1
    document.characters += len(value) if isinstance(value, str) else 0
    if len(key) + merges > MAX_DEPTH:
        message = TOO_DEEP
    elif document.values > MAX_VALUES:
        message = f"the scenario expands to more than {MAX_VALUES:,} values. Write fewer."
    elif document.characters > MAX_CHARACTERS:
        message = f"the scenario expands to more than {MAX_CHARACTERS:,} characters. Write less."
    else:
        return
    raise BaserateError([Problem(message, document.place(key[:1]))])


def _key_name(typed: str, parent: Key) -> str:
    """Base Rate, base-rate and baseRate are all base_rate. A name from the data stays as it is."""
    if parent and parent[-1] in _KEYED_BY_DATA:
        return one_line(typed)
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", one_line(typed)[:100])
    name = re.sub(r"[-‐‑–_ ]+", "_", words.lower())
    return "unlabelled" if name == "unlabeled" else name


def _from_python(value: object, key: Key, document: Document) -> Tree:
    _count(value, key, document)
    if value is None:
        return None
    document.written.add(key)
    if isinstance(value, Mapping):
        tree: dict[str, Tree] = {}
        for typed, item in value.items():
            name = _key_name(str(typed), key)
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


def _from_node(node: Node, key: Key, document: Document, text: str) -> Tree:
    _count(node.value, key, document)
    document.lines.setdefault(key, node.start_mark.line + 1)
    tree: Tree
    if not re.fullmatch(r"tag:yaml.org,2002:\w+", str(node.tag)):
        document.reject(key, 'a "!" starts a YAML tag. Put the text in quotes.')
        return None
    if isinstance(node, MappingNode):
        tree = _from_mapping(node, key, document, text)
    elif isinstance(node, SequenceNode):
        items = _rejoined_rates(node.value) if key in _RATE_LISTS else node.value
        filled = (item for item in items if item.value != "" or not _is_plain(item))
        tree = [_from_node(item, (*key, n), document, text) for n, item in enumerate(filled)]
    elif not _is_plain(node):
        tree = str(node.value)
    elif node.value in _NULLS:
        return None
    else:
        inside = _IN_CURLY_QUOTES.fullmatch(node.value)
        tree = (inside[1] or inside[2] or "") if inside else node.value
    document.written.add(key)
    return tree


def _from_mapping(node: MappingNode, key: Key, document: Document, text: str) -> dict[str, Tree]:
    tree: dict[str, Tree] = {}
    for label, value, inherited in _pairs(node, key, document, text, merges=0):
        name = _key_name(label.value, key)
        child, first_line = (*key, name), document.line((*key, name))
        if name in tree and inherited:
            continue
        document.lines[child] = label.start_mark.line + 1
        if name in tree:
            document.report(child, f"it is also given on line {first_line}. Keep one.")
        if name in SECTION_LISTS and isinstance(value, MappingNode):  # one item, with no dash
            value = SequenceNode(value.tag, [value], value.start_mark, value.end_mark)
        tree[name] = _from_node(value, child, document, text)
        if _cut_by_comment(name, label, value, text):
            tree[name] = None
            document.reject(child, 'a "#" starts a comment in YAML. Put the value in quotes.')
    return tree


def _pairs(
    node: MappingNode, key: Key, document: Document, text: str, merges: int
) -> Iterator[tuple[Node, Node, bool]]:
    """Each key and value, and whether `<<` brought it in. The mapping's own come first."""
    own: list[tuple[Node, Node]] = []
    parents: list[Node] = []
    for label, value in node.value:
        _count(label.value, key, document, merges)
        if not isinstance(label, ScalarNode):
            document.reject(key, 'a "{" or "[" starts a list of values. Put text in quotes.')
        elif label.value == "<<":
            parents += value.value if isinstance(value, SequenceNode) else [value]
        elif not (node.flow_style and own and _has_no_colon(label, value, text)):
            own.append((label, value))
        elif _split_at_comma(own[-1][1], label):
            own[-1] = (own[-1][0], _joined(own[-1][1], label))
        else:
            document.lines.setdefault(
                (*key, _key_name(own[-1][0].value, key)), label.start_mark.line + 1
            )
            document.report(
                (*key, _key_name(own[-1][0].value, key)),
                f"inside {{ }} a comma ends the value, which leaves {quoted(label.value)} over. "
                "Put the value in quotes, or write key: value with a space after the colon.",
            )
    yield from ((label, value, merges > 0) for label, value in own)
    for parent in parents:
        _count(parent.value, key, document, merges + 1)
        if isinstance(parent, MappingNode):
            yield from _pairs(parent, key, document, text, merges + 1)
        else:
            document.report(key, '"<<" merges keys. Give it an alias of a set of keys.')


def _is_plain(node: Node) -> bool:
    """Whether it is one value, typed without quotes."""
    return isinstance(node, ScalarNode) and not node.style


def _has_no_colon(label: Node, value: Node, text: str) -> bool:
    return value.value == "" and not re.compile(r" *:").match(text, label.end_mark.index)


def _cut_by_comment(name: str, label: Node, value: Node, text: str) -> bool:
    """Whether `accent: #123456` or `name: Model #2` lost what follows its #."""
    if not _is_plain(value):
        return False
    if value.value == "" and name in (*_FREE_TEXT, "accent"):
        return re.compile(r" *: +#\w").match(text, label.end_mark.index) is not None
    return name in _FREE_TEXT and bool(re.compile(r" +#[0-9]").match(text, value.end_mark.index))


def _split_at_comma(left: Node, right: Node) -> bool:
    """Whether YAML took a comma between two digits for the end of a value."""
    return (
        _is_plain(left)
        and _is_plain(right)
        and right.start_mark.index == left.end_mark.index + 1
        and left.value[-1:].isdigit()
        and right.value[:1].isdigit()
    )


def _joined(left: Node, right: Node) -> ScalarNode:
    return ScalarNode(left.tag, f"{left.value},{right.value}", left.start_mark, right.end_mark)


def _rejoined_rates(items: list[Node]) -> list[Node]:
    """A whole number is never a rate here, so in [0,1%, 1 in 1,000] it is half of one."""
    rates: list[Node] = []
    for item in items:
        if (
            rates
            and _split_at_comma(rates[-1], item)
            and (rates[-1].value.isdigit() or re.fullmatch(r"[0-9]{3}", item.value))
        ):
            rates[-1] = _joined(rates[-1], item)
        else:
            rates.append(item)
    return rates
