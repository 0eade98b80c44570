"""Which cluster each case is in. Entities are hashed into a fixed number of groups."""

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import Batch
from baserate.core.evidence.clusters import DAYS_IN_A_RUN
from baserate.tally.sums import Bins

GROUPS = 4096  # grouping adds about 1% of noise to the width of a range
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def entity_group(batch: Batch, groups: int = GROUPS) -> Bins:
    assert batch.entity is not None
    return groups_of(batch.entity, groups)


def entity_run_group(batch: Batch) -> Bins:
    """The group of each entity's run of a few days."""
    assert batch.entity is not None
    return groups_of((batch.entity ^ _day_keys(batch, DAYS_IN_A_RUN)) * _MIXER, GROUPS)


def groups_of(keys: NDArray[np.uint64], groups: int) -> Bins:
    """From the leading bits of well-mixed keys."""
    bins: Bins = (((keys >> np.uint64(32)) * np.uint64(groups)) >> np.uint64(32)).view(np.int64)
    return bins


def cluster_keys(batch: Batch) -> list[NDArray[np.uint64]]:
    """A well-mixed key for each case, for each way in which the cases are related."""
    by_entity = [] if batch.entity is None else [batch.entity]
    return by_entity + ([] if batch.day is None else [_day_keys(batch)])


def folds_of(batch: Batch, folds: int) -> Bins | None:
    """Folds that keep each entity whole, or else each day. None if the cases are unrelated."""
    keys = cluster_keys(batch)
    return groups_of(keys[0], folds) if keys else None


def _day_keys(batch: Batch, together: int = 1) -> NDArray[np.uint64]:
    assert batch.day is not None
    return (batch.day // together).astype(np.uint64) * _MIXER
