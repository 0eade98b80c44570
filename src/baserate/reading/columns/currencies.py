"""Which currency amounts are in: by a column, by their signs, or by their column's name."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from baserate.core.inputs import Exchange
from baserate.core.stats.arrays import Floats
from baserate.reading.columns.distinct import MAX_DISTINCT, Distinct, distinct
from baserate.reading.columns.numbers import NumberReader
from baserate.reading.header import words_of
from baserate.reading.missing import MISSING_QUANTITY
from baserate.reading.table import Chunk, Wanted
from baserate.values.numbers import CURRENCY_SIGNS
from baserate.values.spelling import fold

# The currencies that each sign may stand for.
_SIGNS = CURRENCY_SIGNS | {
    "$": "USD CAD AUD NZD HKD SGD MXN ARS CLP COP TWD BRL", "C$": "CAD", "EURO": "EUR",
    "£": "GBP EGP", "¥": "JPY CNY", "JP¥": "JPY", "RMB": "CNY", "KR": "SEK NOK DKK ISK",
    "FR": "CHF",
}  # fmt: skip
_CODES = {*" ".join(_SIGNS.values()).split(), "RON", "IDR", "MYR", "AED", "ZAR", "KES", "BGN"}
_HEADINGS = {"currency", "ccy", "curr", "währung", "waehrung", "devise", "moneda", "moeda",
             "divisa", "valuta", "waluta"}  # fmt: skip
_VAST = 1e50  # such as the largest float, standing for none: sums of squares would overflow
_NOT_HEADINGS = {"rate", "amount", "amt", "value", "is", "has", "match", "mismatch", "count"}


def currencies_meant(mark: str) -> frozenset[str]:
    return frozenset(_SIGNS.get(mark, mark).split())


def is_known(mark: str) -> bool:
    return mark in _SIGNS or (len(mark) == 3 and mark.isalpha())


def currency_in_name(name: str) -> str | None:
    """EUR for amount_eur, and € for "Amount (€)"."""
    signs = [letter for letter in fold(name) if letter in _SIGNS]
    words = [word.upper() for word in words_of(name) if word.upper() in {*_CODES, "EURO"}]
    return next(iter([*words, *signs]), None)


def currency_columns(amount: str, stated: str | Exchange | None) -> list[Wanted]:
    """The stated one, or any that turns up while nothing says what the amounts are in."""
    key = ("data", "currency")
    if isinstance(stated, Exchange) and stated.column:
        return [Wanted(stated.column, key, "category")]
    if stated or currency_in_name(amount):
        return []
    return [Wanted("(currency)", key, "category", partial(_currency_heading, amount))]


def _currency_heading(amount: str, header: Sequence[str]) -> str | None:
    """The column that gives the currency of this one: billing_currency for billing_amount."""
    own = set(words_of(amount))

    def distance(heading: str) -> int:
        return len((set(words_of(heading)) - _HEADINGS - {"code", "iso"}) ^ (own - _NOT_HEADINGS))

    def is_currency(words: set[str]) -> bool:
        # Short for current as often as for currency.
        vague = "curr" in words and words - own - {"curr", "code"}
        return bool(words & _HEADINGS and not words & _NOT_HEADINGS - own and not vague)

    found = [h for h in header if fold(h) != fold(amount) and is_currency(set(words_of(h)))]
    return min(found, key=distance, default=None)


class CurrencyReader:
    """Converts amounts at the stated rates, and keeps each currency with its first place."""

    def __init__(self, amount: str, stated: str | Exchange | None) -> None:
        self._amount, self._columns = amount, currency_columns(amount, stated)
        self._exchange = stated if isinstance(stated, Exchange) else None
        self.signs: dict[str, str] = {}
        self.named: dict[str, str] = {}

    def __iadd__(self, later: Self) -> Self:
        for places, others in ((self.signs, later.signs), (self.named, later.named)):
            places |= {mark: place for mark, place in others.items() if mark not in places}
        return self

    def rate(self, mark: str) -> float | None:
        assert self._exchange is not None
        rates, meant = self._exchange.rates, currencies_meant(mark)
        if mark in rates:
            return rates[mark]
        fitting = {rate for code, rate in rates.items() if currencies_meant(code) & meant}
        return fitting.pop() if len(fitting) == 1 else None

    def read(self, chunk: Chunk, numbers: NumberReader) -> NDArray[np.floating]:
        """An amount whose currency is blank becomes blank, if it had to be converted."""
        amounts = numbers.read(chunk, self._amount)
        is_vast = (np.abs(amounts) > _VAST) & np.isfinite(amounts)
        chunk.require(self._amount, ~is_vast, "which is no amount. Correct it, or leave it blank.")
        found = self._note(_signs(chunk.columns[self._amount]), chunk, self.signs)
        for name in (each.name for each in self._columns if each.name in chunk.columns):
            found = self._note(chunk.columns[name], chunk, self.named)
        if self._exchange is None:
            return amounts
        if found is None:
            return np.full(len(amounts), np.nan)
        rates: Floats = found.spread(lambda value: self.rate(_mark(value)) or np.nan, np.float64)
        return amounts * rates

    @staticmethod
    def _note(column: pl.Series | None, chunk: Chunk, places: dict[str, str]) -> Distinct | None:
        if column is None or len(places) > MAX_DISTINCT:
            return None
        found = distinct(column)
        for row, value in found.first_rows(lambda v: _mark(v) and _mark(v) not in places):
            places.setdefault(_mark(value), chunk.place(row))
        return found


def _mark(value: str) -> str:
    return "" if fold(value) in MISSING_QUANTITY else fold(value).upper()


def _signs(amounts: pl.Series) -> pl.Series | None:
    """What each amount holds besides its number."""
    if amounts.dtype.is_numeric():
        return None
    text = amounts.cast(pl.String)
    if not text.str.contains(r"[^-0-9., ]").any():
        return None
    signs = text.str.replace_all(r"[0-9][eE][-+]?[0-9]|[-−+0-9.,'’%()\s]+", "")
    return signs.set(~text.str.contains("[0-9]").fill_null(False), None)
