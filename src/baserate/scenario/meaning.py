"""The file's keys to a `Scenario`: aliases resolved and defaults filled in.

Mistakes are reported to the document, and the result counts only if there were none.
"""

import re
from pathlib import Path
from typing import get_args

from baserate.core import inputs
from baserate.scenario import syntax
from baserate.scenario.detectors import detectors, second_opinion
from baserate.scenario.document import Document
from baserate.scenario.logo import read_logo
from baserate.scenario.parsers import Money
from baserate.scenario.rates import sensitivity
from baserate.values.numbers import CURRENCY_CODES, CURRENCY_SIGNS
from baserate.values.spelling import fold, one_line, quoted

_UNTITLED = "Detector audit"
_MEDICAL_RISKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_RECIPIENTS = ("to", "cc", "bcc")
_SHARED_SIGNS = ("$", "£", "¥")
_OWN_SIGNS = ("USD", "EUR", "GBP", "JPY", "INR")
_PLURAL_KEYS = {"entity": "entities", "is_event": "are_events", "is_non_event": "are_non_events"}


def scenario(keys: syntax.ScenarioKeys, document: Document) -> inputs.Scenario:
    folder = document.file.parent if document.file else Path()
    in_data = keys.data.currency if keys.data else None
    costs = _costs(keys.costs, in_data, document) if keys.costs else None
    currency = _amounts_currency(in_data, costs, document)
    usual_risks = _MEDICAL_RISKS if keys.domain == "medical" else ()
    return keys.fill(
        inputs.Scenario,
        title=keys.title or _default_title(document.file),
        detectors=detectors(keys, document),
        claims=keys.claims and _claims(keys.claims, document),
        costs=costs,
        risk_thresholds=tuple(sorted(set(keys.risk_thresholds or usual_risks))),
        sweep=tuple(dict.fromkeys(keys.sweep or ())),
        second_opinion=second_opinion(keys, document),
        reviewed=keys.reviewed and _reviewed(keys.reviewed, document),
        limits=keys.limits and keys.limits.fill(inputs.Limits),
        data=keys.data and _data(keys.data, folder, currency),
        look=keys.fill(
            inputs.Look,
            words=keys.words and _words(keys.words, document),
            logo=keys.logo and _logo(keys.logo, folder, document),
        ),
        email=keys.email and _email(keys.email, document),
    )


def _default_title(file: Path | None) -> str:
    # A hyphen between digits is part of a date.
    words = one_line(re.sub(r"_|(?<![0-9])-|-(?![0-9])", " ", file.stem)) if file else ""
    return words[:1].upper() + words[1:] or _UNTITLED


def _claims(keys: syntax.ClaimKeys, document: Document) -> tuple[inputs.Claim, ...]:
    stated = dict(keys) | {"sensitivity": sensitivity(keys, ("claims",), document)}
    return tuple(
        inputs.Claim(name, rate.value, rate.decimals)
        for name in get_args(inputs.ClaimName)
        if (rate := stated[name])
    )


def _costs(keys: syntax.CostKeys, in_data: object, document: Document) -> inputs.Costs:
    by_amount = keys.miss == "amount"
    if by_amount and document.lacks("data", "amount"):
        document.report(
            ("costs", "miss"), "amount needs data.amount. Add that column, or write a number."
        )
    if isinstance(keys.miss, Money) and document.has("costs", "miss_fee"):
        document.report(
            ("costs", "miss_fee"), "it goes only with miss: amount. Add the fee into miss instead."
        )
    prices = {name: price for name, price in keys if isinstance(price, Money)}
    amounts = {name: price.amount for name, price in prices.items()}
    unread = document.has("costs", "review") and keys.review is None
    if {"false_alarm", "miss"} <= amounts.keys() and not (unread or any(amounts.values())):
        document.report(("costs",), "all are 0. Write what the mistakes cost, or remove costs.")
    return inputs.Costs(
        false_alarm=amounts.get("false_alarm", 0.0),
        miss=amounts.get("miss_fee" if by_amount else "miss", 0.0),
        review=amounts.get("review", 0.0),
        false_block=amounts.get("false_block", 0.0),
        by_amount=by_amount,
        currency=_currency(keys.currency, prices, document)
        or (in_data if isinstance(in_data, str) else None),
    )


