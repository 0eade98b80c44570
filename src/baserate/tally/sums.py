"""Add cases into numbered bins. Every table in a tally is one of these."""

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.confusion import BinSums, WeightedCount
from baserate.core.evidence.passes import Passes
from baserate.core.stats.arrays import Floats

Bins = NDArray[np.integer]

_FEW_BINS = 8  # so few are quicker to count one by one


class Sums:
    """Running sums of cases, weights and squared weights, and of amounts if asked."""

    def __init__(self, size: int, weighted: bool, amounts: bool = False) -> None:
        cases = np.zeros(size)
        weight, squares = (np.zeros(size), np.zeros(size)) if weighted else (cases, cases)
        money = (np.zeros(size), np.zeros(size)) if amounts else (None, None)
        self.sums = BinSums(cases, weight, squares, *money)

    def add(self, bins: Bins, batch: Batch, rows: Bins | slice = slice(None)) -> None:
        """Count these rows of the batch, each in its bin."""
        sums, bins = self.sums, bins[rows]
        count = None if batch.count is None else batch.count[rows]
        add_up(sums.cases, bins, count)
        weight, squares = weights_of(batch, rows)
        if sums.weight is not sums.cases:
            add_up(sums.weight, bins, weight)
            add_up(sums.squares, bins, squares)
        if sums.amount is not None and sums.amount_squares is not None:
            assert batch.amount is not None
            amount = batch.amount[rows]
            add_up(sums.amount, bins, times(amount, weight))
            add_up(sums.amount_squares, bins, times(amount * amount, squares))

    def __iadd__(self, other: Self) -> Self:
        # Without weights, three of the columns are one array.
        pairs = zip(vars(self.sums).values(), vars(other.sums).values(), strict=True)
        for own, more in {id(own): (own, more) for own, more in pairs}.values():
            if own is not None and more.any():  # untouched pages take no memory
                own += more
        return self


def total_of(batch: Batch) -> WeightedCount:
    sums = Sums(1, batch.weight is not None, batch.amount is not None)
    sums.add(np.zeros(len(batch), np.int8), batch)
    return sums.sums.total(0)


def histogram(
    batches: Passes[Batch], size: int, bins_of: Callable[[Batch], Bins], weighted: bool = False
) -> Floats:
    """The pass that gives each bin's cases, or their weight."""

    def count(share: Iterator[Batch]) -> Floats:
        totals = np.zeros(size)
        for batch in share:
            add_up(totals, bins_of(batch), weights_of(batch)[0] if weighted else batch.count)
        return totals

    return batches.run(count)


def weights_of(
    batch: Batch, rows: Bins | slice = slice(None)
) -> tuple[Floats | None, Floats | None]:
    """Each row's weight and squared weight, times its count. None stands for ones."""
    count = None if batch.count is None else batch.count[rows]
    if batch.weight is None:
        return count, count
    weight = times(batch.weight[rows], count)
    return weight, weight * batch.weight[rows]


def times(values: Floats, factors: Floats | None) -> Floats:
    return values if factors is None else values * factors


def add_up(totals: Floats, bins: Bins, values: Floats | None) -> None:
    if values is None and bins.dtype == np.int8 and len(totals) <= _FEW_BINS:
        totals += [np.count_nonzero(bins == at) for at in range(len(totals))]
    elif len(totals) > len(bins):
        np.add.at(totals, bins, 1.0 if values is None else values)
    else:
        totals += np.bincount(bins, values, len(totals))


def sum_of_products(first: Floats, second: Floats) -> float:
    # Not np.dot, whose threads make the last digits depend on the number of cores.
    return float(np.einsum("i,i", first, second))
