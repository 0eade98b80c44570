"""The policies on offer, each with the cases to try it on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.curve import best_index, curve_of, loosest
from baserate.core.decision.policy import (
    Agreement,
    Blocks,
    Flagged,
    Policy,
    SecondDetector,
    Threshold,
)
from baserate.core.decision.saving import Tune
from baserate.core.decision.tuning import (
    THOROUGH,
    best_by_segment,
    best_on_audited_score,
    best_threshold,
)
from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.evidence.groups import (
    CLEAR,
    CaseGroups,
    add_by,
    groups_of_scores,
    groups_of_tables,
)
from baserate.core.evidence.tally import DetectorTally, Tally
from baserate.core.stats.arrays import Floats
from baserate.core.stats.bayes import expected_counts

Kind = Literal[
    "keep", "no_detector", "flag_everything", "operating_point", "threshold", "segment_thresholds",
    "expected_loss", "detector", "second_opinion", "retire_rules", "highest_first",
]  # fmt: skip

EVENTS_FOR_OWN_THRESHOLD = 30


@dataclass(frozen=True)
class Candidate:
    """A policy that was tuned on these cases brings the way to `tune` it on others.

    One that is more trouble than a new threshold brings the way to tune that `simpler` policy.
    """

    kind: Kind
    name: str | None
    cases: CaseGroups = field(compare=False, repr=False)
    policy: Policy = field(compare=False, default=Flagged())
    tune: Tune | None = field(compare=False, repr=False, default=None)
    simpler: Tune | None = field(compare=False, repr=False, default=None)
    # What a person types into their system.
    threshold: float | None = None
    block_threshold: float | None = None
    thresholds: Mapping[str, float] | None = None  # by segment
    shared: tuple[str, ...] = ()  # the segments that are too small for their own
    rule: Agreement | None = None


def cases_of(tallied: DetectorTally) -> CaseGroups:
    """The finest groups that the tally holds on a detector."""
    if tallied.groups:
        return tallied.groups
    if tallied.pair:
        return groups_of_tables(tallied.pair.among_alerts, tallied.pair.among_cleared)
    if tallied.scores:
        return groups_of_scores(tallied.scores)
    return cases_of_table(tallied.observed)


def cases_of_table(table: ConfusionTable) -> CaseGroups:
    """For a detector that is known only by its four outcomes."""
    flags = groups_of_tables(None, table)
    return replace(flags, today=Flagged().actions(flags))


def with_threshold(
    conditions: Conditions, kind: Kind, name: str | None, cases: CaseGroups, policy: Threshold
) -> Candidate:
    assert cases.cut_points is not None and isinstance(policy.bin, int)
    cutoffs = cases.cut_points.short(policy.bin), block_cutoff(conditions, cases, policy.blocks)
    return Candidate(kind, name, cases, policy, partial(best_threshold, conditions), None, *cutoffs)


def block_cutoff(conditions: Conditions, cases: CaseGroups, blocks: Blocks) -> float | None:
    points, today = cases.cut_points, conditions.blocking
    assert points is not None
    cutoffs = [] if blocks.bin is None else [points.short(blocks.bin)]
    if blocks.as_today and today and today.threshold is not None:
        cutoffs.append(today.threshold)
    return (max if points.negated else min)(cutoffs, default=None)


def by_segment(
    tally: Tally, conditions: Conditions, name: str, in_use: bool
) -> Iterator[Candidate]:
    """`in_use` says that segments have their own thresholds today, so that is no added trouble."""
    cases, values = tally.detectors[0].groups, tally.threshold_segments
    if not (cases and cases.cut_points and cases.segment is not None and conditions.costs):
        return
    events = add_by(cases.segment, cases.sums.cases * cases.event, len(values))
    own = events >= EVENTS_FOR_OWN_THRESHOLD
    tune = partial(best_by_segment, conditions, own)
    policy = tune(cases, THOROUGH) if own.any() and len(values) > 1 else None
    if policy and isinstance(policy.bin, tuple) and len(set(policy.bin)) > 1:
        thresholds = zip(values, map(cases.cut_points.short, policy.bin), strict=True)
        yield Candidate(
            kind="segment_thresholds",
            name=name,
            cases=cases,
            policy=policy,
            tune=tune,
            simpler=None if in_use else partial(best_threshold, conditions),
            block_threshold=block_cutoff(conditions, cases, policy.blocks),
            thresholds=dict(sorted(thresholds)),
            shared=tuple(sorted(value for value, big in zip(values, own, strict=True) if not big)),
        )


def by_expected_loss(tally: Tally, conditions: Conditions, name: str) -> Iterator[Candidate]:
    """The score times the amount decides what is reviewed. What is blocked stays blocked."""
    cases, blocking = tally.expected_loss, conditions.blocking
    own = replace(conditions, blocking=blocking and replace(blocking, kept=True, tunable=False))
    if cases and (policy := best_threshold(own, cases)):
        found = with_threshold(own, "expected_loss", name, cases, policy)
        yield replace(found, simpler=_retuning(conditions, cases))


def rival(
    tally: Tally, conditions: Conditions, position: int, name: str, picked: bool
) -> Candidate:
    """Another detector in the data, as it is set. `picked` says that no threshold was given."""
    tallied = tally.detectors[position]
    cases = cases_of(tallied)
    tuned = picked and conditions.has_goal and cases.cut_points
    tune = partial(best_threshold, replace(conditions, blocking=None)) if tuned else None
    simpler = _retuning(conditions, cases)
    return Candidate("detector", name, cases, Flagged(), tune, simpler, tallied.threshold)


def retuned(conditions: Conditions, as_set: Candidate) -> Iterator[Candidate]:
    """A scored rival at its own best threshold, which takes over the blocking too."""
    cases, blocking = as_set.cases, conditions.blocking
    own = replace(conditions, blocking=blocking and replace(blocking, kept=False, tunable=True))
    if not (cases.cut_points and conditions.has_goal) or (as_set.tune and not blocking):
        return
    policy = best_threshold(own, cases, THOROUGH)
    if policy and (policy.actions(cases) != cases.flag).any():
        found = with_threshold(own, "detector", as_set.name, cases, policy)
        yield replace(found, simpler=as_set.simpler)


def with_second_opinion(tally: Tally, position: int, second: Candidate) -> Iterator[Candidate]:
    """The ways to combine two detectors that the data can judge."""
    audited, own = tally.detectors[0].observed, second.cases.table(second.cases.today != CLEAR)
    unseen = [a.weight and not b.weight for a, b in zip(audited.cells, own.cells, strict=True)]
    on_alerts_only = any(unseen) or tally.is_second_stage(position)
    extend = CaseGroups.among_alerts if on_alerts_only else CaseGroups.extended_to
    rules: list[Agreement] = ["both"] if on_alerts_only else ["both", "either"]
    for rule in () if any(unseen[:2]) else rules:
        yield Candidate(
            kind="second_opinion",
            name=second.name,
            cases=extend(second.cases, audited, _room(tally)),
            policy=SecondDetector(rule, Flagged()),
            tune=partial(_tuned_second, rule, second.tune) if second.tune else None,
            simpler=None if on_alerts_only else second.simpler,
            rule=rule,
        )


def _tuned_second(rule: Agreement, tune: Tune, cases: CaseGroups) -> Policy | None:
    alone = tune(cases)
    return SecondDetector(rule, alone) if alone else None


def _room(tally: Tally) -> Floats | None:
    return tally.detectors[0].groups.room if tally.detectors[0].groups else None


def _retuning(conditions: Conditions, cases: CaseGroups) -> Tune | None:
    scored = cases.today_rank is not None and conditions.has_goal
    return partial(best_on_audited_score, conditions) if scored else None


def pick_threshold(tally: Tally, conditions: Conditions, position: int) -> float | None:
    """For a score that was given none: the best for the goal, or else the nearest miss.

    With nothing to choose by, it raises as many alerts as the audited detector.
    """
    tallied, audited = tally.detectors[position], tally.detectors[0].observed
    if tallied.scores is None or conditions.base_rate is None:
        return None
    if not tallied.scores.positives.cases.any():
        return None
    cases = tallied.groups or groups_of_scores(tallied.scores)
    if tally.is_second_stage(position):
        cases = cases.among_alerts(audited, _room(tally))
    curve = curve_of(conditions, cases, Blocks(as_today=not position))
    if not (len(curve.bins) and cases.cut_points):
        return None
    if conditions.has_goal:
        index = best_index(curve)
    else:
        alerts = expected_counts(conditions.population, conditions.base_rate, audited.point).alerts
        index = int(np.abs(curve.alerts - alerts).argmin())
    if index is None:
        precision = curve.flagged.caught / curve.alerts * curve.fits
        index = loosest((precision == precision.max()) & curve.fits) or 0
    return cases.cut_points.short(int(curve.bins[index]))
