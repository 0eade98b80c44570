"""Did the detector change while the data was gathered? Tests for steps, and one for a slope."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from baserate.core.evidence.clusters import (
    ClusterTables,
    Days,
    DesignEffects,
    month_blocks,
    run_starts,
)
from baserate.core.evidence.confusion import Rate
from baserate.core.stats.arrays import Floats
from baserate.core.stats.clustering import Dispersion, WeightSums, dispersion_of_share
from baserate.core.stats.proportion import HANDFUL

_ALPHA = 0.04  # for all rates and both shapes together; the slope gets a quarter of it
_SHORTEST = np.timedelta64(7, "D")  # less than a week may be a weekend or one bad day
_MATERIAL_ODDS = 1.15  # a smaller change is no reason to set older cases aside
_STRETCHES = 16  # into which time is cut, to see how far the rate wanders by itself
_PRICE_OF_A_DATE = 4.0  # deviance by which a step, free to pick its day, must beat a slope
_MOST_STEPS = 4  # a rate that jumps more often than this is taken to wander


@dataclass(frozen=True)
class Shift:
    """The rate from `since` on differs from that between `start` and `until`."""

    figure: Rate
    shape: Literal["step", "slope"]
    start: date
    until: date
    since: date
    follows_another: bool  # `start` is itself the day of a change


class _Fit(NamedTuple):
    shape: Literal["step", "slope"]
    gain: float  # in deviance, were the rows unrelated
    fitted: Floats  # the rate on each day
    earlier: int  # days before this index are compared with
    recent: int  # those from this one on
    z: float  # the critical value
    older_steps: tuple[int, ...] = ()  # the days compared with start at the last of these

    @property
    def first(self) -> int:
        return max(self.older_steps, default=0)


def latest_shift(
    daily: ClusterTables, days: Days, last: date, rates: Sequence[Rate], entities: DesignEffects
) -> Shift | None:
    """The last change in any of these rates. `last` ends the time that the last day stands for."""
    shift, start, end = None, 0, np.datetime64(last) + 1
    while found := [
        result
        for rate in rates
        if (result := _test(daily[start:], days[start:], end, rate, entities, _ALPHA / len(rates)))
    ]:
        # The rates come in order of importance, which settles what two changes at once are called.
        shift = replace(found[0], follows_another=True) if start else found[0]
        if shift.shape == "slope" and len(found) == 1:
            break
        start = int(np.searchsorted(days, np.datetime64(shift.since)))
    return shift


def _test(
    daily: ClusterTables,
    days: Days,
    end: np.datetime64,
    rate: Rate,
    entities: DesignEffects,
    alpha: float,
) -> Shift | None:
    hits, others = daily.sides(rate)
    filled = hits.weight + others.weight > 0
    hits, others = hits[filled], others[filled]
    days, size = days[filled], hits.weight + others.weight
    if not (hits.weight.any() and others.weight.any()):
        return None
    # Cases in effective numbers, which for a weighted side are fewer than its rows suggest.
    share = hits.weight.sum() / size.sum()
    variance = (1 - share) ** 2 * hits.squares + share**2 * others.squares
    unit = float(variance.sum() / (size.sum() * share * (1 - share)))
    edges = np.append(days, end)
    splits = _splits(size / unit, edges)
    if not len(splits):
        return None

    def passing(fits: Iterable[_Fit]) -> Iterator[tuple[float, _Fit]]:
        for fit in fits:
            if fit.gain > fit.z**2 and _is_material(hits, others, fit):
                effect = max(_wobble(hits, others, days, fit, unit), getattr(entities, rate))
                if fit.gain > fit.z**2 * effect:
                    yield fit.gain - _PRICE_OF_A_DATE * effect * (fit.shape == "step"), fit

    step = _step(hits, others, splits, alpha * 0.75)
    slope = _slope(hits, others, days, splits, alpha * 0.25)
    best = max(passing((step, slope)), key=lambda each: each[0], default=None)
    # To a test for one change, a second looks like noise, and so each would hide the other.
    best = best or next(passing(_steps(hits, others, edges, unit, step.recent, alpha * 0.25)), None)
    if best is None:
        return None
    _, fit = best
    until, since = (days[fit.earlier] - 1).item(), days[fit.recent].item()
    return Shift(rate, fit.shape, days[fit.first].item(), until, since, bool(fit.older_steps))


def _splits(cases: Floats, edges: Days) -> np.ndarray:
    """The days with enough time and cases before them, and from them on."""
    passed, inner = np.cumsum(cases), edges[1:-1]
    enough = np.minimum(passed, passed[-1] - passed)[:-1] >= HANDFUL
    long_enough = np.minimum(inner - edges[0], edges[-1] - inner) >= _SHORTEST
    return np.flatnonzero(enough & long_enough) + 1


def _steps(
    hits: WeightSums, others: WeightSums, edges: Days, unit: float, first: int, alpha: float
) -> Iterator[_Fit]:
    """Add the best further step, again and again. Each fit tests the latest of its steps."""
    size = hits.weight + others.weight
    # Bonferroni's bound over every pair of days on which the last two steps could fall.
    z = NormalDist().inv_cdf(1 - alpha / len(size) ** 2)

    def best_within(start: int, stop: int, splits: np.ndarray | None = None) -> tuple[float, int]:
        run = slice(start, stop)
        splits = _splits(size[run] / unit, edges[start : stop + 1]) if splits is None else splits
        if not (len(splits) and hits.weight[run].any() and others.weight[run].any()):
            return 0.0, start
        gains = _gains(hits[run], others[run], splits)
        return float(gains.max()), start + int(splits[gains.argmax()])

    cuts = [0, first, len(size)]
    for _ in range(_MOST_STEPS - 1):
        gain, cut = max(best_within(*run) for run in pairwise(cuts))
        if gain <= z**2:
            return
        cuts = sorted([*cuts, cut])
        *_, older, latest, stop = cuts
        shares = np.add.reduceat(hits.weight, cuts[:-1]) / np.add.reduceat(size, cuts[:-1])
        gain, _ = best_within(older, stop, np.array([latest - older]))
        yield _Fit("step", gain, shares.repeat(np.diff(cuts)), latest, latest, z, tuple(cuts[1:-2]))


def _gains(hits: WeightSums, others: WeightSums, splits: np.ndarray) -> Floats:
    """The G statistic of a step at each split."""
    running = [np.cumsum(side.weight) for side in (hits, others)]
    totals = [column[-1] for column in running]
    before = [column[splits - 1] for column in running]
    after = [total - part for total, part in zip(totals, before, strict=True)]
    # Each side in its own effective cases, so that heavy cases on one side do not mislead.
    units = [side.squares.sum() / side.weight.sum() for side in (hits, others)]

    def likelihood(first: Floats, second: Floats) -> Floats:
        first, second = np.maximum(first / units[0], 1e-300), np.maximum(second / units[1], 1e-300)
        both = first + second
        value: Floats = first * np.log(first / both) + second * np.log(second / both)
        return value

    return 2 * (likelihood(*before) + likelihood(*after) - likelihood(*totals))


def _step(hits: WeightSums, others: WeightSums, splits: np.ndarray, alpha: float) -> _Fit:
    """The best of all splits, against the distribution of a maximally selected statistic."""
    gains, size = _gains(hits, others, splits), hits.weight + others.weight
    best = int(gains.argmax())
    split = int(splits[best])
    shares = np.add.reduceat(hits.weight, [0, split]) / np.add.reduceat(size, [0, split])
    fitted = shares.repeat([split, len(size) - split])
    first, last = np.cumsum(size)[splits[[0, -1]] - 1] / size.sum()
    reach = math.log(last * (1 - first) / (first * (1 - last)))
    return _Fit("step", float(gains[best]), fitted, split, split, _critical(alpha, splits, reach))


def _critical(alpha: float, splits: np.ndarray, reach: float) -> float:
    """The lower of Bonferroni's bound and Miller and Siegmund's approximation."""
    normal = NormalDist()
    z = np.arange(normal.inv_cdf(1 - alpha / 2), normal.inv_cdf(1 - alpha / 2 / len(splits)), 0.01)
    tail = np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) * ((z - 1 / z) * reach + 4 / z)
    return float(z[tail <= alpha].min(initial=normal.inv_cdf(1 - alpha / 2 / len(splits))))


def _slope(
    hits: WeightSums, others: WeightSums, days: Days, splits: np.ndarray, alpha: float
) -> _Fit:
    """The score test for a trend. Its first and last quarters are what it compares."""
    size, time = hits.weight + others.weight, (days - days[0]).astype(float)
    share, centred = hits.weight.sum() / size.sum(), time - np.average(time, weights=size)
    score = float(((hits.weight - share * size) * centred).sum())
    variance = (((1 - share) ** 2 * hits.squares + share**2 * others.squares) * centred**2).sum()
    fitted = np.clip(share + centred * score / (size * centred**2).sum(), 1e-12, 1 - 1e-12)
    earlier, recent = (
        int(splits[np.abs(time[splits] - time[-1] * part).argmin()]) for part in (0.25, 0.75)
    )
    z = NormalDist().inv_cdf(1 - alpha / 2)
    # Two or three dates cannot tell a slope from a step.
    gain = score**2 / variance if earlier < recent and len(days) > 3 else 0.0
    return _Fit("slope", gain, fitted, earlier, recent, z)


def _wobble(hits: WeightSums, others: WeightSums, days: Days, fit: _Fit, unit: float) -> float:
    """The design effect of all that the fit leaves: day to day, and over longer stretches."""
    steps = np.array([*fit.older_steps, fit.recent] if fit.shape == "step" else [], np.intp)
    by_day = dispersion_of_share(hits, others, np.union1d(run_starts(month_blocks(days)), steps))
    size = hits.weight + others.weight
    starts = np.union1d(run_starts(np.arange(len(days)) * _STRETCHES // len(days)), steps)
    residuals = np.add.reduceat(hits.weight - fit.fitted * size, starts)
    due = np.add.reduceat(size * fit.fitted * (1 - fit.fitted), starts) * unit
    effects = [by_day.design_effect(fit.z)]
    if (degrees := len(starts) - 2 - 2 * len(fit.older_steps)) > 1 and due.sum():
        ratio = (residuals**2).sum() / due.sum() * len(starts) / degrees
        effects.append(Dispersion(ratio, np.asarray(float(degrees))).design_effect(fit.z))
    return float(np.max(effects))


def _is_material(hits: WeightSums, others: WeightSums, fit: _Fit) -> bool:
    (a, b), (c, d) = (
        (hits.weight[part].sum(), others.weight[part].sum())
        for part in (slice(fit.first, fit.earlier), slice(fit.recent, None))
    )
    return bool(max(a * d, b * c) >= _MATERIAL_ODDS * min(a * d, b * c))
