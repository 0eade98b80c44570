"""The one Jinja environment, and the names every template can use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.ext import Extension

from baserate import __version__
from baserate.core.audit import Audit
from baserate.errors import refusal
from baserate.report import formatting
from baserate.report.charts import palette
from baserate.report.entity_words import words_with_entities
from baserate.report.entries import entries
from baserate.report.filters import FILTERS
from baserate.report.folders import search_path
from baserate.report.phrasing import Phrasing
from baserate.report.views.view import View

_MACRO = re.compile(r"(\{% macro [^\n]*? %\})(.*?)(\{% endmacro %\})", re.DOTALL)


@cache
def environment(overrides: Path | None) -> jinja2.Environment:
    """Everything is escaped, plain text too: `plain` turns it back once the words are settled."""
    env = jinja2.Environment(
        loader=jinja2.FileSystemLoader(search_path(overrides), encoding="utf-8-sig"),
        bytecode_cache=_bytecode_cache(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        line_statement_prefix="%",
        extensions=["jinja2.ext.do", _TrimmedPhrases],
    )
    env.filters |= FILTERS
    env.globals.update(version=__version__, colour=palette, days=formatting.days, entries=entries)
    return env


def audit_context(audit: Audit, overrides: Path | None) -> dict[str, Any]:
    look, data, audited = audit.scenario.look, audit.scenario.data, audit.detectors[0]
    with _blaming(overrides):
        table, column = source_of("words.toml", overrides), data.entity if data else None
        words = words_with_entities(look, table, column, audit.entities)
    accent = look.accent or palette.REAL
    say = Phrasing(words, audit.conditions, audit.options[0].worked)
    return {
        "audit": audit,
        "view": View(audit),
        "scenario": audit.scenario,
        "reference_class": audit.conditions.reference_class,
        "detector": audited,
        "today": audited.outcome.frequencies,
        "worked": audit.options[0].worked.frequencies,
        "w": SimpleNamespace(**words),
        "say": say,
        "phrase": say.phrase,
        "accent": accent,
        "dark_accent": palette.dark_enough_for_text(accent),
    }


def fill(name: str, overrides: Path | None, context: dict[str, Any]) -> str:
    with _blaming(overrides):
        return environment(overrides).get_template(name).render(context)


def values_set_by(
    name: str, keys: Sequence[str], overrides: Path | None, context: dict[str, Any]
) -> dict[str, Any]:
    """The variables that a template sets at its top level."""
    with _blaming(overrides):
        module = environment(overrides).get_template(name).make_module(context)
        return {key: getattr(module, key) for key in keys}


def source_of(name: str, overrides: Path | None) -> str:
    env = environment(overrides)
    assert env.loader is not None
    return env.loader.get_source(env, name)[0]


class _TrimmedPhrases(Extension):
    """Macros and block assignments are phrases: the line breaks around their logic are not text."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        source = _MACRO.sub(r"\1{% filter trim %}\2{% endfilter %}\3", source)
        return re.sub(r"\{% set (\w+) %\}", r"{% set \1 | trim %}", source)


@contextmanager
def _blaming(overrides: Path | None) -> Iterator[None]:
    """A mistake in the user's own templates is theirs to see, by file and line where known."""
    try:
        yield
    except Exception as error:
        if overrides is None:
            raise
        frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        theirs = [f"{name}:{line}" for name, line in frames if Path(name).is_relative_to(overrides)]
        cure = "Compare your templates with the built-in ones, and save them as UTF-8."
        raise refusal(f"{error}. {cure}", place=theirs[-1] if theirs else str(overrides)) from error


def _bytecode_cache() -> jinja2.BytecodeCache | None:
    """Compiling the templates takes longer than filling them. Without a cache it still works."""
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"baserate-{__version__}-%s.cache")
    except (OSError, RuntimeError):
        return None
