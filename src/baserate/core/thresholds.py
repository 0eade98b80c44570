"""The thresholds a manager could choose among, and what the choice is sensitive to."""

from dataclasses import dataclass, field, replace

import numpy as np

from baserate.core import judging
from baserate.core.curve import Curve, best_threshold, loosest, lowest, short_threshold
from baserate.core.detectors import DetectorAudit
from baserate.core.holdout import held_out_saving
from baserate.core.options import Option, option
from baserate.core.serialise import REPORT_ONLY
from baserate.core.setting import SLACK, Setting
from baserate.core.tally import ScoreTally
from baserate.core.uncertainty import HANDFUL

_MENU_SIZE = 6
_SPREAD = (0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)  # sensitivities to choose among
_ABOUT_THE_SAME = 1.05
_FAR_OVER_CAPACITY = 3  # times; nobody would choose such a threshold


@dataclass(frozen=True)
class MoreCapacity:
    alerts: float
    extra_alerts: float
    extra_caught: float
    saving: float


@dataclass(frozen=True)
class Thresholds:
    """`menu` runs from strict to loose and includes today."""

    menu: tuple[Option, ...] = field(metadata=REPORT_ONLY)
    best: Option | None = field(metadata=REPORT_ONLY)
    about_as_cheap: tuple[float, float] | None
    more_capacity: MoreCapacity | None


def threshold_menu(
    curve: Curve, scores: ScoreTally, audited: DetectorAudit, today: Option
) -> Thresholds:
    setting = curve.setting

    def option_at(index: int) -> Option:
        step = int(curve.steps[index])
        result = option(setting, "threshold", audited.name, curve.outcome(index), audited.outcome)
        few = bool(scores.positives.cases[step:].sum() < HANDFUL)
        return replace(result, threshold=short_threshold(scores, step), few_cases=few)

    def is_today(index: int) -> bool:
        rates = (curve.sensitivity[index], curve.false_positive_rate[index])
        return bool(np.allclose(rates, tuple(vars(today.outcome.point).values()), SLACK, 0))

    chosen = best_threshold(curve) if setting.has_goal or not today.meets_limits else None
    best = None
    if chosen is not None and not is_today(chosen):
        saving = held_out_saving(scores, setting)
        best = replace(option_at(chosen), saving=saving)
        best = replace(best, few_cases=best.few_cases or saving is None)
    on_target = np.asarray(judging.reaches(setting.target, curve.caught, curve.false_alarms))
    landmarks = [
        lowest(curve.cost, on_target) if setting.costs else loosest(on_target),
        loosest(curve.fits) if setting.capacity else None,
    ]
    indices = [i for i in dict.fromkeys([chosen, *landmarks]) if i is not None and not is_today(i)]
    indices = _filled(indices, curve, today.outcome.sensitivity)
    menu = [best if best and i == chosen else option_at(i) for i in indices]
    return Thresholds(
        menu=tuple(sorted([today, *menu], key=lambda o: o.outcome.expected.alerts)),
        best=best,
        about_as_cheap=_about_as_cheap(curve, scores, chosen),
        more_capacity=_more_capacity(curve, setting),
    )


def pick_threshold(curve: Curve, scores: ScoreTally, alerts: float) -> float:
    """The threshold to audit when none is given.

    With nothing to choose by, it raises as many `alerts` as the audited detector. When nothing
    meets the target or the capacity, it is the nearest miss.
    """
    setting = curve.setting
    if setting.has_goal:
        index = best_threshold(curve)
    else:
        index = int(np.abs(curve.alerts - alerts).argmin())
    if index is None:
        precision = curve.precision * curve.fits
        index = loosest((precision == precision.max()) & curve.fits) or 0
    return short_threshold(scores, int(curve.steps[index]))


def _filled(indices: list[int], curve: Curve, today: float) -> list[int]:
    """Add the thresholds that differ most, in what they catch, from those already there."""
    spare = sorted({int(i) for i in np.searchsorted(curve.sensitivity, _SPREAD)})
    workable = [
        i for i in spare if judging.fits(curve.setting, curve.alerts[i] / _FAR_OVER_CAPACITY)
    ]
    spare = spare[: max(len(workable), _MENU_SIZE - 1)]

    def distance(index: int) -> float:
        taken = [today, *curve.sensitivity[indices]]
        # On this scale the step from 90% to 98% counts for as much as 50% to 70%.
        angles = np.arcsin(np.sqrt([curve.sensitivity[index], *taken]))
        return float(np.abs(angles[1:] - angles[0]).min())

    while len(indices) < _MENU_SIZE - 1 and distance(farthest := max(spare, key=distance)) > 1e-6:
        indices = [*indices, farthest]
    return indices


def _about_as_cheap(
    curve: Curve, scores: ScoreTally, chosen: int | None
) -> tuple[float, float] | None:
    """The unbroken run of thresholds around the chosen one that cost within 5% of it."""
    if chosen is None or curve.setting.costs is None:
        return None
    dearer = np.flatnonzero(curve.cost > curve.cost[chosen] * _ABOUT_THE_SAME + SLACK)
    first = int(dearer[dearer < chosen].max(initial=-1)) + 1
    last = int(dearer[dearer > chosen].min(initial=len(curve.steps))) - 1
    if first == last:
        return None
    low, high = sorted(short_threshold(scores, int(curve.steps[end])) for end in (first, last))
    return low, high


def _more_capacity(curve: Curve, setting: Setting) -> MoreCapacity | None:
    if setting.capacity is None or setting.costs is None:
        return None
    free_cost = curve.cost_when(1.0)
    free, bound = lowest(free_cost), lowest(curve.cost)
    if free is None or bound is None or curve.fits[free]:
        return None
    alerts = float(curve.alerts[free])
    caught = float(curve.caught[free] - (curve.caught * curve.worked)[bound])
    saving = float(curve.cost[bound] - free_cost[free])
    return MoreCapacity(alerts, alerts - setting.capacity, caught, saving) if saving > 0 else None
