"""The kinds of value a key can take: how each is read, and how it is described to editors."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, TypeVar, get_args

from pydantic import GetPydanticSchema, PlainValidator
from pydantic_core import CoreSchema, core_schema

from baserate.core.inputs import RowFilter
from baserate.scenario import parsers
from baserate.values import addresses, dates, rates, sql

MAX_LIST = 200
MAX_SCORE_EDGES = 50

T = TypeVar("T")

_TEXT = {"type": ["string", "number", "boolean"]}
_NUMBER = {"type": ["number", "string"]}


@dataclass(frozen=True, eq=False)
class Single:
    """Annotates a key that takes one value."""

    parse: Callable[[str], object]
    json_schema: dict[str, Any]

    def read(self, value: object) -> object:
        if isinstance(value, str):
            return self.parse(value)
        raise ValueError(
            "it takes one value, not a list or keys. "
            "Write one, and put text with brackets or a colon in quotes."
        )

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, _schema: object, _handler: object) -> dict[str, Any]:
        return dict(self.json_schema)


@dataclass(frozen=True)
class Several:
    """Annotates a tuple that may be written as its one item, or as text split at `separator`."""

    limit: int = MAX_LIST
    separator: str | None = None

    def listed(self, value: object) -> Sequence[object]:
        items: Sequence[object] = value if isinstance(value, list) else [value]
        if isinstance(value, str) and self.separator:
            items = [item for item in re.split(self.separator, value) if item.strip()]
        if not items:
            raise ValueError("the list is empty. Write at least one item.")
        if len(items) > self.limit:
            raise ValueError(f"it has {len(items):,} items. Write at most {self.limit:,}.")
        return items

    def __get_pydantic_core_schema__(self, source: object, handler: Any) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.listed, handler(source))

    def __get_pydantic_json_schema__(self, schema: object, handler: Any) -> dict[str, Any]:
        array = handler(schema)
        return {"anyOf": [{**array, "minItems": 1, "maxItems": self.limit}, array["items"]]}


def _one_of(literal: object, handler: Any) -> Any:
    """One of a Literal's values. Editors complete them, and allow other spellings."""
    choices = get_args(literal)
    schema = {"anyOf": [{"enum": list(choices)}, {"type": "string"}]}
    return handler(Annotated[str, Single(partial(parsers.parse_choice, choices=choices), schema)])


def _sampled_by(value: object) -> str | tuple[float, ...]:
    """Score edges, or else the name of a column."""
    items = Several(MAX_SCORE_EDGES, ", |;").listed(value)
    if not all(isinstance(item, str) for item in items):
        raise ValueError("it takes a column, or a list of scores such as [0.5, 0.9].")
    with suppress(ValueError):
        return tuple(sorted({rates.parse_threshold(str(item).strip()) for item in items}))
    if isinstance(value, str) and not re.fullmatch(r"[-+0-9.,; ]+", value):
        return parsers.parse_verbatim(value)
    if len(items) == 1 and isinstance(value, list):
        return parsers.parse_verbatim(value[0])
    raise ValueError("these are not all scores. Write them like [0.5, 0.9], or name one column.")


_RATE = {**_NUMBER, "minimum": 0, "maximum": 1, "examples": ["0.1%", "1 in 1,000"]}
_AMOUNT = {**_NUMBER, "minimum": 0}
_ByName = dict[str, float | str]

Choice = Annotated[T, GetPydanticSchema(_one_of)]
Line = Annotated[str, Single(parsers.parse_line, _TEXT)]
Note = Annotated[str, Single(parsers.parse_note, _TEXT)]
Verbatim = Annotated[str, Single(parsers.parse_verbatim, _TEXT)]
Labels = Annotated[tuple[Verbatim, ...], Several()]
Switch = Annotated[bool, Single(parsers.parse_switch, {"type": ["boolean", "string"]})]
Rate = Annotated[float, Single(rates.parse_rate, _RATE)]
Stated = Annotated[rates.StatedRate, Single(rates.parse_stated_rate, _RATE)]
OpenRate = Annotated[float, Single(rates.parse_open_rate, _RATE)]
Threshold = Annotated[float, Single(rates.parse_threshold, _NUMBER)]
Thresholds = Annotated[
    float | dict[str, float],
    PlainValidator(parsers.parse_thresholds, json_schema_input_type=float | str | _ByName),
]
Count = Annotated[int, Single(parsers.parse_count, _AMOUNT)]
PositiveCount = Annotated[int, Single(parsers.parse_positive_count, _AMOUNT)]
Capacity = Annotated[float, Single(parsers.parse_capacity, _AMOUNT)]
Cost = Annotated[parsers.Money, Single(parsers.parse_money, _AMOUNT)]
MissCost = Annotated[
    parsers.Money | str, Single(parsers.parse_miss_cost, {**_AMOUNT, "examples": ["amount"]})
]
Currency = Annotated[str, Single(parsers.parse_currency, {"type": "string", "examples": ["USD"]})]
ExchangeRates = Annotated[
    dict[str, float],
    PlainValidator(parsers.parse_exchange_rates, json_schema_input_type=_ByName),
]
Where = Annotated[
    tuple[RowFilter, ...],
    PlainValidator(parsers.parse_where, json_schema_input_type=dict[str, Any]),
]
SampledBy = Annotated[
    str | tuple[float, ...],
    PlainValidator(_sampled_by, json_schema_input_type=str | float | list[float | str]),
]
Query = Annotated[str, Single(sql.parse_query, {"type": "string"})]
Database = Annotated[str, Single(parsers.parse_database, {"type": "string", "examples": ["risk"]})]
Seconds = Annotated[int, Single(parsers.parse_seconds, {**_AMOUNT, "examples": ["20 minutes"]})]
Days = Annotated[int, Single(parsers.parse_days, {**_AMOUNT, "examples": ["60 days"]})]
Date = Annotated[date, Single(dates.parse_date, {**_NUMBER, "examples": ["2026-12-31"]})]
Colour = Annotated[str, Single(parsers.parse_colour, {**_NUMBER, "examples": ["#1f6f8b"]})]
Encoding = Annotated[str, Single(parsers.parse_encoding, {**_NUMBER, "examples": ["cp1252"]})]
Site = Annotated[str, Single(parsers.parse_site, {"type": "string"})]
Address = Annotated[str, Single(addresses.parse_address, {"type": "string"})]
Addresses = Annotated[tuple[Address, ...], Several(separator="[,;]")]
