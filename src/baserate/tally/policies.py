"""The pass that groups the cases finely enough to play out any policy on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from baserate.core.evidence.batch import BLANK, YES, Batch
from baserate.core.evidence.groups import CaseGroups, Codes
from baserate.core.evidence.scores import CutPoints, ScoreTally, cut_points, spread_over
from baserate.core.evidence.tally import DetectorTally, Tally
from baserate.core.inputs import Columns, DataSource, Scenario
from baserate.core.stats.arrays import Mask
from baserate.tally.clusters import folds_of
from baserate.tally.decisions import flags_of, scores_of
from baserate.tally.first_pass import FirstPass
from baserate.tally.groups import GroupSums, count_groups, groups_as_columns
from baserate.tally.schedule import Schedule, schedule_of
from baserate.tally.scope import Scope
from baserate.tally.score_bins import ScoreBins, Scores
from baserate.tally.sums import Bins

_FOLDS = 6  # they make ten different pairs of halves
_MOST_CUTS, _FEWEST_CUTS = 4096, 96
_GROUPS_AIMED_AT = 1_000_000
_FEW_ROWS = 200_000  # so few make few groups, however fine the cuts
_BASELINE_CUTS = 48  # on the audited score, beside another signal
_AMOUNTS_LACKING = 0.02  # of the non-events; with more, an amount would give the label away


def needs_groups(
    scenario: Scenario, source: DataSource, columns: Sequence[Columns], tally: Tally
) -> bool:
    """Otherwise the other passes hold all that a choice needs."""
    audited = columns[0]
    if scenario.capacity or audited.blocks:
        return True
    if (audited.rules or audited.rule) and (source.time or source.entity):
        return True
    chooses = scenario.costs or scenario.target_precision or any(vars(scenario.limits).values())
    finer = source.time or source.entity or audited.threshold_by or len(columns) > 1
    return bool(chooses and (finer or _weighs_loss(scenario, tally)))


def with_groups(scenario: Scenario, tally: Tally, gathered: FirstPass, scope: Scope) -> Tally:
    source, tallied = scope.source, list(tally.detectors.values())
    schedule = schedule_of(scenario, tally, gathered, scope)
    shared = {"run": len(schedule.audited), "today": 3}
    shared |= {"fold": _FOLDS} if source.time or source.entity else {}
    small, ties = tally.rows.read <= _FEW_ROWS, bool(scenario.capacity)

    def most_cuts(beside: int) -> int:
        room = _GROUPS_AIMED_AT // (shared["run"] * (1 if small else beside))
        return int(np.clip(room, _FEWEST_CUTS, _MOST_CUTS))

    def ranker(scores: ScoreTally | None, most: int, detector: int) -> _Ranker | None:
        if scores is None:
            return None
        return _Ranker(cut_points(scores, most)[0], lambda batch: scores_of(batch, detector), ties)

    segments = {"segment": len(tally.threshold_segments)} if tally.threshold_segments else {}
    audited = ranker(tallied[0].scores, most_cuts(segments.get("segment", 1) * _FOLDS), 0)
    baseline = ranker(tallied[0].scores, most_cuts(1) if small else _BASELINE_CUTS, 0)
    rules = tallied[0].rules.firings if tallied[0].rules else None
    views = [_View(0, audited, None, shared | segments | ({"rules": len(rules)} if rules else {}))]
    for at, rival in enumerate(tallied[1:], start=1):
        own = ranker(rival.scores, most_cuts(_BASELINE_CUTS * _FOLDS), at)
        views.append(_View(at, own, baseline, shared | {"flag": 2}))
    if _weighs_loss(scenario, tally) and len(positives := scope.audited(gathered.positives)):
        points = _loss_cuts(_losses(positives), most_cuts(_BASELINE_CUTS * _FOLDS))
        views.append(_View(0, _Ranker(points, _losses, ties), baseline, shared))

    # The reader's codes follow the order of the rows, which must not matter.
    names = tuple(sorted(tally.threshold_segments))
    by_name = np.array([names.index(name) for name in tally.threshold_segments], np.intp)
    by_default, weighs_loss = source.unlabelled == "negative", len(views) > len(tallied)

    def count(every: Batch) -> tuple[tuple[tuple[GroupSums, GroupSums], ...], int, int]:
        batch, columns = _placed(every, scope, schedule)
        known = np.ones(len(batch), bool) if by_default else batch.label != BLANK
        if batch.threshold_segment is not None:
            columns["segment"] = by_name.take(batch.threshold_segment)
        if baseline and len(views) > 1:
            columns["today_rank"] = baseline.ranks(batch)
        if rules:
            columns["rules"] = rules.index(np.asarray(batch.fired[0]))
        lacking = 0
        if weighs_loss and batch.amount is not None:
            lacking = int(np.count_nonzero((batch.amount <= 0) & (batch.label != YES)))
        return tuple(view.count(columns, batch, known) for view in views), len(batch), lacking

    counted, rows, lacking = gathered.seen.total(count)
    groups = [view.finish(own, schedule) for view, own in zip(views, counted, strict=True)]
    detectors = {
        position: replace(each, groups=_unless_gaps(found, each, tallied[0]))
        for (position, each), found in zip(tally.detectors.items(), groups, strict=False)
    }
    by_loss = groups[-1] if weighs_loss and lacking <= _AMOUNTS_LACKING * rows else None
    return replace(
        tally,
        detectors=detectors,
        expected_loss=by_loss,
        threshold_segments=names,
        backtest=schedule.spans,
    )


class _Ranker:
    """Twice a score's bin, and one more if `ties` matter and it lies above the bin's cut."""

    def __init__(self, points: CutPoints, scores: Callable[[Batch], Scores], ties: bool) -> None:
        self.points, self._scores, self._ties = points, scores, ties
        self.size, self._bins = 2 * len(points.cuts) + 2, ScoreBins(points.cuts)

    def ranks(self, batch: Batch) -> Codes:
        bins, tied = self._bins.place(self._scores(batch))
        bins <<= 1
        if self._ties:
            bins |= 1
            bins[tied] -= 1
        return bins


class _View:
    """The cases as one detector, or one signal, sees them."""

    def __init__(
        self, detector: int, own: _Ranker | None, baseline: _Ranker | None, sizes: dict[str, int]
    ) -> None:
        self._detector, self._own = detector, own
        ranks = (("rank", own), ("today_rank", baseline))
        self._sizes = sizes | {name: each.size for name, each in ranks if each}

    def count(
        self, shared: dict[str, Bins], batch: Batch, known: Mask
    ) -> tuple[GroupSums, GroupSums]:
        flags = flags_of(batch, self._detector)
        columns = shared | {"flag": flags} | ({"rank": self._own.ranks(batch)} if self._own else {})
        return count_groups(self._sizes, columns, batch, known & (flags != BLANK))

    def finish(self, counted: tuple[GroupSums, GroupSums], schedule: Schedule) -> CaseGroups:
        event, columns, sums = groups_as_columns(self._sizes, counted)
        run, today, rank = columns["run"], columns["today"].astype(np.int8), columns.get("rank")
        flag = columns["flag"].astype(np.int8) if "flag" in columns else None
        unscored = columns.get("rules", columns.get("flag", 1 * (today > 0)))
        every = CaseGroups(
            event=event,
            today=today,
            signal=unscored if rank is None else rank >> 1,
            sums=sums,
            flag=flag,
            rank=rank,
            today_rank=columns.get("today_rank", None if self._detector else rank),
            segment=columns.get("segment"),
            period=None if schedule.room is None else schedule.period[run],
            span=schedule.span[run],
            fold=columns.get("fold"),
            cut_points=self._own.points if self._own else None,
            room=schedule.room,
        )
        history = every.where(schedule.span[run] >= 0) if schedule.spans else None
        return replace(every.where(schedule.audited[run]), span=None, history=history)


def _placed(every: Batch, scope: Scope, schedule: Schedule) -> tuple[Batch, dict[str, Bins]]:
    """The scored and mature cases, weighed, with the codes that every view shares."""

    def runs(batch: Batch) -> Codes:
        slots = scope.slots.of(batch)
        return np.zeros(len(batch), np.intp) if slots is None else schedule.run_of_slot.take(slots)

    slim = replace(every, segments=(), id=None, version=None)
    batch = scope.weighed(slim.where((flags_of(slim, 0) != BLANK) & (runs(slim) >= 0)))
    today = flags_of(batch, 0) if batch.blocked is None else flags_of(batch, 0) + batch.blocked
    columns: dict[str, Bins] = {"run": runs(batch), "today": today}
    if (folds := folds_of(batch, _FOLDS)) is not None:
        columns["fold"] = folds
    return batch, columns


def _unless_gaps(cases: CaseGroups, own: DetectorTally, audited: DetectorTally) -> CaseGroups:
    """A detector that skipped cases cannot be played out on the periods as they came."""
    whole = own.observed.counts.cases == audited.observed.counts.cases
    share = own.observed.weighted.cases / audited.observed.weighted.cases
    room = None if cases.room is None else cases.room * share
    return cases if whole else replace(cases, history=None, room=room)


def _weighs_loss(scenario: Scenario, tally: Tally) -> bool:
    scores = tally.detectors[0].scores
    # An entity has an amount only if it has events, which would give its outcome away.
    by_row = scenario.data and scenario.data.unit != "entity"
    priced = by_row and scenario.costs and scenario.costs.by_amount
    return bool(priced and scores and scores.probabilities and tally.misses_known)


def _losses(batch: Batch) -> Scores:
    assert batch.amount is not None
    return scores_of(batch, 0) * batch.amount


def _loss_cuts(losses: Scores, most: int) -> CutPoints:
    """The events' expected losses, rounded down to the three digits that one would type."""
    distinct, counts = np.unique(losses[losses > 0], return_counts=True)
    kept = distinct[spread_over(counts.astype(float), most)]
    powers = np.floor(np.log10(kept)).astype(int) - 2
    digits = np.floor(kept / 10.0**powers).astype(int)
    cuts = np.unique([float(f"{n}e{power}") for n, power in zip(digits, powers, strict=True)])
    return CutPoints(cuts, np.append(np.nextafter(cuts, -np.inf), np.inf))
