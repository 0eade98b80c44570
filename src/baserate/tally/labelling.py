"""Labels that are said to be a random sample must not follow the score, the amount or the rules."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from baserate.core.evidence.batch import BLANK, NO, YES, Batch
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.passes import Passes
from baserate.core.evidence.tally import DetectorTally, RuleTally
from baserate.core.stats.arrays import Floats
from baserate.errors import refusal
from baserate.tally.decisions import flags_of
from baserate.tally.quantiles import by_key, keys_of
from baserate.tally.scope import Scope
from baserate.tally.sums import Bins, histogram
from baserate.values.spelling import quoted

_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.997)  # misses lie among the top few
_KEY_BITS = 20
_AMOUNTS = 2.0 ** np.arange(0, 24, 2)  # the edges between bands
_SURE = 4.0  # standard errors; among all the edges tried, chance passes it once in a thousand
_MATERIAL = 1.2
_FEWEST_LABELS = 5  # out of place, so that one or two are never a finding
_BEYOND_CHANCE = 4  # standard errors, which none of a thousand rules should reach by luck
_GAP, _SHARE_OF_ALL = 1 / 3, 0.02  # the least gap that matters, of a rule's alerts and of all


def check_labelling_is_random(
    scored: Passes[Batch], scope: Scope, audited: DetectorTally, design: SamplingDesign
) -> None:
    if not scope.source.labels_are_sampled or scope.source.sampled_by:
        return
    if audited.scores:
        _check_scores(scored, scope, design)
    if scope.source.amount:
        _check_amounts(scored, scope, design)
    if audited.rules:
        _check_rules(audited.rules, design)


def _check_scores(scored: Passes[Batch], scope: Scope, design: SamplingDesign) -> None:
    bands = _bands(by_key(scored, _KEY_BITS))
    for name, shares in _favoured(
        scored, scope, design, int(bands.max()) + 1, lambda b: bands.take(keys_of(b, _KEY_BITS))
    ):
        raise refusal(
            f"sampled_by: among the {name} cases, {shares[1]:.1%} of the riskier ones have a "
            f"label but {shares[0]:.1%} of the rest, so the labelled cases are not a random "
            "sample. Add sampled_by with the scores at which the chance of a check changes, "
            "such as sampled_by: [0.1, 0.5], or with the column that says so.",
            "data",
            "sampled_by",
        )


def _check_amounts(scored: Passes[Batch], scope: Scope, design: SamplingDesign) -> None:
    """Among the cases that show one, since often only confirmed events do."""
    priced = scored.map(lambda batch: batch.where(np.asarray(batch.amount) > 0))
    for name, shares in _favoured(
        priced,
        scope,
        design,
        len(_AMOUNTS) + 1,
        lambda b: np.digitize(np.asarray(b.amount), _AMOUNTS),
    ):
        raise refusal(
            f"sampled_by: among the {name} cases, {shares[1]:.1%} of those with larger amounts "
            f"have a label but {shares[0]:.1%} of the rest, so the labelled cases are not a random "
            "sample. Add a column that names each case's band of amounts, parted where the chance "
            "of a check changes, and give it as sampled_by.",
            "data",
            "sampled_by",
        )


def _favoured(
    batches: Passes[Batch],
    scope: Scope,
    design: SamplingDesign,
    bands: int,
    band_of: Callable[[Batch], Bins],
) -> Iterator[tuple[str, Sequence[float]]]:
    """The flags whose labels favour some bands, compared within each run."""
    slots, cleared_too = scope.slots, scope.source.unlabelled == "sampled"
    shape = (slots.days + 1, bands, 2, 2)  # by flag, and blank or labelled

    def cells(batch: Batch) -> Bins:
        day, band = slots.of(batch), band_of(batch)
        place = band if day is None else day * bands + band
        return np.asarray(place * 4 + (flags_of(batch, 0) * 2 + (batch.label != BLANK)))

    daily = histogram(batches, math.prod(shape), cells).reshape(shape)
    cases = np.array([daily[first : last + 1].sum(axis=0) for first, last in scope.runs])
    for flag, name in ((YES, "flagged"), (NO, "unflagged"))[: 1 + cleared_too]:
        everyone, labelled = cases[:, :, flag].sum(axis=2), cases[:, :, flag, 1]
        if shares := _unequal_shares(everyone, labelled, design):
            yield name, shares


def _unequal_shares(everyone: Floats, labelled: Floats, design: SamplingDesign) -> Sequence[float]:
    """The shares labelled below and above the edge that parts them most (Mantel and Haenszel)."""
    below, labelled_below = everyone.cumsum(axis=1)[:, :-1], labelled.cumsum(axis=1)[:, :-1]
    total, all_labelled = everyone.sum(axis=1, keepdims=True), labelled.sum(axis=1, keepdims=True)
    share = all_labelled / np.maximum(total, 1)
    gap = (labelled_below - share * below).sum(axis=0)
    variance = (share * (1 - share) * below * (total - below) / np.maximum(total - 1, 1)).sum(0)
    due = np.minimum((share * below).sum(axis=0), (share * (total - below)).sum(axis=0))
    # Less a few labels, as a count that should be near zero has a long tail.
    z = (np.abs(gap) - _FEWEST_LABELS / 2) / np.sqrt(
        np.maximum(design.variance(variance, "cases"), 1)
    )
    z[np.abs(gap) < (1 - 1 / _MATERIAL) * due] = 0
    if not len(z) or z.max() < _SURE:
        return ()
    edge = int(z.argmax())
    lower, lower_labelled = below[:, edge].sum(), labelled_below[:, edge].sum()
    return lower_labelled / lower, (all_labelled.sum() - lower_labelled) / (total.sum() - lower)


def _bands(counts: Floats) -> Bins:
    """The band of each key. They part at the quantiles of the flagged, and of the unflagged."""
    edges = [np.searchsorted(p, p[-1] * np.array(_QUANTILES)) for p in counts.cumsum(1) if p[-1]]
    bands = np.unique(edges).searchsorted(np.arange(counts.shape[1]), side="right")
    return np.tile(bands.astype(np.int8), 2)


def _check_rules(tallied: RuleTally, design: SamplingDesign) -> None:
    """Scaled up, each rule's labelled alerts must come to about as many as it raised."""
    firings, raised = tallied.firings, tallied.raised
    labelled = tallied.events.map(np.add, tallied.non_events)
    cases, weight, squares = (
        firings.by_rule(firings.whole(sums))
        for sums in (labelled.cases, labelled.weight, labelled.squares)
    )
    gap, unit = np.abs(weight - raised), squares.sum() / (weight.sum() or 1.0)
    noise = _BEYOND_CHANCE * np.sqrt(design.variance(raised * unit, "cases"))
    odd = gap > np.maximum(noise, np.maximum(_GAP * raised, _SHARE_OF_ALL * raised.sum()))
    if odd.any():
        at = int((odd * gap / np.maximum(np.minimum(weight, raised), 1)).argmax())
        raise refusal(
            f"unlabelled: the rule {quoted(firings.names[at])} raised {raised[at]:,.0f} alerts and "
            f"{cases[at]:,.0f} have a label, where a random sample would hold about "
            f"{raised[at] * cases.sum() / raised.sum():,.0f}. Add sampled_by, a column such as the "
            "queue or the main rule, within which the labelled alerts are a random sample.",
            "data",
            "unlabelled",
        )
