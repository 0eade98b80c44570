"""Where the false alarms and the misses come from, and which segments really differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.clusters import effects_of_parts, month_blocks, run_starts
from baserate.core.evidence.confusion import ConfusionTable, Rate
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.kinds import FullTable
from baserate.core.evidence.tally import SegmentTally, Tally
from baserate.core.findings.slices import Slice, slice_of
from baserate.core.stats.proportion import ALPHA, HANDFUL, Z95, difference_p_value
from baserate.core.stats.rates import ratio

Direction = Literal["higher", "lower"]


@dataclass(frozen=True)
class Segment(Slice):
    """`differs` maps a rate to the side on which it lies, beyond noise, from all other cases."""

    share_of_cases: float
    share_of_false_alarms: float | None
    share_of_misses: float | None
    differs: Mapping[str, Direction]
    too_few: bool

    @property
    def worse(self) -> tuple[str, ...]:
        bad = {"false_positive_rate": "higher", "sensitivity": "lower", "precision": "lower"}
        return tuple(rate for rate, side in self.differs.items() if side == bad[rate])


def audit_segments(tally: Tally, conditions: Conditions) -> dict[str, dict[str, Segment]]:
    factors = conditions.class_factors(tally.evidence.table)
    rates: Sequence[Rate] = ("precision",)
    if conditions.misses_known:
        rates = ("false_positive_rate", "sensitivity")
    # Bonferroni. Two values of one column are a single comparison, seen from both sides.
    sizes = [len(column.audited) for column in tally.segments.values()]
    tests = len(rates) * sum(1 if size == 2 else size for size in sizes)
    segments = {}
    for column, tallied in tally.segments.items() if tests else ():
        tables = {v: tallied.audited[v].reweighted(*factors) for v in sorted(tallied.audited)}
        whole = tally.evidence.like(sum(tables.values(), ConfusionTable()))
        designs = _designs(tally, tallied, ALPHA / tests)
        segments[column] = {
            value: _segment(table, whole, designs[value], rates, ALPHA / tests)
            for value, table in tables.items()
        }
    return segments


def _designs(tally: Tally, column: SegmentTally, alpha: float) -> dict[str, list[SamplingDesign]]:
    """For each value: the design of its range, and of its own and the rest's side in the test."""
    design = tally.evidence.design
    clusters = [(column.by_entity, np.zeros(1, np.intp))] if column.by_entity else []
    if "day" in design.clustered_by and tally.dates:
        first, last = np.datetime64(tally.dates.first), np.datetime64(tally.dates.last)
        audited = (column.starts >= first) & (column.starts <= last)
        blocks = run_starts(month_blocks(column.starts[audited]))
        clusters += [(column.by_run[:, audited], blocks)] if audited.any() else []
    if not clusters:
        return dict.fromkeys(column.names, [design] * 3)
    z = NormalDist().inv_cdf(1 - alpha / 2)
    rest = [(tables.complements(), blocks) for tables, blocks in clusters]
    found = (
        *effects_of_parts(clusters, design.effects, (Z95, z)),
        *effects_of_parts(rest, design.effects, (z,)),
    )
    return {
        name: [replace(design, effects=effects) for effects in each]
        for name, *each in zip(column.names, *found, strict=True)
    }


def _segment(
    table: ConfusionTable,
    whole: FullTable,
    designs: Sequence[SamplingDesign],
    rates: Sequence[Rate],
    alpha: float,
) -> Segment:
    shown, own_design, rest_design = designs
    differs: dict[str, Direction] = {}
    for rate in rates:
        own = own_design.proportion(table, rate, whole.table)
        rest = rest_design.proportion(whole.table.without(table), rate, whole.table)
        if difference_p_value(own, rest) < alpha:
            differs[rate] = "higher" if (own.value or 0) > (rest.value or 0) else "lower"
    misses_known = "sensitivity" in rates
    seen = table.counts.events if misses_known else table.counts.alerts
    return Segment(
        **vars(slice_of(replace(whole, table=table, design=shown, whole=whole.table))),
        share_of_cases=table.weighted.cases / whole.table.weighted.cases,
        share_of_false_alarms=ratio(table.false_alarms.weight, whole.table.false_alarms.weight),
        share_of_misses=ratio(table.missed.weight, whole.table.missed.weight)
        if misses_known
        else None,
        differs=differs,
        too_few=seen < HANDFUL and not differs,
    )
