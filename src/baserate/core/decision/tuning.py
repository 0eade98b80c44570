"""The best policy of each kind on a set of cases."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.curve import Curve, best_index, curve_of, lowest
from baserate.core.decision.margins import assured, margins_of_policy
from baserate.core.decision.outcome import totals_of
from baserate.core.decision.policy import Blocks, OnAuditedScore, Threshold, Today
from baserate.core.decision.pricing import gain_of, rounded
from baserate.core.decision.queue import play_out
from baserate.core.evidence.groups import REVIEW, CaseGroups, add_by
from baserate.core.stats.arrays import Mask

THOROUGH = 1_000_000  # groups priced in one round of the search for a block threshold
_FEWEST_TRIED = 7
_GROUPS_PER_CALL = 4000  # pricing any fewer takes as long
_EVENT_WEIGHTS = 2.0 ** np.arange(-5, 5.1, 0.25)


def best_curve(
    conditions: Conditions,
    cases: CaseGroups,
    effort: int = 0,
    among: Callable[[Curve], Mask] = lambda curve: curve.allowed,
) -> Curve:
    """The review thresholds under the best block threshold, where one can be tuned.

    Under a queue with too many to try them all, each round closes in on the best of a spread.
    """
    blocking = conditions.blocking
    plain = curve_of(conditions, cases, Blocks(as_today=bool(blocking and blocking.kept)))
    if not (blocking and blocking.tunable and conditions.costs and len(plain.bins)):
        return plain
    cases = _without_folds(plain.cases)
    if conditions.capacity is None:
        return replace(plain, cases=cases, blocks=_best_blocks_with_no_queue(plain, among(plain)))

    def blocking_from(index: int) -> Curve:
        bin = None if index < 0 else int(plain.bins[index])
        return replace(plain, cases=cases, blocks=replace(plain.blocks, bin=bin))

    def merit(curve: Curve) -> tuple[bool, bool, float]:
        if (best := lowest(curve.cost, among(curve))) is None:
            return True, True, np.inf
        return not curve.meets_limits[best], not curve.assured[best], rounded(curve.cost[best])

    tried: dict[int, tuple[bool, bool, float]] = {}
    low, high = -1, len(plain.bins) - 1
    most = max(effort // max(len(cases.event), _GROUPS_PER_CALL), _FEWEST_TRIED)
    while True:
        steps = np.linspace(low, high, min(most, high - low + 1))
        spread = np.unique(steps.round().astype(int)).tolist()
        tried |= {index: merit(blocking_from(index)) for index in spread if index not in tried}
        if len(spread) > high - low:
            return blocking_from(min(sorted(tried), key=tried.__getitem__))
        at = spread.index(min(spread, key=tried.__getitem__))
        low, high = spread[max(at - 1, 0)], spread[min(at + 1, len(spread) - 1)]


def _best_blocks_with_no_queue(plain: Curve, among: Mask) -> Blocks:
    """Blocking in place of reviewing then adds the same to the cost of every looser threshold."""
    pairs = zip(plain.flagged[:2], plain.blocked_by_class, strict=True)
    caught, false_alarms = (flagged - blocked for flagged, blocked in pairs)
    none = 0 * caught
    added = -gain_of(plain.conditions.stakes, none, none, none, caught, false_alarms)
    review = lowest(plain.cost + np.minimum.accumulate(np.minimum(added, 0)), among)
    block = None if review is None else lowest(added[: review + 1], added[: review + 1] < 0)
    return replace(plain.blocks, bin=None if block is None else int(plain.bins[block]))


def best_threshold(conditions: Conditions, cases: CaseGroups, effort: int = 0) -> Threshold | None:
    curve = best_curve(conditions, cases, effort)
    index = best_index(curve)
    return None if index is None else curve.policy(index)


def best_on_audited_score(conditions: Conditions, cases: CaseGroups) -> OnAuditedScore | None:
    threshold = best_threshold(conditions, cases.by_audited_score())
    return OnAuditedScore(threshold) if threshold else None


def best_by_segment(
    conditions: Conditions, own: Mask, cases: CaseGroups, effort: int = 0
) -> Threshold | None:
    """A threshold for each segment marked `own`. The rest share the best single one.

    Each segment's cheapest is found on its own. Capacity and limits tie the segments together,
    so then the events are given more or less weight, and the best that results is taken.
    """
    curve = best_curve(conditions, cases, effort)
    index, cases = best_index(curve), _without_folds(curve.cases, by_segment=True)
    if index is None or cases.segment is None:
        return None
    single, width = curve.policy(index), int(cases.signal.max()) + 1
    top, waiting = curve.strictest, ~curve.blocks.of(cases)
    gains = gain_of(conditions.stakes, *totals_of(cases)) * waiting
    by_bin = (
        add_by(cases.segment * width + cases.signal, gains * kind, len(own) * width)
        for kind in (cases.event, ~cases.event)
    )
    events, non_events = (np.cumsum(t.reshape(-1, width)[:, top:0:-1], axis=1) for t in by_bin)

    def policy(weight: float) -> Threshold:
        bins = top - (events * weight + non_events).argmax(axis=1)
        return Threshold(tuple(np.where(own, bins, single.bin).tolist()), curve.blocks)

    today = margins_of_policy(play_out(conditions, cases, Today()))

    def merit(found: Threshold) -> tuple[bool, float, bool]:
        priced = play_out(conditions, cases, found)
        unworked = bool((priced.reviewed < (priced.actions == REVIEW)).any())
        breaches = not assured(margins_of_policy(priced), today)[0]
        return breaches, -rounded(priced.gains.sum()), unworked

    breaches, _, overflows = merit(policy(1))
    if not (breaches or overflows):
        return policy(1)
    weights = _EVENT_WEIGHTS[(_EVENT_WEIGHTS <= 1) | breaches][:: 1 if effort else 2]
    alike = Threshold((single.bin,) * len(own), curve.blocks)  # type: ignore[arg-type]
    best = min(dict.fromkeys([alike, *map(policy, weights)]), key=merit)
    # Where it is affordable, move one segment at a time for as long as that helps.
    held = np.unique((cases.segment * width + cases.signal)[cases.event & own[cases.segment]])
    moves = [divmod(int(each), width) for each in held if 0 < each % width <= top]
    moves += [(int(segment), top) for segment in np.flatnonzero(own)]
    while len(moves) * max(len(cases.event), _GROUPS_PER_CALL) <= effort:
        bins = np.array(best.bin).tolist()
        near = (replace(best, bin=(*bins[:at], bin, *bins[at + 1 :])) for at, bin in moves)
        if (better := min([best, *near], key=merit)) is best:
            break
        best = better
    return best


def _without_folds(cases: CaseGroups, by_segment: bool = False) -> CaseGroups:
    """Fewer groups, for work that is repeated many times."""
    if cases.fold is None and (by_segment or cases.segment is None):
        return cases
    key = cases.signal if cases.rank is None else cases.rank
    by_period = None if cases.room is None else cases.period
    for column in (cases.event, cases.today, by_period, cases.segment if by_segment else None):
        if column is not None:
            key = key * (int(column.max()) + 1) + column
    return cases.merged_by(key)
