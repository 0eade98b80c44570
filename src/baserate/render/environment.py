"""The one Jinja environment, and the names every template can use."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.ext import Extension
from markupsafe import Markup, escape

from baserate import __version__, formatting
from baserate.charts import palette
from baserate.core.audit import Audit
from baserate.core.verdict import portion
from baserate.errors import refusal
from baserate.render.folders import search_path
from baserate.render.phrasing import Phrasing
from baserate.render.words import with_article, words_for

_FORMATS = (
    "count", "percent", "bound", "stated_percent", "frequency", "in_100", "number", "decimal",
    "precise", "precise_percent", "p_value", "threshold", "day", "period",
)  # fmt: skip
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
        extensions=[_TrimmedPhrases],
    )
    env.filters |= {name: getattr(formatting, name) for name in _FORMATS}
    env.filters |= {"a": with_article, "cap": _capitalised, "plain": plain, "portion": portion}
    env.filters |= {
        "rest": lambda share: 1 - share,
        "inverse": lambda ratio: 1 / ratio,
        "listed": _listed,
        "quoted": _quoted,
    }
    env.filters["extract"] = lambda key, table: table[key]
    env.globals |= {"version": __version__, "colour": palette, "days": formatting.days}
    return env


def audit_context(audit: Audit, overrides: Path | None) -> dict[str, Any]:
    words = words_for(audit.scenario.look, source_of("words.toml", overrides))
    audited, accent = audit.detectors[0], audit.scenario.look.accent or palette.REAL
    return {
        "audit": audit,
        "scenario": audit.scenario,
        "counting": audit.setting.counting,
        "detector": audited,
        "today": audited.outcome.counted,
        "w": SimpleNamespace(**words),
        "say": Phrasing(words, audit.setting),
        "accent": accent,
        "dark_accent": palette.dark_enough_for_text(accent),
    }


def fill(name: str, overrides: Path | None, context: dict[str, Any]) -> str:
    with _blaming(overrides):
        return environment(overrides).get_template(name).render(context)


def source_of(name: str, overrides: Path | None) -> str:
    env = environment(overrides)
    assert env.loader is not None
    return env.loader.get_source(env, name)[0]


def plain(text: str) -> str:
    """Worded markup as the text a reader sees. Anything else is text already."""
    return text.striptags() if isinstance(text, Markup) else text


class _TrimmedPhrases(Extension):
    """Macros and block assignments are phrases: the line breaks around their logic are not text."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        source = re.sub(_MACRO, r"\1{% filter trim %}\2{% endfilter %}\3", source)
        return re.sub(r"\{% set (\w+) %\}", r"{% set \1 | trim %}", source)


@contextmanager
def _blaming(overrides: Path | None) -> Iterator[None]:
    """A mistake in the user's own template is theirs to see, by file and line."""
    try:
        yield
    except Exception as error:
        frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        theirs = [
            f"{name}:{line}"
            for name, line in frames
            if overrides and Path(name).is_relative_to(overrides)
        ]
        if not theirs:
            raise
        raise refusal(
            f"{error}. Compare this template with the built-in one.", place=theirs[-1]
        ) from error


def _bytecode_cache() -> jinja2.BytecodeCache | None:
    """Compiling the templates takes longer than filling them. Without a cache it still works."""
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"baserate-{__version__}-%s.cache")
    except (OSError, RuntimeError):
        return None


def _capitalised(text: str) -> str:
    """Upper-case the first letter, past any opening tags, and leave the rest alone."""
    text = text.strip()
    start = text.index(">") + 1 if isinstance(text, Markup) and text.startswith("<") else 0
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def _listed(items: list[str], last: str = "and") -> Markup:
    *rest, final = (escape(item).strip() for item in items)
    return Markup("{} {} {}").format(Markup(", ").join(rest), last, final) if rest else final


def _quoted(text: str) -> str:
    """As a YAML string, of which a JSON string is one kind."""
    bare = re.fullmatch(r"[^\W\d][\w./-]*|\.\./[\w./-]+", text) and text.lower() != "null"
    return text if bare else json.dumps(text, ensure_ascii=False)
