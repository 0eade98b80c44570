"""The saving from a tuned threshold, measured on cases it was not tuned on.

The tally is split at random, not the rows, so row order cannot matter. Each half picks a
threshold and the other half pays for it, so every case is used once as a judge.
"""

import numpy as np

from baserate.core.curve import best_threshold, curve_of
from baserate.core.observed import Observed
from baserate.core.saving import Saving, paired_saving
from baserate.core.setting import Setting
from baserate.core.tally import Floats, ScoreTally, Steps

_SEED = 2007
_MOST_SPLITS = 10
_MOST_THRESHOLDS = 100_000
_STEPS_FOR_ALL_SPLITS = 20_000  # with many positives, one split is already steady

# Positives and negatives among today's alerts, then among the cases it clears.
_Groups = tuple[Steps, ...]


def held_out_saving(scores: ScoreTally, setting: Setting) -> Saving | None:
    positives, negatives, *alerted = _with_fewer_steps(
        (scores.positives, scores.negatives, scores.alerted_positives, scores.alerted_negatives)
    )
    groups = (*alerted, _combine(positives, alerted[0], -1), _combine(negatives, alerted[1], -1))
    random = np.random.default_rng(_SEED)
    results = []
    for _ in range(min(max(_STEPS_FOR_ALL_SPLITS // len(scores.cuts), 1), _MOST_SPLITS)):
        first, second = zip(*(_split(group, random) for group in groups), strict=True)
        results += [_judge(first, second, setting), _judge(second, first, setting)]
    judged = [result for result in results if result]
    if not judged:
        return None
    estimate, variance = np.mean(judged, axis=0)
    # Repeated splits steady the estimate but bring no new cases: two halves are all there is.
    return Saving.around(float(estimate), float(variance) / 2)


def _with_fewer_steps(groups: _Groups) -> _Groups:
    """Let the halves choose among thresholds spread evenly over the positives, if there are many.

    Each of those is still judged exactly, and one in between would differ by a few cases.
    """
    passed = np.cumsum(groups[0].cases)
    if len(passed) <= _MOST_THRESHOLDS:
        return groups
    spread = np.searchsorted(passed, np.linspace(0, passed[-1], _MOST_THRESHOLDS))
    starts = np.unique(spread)
    return tuple(g.map(lambda column, _: np.add.reduceat(column, starts), g) for g in groups)


def _judge(choosing: _Groups, judging: _Groups, setting: Setting) -> tuple[float, float] | None:
    positives = _combine(choosing[0], choosing[2], 1)
    curve = curve_of(positives, _combine(choosing[1], choosing[3], 1), setting)
    index = best_threshold(curve)
    if index is None:
        return None
    step = int(curve.steps[index])
    above, below = slice(step, None), slice(step)
    among_alerts, among_cleared = (
        Observed(*(side.mass(part) for part in (above, below) for side in sides))
        for sides in (judging[:2], judging[2:])
    )
    return paired_saving(setting, among_alerts, among_cleared)


def _split(steps: Steps, random: np.random.Generator) -> tuple[Steps, Steps]:
    filled = np.flatnonzero(steps.cases)
    cases = steps.cases[filled]
    share = np.zeros(len(steps.cases))
    share[filled] = random.binomial(cases.astype(np.int64), 0.5) / cases
    return _part(steps, share), _part(steps, 1 - share)


def _part(steps: Steps, share: Floats) -> Steps:
    return steps.map(lambda column, _: column * share, steps)


def _combine(first: Steps, second: Steps, sign: int) -> Steps:
    if sign > 0:
        return first.map(np.add, second)
    # Summing in another order can leave a crumb of weight where no case is left.
    left = first.cases > second.cases
    return first.map(lambda a, b: np.maximum(a - b, 0) * left, second)
