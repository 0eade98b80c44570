"""A pending period's rates, from the labels that are in and the share of them all that this is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from baserate.core.evidence.confusion import CELLS_OF, ConfusionTable, Rate, WeightedCount
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pending import Intake, LateLabels, NoEstimate
from baserate.core.stats.proportion import Interval, Proportion

_LEAST_SHARE = 0.002  # of the labels, below which nothing can be said
_MOSTLY_IN = 0.9
_UNEVENNESS = 0.05  # of weekends and the like, in the labels still to come
_ODDS_OF_NO_CHANGE = 2
_BEHIND, _SURELY_BEHIND = 2.5, 4.2  # standard errors
_SIZE_OF_A_CHANGE = 0.6  # the spread of its logarithm


@dataclass(frozen=True)
class Projection:
    """The chain ladder's table, and what one more label would add to each of its cells."""

    table: ConfusionTable
    units: tuple[float, ...]
    design: SamplingDesign

    def proportion(self, rate: Rate) -> Proportion:
        hits, others = self.table.sides(rate)
        unseen = [max(self.units[at] for at in side) for side in CELLS_OF[rate]]
        return self.design.share(hits, others, (unseen[0], unseen[1]), rate)

    def missed_among_cleared(self) -> Proportion:
        table = self.table
        return self.design.share(table.missed, table.left_alone, (self.units[2], 0), "base_rate")

    def reweighted(self, events: float, non_events: float) -> "Projection":
        units = tuple(unit * events for unit in self.units)
        return replace(self, table=self.table.reweighted(events, non_events), units=units)


@dataclass(frozen=True)
class Estimate:
    """`projections` holds a second one if the delay may have changed. Ranges cover both."""

    likeliest: ConfusionTable
    projections: Sequence[Projection]

    def interval(self, rate: Rate) -> Interval | None:
        ends = [end for each in self.projections for end in each.proportion(rate).interval() or ()]
        value = self.likeliest.rate(rate)
        return None if value is None or not ends else (min(value, *ends), max(value, *ends))

    def reweighted(self, events: float, non_events: float) -> "Estimate":
        projections = [each.reweighted(events, non_events) for each in self.projections]
        return Estimate(self.likeliest.reweighted(events, non_events), projections)


def estimate(now: Intake, usual: Intake, design: SamplingDesign) -> Estimate | NoEstimate:
    """Or else why there is none."""
    caught_late, missed_late = now.caught_late, now.missed_late
    # A kind of label that never comes late needs no waiting for.
    if not (usual.caught_late.seen.cases or caught_late.seen.cases):
        caught_late = LateLabels(WeightedCount())
    if min(caught_late.share, missed_late.share) < _LEAST_SHARE:
        return "too_early"
    at_once = _with_backlog(now.caught_at_once, now, usual)
    reported = 1 / (design.misses_reported or 1.0)

    def table(caught: WeightedCount, missed: WeightedCount) -> ConfusionTable:
        caught, missed = at_once + caught, (now.missed_at_once + missed).scaled(reported)
        return _table(now, caught, missed)

    def projection(caught: LateLabels, missed: LateLabels) -> Projection:
        unit = [
            (own.seen.unit or then.seen.unit) / own.share
            for own, then in ((caught, usual.caught_late), (missed, usual.missed_late))
        ]
        # A late catch is unseen only as far as such catches matter beside the prompt ones.
        late_share = usual.caught_late.seen.weight / (usual.caught_at_once.weight or 1e-9)
        units = (unit[0] * min(late_share, 1.0), 0.0, unit[1] * reported, 0.0)
        return Projection(table(_scaled_up(caught), _scaled_up(missed)), units, design)

    usual_late, usual_missed = _scaled_up(usual.caught_late), _scaled_up(usual.missed_late)
    usual_caught = usual.caught_at_once + usual_late
    due = usual_late.weight * _times(now.alerts, usual.alerts)
    caught = _credible(caught_late, due, usual_late, design.effects.caught)
    # Misses follow the traffic, unless the catches show that events have become more or fewer.
    traffic = _times(now.alerts + now.cleared, usual.alerts + usual.cleared)
    more = traffic
    if usual_caught.weight:
        more = _times(at_once + caught, usual_caught)
        due = usual_caught.weight * traffic
        more += (traffic - more) * _trust(
            at_once + caught, due, usual_caught, design.effects.caught
        )
    due = usual_missed.weight * more
    missed = _credible(missed_late, due, usual_missed, design.effects.missed)

    # Slow labels look like good news. Fewer misses are believed if more catches explain them.
    uncaught = (usual_caught + usual_missed).weight * traffic - (at_once + caught).weight
    due = min(due, uncaught)
    behind = _behind(missed_late, due, usual_missed, design.effects.missed)
    if behind > _SURELY_BEHIND:
        return "labels_behind"
    if behind > _BEHIND:
        slow = max(missed_late.seen.weight / due, _LEAST_SHARE)
        missed_late = missed_late._replace(other_share=slow)
        missed = _credible(missed_late, due, usual_missed, design.effects.missed)

    projections = [projection(caught_late, missed_late)]
    if caught_late.other_share or missed_late.other_share:
        others = (e._replace(share=e.other_share or e.share) for e in (caught_late, missed_late))
        projections.append(projection(*others))
    return Estimate(table(caught, missed), projections)


