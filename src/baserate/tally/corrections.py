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
        scaled, factors = _scaled_up(daily, runs, source.unlabelled == "sampled")
        table, alerts, cleared = scaled.labelled, scaled.blank_alerts, scaled.blank_cleared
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


def _scaled_up(daily: CellCounter, runs: Sequence[Run], cleared_too: bool) -> tuple[Cells, Floats]:
    """Let labelled cases stand for all of their run, stratum and flag (Begg and Greenes).

    The blanks that remain are those of strata with no labels. Also gives the factors.
    """
    first, *others = (daily.between(*run) for run in runs)
    sums = first.map(lambda *columns: np.array(columns), *others)
    everyone = sums.map(lambda column: column.sum(axis=2, keepdims=True))
    labelled = sums.map(lambda column: column[:, :, 1:].sum(axis=2, keepdims=True))
    is_sample = (labelled.weight > 0) & np.array([cleared_too, True])

    # A run with no labels at all is stood for by the other runs.
    covered = (everyone.weight * is_sample).sum(axis=0)
    by_run = _over(everyone.weight, labelled.weight) * _over(everyone.weight.sum(axis=0), covered)
    factors = np.where([cleared_too, True], by_run, 1.0).repeat(CELL_SHAPE[0], axis=2)
    factors[:, :, :1] = covered == 0
    scaled = sums.scaled(factors)
    factors[:, :, :1] = 1.0  # from here on, blanks stand for themselves

    # Over pairs of distinct cases, so that many small strata do not understate the variance.
    seen, all_ = (_over(side.weight**2, side.squares) for side in (labelled, everyone))
    known = _over(1 - _over(seen, all_), seen - 1) * (is_sample & (seen > 1.5) & (seen < all_))
    settled = np.minimum((scaled.weight**2 - scaled.squares) * known, scaled.squares * _NEARLY)
    settled[:, :, :1] = 0.0
    scaled = replace(scaled, cases=scaled.cases * (scaled.weight > 0))
    cells = Cells.of(lambda at: replace(scaled.total(at), settled=float(settled[at].sum())))
    return cells, factors


def _over(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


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
