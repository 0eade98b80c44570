"""Users' text, made safe to print in a terminal or put in a mail header."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

# Controls other than white space, marks that reorder text, and what UTF-8 or XML cannot hold.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
_QUOTED_LENGTH = 60


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def paragraphs(text: str) -> str:
    """Like `one_line`, but line breaks stay."""
    return "\n".join(map(one_line, text.splitlines())).strip()


def folded(text: str) -> str:
    """For comparing names, whatever their letter case or Unicode form."""
    return unicodedata.normalize("NFKC", one_line(text)).casefold()


def quoted(text: str) -> str:
    """What the user typed, as a message repeats it."""
    line = one_line(text)
    return f'"{line}"' if len(line) <= _QUOTED_LENGTH else f'"{line[:_QUOTED_LENGTH]}…"'


def alternatives(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this one probably misspells."""
    return next(iter(difflib.get_close_matches(word, list(known), n=1, cutoff=0.7)), None)
