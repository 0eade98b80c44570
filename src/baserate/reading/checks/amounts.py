"""Amounts that cannot be added up as they are."""

from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import YES, Batch
from baserate.core.inputs import Exchange
from baserate.core.stats.arrays import Mask
from baserate.errors import refusal
from baserate.reading.checks.data import Data
from baserate.reading.columns.currencies import currencies_meant, currency_in_name, is_known
from baserate.values.spelling import listing, quoted

# Of the events may have a blank or negative amount: this share, or else this number.
_ODD_SHARE, _ODD_EVENTS = 0.05, 3


def mixed_currencies(data: Data) -> None:
    """All amounts must be in one currency, that of the costs, or have a rate into it."""
    reader, stated, amount = data.cleaner.currencies, data.source.currency, data.source.amount
    assert reader is not None and amount is not None
    if isinstance(stated, Exchange):
        seen = reader.named if stated.column else reader.signs
        if lacking := [mark for mark in seen if reader.rate(mark) is None]:
            raise refusal(
                f"there is no rate for the currency {listing(lacking)}. Add it to "
                f"data.currency.rates, as the {data.context.currency} that one unit is worth.",
                place=seen[lacking[0]],
            )
        rates = {mark: reader.rate(mark) for mark in sorted(seen)}
        data.note(exchange_rates={mark: rate for mark, rate in rates.items() if rate != 1})
        return
    named = stated or currency_in_name(amount)
    seen = {**reader.named, **reader.signs}
    marks = list(dict.fromkeys([*seen, *filter(None, [named])]))
    cure = (
        "Give rates, as in currency: {column: currency, rates: {USD: 0.92}} under data, or name a "
        "column of converted amounts. If these are converted already, say into what: currency: EUR."
    )
    if len(marks) > 1 and not frozenset.intersection(*map(currencies_meant, marks)):
        odd = next(m for m in marks[::-1] if m in seen)
        raise refusal(
            f"column {quoted(amount)} holds amounts in more than one currency: {listing(marks)}. "
            f"They cannot be added up. {cure}",
            place=seen[odd],
        )
    costs = data.context.currency
    for mark in marks:
        if costs and is_known(mark) and costs not in currencies_meant(mark):
            raise refusal(
                f"amount: column {quoted(amount)} is in {mark}, but the currency of the costs is "
                f"{costs}. {cure}",
                "data",
                "amount",
            )


def odd_amounts(data: Data) -> None:
    """Among events, a few blanks count as the average, and a few refunds as no loss."""
    if not data.summary.odd_amounts:
        return
    events, blank, negative, money, weight = data.batches.total(_amounts_of_events)
    odd = blank + negative
    if odd and (odd > max(_ODD_SHARE * events, _ODD_EVENTS) or odd >= events / 2):
        found = data.first(_is_odd)
        raise refusal(
            f"column {quoted(data.source.amount)} is blank for {blank:,} and negative for "
            f"{negative:,} of the {events:,} positive cases, which need an amount of zero or "
            "more. Fill them in, without a sign, or drop data.amount.",
            "data",
            "amount",
            place=found[0] if found else None,
        )
    data.note(blank_amounts=blank, negative_amounts=negative)
    average = money / weight if weight else 0.0
    data.mend(lambda batch: _filled(batch, average))


def _amounts_of_events(batch: Batch) -> tuple[int, int, int, float, float]:
    """The events, those with a blank and a negative amount, and the money and weight known."""
    batch = batch.where(batch.label == YES)
    assert batch.amount is not None
    known = np.isfinite(batch.amount)
    weights = known * (1.0 if batch.count is None else batch.count)
    weights = weights if batch.weight is None else weights * batch.weight
    return (
        batch.cases(batch.label == YES),
        batch.cases(~known),
        batch.cases(known & (batch.amount < 0)),
        float((weights[known] * np.maximum(batch.amount[known], 0)).sum()),
        float(weights.sum()),
    )


def _is_odd(batch: Batch) -> Mask:
    assert batch.amount is not None
    odd: Mask = (batch.label == YES) & ~(np.isfinite(batch.amount) & (batch.amount >= 0))
    return odd


def _filled(batch: Batch, average: float) -> Batch:
    assert batch.amount is not None
    is_event = batch.label == YES
    # Zero, unlike NaN, can be multiplied away.
    amount = np.where(np.isfinite(batch.amount), batch.amount, average * is_event)
    return replace(batch, amount=np.where(is_event & (amount < 0), 0.0, amount))
