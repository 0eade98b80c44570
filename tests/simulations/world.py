"""Synthetic detectors whose true rates are known, and the ways their data gets sampled."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import polars as pl

import baserate

_GRID = np.linspace(-4, 8, 241)


@dataclass(frozen=True)
class World:
    """Evidence is normal, `separation` higher for events; the score is the true probability."""

    events: float = 300
    base_rate: float = 0.005
    separation: float = 2.8
    cut: float = 2.2  # on the evidence

    @cached_property
    def shares(self):
        """Of the events and of the non-events, at each level of evidence."""
        densities = [[NormalDist(mean).pdf(x) for x in _GRID] for mean in (self.separation, 0)]
        return [np.array(density) / sum(density) for density in densities]

    @cached_property
    def scores(self):
        events, non_events = self.shares[0] * self.base_rate, self.shares[1] * (1 - self.base_rate)
        return events / (events + non_events)

    @property
    def threshold(self):
        return float(self.scores[np.searchsorted(_GRID, self.cut)])

    @cached_property
    def truth(self):
        s, f = (float(share[self.scores >= self.threshold].sum()) for share in self.shares)
        below = np.cumsum(self.shares[1]) - self.shares[1] / 2
        return {
            "precision": baserate.bayes_update(self.base_rate, s, f),
            "sensitivity": s,
            "false_positive_rate": f,
            "roc_auc": float(self.shares[0] @ below),
        }

    def cases(self, random, groups=1):
        """Grouped rows: `n` cases of each label, score and group."""
        sizes = (self.events, self.events * (1 - self.base_rate) / self.base_rate)
        means = np.concatenate([n * share for n, share in zip(sizes, self.shares, strict=True)])
        score = np.tile(self.scores, 2 * groups)
        return pl.DataFrame(
            {
                "label": np.tile(np.repeat([1, 0], len(_GRID)), groups),
                "score": score,
                "flag": score >= self.threshold,
                "group": np.repeat(np.arange(groups), len(means)),
                "n": random.poisson(np.tile(means / groups, groups)),
            }
        ).filter(pl.col("n") > 0)

    def audit(self, random, cases, design, *, scored=True, data=None, **keys):
        """The audit of these cases as the sampling design would deliver them."""
        table, columns = _sampled(random, cases, design)
        if design == "base rate":
            keys["base_rate"] = self.base_rate
        detector = {"score": "score", "threshold": self.threshold} if scored else {"flag": "flag"}
        source = {"label": "label", "count": "n", **columns, **(data or {})}
        return baserate.audit({"data": source, "detectors": [detector], **keys}, data=table)


@dataclass(frozen=True)
class BreakEven(World):
    """Between sure alerts and sure all-clears lies a pool whose `events` just pay for its alerts.

    No threshold within it saves anything, yet one always seems to: the worst case for tuning.
    """

    pool_flagged: bool = False
    MISS = 40  # times the price of a false alarm

    def cases(self, random):
        pool = np.linspace(0.02, 0.03, 100)
        score = np.r_[0.5, pool, 0.0005]
        events = np.r_[100, np.full(len(pool), self.events / len(pool)), 20]
        non_events = np.r_[100, events[1:-1] * self.MISS, 0]
        non_events[-1] = events.sum() * (1 - self.base_rate) / self.base_rate - non_events.sum()
        return pl.DataFrame(
            {
                "label": np.repeat([1, 0], len(score)),
                "score": np.tile(score, 2),
                "flag": np.tile(score > (0.01 if self.pool_flagged else 0.1), 2),
                "n": random.poisson(np.r_[events, non_events]),
            }
        ).filter(pl.col("n") > 0)


DESIGNS = (
    "all cases", "base rate", "by class", "by flag", "by score band", "by score cliff",
    "by class and flag", "by class and band", "partial review",
)  # fmt: skip


def _sampled(random, cases, design):
    label, score, flag, n = (cases[name].to_numpy() for name in ("label", "score", "flag", "n"))
    by_class = np.where(label == 1, 1, 0.05)
    by_band = np.select([score > 0.1, score > 0.01, score > 0.001], [1, 0.3, 0.1], 0.02)
    chance = {
        "all cases": np.ones(len(n)),
        "base rate": by_class,
        "by class": by_class,
        "by flag": np.where(flag, 1, 0.05),
        "by score band": by_band,
        "by score cliff": np.where(score > 0.005, 1, 0.02),
        "by class and flag": np.where(flag | (label == 1), 1, 0.01),
        "by class and band": np.where(label == 1, 1, by_band),
        "partial review": np.where(flag, 0.5, 0.05),
    }[design]
    kept = random.binomial(n, chance)
    table = cases.with_columns(n=kept, w=1 / chance)
    if design == "partial review":
        blanks = table.with_columns(n=n - kept, label=pl.lit(None, table["label"].dtype))
        return pl.concat([table, blanks]), {"unlabelled": "sampled"}
    return table, {"weight": "w"} if design.startswith("by") else {}
