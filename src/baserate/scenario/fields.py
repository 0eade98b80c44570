"""The kinds of value a key can take: how each is read, and how it is described to editors."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, get_args

from pydantic import PlainValidator
from pydantic_core import CoreSchema, core_schema

from baserate.core.inputs import Condition
from baserate.scenario import values
from baserate.values import addresses, dates, rates, sql

MAX_LIST = 200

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
    """Annotates a list that may be written as its one item, or as text split at `separator`."""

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


def one_of(literal: object) -> Single:
    """One of a Literal's values. Editors complete them, and allow other spellings."""
    choices = get_args(literal)
    schema = {"anyOf": [{"enum": list(choices)}, {"type": "string"}]}
    return Single(partial(values.parse_choice, choices=choices), schema)


_RATE = {**_NUMBER, "minimum": 0, "maximum": 1, "examples": ["0.1%", "1 in 1,000"]}
_AMOUNT = {**_NUMBER, "minimum": 0}
_ByName = dict[str, float | str]

Line = Annotated[str, Single(values.parse_line, _TEXT)]
Note = Annotated[str, Single(values.parse_note, _TEXT)]
Verbatim = Annotated[str, Single(values.parse_verbatim, _TEXT)]
Labels = Annotated[list[Verbatim], Several()]
Switch = Annotated[bool, Single(values.parse_switch, {"type": ["boolean", "string"]})]
Rate = Annotated[float, Single(rates.parse_rate, _RATE)]
Stated = Annotated[rates.StatedRate, Single(rates.parse_stated_rate, _RATE)]
OpenRate = Annotated[float, Single(rates.parse_open_rate, _RATE)]
Threshold = Annotated[float, Single(rates.parse_threshold, _NUMBER)]
Thresholds = Annotated[
    float | dict[str, float],
    PlainValidator(values.parse_thresholds, json_schema_input_type=float | str | _ByName),
]
Count = Annotated[int, Single(values.parse_count, _AMOUNT)]
PositiveCount = Annotated[int, Single(values.parse_positive_count, _AMOUNT)]
Capacity = Annotated[float, Single(values.parse_capacity, _AMOUNT)]
Cost = Annotated[values.Money, Single(values.parse_money, _AMOUNT)]
MissCost = Annotated[
    values.Money | str, Single(values.parse_miss_cost, {**_AMOUNT, "examples": ["amount"]})
]
Currency = Annotated[str, Single(values.parse_currency, {"type": "string", "examples": ["USD"]})]
ExchangeRates = Annotated[
    dict[str, float],
    PlainValidator(values.parse_exchange_rates, json_schema_input_type=_ByName),
]
Where = Annotated[
    tuple[Condition, ...],
    PlainValidator(values.parse_where, json_schema_input_type=dict[str, Any]),
]
Query = Annotated[str, Single(sql.parse_query, {"type": "string"})]
Database = Annotated[str, Single(values.parse_database, {"type": "string", "examples": ["risk"]})]
Seconds = Annotated[int, Single(values.parse_seconds, {**_AMOUNT, "examples": ["20 minutes"]})]
Days = Annotated[int, Single(values.parse_days, {**_AMOUNT, "examples": ["60 days"]})]
Date = Annotated[date, Single(dates.parse_date, {**_NUMBER, "examples": ["2026-12-31"]})]
Colour = Annotated[str, Single(values.parse_colour, {**_NUMBER, "examples": ["#1f6f8b"]})]
Encoding = Annotated[str, Single(values.parse_encoding, {**_NUMBER, "examples": ["cp1252"]})]
Site = Annotated[str, Single(values.parse_site, {"type": "string"})]
Address = Annotated[str, Single(addresses.parse_address, {"type": "string"})]
Addresses = Annotated[list[Address], Several(separator="[,;]")]
