"""Sums over a few rare cases, which follow a gamma distribution far better than a normal one.

The gamma is allowed one more case than was seen, after Fay and Feuer, and is made normal by its
cube root, after Wilson and Hilferty.
"""

import numpy as np

from baserate.core.stats.arrays import Floats
from baserate.core.stats.clustering import WeightSums
from baserate.core.stats.proportion import Z95, Interval


def shortfall(rare: WeightSums, common: WeightSums, unseen: float) -> Floats:
    """By how many standard errors the first sum lies below the second.

    Their `squares` are their variances.
    """
    mean, variance = rare.weight + unseen, rare.squares + unseen**2
    ninth = variance / mean**2 / 9
    z = (np.cbrt(common.weight / mean) - 1 + ninth) / np.sqrt(ninth)
    found: Floats = z / np.sqrt(1 + common.squares / (common.weight * variance / mean))
    return found


def total_interval(value: float, variance: float, unseen: float) -> Interval:
    """With `unseen` the weight of one more case. The exact ends for 10 cases are 4.8 and 18.4.

    >>> [round(end, 1) for end in total_interval(10, 10, 1)]
    [4.8, 18.4]
    """

    def quantile(mean: float, variance: float, z: float) -> float:
        ninth = variance / mean**2 / 9 if mean else 0.0
        return mean * max(1 - ninth + z * float(np.sqrt(ninth)), 0.0) ** 3

    return quantile(value, variance, -Z95), quantile(value + unseen, variance + unseen**2, Z95)
