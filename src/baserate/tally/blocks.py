"""Blocked cases with no outcome: set aside, counted, and noticed where nobody declared them."""

from dataclasses import replace
from functools import partial

import numpy as np

from baserate.core.evidence.batch import BLANK, YES, Batch
from baserate.core.evidence.checked import FAR_FEWER_LABELS
from baserate.core.evidence.confusion import WeightedCount
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import Columns
from baserate.core.stats.arrays import Floats
from baserate.core.stats.proportion import HANDFUL
from baserate.errors import BaserateError, refusal
from baserate.tally.corrections import Corrected
from baserate.tally.decisions import flags_of, is_unseen
from baserate.tally.scope import Scope
from baserate.tally.sums import total_of

_TOP_LABELLED, _TOP_BLANK = 50, 100_000  # the highest of each that are kept

_Tops = tuple[Floats, ...]  # of the labelled alerts and of the others: rows of a score and a count


def count_unseen(decided: Passes[Batch], scope: Scope) -> WeightedCount:
    """Those on the days audited. One that shows no amount counts at the others' average."""

    def count(batch: Batch) -> tuple[WeightedCount, WeightedCount]:
        unseen = scope.within(batch.where(is_unseen(scope.source, batch)))
        priced = unseen if unseen.amount is None else unseen.where(unseen.amount > 0)
        return total_of(replace(unseen, amount=None)), total_of(priced)

    unseen, priced = decided.total(count)
    return replace(unseen, amount=priced.amount * unseen.weight / (priced.weight or 1))


def with_unseen(headline: Corrected, unseen: WeightedCount) -> Corrected:
    if unseen.cases and not headline.table.counts.alerts:
        raise all_blocked(unseen.cases)
    return replace(headline, alerts=headline.alerts + unseen)


def all_blocked(alerts: float) -> BaserateError:
    return refusal(
        f"label: all {alerts:,.0f} alerts were blocked and none has an outcome, so "
        "nothing shows how many were real. Have a random sample of them checked.",
        "data",
        "label",
    )


def check_top_scores_have_outcomes(batches: Passes[Batch], columns: Columns, scope: Scope) -> None:
    """Refuse if the highest alerts lack labels that the other alerts have."""
    alerts, blank = scope.cells.alerts.cases, scope.cells.blank_alerts.cases
    if not columns.score or scope.source.sampled_by or not HANDFUL <= blank < alerts:
        return
    labelled, blanks = tops = batches.total(partial(_alerts, scope), _highest_of)
    # Above each of the highest labelled scores: the cases with a label, and those without.
    seen, unseen = (
        np.r_[0, np.cumsum(top[:, 1])][np.searchsorted(-top[:, 0], -labelled[:, 0])] for top in tops
    )
    due = (seen + unseen) * (alerts - blank - seen) / (alerts - seen - unseen)
    lacking = np.flatnonzero(due >= FAR_FEWER_LABELS * (seen + 1))
    if len(lacking):
        at = lacking[np.argmax(due[lacking] / (seen[lacking] + 1))]
        edge = blanks[blanks[:, 0] > labelled[at, 0], 0].min()
        edge, side = (-edge, "below") if columns.lower_is_riskier else (edge, "above")
        raise refusal(
            f"score: {unseen[at]:,.0f} of the {seen[at] + unseen[at]:,.0f} alerts scored "
            f"{edge:.4g} or {side} have no label, while the other alerts often have one. If they "
            "are blocked, and so get no outcome, add block_threshold: the score from which cases "
            "are blocked. If labelling follows the score in another way, add data.sampled_by.",
            "detectors",
            0,
            "score",
        )


def _alerts(scope: Scope, every: Batch) -> _Tops:
    batch = scope.audited(every.where(flags_of(every, 0) == YES))
    rows = np.c_[batch.scores[0], np.ones(len(batch)) if batch.count is None else batch.count]
    return _highest_of((rows[batch.label != BLANK], rows[batch.label == BLANK]), (rows[:0],) * 2)


def _highest_of(one: _Tops, other: _Tops) -> _Tops:
    found = (np.r_[pair] for pair in zip(one, other, strict=True))
    return tuple(
        rows[np.argsort(-rows[:, 0], kind="stable")[:most]]
        for rows, most in zip(found, (_TOP_LABELLED, _TOP_BLANK), strict=True)
    )
