"""The document's tree to the models of `syntax`, with every mistake in a single key reported."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from pydantic import ValidationError

from baserate.errors import Key
from baserate.scenario.document import SECTION_LISTS, Document
from baserate.scenario.syntax import Keys, ScenarioKeys
from baserate.values.spelling import alternatives, closest, quoted

# The field's other names for our keys, which no likeness of spelling would find.
_OTHER_NAMES = {
    "prevalence": "base_rate", "prior": "base_rate", "volume": "population", "name": "title",
    "fpr": "false_positive_rate", "tpr": "sensitivity", "true_positive_rate": "sensitivity",
    "ppv": "precision", "cutoff": "threshold", "file": "path", "date": "time",
    "tp": "true_positives", "fp": "false_positives", "fn": "false_negatives",
    "tn": "true_negatives", "colour": "accent", "color": "accent", "start": "from", "end": "to",
}  # fmt: skip


def validate(document: Document) -> ScenarioKeys:
    """The keys that can be read. Those that cannot are reported and left empty."""
    if not isinstance(document.tree, dict):
        cause = "is empty" if document.tree is None else "is not made of keys and values"
        document.report((), f"the scenario {cause}. Run `baserate init` to see one.")
        raise document.error()
    try:
        keys = ScenarioKeys.model_validate(document.tree)
    except ValidationError as failure:
        for error in failure.errors(include_url=False):
            key = error["loc"]
            if error["type"] == "extra_forbidden":
                _report_unknown(key, document)
            elif error["type"] == "value_error":
                document.reject(key, str(error["ctx"]["error"]))
            elif key not in document.unreadable:
                document.reject(key, _expected_keys(key))
            _discard(document.tree, key)
        keys = ScenarioKeys.model_validate(document.tree)
    _report_missing(keys, (), document)
    return keys


@cache
def _children(section: type[Keys]) -> dict[str, type[Keys] | None]:
    """Each key of a section, and the section under it if there is one."""
    return {
        field.alias or name: next(_sections_in(field.annotation), None)
        for name, field in section.model_fields.items()
    }


def _sections_in(annotation: object) -> Iterator[type[Keys]]:
    if isinstance(annotation, type) and issubclass(annotation, Keys):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _keys_under(key: Key) -> list[str]:
    section: type[Keys] | None = ScenarioKeys
    for part in key:
        if section and isinstance(part, str):
            section = _children(section)[part]
    return list(_children(section)) if section else []


@cache
def _homes(key: Key = ()) -> dict[str, Key]:
    """Each key's name, and the outermost section it belongs in. `words` only borrows names."""
    names = _keys_under(key)
    homes = dict.fromkeys(names, key)
    for child in names:
        if child != "words":
            homes = _homes((*key, child)) | homes
    return homes


def _report_unknown(key: Key, document: Document) -> None:
    parent, name = key[:-1], str(key[-1])
    known = _keys_under(parent)
    guess = _OTHER_NAMES[name] if _OTHER_NAMES.get(name) in known else closest(name, known)
    home = _homes().get(name)
    if home is not None and guess and guess.endswith(f"_{name}s"):
        guess = None  # a misplaced threshold is no slip for risk_thresholds
    if guess and (home is None or document.lacks(*parent, guess)):
        cure = f'Did you mean "{guess}"?'
        document.unreadable.add((*parent, guess))
    elif home:
        cure = f"It belongs under {'.'.join(map(str, home))}."
    elif home is not None:
        cure = "It belongs at the top level, not indented."
    else:
        cure = f"Write {alternatives(known)}."
    document.report(key, f"unknown key {quoted(name)}. {cure}", named=False)


def _expected_keys(key: Key) -> str:
    if names := _keys_under(key):
        return f"it takes keys and their values. Under it, write {alternatives(names)}."
    return "an item is empty. Fill it in or remove it."


def _discard(tree: Any, key: Key) -> None:
    """Take a faulty value out. A list of sections keeps its positions; any other goes whole."""
    part, rest = key[0], key[1:]
    if isinstance(part, int):
        if rest and isinstance(tree[part], dict):
            _discard(tree[part], rest)
        else:
            tree[part] = {}
        return
    value = tree.get(part)
    if rest and isinstance(rest[0], int) and part in SECTION_LISTS:
        tree[part] = value if isinstance(value, list) else [value]
        _discard(tree[part], rest)
    elif rest and isinstance(rest[0], str) and isinstance(value, dict):
        _discard(value, rest)
    else:
        tree.pop(part, None)


def _report_missing(value: object, key: Key, document: Document) -> None:
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            _report_missing(item, (*key, index), document)
    elif isinstance(value, Keys):
        for name, child in value:
            if child is None and name in value.required and document.lacks(*key, name):
                meaning = str(type(value).model_fields[name].description)
                document.report((*key, name), f"it is missing. Add it. {meaning}")
            _report_missing(child, (*key, name), document)
