"""The audited cases counted both by entity and by row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.kinds import FullTable
from baserate.core.inputs import Unit

# Why entities cannot be counted: some of each one's rows, or of its outcomes, are not in the data.
Obstacle = Literal["weighted", "sampled", "restated", "misses_unreported", "blocked"]


@dataclass(frozen=True)
class Waits:
    """What passed between an entity's first event and its first flagged one."""

    hours: NDArray[np.float64]  # rising, for each entity that was caught
    times_of_day: bool
    # The events' amounts: from the first alert on, before it, and on entities never caught.
    amounts: tuple[float, ...] | None


@dataclass(frozen=True)
class EntityTally:
    unit: Unit  # what the rest of the audit counts
    evidence: FullTable | None
    gap: Obstacle | None
    by_row: FullTable
    cases: int
    entities: int
    waits: Waits | None
