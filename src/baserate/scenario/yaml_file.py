"""A YAML file to a `Document`, with what YAML refuses said in plain words."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from baserate.errors import BaserateError, Key, refusal
from baserate.scenario.document import MAX_DEPTH, SECTION_LISTS, TOO_DEEP, Document, Tree, key_name
from baserate.scenario.files import read_bytes
from baserate.values.decoding import decoded
from baserate.values.spelling import one_line, quoted

MAX_BYTES = 100_000

_NULLS = ("", "~", "null", "Null", "NULL")
_FREE_TEXT = ("title", "name", "owner", "note")
_RATE_LISTS = (("sweep",), ("risk_thresholds",))
_IN_CURLY_QUOTES = re.compile(r"[“„]([^“”]*)[”“]|‘([^‘]*)’")

# The first whose words are in the parser's complaint explains it.
_EXPLANATIONS = (
    (r"'\\t'", "the line is indented with a tab. Indent with spaces."),
    ("'`'", "a backtick starts the value. Remove any ``` lines, or put the text in quotes."),
    ("another document", "a second scenario starts here. Give each a file of its own."),
    ("alias|anchor", 'a "*" or "&" starts a YAML alias. Put the value in quotes.'),
    ("escape", "a backslash in double quotes starts an escape. Use single quotes."),
    ("quoted scalar", "a quotation mark is never closed. Close it."),
    (
        "mapping values",
        'a ":" is out of place. Line the key up with its neighbours, check that the key above '
        'has ": ", and put text that holds a colon in straight quotes.',
    ),
    ("simple key", "this is not a key and its value. Write key: value, with a space."),
    ("flow", 'a "[" or "{" is not closed, or a comma is missing. Check the brackets and commas.'),
    ("start any token", "a value starts with a sign that YAML reserves. Put it in quotes."),
    (
        "",
        "this is not valid YAML. Line the key up with its neighbours, and put text that starts "
        "with a quotation mark or a bracket in single quotes.",
    ),
)


def read_file(file: Path) -> Document:
    name = one_line(str(file))
    try:
        content = decoded(read_bytes(file, MAX_BYTES))
    except ValueError as error:
        raise refusal(str(error), place=name) from None
    if content is None:
        raise refusal("the file is not text. Save it as UTF-8.", place=name)
    document = Document(file, _plain_spaces(str(content)))
    if root := _compose(document.text, name):
        document.tree = _from_node(root, (), document)
    return document


def _compose(text: str, name: str) -> Node | None:
    yaml = YAML(typ="base", pure=True)
    yaml.max_depth = MAX_DEPTH
    yaml.composer.warn_double_anchors = False
    try:
        return cast(Node | None, yaml.compose(text))
    except MarkedYAMLError as error:
        raise _syntax_error(error, name) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        message = "the line holds a control character. Delete it."
    except (AssertionError, ValueError, OverflowError):
        # How ruamel refuses %YAML 1.9 or "\UFFFFFFFF".
        line = yaml.reader.line + 1
        message = "a YAML directive or escape is not valid. Remove it."
    raise refusal(message, place=f"{name}:{line}")


def _plain_spaces(text: str) -> str:
    """Mend the white space that editors and web pages leave, except tabs that indent."""
    text = re.sub(r"\r\n?", "\n", text)
    text = re.sub(r"(?m)^[ \xa0]+|(?<=[:-])\xa0", lambda run: " " * len(run[0]), text)
    lines = []
    for line in text.split("\n"):
        content = line.lstrip(" \t")
        indent = line.removesuffix(content)
        matters = content and not content.startswith("#")
        lines.append(
            (indent if matters else indent.replace("\t", " ")) + content.replace("\t", " ")
        )
    return "\n".join(lines)


def _syntax_error(error: MarkedYAMLError, name: str) -> BaserateError:
    complaint = f"{error.context} {error.problem}"
    if isinstance(error, MaxDepthExceededError):
        message = TOO_DEEP
    else:
        message = next(words for sign, words in _EXPLANATIONS if re.search(sign, complaint))
    # What is never closed is noticed far below the line to mend.
    unclosed = re.search("quoted scalar|flow|simple key", complaint)
    mark = (error.context_mark if unclosed else None) or error.problem_mark or error.context_mark
    return refusal(message, place=f"{name}:{mark.line + 1}")


def _from_node(node: Node, key: Key, document: Document) -> Tree:
    document.count(node.value, key)
    document.lines.setdefault(key, node.start_mark.line + 1)
    tree: Tree
    if not re.fullmatch(r"tag:yaml.org,2002:\w+", str(node.tag)):
        document.reject(key, 'a "!" starts a YAML tag. Put the text in quotes.')
        return None
    if isinstance(node, MappingNode):
        tree = _from_mapping(node, key, document)
    elif isinstance(node, SequenceNode):
        items = _rejoined_rates(node.value) if key in _RATE_LISTS else node.value
        filled = (item for item in items if item.value != "" or not _is_plain(item))
        tree = [_from_node(item, (*key, n), document) for n, item in enumerate(filled)]
    elif not _is_plain(node):
        tree = str(node.value)
    elif node.value in _NULLS:
        return None
    else:
        inside = _IN_CURLY_QUOTES.fullmatch(node.value)
        tree = (inside[1] or inside[2] or "") if inside else node.value
    document.written.add(key)
    return tree


def _from_mapping(node: MappingNode, key: Key, document: Document) -> dict[str, Tree]:
    tree: dict[str, Tree] = {}
    for label, value, inherited in _pairs(node, key, document, merges=0):
        name = key_name(label.value, key)
        child, first_line = (*key, name), document.line((*key, name))
        if name in tree and inherited:
            continue
        document.lines[child] = label.start_mark.line + 1
        if name in tree:
            document.report(child, f"it is also given on line {first_line}. Keep one.")
        if name in SECTION_LISTS and isinstance(value, MappingNode):  # one item, with no dash
            value = SequenceNode(value.tag, [value], value.start_mark, value.end_mark)
        tree[name] = _from_node(value, child, document)
        if _cut_by_comment(name, label, value, document.text):
            tree[name] = None
            document.reject(child, 'a "#" starts a comment in YAML. Put the value in quotes.')
    return tree


def _pairs(
    node: MappingNode, key: Key, document: Document, merges: int
) -> Iterator[tuple[Node, Node, bool]]:
    """Each key and value, and whether `<<` brought it in. The mapping's own come first."""
    own: list[tuple[Node, Node]] = []
    parents: list[Node] = []
    for label, value in node.value:
        document.count(label.value, key, merges)
        if not isinstance(label, ScalarNode):
            document.reject(key, 'a "{" or "[" starts a list of values. Put text in quotes.')
        elif label.value == "<<":
            parents += value.value if isinstance(value, SequenceNode) else [value]
        elif not (node.flow_style and own and _has_no_colon(label, value, document.text)):
            own.append((label, value))
        elif _split_at_comma(own[-1][1], label):
            own[-1] = (own[-1][0], _joined(own[-1][1], label))
        else:
            cut_short = (*key, key_name(own[-1][0].value, key))
            document.lines.setdefault(cut_short, label.start_mark.line + 1)
            document.report(
                cut_short,
                f"inside {{ }} a comma ends the value, which leaves {quoted(label.value)} over. "
                "Put the value in quotes, or write key: value with a space after the colon.",
            )
    yield from ((label, value, merges > 0) for label, value in own)
    for parent in parents:
        document.count(parent.value, key, merges + 1)
        if isinstance(parent, MappingNode):
            yield from _pairs(parent, key, document, merges + 1)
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
