"""Editions that share rows: how often a change is announced, with and without one.

For more runs than the test makes: python -m tests.simulations.editions 400
"""

import sys
from datetime import date
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from baserate.core.editions import worth_telling
from baserate.pipeline.auditing import audited
from baserate.pipeline.build import compared
from baserate.publish.figures import figures_of, snapshot_from
from baserate.publish.site.history import Edition, History
from baserate.publish.site.report import Draft

OLD_MONTHS, EVENTS, ORDINARY = 5, 150, 1500
WORLDS = list(product(("growing", "rolling"), ("dated", "undated"), ("unrelated", "bursts")))


def month_of_cases(random, month, sensitivity, bursts=False):
    """In bursts, a card has about four frauds in one day, nearly all caught or all missed."""
    sizes = random.geometric(1 / 4 if bursts else 1, random.poisson(EVENTS / (1 + bursts)))
    chance = random.beta(sensitivity / 2, (1 - sensitivity) / 2, len(sizes))
    sizes = np.concatenate([sizes, np.ones(ORDINARY, int)])
    chance = np.concatenate([chance, np.full(ORDINARY, 0.05)])
    cards = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    days = np.datetime64("2025-01-01") + 30 * month + random.integers(0, 30, len(sizes))
    columns = {
        "fraud": cards < len(sizes) - ORDINARY,
        "flag": random.random(len(cards)) < chance[cards],
        "card": cards + 10_000 * month,
        "day": days[cards],
    }
    return pl.DataFrame(columns).sort("day", maintain_order=True)


def edition_of(scenario, months, previous):
    with audited(scenario, None, pl.concat(months)) as (audit, cases):
        name = "second" if previous else "first"
        edition = Edition(name, date(2026, 1, 1), "", figures_of(audit), {}, {})
        before = previous and History("", previous, ())
        audit, draft = compared(audit, cases, Draft(Path(), "", None, edition, before))
    return audit, draft.edition


def announcements(world, newest_sensitivity, runs, seed=0):
    """The shares of runs in which page one announces a change, and `when: changed` mails."""
    export, dating, rows = world
    data = {"label": "fraud"} | ({"time": "day"} if dating == "dated" else {})
    data |= {"entity": "card"} if rows == "bursts" else {}
    scenario = {"data": data, "detectors": [{"flag": "flag"}]}
    random, said = np.random.default_rng([seed, WORLDS.index(world)]), []
    for _ in range(runs):
        levels = [0.8] * OLD_MONTHS + [newest_sensitivity]
        months = [month_of_cases(random, *month, rows == "bursts") for month in enumerate(levels)]
        _, old = edition_of(scenario, months[:-1], None)
        audit, new = edition_of(scenario, months[export == "rolling" :], old)
        mailed = worth_telling(snapshot_from(old.figures), snapshot_from(new.figures))
        moved = audit.change.precision_moved or audit.change.sensitivity_fell
        said.append((bool(moved or audit.drift), mailed))
    return np.mean(said, axis=0)


if __name__ == "__main__":
    runs = int(sys.argv[1])
    for world in WORLDS:
        steady, fallen = announcements(world, 0.8, runs, 1), announcements(world, 0.5, runs // 4, 1)
        print(*world, "nothing changed:", steady, "fell from 80% to 50%:", fallen, flush=True)
