"""A file's bytes to YAML nodes, with what YAML refuses said in plain words."""

import re
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import Node
from ruamel.yaml.reader import ReaderError

from baserate.errors import BaserateError, refusal
from baserate.scenario.files import read_bytes
from baserate.values.decoding import decoded
from baserate.values.spelling import one_line

MAX_BYTES = 100_000
MAX_DEPTH = 20
TOO_DEEP = f"the scenario is nested more than {MAX_DEPTH} deep. Write it flatter."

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


def compose(file: Path) -> tuple[str, Node | None]:
    """The file's text, and its root node unless it holds nothing."""
    name = one_line(str(file))
    try:
        content = decoded(read_bytes(file, MAX_BYTES))
    except ValueError as error:
        raise refusal(str(error), place=name) from None
    if content is None:
        raise refusal("the file is not text. Save it as UTF-8.", place=name)
    text = _plain_spaces(str(content))
    yaml = YAML(typ="base", pure=True)
    yaml.max_depth = MAX_DEPTH
    yaml.composer.warn_double_anchors = False
    try:
        return text, yaml.compose(text)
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
