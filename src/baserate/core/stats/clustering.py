"""How much more a share varies when its cases come in clusters (after Rao and Scott).

Arrays have the clusters along their last axis, so that many shares are judged at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from baserate.core.stats.arrays import Floats

_FEWEST_DEGREES = 4  # below this, Student's t would make every range useless


@dataclass(frozen=True)
class WeightSums:
    """For each cluster or bin, the sum of its cases' weights and of their squares."""

    weight: Floats
    squares: Floats

    def __getitem__(self, index: Any) -> Self:
        return self.map(lambda sums: sums[index])

    def map(self, change: Callable[[Floats], Floats]) -> Self:
        return type(self)(change(self.weight), change(self.squares))


class Dispersion(NamedTuple):
    """The variance among clusters over that of unrelated cases, and its degrees of freedom."""

    ratio: Floats
    degrees: Floats

    def towards(self, prior: ArrayLike, degrees: float) -> "Dispersion":
        """What few clusters cannot show is taken from `prior`, which counts as `degrees`."""
        own, other = np.log(np.maximum(self.ratio, 1)), np.log(np.maximum(prior, 1))
        total = self.degrees + degrees
        return Dispersion(np.exp((own * self.degrees + other * degrees) / total), total)

    def design_effect(self, z: float) -> Floats:
        """Never under 1. The excess is itself an estimate, so it is widened as t widens z."""
        widening = (student_quantile(z, np.maximum(self.degrees, _FEWEST_DEGREES)) / z) ** 2
        effect: Floats = 1 + np.maximum(self.ratio - 1, 0) * widening
        return effect


def student_quantile(z: float, degrees: ArrayLike) -> Floats:
    """The t with the same tail as the normal z, by Wallace's approximation.

    >>> student_quantile(1.96, [4, 30]).round(1).tolist()
    [2.8, 2.0]
    """
    n = np.asarray(degrees, float)
    quantile: Floats = np.sqrt(n * np.expm1((z * (8 * n + 3) / (8 * n + 1)) ** 2 / n))
    return quantile


def dispersion_of_share(
    hits: WeightSums, others: WeightSums, blocks: ArrayLike = (0,)
) -> Dispersion:
    """About the share of each block, a run of clusters that starts at one of these indices."""
    starts = np.asarray(blocks, np.intp)
    lengths = np.diff(starts, append=hits.weight.shape[-1])

    def in_block(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, starts, axis=-1), lengths, axis=-1)

    size = hits.weight + others.weight
    total = in_block(size)
    share, leverage = _over(in_block(hits.weight), total), _over(size, total)
    # A block's share follows its own cases, which shrinks both sums; undo that in each.
    free = np.where(leverage < 1 - 1e-9, 1 - leverage, 0.0)
    free_case = 1 - _over(in_block(hits.squares + others.squares), total**2)
    seen = _over((hits.weight - share * size) ** 2, free)
    unrelated = _over((1 - share) ** 2 * hits.squares + share**2 * others.squares, free_case)
    unrelated = np.where(free > 0, unrelated, 0.0)
    due = in_block(unrelated) * leverage
    degrees = _over(due.sum(-1) ** 2, (due**2).sum(-1)) * _over((due * free).sum(-1), due.sum(-1))
    # A rare outcome says no more than the clusters that hold it.
    holding = [((side.weight > 0) & (due > 0)).sum(-1) for side in (hits, others)]
    return Dispersion(
        _over(seen.sum(-1), unrelated.sum(-1)), np.minimum(degrees, np.min(holding, 0))
    )


def dispersion_of_total(values: WeightSums) -> Dispersion:
    """For groups that were drawn at random, and so should each hold the same."""
    groups = values.weight.shape[-1]
    seen = values.weight.var(axis=-1, ddof=1) * groups
    holding = np.count_nonzero(values.weight, axis=-1)
    return Dispersion(_over(seen, values.squares.sum(-1)), np.asarray(holding, float))


def _over(part: Floats, whole: Floats) -> Floats:
    known = whole > 1e-12 * np.abs(part)
    shares: Floats = np.divide(part, whole, out=np.zeros(np.shape(part)), where=known)
    return shares
