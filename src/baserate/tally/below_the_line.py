"""Tally a random sample of the cases that scored just under the threshold."""

from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import Cases, concatenate
from baserate.core.evidence.clusters import effects_of_entities
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.kinds import FullTable
from baserate.core.evidence.tally import SampleTally, Tally
from baserate.core.inputs import Columns, DataSource
from baserate.errors import refusal
from baserate.tally.alerts import loosest_score
from baserate.tally.cells import CellCounter
from baserate.tally.clusters import GROUPS, entity_group
from baserate.tally.decisions import counted, decide

_KEY = ("data", "below_the_line")


def check_only_alerts(tally: Tally) -> None:
    if not tally.only_alerts:
        raise refusal(
            "below_the_line: it goes with data that holds only alerts, but this has unflagged "
            "cases too. Put the sample's labels on those rows, and write unlabelled: sampled "
            "with sampled_by.",
            *_KEY,
        )


def tally_sample(source: DataSource, audited: Columns, sample: Cases) -> SampleTally:
    """The table is what flagging the sampled band too would add: catches and false alarms."""
    assert source.below_the_line is not None
    stated, weighted = source.below_the_line.cases, source.weight is not None
    batches = sample.batches.map(counted)
    rows = concatenate(list(batches))
    scored = rows.scores[0] is not None and not np.isnan(rows.scores[0]).all()
    start = loosest_score(audited, batches) if scored else None
    rows = decide(replace(rows, scores=(None,)), [Columns()])
    seen = CellCounter.of(rows).cells(0, 0).read_as(source.unlabelled).labelled
    if not 0 < seen.counts.cases <= stated:
        raise refusal(
            f"cases: {stated:,} cannot have given a sample of {seen.counts.cases:,}. Write how "
            "many cases the sample was drawn from.",
            *_KEY,
            "cases",
        )
    design = SamplingDesign("unequal" if weighted else "equal")
    if source.entity:
        entities = CellCounter(GROUPS, weighted)
        entities.add(entity_group(rows), rows)
        design = replace(design, effects=effects_of_entities(entities.tables(source.unlabelled)))
    factor = stated / seen.weighted.cases
    return SampleTally(start, FullTable(seen.reweighted(factor, factor), design))
