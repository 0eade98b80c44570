"""From the cases as read to evidence: labelled cases stand for the rest, reports for all misses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from baserate.core.evidence.batch import BLANK, NO, YES
from baserate.core.evidence.confusion import ConfusionTable, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.kinds import AlertsOnly, FullTable, UnknownCells
from baserate.core.inputs import DataSource
from baserate.core.stats.arrays import Floats
from baserate.tally.cells import CELL_SHAPE, CellCounter, Cells
from baserate.tally.timeline import Run

_NEARLY = 1 - 1e-9  # some variance is always left
_FEW_UNCHECKED = 0.25  # of the events: so few cleared cases with no outcome only widen the ranges


@dataclass(frozen=True)
class Corrected:
    """Some cases after every correction. With a sampling design, they are evidence."""

    table: ConfusionTable
    factors: Floats  # which gave the table, by run, stratum, label and flag
    alerts: WeightedCount  # whose cell is unknown
    cleared: WeightedCount
    unchecked_alerts: WeightedCount  # that no labelled case stands for
    misses_known: bool = True
    by_complaint: bool = False

    def evidence(self, design: SamplingDesign) -> FullTable:
        if self.misses_known and not (self.alerts.cases or self.cleared.cases):
            return FullTable(self.table, design, None, self.by_complaint)
        kind = UnknownCells if self.misses_known else AlertsOnly
        return kind(self.table, design, None, self.by_complaint, self.alerts, self.cleared)


def corrected(daily: CellCounter, runs: Sequence[Run], source: DataSource) -> Corrected:
    """Each run of days is a sample of its own."""
    cells = daily.cells(runs[0][0], runs[-1][1])
    by_complaint = bool(
        source.positives or (source.unlabelled == "negative" and cells.blanks.cases)
    )
    cells = cells.read_as(source.unlabelled)
    table, factors = cells.labelled, np.ones((len(runs), daily.strata, *CELL_SHAPE))
    # A few blanks are left out, but a side with nothing else is unknown.
    alerts, cleared = (
        blank if blank.cases == side.cases else WeightedCount()
        for blank, side in (
            (cells.blank_alerts, cells.alerts),
            (cells.blank_cleared, cells.cleared),
        )
    )
    if source.labels_are_sampled:
        table, alerts, cleared = _scaled_up(daily, runs, source.unlabelled == "sampled", factors)
    if source.misses_reported:
        table, by_complaint = _with_unreported(table, source.misses_reported, factors), False
    unchecked = alerts if source.unlabelled else cells.blank_alerts
    few = (
        source.unlabelled != "unknown" and cleared.weight <= _FEW_UNCHECKED * table.weighted.events
    )
    if source.only_alerts or (cleared.cases and not few):
        table += volume_of(cleared)
        return Corrected(table, factors, alerts, WeightedCount(), unchecked, misses_known=False)
    return Corrected(table, factors, alerts, cleared, unchecked, by_complaint=by_complaint)


def volume_of(cleared: WeightedCount) -> ConfusionTable:
    """Keeps the volume of the cleared cases, while claiming to have seen none."""
    return ConfusionTable(left_alone=WeightedCount(0, cleared.weight, cleared.squares))


def _scaled_up(
    daily: CellCounter, runs: Sequence[Run], cleared_too: bool, factors: Floats
) -> tuple[ConfusionTable, WeightedCount, WeightedCount]:
    """The table, and the alerts and cleared cases of strata that have no labels."""
    table, alerts, cleared = ConfusionTable(), WeightedCount(), WeightedCount()
    for stratum in range(daily.strata):
        part, whole = ConfusionTable(), daily.cells(runs[0][0], runs[-1][1], stratum)
        for at, run in enumerate(runs):
            scaled, factors[at, stratum] = _scale_up(daily.cells(*run, stratum), cleared_too)
            part += scaled
        # A run with no labels at all is stood for by the other runs.
        seen = part.weighted
        flagged = whole.alerts.weight / seen.alerts if seen.alerts else 1.0
        unflagged = whole.cleared.weight / seen.cleared if seen.cleared and cleared_too else 1.0
        factors[:, stratum] *= (unflagged, flagged)
        stood_for = zip(part.cells, (flagged, flagged, unflagged, unflagged), strict=True)
        table += ConfusionTable(*(cell.scaled(factor) for cell, factor in stood_for))
        alerts += WeightedCount() if seen.alerts else whole.blank_alerts
        cleared += WeightedCount() if seen.cleared and cleared_too else whole.blank_cleared
    factors[:, :, 0] = 1.0  # blanks stand for themselves
    return table, alerts, cleared


def _scale_up(cells: Cells, cleared_too: bool) -> tuple[ConfusionTable, tuple[float, float]]:
    """Let the labelled cases stand for all that share their flag (Begg and Greenes).

    Also gives the factors for unflagged and flagged cases; zero where none is labelled.
    """
    seen = cells.labelled
    flagged, (caught, false_alarms) = _stratum(cells.alerts, seen.caught, seen.false_alarms)
    if not cleared_too:
        return replace(seen, caught=caught, false_alarms=false_alarms), (1.0, flagged)
    unflagged, (missed, left_alone) = _stratum(cells.cleared, seen.missed, seen.left_alone)
    return ConfusionTable(caught, false_alarms, missed, left_alone), (unflagged, flagged)


def _stratum(
    everyone: WeightedCount, events: WeightedCount, non_events: WeightedCount
) -> tuple[float, list[WeightedCount]]:
    labelled = events + non_events
    if not labelled.weight:
        return 0.0, [events, non_events]
    factor = everyone.weight / labelled.weight
    scaled = [events.scaled(factor), non_events.scaled(factor)]
    seen, all_ = (side.weight**2 / side.squares for side in (labelled, everyone))
    if not 1.5 < seen < all_:
        return factor, scaled
    # Over pairs of distinct cases, so that many small strata do not understate the variance.
    known = (1 - seen / all_) / (seen - 1)
    return factor, [
        replace(side, settled=min((side.weight**2 - side.squares) * known, side.squares * _NEARLY))
        for side in scaled
    ]


def _with_unreported(table: ConfusionTable, reported: float, factors: Floats) -> ConfusionTable:
    """The misses that nobody reported lie among the cases that passed for non-events."""
    missed, left_alone = table.missed.weight, table.left_alone.weight
    hidden = min(missed * (1 / reported - 1), left_alone * _NEARLY)
    more, fewer = 1 + hidden / (missed or 1.0), 1 - hidden / (left_alone or 1.0)
    factors[..., YES - BLANK, NO] *= more
    factors[..., : YES - BLANK, NO] *= fewer
    return replace(
        table, missed=table.missed.scaled(more), left_alone=table.left_alone.scaled(fewer)
    )