def _currency(stated: str | None, prices: dict[str, Money], document: Document) -> str | None:
    """The stated currency, or else the one typed beside the prices. All must agree."""
    marks = {name: price.mark for name, price in prices.items() if price.mark}
    # A sign such as kr names no one currency, and so agrees with any.
    codes = {mark: CURRENCY_SIGNS.get(mark, mark) for mark in marks.values()}
    known = [mark for mark, code in codes.items() if code in CURRENCY_CODES]
    currency = stated or codes.get(min(known, key=lambda mark: mark in _SHARED_SIGNS, default=""))
    for name, mark in marks.items():
        another_dollar = mark in _SHARED_SIGNS and currency not in _OWN_SIGNS
        if mark in known and codes[mark] != currency and not another_dollar:
            document.report(
                ("costs", name), f"it is in {mark}, but costs are in {currency}. Use one currency."
            )
    return currency


def _amounts_currency(
    stated: str | syntax.ExchangeKeys | None, costs: inputs.Costs | None, document: Document
) -> str | inputs.Exchange | None:
    into, key = costs.currency if costs else None, ("data", "currency")
    if not isinstance(stated, syntax.ExchangeKeys):
        if stated and into and stated != into:
            document.report(
                key, f"amounts are in {stated}, but costs are in {into}. Use one currency."
            )
        return stated
    if into is None:
        if document.lacks("costs", "currency"):
            document.report(key, "rates need a currency to convert into. Add costs.currency.")
        return None
    rates = {into: 1.0, **(stated.rates or {})}
    if rates[into] != 1:
        document.report(key, f"rates convert into {into}, so its own rate is 1. Take it out.")
    return inputs.Exchange(stated.column, rates)


def _reviewed(keys: syntax.ReviewedKeys, document: Document) -> inputs.Reviewed | None:
    if keys.alerts is None or keys.real is None:
        return None
    if keys.real > keys.alerts:
        document.report(
            ("reviewed", "real"),
            f"{keys.real:,} is more than the {keys.alerts:,} alerts reviewed. "
            "Write how many of those were real.",
        )
    return inputs.Reviewed(keys.alerts, keys.real)


def _data(
    keys: syntax.DataKeys, folder: Path, currency: str | inputs.Exchange | None
) -> inputs.DataSource:
    positives = tuple(
        inputs.PositivesList(each.path, each.id or keys.id, each.date, each.where or ())
        for each in keys.positives or ()
        if each.path and keys.id
    )
    window, sample = keys.window, keys.below_the_line
    return keys.fill(
        inputs.DataSource,
        folder=folder,
        positives=positives,
        window=window.fill(inputs.DateRange) if isinstance(window, syntax.Keys) else window,
        below_the_line=sample and inputs.Sample(**dict(sample)),
        currency=currency,
        segments=_distinct(keys.segments),
    )


def _distinct(names: tuple[str, ...] | None) -> tuple[str, ...]:
    """The first spelling of each name, whatever its case."""
    first: dict[str, str] = {}
    for name in names or ():
        first.setdefault(fold(name), name)
    return tuple(first.values())


def _words(keys: syntax.WordKeys, document: Document) -> dict[inputs.Word, str]:
    words = {name: word for name, word in keys if isinstance(word, str)}
    for name, forms in keys:
        if isinstance(forms, tuple):
            words[name], plural = forms[0], _PLURAL_KEYS.get(name, f"{name}s")
            if forms[1:] and words.setdefault(plural, forms[1]) != forms[1]:
                document.report(("words", plural), f"{name} gives another plural. Keep one.")
    return {name: words[name] for name in get_args(inputs.Word) if name in words}


def _logo(path: str, folder: Path, document: Document) -> inputs.Logo | None:
    try:
        return read_logo(folder / path.replace("\\", "/"))
    except ValueError as error:
        document.report(("logo",), f"{quoted(path)}: {error}")
        return None


def _email(keys: syntax.EmailKeys, document: Document) -> inputs.Email:
    if all(document.lacks("email", name) for name in _RECIPIENTS):
        document.report(("email",), "it names nobody. Add to, with one address or a list.")
    return keys.fill(inputs.Email, **{name: _distinct(getattr(keys, name)) for name in _RECIPIENTS})
