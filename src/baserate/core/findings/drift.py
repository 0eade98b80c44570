"""The detector changed within the data: how, since when, and which cases the headline rests on."""

from dataclasses import dataclass
from typing import Literal

from baserate.core.decision.conditions import Conditions
from baserate.core.evidence.kinds import FullTable
from baserate.core.evidence.stability import Shift
from baserate.core.evidence.tally import Tally
from baserate.core.findings.change import Change
from baserate.core.findings.gaps import Gap, gaps
from baserate.core.findings.mix import Mix, mixes
from baserate.core.stats.proportion import Interval


@dataclass(frozen=True)
class Drift(Shift):
    """`before` is the figure from `start` to `until`, and `after` from `since` on."""

    before: float
    after: float
    interval: Interval | None  # of `after`
    worse: bool
    headline: Literal["recent", "pooled"]  # whether it rests on older cases too
    leads: bool  # it is page one's headline: bad news, and not from before the cases audited
    mix: Mix | None  # a shift among segments, if that is most of the change
    recent: FullTable
    also: Gap | None = None  # the other rate, if it moved too

    @property
    def trade_off(self) -> bool:
        """One rate got better and the other worse, as when a threshold is moved."""
        return self.also is not None and self.also.worse != self.worse

    def accounts_for(self, change: Change) -> bool:
        """Whether the move between two periods is this same one, seen through other dates."""
        start = change.before.start if change.basis == "trend" else None
        moved = self.figure == "precision" or self.figure in change.moved
        causes = (None, self.figure, "mix" if self.mix else None)
        return bool(start and start <= self.since and moved and change.main_cause in causes)


def drift_of(tally: Tally, conditions: Conditions) -> Drift | None:
    if tally.shift is None or tally.dates is None:
        return None
    shift, figure = tally.shift.shift, tally.shift.shift.figure
    factors = conditions.class_factors(tally.evidence.table)
    earlier, recent = (
        each.reweighted(*factors) for each in (tally.shift.before, tally.shift.after)
    )
    before, after = earlier.table.rate(figure), recent.table.rate(figure)
    assert before is not None and after is not None

    def explained(mix: Mix) -> float:
        return mix.parts[figure] / (after - before) if after != before else 0.0

    worse = Gap(figure, before, after).worse
    found = mixes(tally, (shift.start, shift.until), (shift.since, tally.dates.newest), factors)
    return Drift(
        **vars(shift),
        before=before,
        after=after,
        interval=recent.interval(figure),
        worse=worse,
        leads=worse and tally.dates.first <= shift.since,
        headline="pooled" if tally.dates.first < shift.since else "recent",
        mix=max((mix for mix in found if explained(mix) > 0.5), key=explained, default=None),
        recent=recent,
        also=next((gap for gap in gaps(earlier, recent) if gap.figure != figure), None),
    )
