"""The filters that templates use, beyond Jinja's own."""

import json
import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from baserate.report import formatting
from baserate.report.entries import beyond_page_one
from baserate.report.views.density import density, headline_style
from baserate.report.words import capitalised, with_article

_FORMATS = (
    "count", "percent", "bound", "stated_percent", "frequency", "number", "decimal",
    "precise", "precise_percent", "p_value", "threshold", "day", "period", "duration",
)  # fmt: skip
_LEEWAY = 5  # letters; to drop fewer than this is not worth an ellipsis


def plain(text: str) -> str:
    """Worded markup as the text a reader sees. Anything else is text already."""
    return text.striptags() if isinstance(text, Markup) else text


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length + _LEEWAY else text[: length - 1] + "…"


def _listed(items: list[str]) -> Markup:
    *rest, last = (escape(item).strip() for item in items)
    return Markup("{} and {}").format(Markup(", ").join(rest), last) if rest else last


def _quoted(text: str) -> str:
    """As a YAML string, of which a JSON string is one kind."""
    bare = re.fullmatch(r"[^\W\d][\w./-]*|\.\./[\w./-]+", text) and text.lower() != "null"
    return text if bare else json.dumps(text, ensure_ascii=False)


FILTERS: dict[str, Callable[..., Any]] = {
    **{name: getattr(formatting, name) for name in _FORMATS},
    "a": with_article,
    "beyond_page_one": beyond_page_one,
    "cap": capitalised,
    "cut": _cut,
    "density": density,
    "headline_style": headline_style,
    "extract": lambda key, table: table[key],
    "inverse": lambda ratio: 1 / ratio,
    "listed": _listed,
    "plain": plain,
    "quoted": _quoted,
    "rest": lambda share: 1 - share,
}
