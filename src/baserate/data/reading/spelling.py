"""When two spellings mean the same, and how to quote them back in a message."""

import difflib
import unicodedata
from collections.abc import Iterable

MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>", "nat", "\\n"})
# "none" can be a real class of label, but never a number or a date.
MISSING_QUANTITY = MISSING | {"none"}

_LONGEST_SHOWN = 60


def fold(text: str) -> str:
    """The text without regard to case, stray spaces or Unicode form."""
    visible = text.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def quoted(value: object) -> str:
    text = "".join(c if c.isprintable() else " " for c in str(value)[: _LONGEST_SHOWN + 1])
    return f'"{text}"' if len(text) <= _LONGEST_SHOWN else f'"{text[:_LONGEST_SHOWN]}…"'


def listing(values: Iterable[object], most: int = 12) -> str:
    everything = list(values)
    shown = ", ".join(map(quoted, everything[:most]))
    return shown if len(everything) <= most else f"{shown} and {len(everything) - most:,} more"


def suggestion(typed: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest choice, or nothing if none is near."""
    by_fold = {fold(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(fold(typed), by_fold, 1, cutoff)
    return f" Did you mean {quoted(by_fold[nearest[0]])}?" if nearest else ""
