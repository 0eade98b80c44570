"""One typed value to its meaning. Each parser raises ValueError with the cause and the cure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from PIL import ImageColor

from baserate.core.inputs import RowFilter
from baserate.values.numbers import CURRENCY, CURRENCY_CODES, CURRENCY_SIGNS, parse_number
from baserate.values.rates import parse_threshold
from baserate.values.spelling import alternatives, closest, fold, one_line, paragraphs, quoted

MAX_LINE = 500
MAX_NOTE = 5_000
MAX_PATH = 4_096
MAX_DAYS = 36_500

_SYNONYMS = {
    "hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month",
    "quarterly": "quarter", "yearly": "year", "annual": "year", "annually": "year",
    "us_letter": "letter", "dot": "point", ".": "point", ",": "comma",
    "yes": "true", "y": "true", "on": "true", "1": "true",
    "no": "false", "n": "false", "off": "false", "0": "false",
}  # fmt: skip
_DAY = 86_400
_SECONDS_IN = {
    "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600,
    "d": _DAY, "day": _DAY, "w": 7 * _DAY, "wk": 7 * _DAY, "week": 7 * _DAY,
}  # fmt: skip


class Money(NamedTuple):
    amount: float
    mark: str | None  # the currency sign or code typed beside it


def parse_line(text: str) -> str:
    return _sized(one_line(text), MAX_LINE)


def parse_note(text: str) -> str:
    return _sized(paragraphs(text), MAX_NOTE)


def parse_verbatim(text: str) -> str:
    """A path, column or label. Its inner spaces stay, since it must match something else."""
    if any(not (letter.isspace() or one_line(letter)) for letter in text):
        raise ValueError(f"{quoted(text)} holds an invisible character. Type it again.")
    if re.search(r"[\t-\r\x1c-\x1f\x85]", text.strip()):
        raise ValueError(
            f"{quoted(text)} holds a tab or a line break. Write it on one line, "
            "and put a path with backslashes in single quotes."
        )
    return _sized(text.strip(), MAX_PATH)


def _sized(text: str, limit: int) -> str:
    if not text:
        raise ValueError("it is blank. Write some text, or remove the key.")
    if len(text) > limit:
        raise ValueError(f"it has {len(text):,} characters. Write at most {limit:,}.")
    return text


def parse_choice(text: str, choices: Sequence[str]) -> str:
    known = {choice.lower(): choice for choice in choices}
    typed = re.sub(r"^(per|an?|each|every) ", "", fold(text))
    typed = re.sub("(?<=[a-z])[- ](?=[a-z])", "_", typed)
    for spelling in (typed, _SYNONYMS.get(typed), typed.rstrip(".").removesuffix("s")):
        if spelling in known:
            return known[spelling]
    guess = closest(typed, known)
    cure = f'Did you mean "{known[guess]}"?' if guess else f"Write {alternatives(choices)}."
    raise ValueError(f"{quoted(text)} is not one of the choices. {cure}")


def parse_switch(text: str) -> bool:
    return parse_choice(text, ("true", "false")) == "true"


def parse_count(text: str) -> int:
    count = _not_negative(text)
    if not count.is_integer():
        raise ValueError(f"{one_line(text)} is not a whole number. Write a number of cases.")
    return int(count)


def parse_positive_count(text: str) -> int:
    if count := parse_count(text):
        return count
    raise ValueError("0 leaves nothing to count. Write 1 or more.")


def parse_capacity(text: str) -> float:
    if capacity := _not_negative(text):
        return capacity
    raise ValueError("0 leaves no alert worked. Write how many the team can work per period.")


def _not_negative(text: str) -> float:
    number = parse_number(text)
    if number < 0:
        raise ValueError(f"{one_line(text)} is negative. Write 0 or more.")
    return number


def parse_money(text: str) -> Money:
    mark = re.search(rf"(?<![A-Za-z]){CURRENCY}(?![A-Za-z])|[$€£¥₹]", text)
    return Money(_not_negative(text), mark[0].strip().upper() if mark else None)


def parse_miss_cost(text: str) -> Money | str:
    return "amount" if fold(text) == "amount" else parse_money(text)


def parse_currency(text: str) -> str:
    typed = one_line(text).upper()
    code = CURRENCY_SIGNS.get(typed, typed)
    if code not in CURRENCY_CODES:
        raise ValueError(f"{quoted(text)} is not a currency. Write a code such as USD or EUR.")
    return code


def parse_thresholds(typed: object) -> float | dict[str, float]:
    if isinstance(typed, str):
        return parse_threshold(typed)
    named = _by_name(typed, "it takes one score, or one for each segment: {web: 0.2, app: 0.5}.")
    return {parse_verbatim(name): parse_threshold(score) for name, score in named.items()}


def parse_exchange_rates(typed: object) -> dict[str, float]:
    """By currency as the data writes it, which may be a sign or a numeric code."""
    named = _by_name(typed, "it takes currencies and their rates. Write it like {USD: 0.92}.")
    rates = {fold(mark).upper(): parse_number(rate) for mark, rate in named.items()}
    if lowest := [mark for mark, rate in rates.items() if rate <= 0]:
        raise ValueError(f"the rate of {quoted(lowest[0])} is not above 0. Write its worth.")
    return rates


def _by_name(typed: object, otherwise: str) -> dict[str, str]:
    """One value for each of some names from the data."""
    if not (typed and isinstance(typed, dict) and all(isinstance(v, str) for v in typed.values())):
        raise ValueError(otherwise)
    if len(set(map(fold, typed))) < len(typed):
        raise ValueError("it names a value twice. Keep one.")
    return typed


def parse_where(typed: object) -> tuple[RowFilter, ...]:
    pairs = typed.items() if isinstance(typed, dict) else ()
    lists = {column: each if isinstance(each, list) else [each] for column, each in pairs}
    if not lists or not all(v and all(isinstance(x, str) for x in v) for v in lists.values()):
        raise ValueError(
            "it takes columns and their values. Write it like {country: [DE, AT]}, "
            "with (blank) for an empty cell."
        )
    return tuple(
        RowFilter(parse_verbatim(column), tuple(map(parse_verbatim, each)))
        for column, each in lists.items()
    )


def parse_database(text: str) -> str:
    if text.strip().lower().endswith((".duckdb", ".ddb")):
        raise ValueError(
            "a DuckDB file needs no database. Delete this line, and name the file in the query: "
            "FROM read_duckdb('FILE', table_name = 'TABLE')."
        )
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_ -]{0,60}", text.strip()):
        # Not repeated in the message, since it may hold a password.
        raise ValueError(
            "it takes a name, never a URL. Write one such as risk, "
            "and put the URL in the variable BASERATE_DATABASE_RISK."
        )
    return re.sub("[ -]", "_", text.strip().upper()).removeprefix("BASERATE_DATABASE_")


def parse_seconds(text: str) -> int:
    if seconds := _duration(text, "second"):
        return seconds
    raise ValueError(f"{quoted(text)} is not a duration. Write it like 90 seconds or 2 hours.")


def parse_days(text: str) -> int:
    seconds = _duration(text, "day")
    if seconds is None or seconds % _DAY:
        raise ValueError(
            f"{quoted(text)} is not a whole number of days. Write it like 60 days or 2 weeks."
        )
    return seconds // _DAY


def _duration(text: str, usual_unit: str) -> int | None:
    """In seconds. One letter has no plural: ms is not minutes."""
    typed = re.fullmatch(r"([0-9]{1,9})(?:\.0)? ?([a-z]*?)(?:(?<=[a-z]{2})s)?", fold(text))
    if typed is None or (unit := _SECONDS_IN.get(typed[2] or usual_unit)) is None:
        return None
    if (seconds := int(typed[1]) * unit) > MAX_DAYS * _DAY:
        raise ValueError(f"{quoted(text)} is too long. Write at most {MAX_DAYS:,} days.")
    return seconds


def parse_colour(text: str) -> str:
    typed = one_line(text).lower()
    if re.fullmatch(r"[0-9a-f]{6}", typed):
        typed = f"#{typed}"
    if re.fullmatch(r"#[0-9a-f]{3}|#[0-9a-f]{6}|[a-z ]+", typed):
        with suppress(ValueError):
            return "#" + bytes(ImageColor.getrgb(typed.replace(" ", ""))).hex()
    raise ValueError(f'{quoted(text)} is not a colour. Write it like "#1f6f8b" or teal.')


def parse_encoding(text: str) -> str:
    name = parse_line(text)
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(
            f"{quoted(text)} is not an encoding. Write one such as utf-8, utf-16 or cp1252."
        ) from None
    return name


def parse_site(text: str) -> str:
    address = parse_verbatim(text)
    with suppress(ValueError):
        parts = urlsplit(address)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and "@" not in parts.netloc
            and not re.search(r'[\s<>"]', address)
        ):
            return address
    # Not repeated in the message, since it may hold a password.
    raise ValueError(
        "it is not a plain web address. Write it like https://docs.example.com/audits."
    )