def from_reviews(now: Intake, usual: Intake, design: SamplingDesign) -> Estimate:
    """Good for precision alone, as it counts no miss."""
    caught = _with_backlog(now.caught_at_once, now, usual) + now.caught_late.seen
    table = _table(now, caught, WeightedCount())
    return Estimate(table, [Projection(table, (0.0,) * 4, design)])


def _with_backlog(caught: WeightedCount, now: Intake, usual: Intake) -> WeightedCount:
    """Alerts that wait for review are taken to be like those reviewed."""
    return caught.scaled(max(usual.reviewed / now.reviewed, 1.0) if now.reviewed else 1.0)


def _table(now: Intake, caught: WeightedCount, missed: WeightedCount) -> ConfusionTable:
    if caught.weight > now.alerts.weight:
        caught = caught.scaled(now.alerts.weight / caught.weight)
    return ConfusionTable(caught, _rest(now.alerts, caught), missed, _rest(now.cleared, missed))


def _behind(late: LateLabels, due: float, usual: WeightedCount, effect: float) -> float:
    """By how many standard errors fewer labels are in than are due by now."""
    # Once most labels have had time to come, their absence is evidence.
    if due <= 0 or late.share > _MOSTLY_IN:
        return 0.0
    seen, expected = (count / usual.unit for count in (late.seen.weight, due * late.share))
    doubt = late.variance + usual.squares / usual.weight**2
    return (
        2
        * (math.sqrt(expected) - math.sqrt(seen + 0.75))
        / math.sqrt(effect * (1 + expected * doubt))
    )


def _scaled_up(late: LateLabels) -> WeightedCount:
    """The doubt about the share adds to that of the count."""
    whole = late.seen.scaled(1 / late.share) if late.share else WeightedCount()
    doubt = late.variance + (_UNEVENNESS * (1 - late.share)) ** 2
    return replace(whole, squares=whole.squares + whole.weight**2 * doubt)


def _credible(late: LateLabels, due: float, usual: WeightedCount, effect: float) -> WeightedCount:
    """The labels to come lean to their usual number, as far as those that are in allow.

    It is a mix of the chain ladder and Bornhuetter and Ferguson's estimate, weighed by how likely
    it is that nothing has changed. That steadies the figure, and leaves its range alone.
    """
    if late.other_share:
        late = late._replace(share=math.sqrt(late.share * late.other_share))
    ladder = _scaled_up(late).weight
    if due:
        ladder += (due - ladder) * _trust(late.seen, due * late.share, usual, effect)
    weight = late.seen.weight + (1 - late.share) * ladder
    return WeightedCount(late.seen.cases, weight, weight)


def _trust(seen: WeightedCount, due: float, usual: WeightedCount, effect: float) -> float:
    """The chance that nothing has changed, given this count where `due` was expected."""
    unit = seen.unit or usual.unit
    gap = math.log((seen.weight + unit / 2) / (due + unit / 2))
    noise = effect * (unit / (due + unit / 2) + usual.squares / usual.weight**2)
    spreads = (noise, noise + _SIZE_OF_A_CHANGE**2)
    same, changed = (-(gap**2 / spread + math.log(spread)) / 2 for spread in spreads)
    return 1 / (1 + math.exp(min(changed - same, 50)) / _ODDS_OF_NO_CHANGE)


def _times(now: WeightedCount, usual: WeightedCount) -> float:
    return now.weight / usual.weight if usual.weight else 0.0


def _rest(cases: WeightedCount, events: WeightedCount) -> WeightedCount:
    weight = max(cases.weight - events.weight, 0.0)
    return WeightedCount(max(cases.cases - events.cases, 0.0), weight, weight * cases.unit)
