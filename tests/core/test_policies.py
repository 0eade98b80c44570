"""Queues, blocks, segments and expected loss, against brute force and by example."""

import itertools
import math
from datetime import date

import numpy as np
import polars as pl
import pytest
from pytest import approx

import baserate
from baserate.report.page import report_html
from tests.core.queues import cost, worked
from tests.tally.tables import (
    MODEL,
    RIVAL,
    RULES,
    audit_grouped,
    audit_of,
    close,
    grouped,
    leaves,
    random_table,
)

COSTS = {"false_alarm": 3, "miss": 40, "review": 2}
BLOCKING = {**COSTS, "false_block": 12}
DAYS = 4
WEIGHTS = {"plain": {}, "weighted": {"weight": "w"}}
QUEUES = {
    "no queue": {},
    "highest first": {"capacity": 9},
    "arrival": {"capacity": 9, "queue": "arrival"},
}


class World:
    """A small table over four days, and what any policy would cost on it each day."""

    def __init__(self, seed, shape, data, queue, size=120):
        days = np.datetime64("2026-03-02") + np.random.default_rng(seed).integers(0, DAYS, size)
        self.table = random_table(seed, shape, size).with_columns(day=days)
        self.data, self.queue = {"time": "day", "window": "all", **data}, dict(queue)
        self.label, self.score, self.amount, self.region, self.day = (
            self.table[name].to_numpy() for name in ("label", "score", "amount", "region", "day")
        )
        self.weight = self.table["w"].to_numpy() if "weight" in data else np.ones(size)
        if queue:
            self.queue["capacity"] *= self.weight.mean() * size / 120
        self.capacity = self.queue.get("capacity", math.inf)
        self.cuts = np.unique(self.score[self.label == 1])

    def audit(self, *detectors, costs):
        return audit_of(
            self.table, *detectors, data=self.data, costs=costs, period="day", **self.queue
        )

    def cost(self, flagged, costs, blocked=None, order=None, days=slice(None)):
        blocked = np.zeros(len(flagged), bool) if blocked is None else blocked
        order, in_order = self.score if order is None else order, "queue" not in self.queue
        share = worked(order, flagged & ~blocked, self.capacity, self.weight, self.day, in_order)
        columns = (column[days] for column in (self.label, self.weight, share, blocked))
        return cost(*columns, costs, self.amount[days]) / DAYS


def every_world(test):
    for name, values in (
        ("shape", {"smooth": "smooth", "ties": "ties"}),
        ("data", WEIGHTS),
        ("queue", QUEUES),
    ):
        test = pytest.mark.parametrize(name, values.values(), ids=values)(test)
    return test


def best_of(audit, *kinds):
    return min((o for o in audit.options if o.kind in kinds), key=lambda o: o.worked.cost)


@every_world
def test_today_and_the_best_threshold_cost_what_the_slow_queue_says(shape, data, queue):
    world = World(1, shape, data, queue)
    audit = world.audit({**MODEL, "threshold": 0.25}, costs=COSTS)
    assert audit.options[0].worked.cost == approx(world.cost(world.score >= 0.25, COSTS))
    for option in audit.thresholds.menu:
        assert option.worked.cost == approx(world.cost(world.score >= option.threshold, COSTS))
    least = min(world.cost(world.score >= cut, COSTS) for cut in np.unique(world.score))
    assert best_of(audit, "keep", "threshold").worked.cost == approx(least)


@every_world
def test_review_and_block_thresholds_are_the_best_pair(shape, data, queue):
    world = World(2, shape, data, queue)
    audit = world.audit({**MODEL, "block_threshold": 0.8}, costs=BLOCKING)

    def of_pair(review, block):
        return world.cost(world.score >= review, BLOCKING, world.score >= (block or math.inf))

    assert audit.options[0].worked.cost == approx(of_pair(0.5, 0.8))
    pairs = [(r, b) for r in world.cuts for b in [*world.cuts[world.cuts >= r], None]]
    best = best_of(audit, "keep", "threshold")
    assert best.worked.cost == approx(min(of_pair(*pair) for pair in pairs))
    assert best.worked.cost == approx(of_pair(best.threshold, best.block_threshold))


@every_world
def test_thresholds_by_segment_are_the_best_set(shape, data, queue, monkeypatch):
    monkeypatch.setattr("baserate.core.decision.candidates.EVENTS_FOR_OWN_THRESHOLD", 2)
    world = World(3, shape, data, queue, size=70)
    audit = world.audit({**MODEL, "threshold_by": "region"}, costs=COSTS)
    regions, code = np.unique(world.region, return_inverse=True)

    def of_set(thresholds):
        return world.cost(world.score >= np.array(thresholds)[code], COSTS)

    own = [[*np.unique(world.score[(world.label == 1) & (code == at)]), 2] for at in range(3)]
    best = best_of(audit, "segment_thresholds")
    assert best.worked.cost == approx(of_set([best.thresholds.get(r) for r in regions]))
    assert best.worked.cost == approx(min(map(of_set, itertools.product(*own))))


@every_world
def test_flagging_by_expected_loss_is_at_its_best_threshold(shape, data, queue):
    world, costs = World(4, shape, {**data, "amount": "amount"}, queue), {**COSTS, "miss": "amount"}
    best, loss = (
        best_of(world.audit(MODEL, costs=costs), "expected_loss"),
        world.score * world.amount,
    )
    # Losses are told apart to three digits, which can swap two neighbours in the queue.
    assert best.worked.cost == approx(world.cost(loss >= best.threshold, costs, order=loss), 0.01)
    least = min(world.cost(loss >= cut, costs, order=loss) for cut in loss[world.label == 1])
    assert best.worked.cost == approx(least, 0.01)


@every_world
def test_a_rival_is_played_out_by_its_own_score_and_at_its_own_best(shape, data, queue):
    world = World(5, shape, data, queue)
    score, audit = world.table["rival"].to_numpy(), world.audit(MODEL, RIVAL, costs=COSTS)
    assert audit.options[2].worked.cost == approx(world.cost(score >= 0.5, COSTS, order=score))
    least = min(world.cost(score >= cut, COSTS, order=score) for cut in np.unique(score))
    assert best_of(audit, "detector").worked.cost == approx(least)


@pytest.mark.parametrize("queue", QUEUES.values(), ids=QUEUES)
def test_the_backtest_tries_the_advice_on_days_outside_the_window(queue):
    world = World(6, "ties", {"window": {"from": "2026-03-04"}}, queue, size=4000)
    advice = world.audit({**MODEL, "threshold": 0.9}, costs=COSTS).recommendation
    assert [tried.start for tried in advice.backtest] == [date(2026, 3, d) for d in (2, 3, 4, 5)]
    for tried in advice.backtest:
        day, flagged = world.day == np.datetime64(tried.start), world.score >= advice.threshold
        before, after = (world.cost(f, COSTS, days=day) for f in (world.score >= 0.9, flagged))
        assert (tried.saving, tried.alerts) == approx(((before - after) * DAYS, flagged[day].sum()))
        assert tried.over_capacity == (tried.alerts > world.capacity)


def test_row_order_and_batch_size_change_nothing(monkeypatch):
    world = World(7, "ties", {"weight": "w", "amount": "amount"}, QUEUES["highest first"], 900)
    detector = {**MODEL, "block_threshold": 0.8, "threshold_by": "region"}
    costs = {**BLOCKING, "miss": "amount"}
    expected = leaves(world.audit(detector, RIVAL, costs=costs).to_dict())
    monkeypatch.setattr("baserate.reading.cases.BATCH_ROWS", 128)
    monkeypatch.setattr("baserate.tally.groups._MERGED_FROM", 50)
    world.table = world.table.reverse()
    assert leaves(world.audit(detector, RIVAL, costs=costs).to_dict()) == close(expected)


GRADED = grouped(
    "label score",
    (1, 0.9, 300), (1, 0.6, 100), (1, 0.1, 50), (0, 0.9, 100), (0, 0.6, 1500), (0, 0.1, 90_000),
)  # fmt: skip
SWAMPED = {"population": 92_050, "capacity": 400, "costs": {"false_alarm": 5, "miss": 200}}


def test_a_stricter_threshold_saves_nothing_where_the_highest_are_worked_first():
    advice = audit_grouped(GRADED, **SWAMPED).recommendation
    assert (advice.kind, advice.grounds) == ("keep", "queue_full")
    arrival = audit_grouped(GRADED, **SWAMPED, queue="arrival")
    assert arrival.recommendation.threshold == 0.9
    assert arrival.queue.highest_first_saving.estimate == approx(220 * 205)


def test_one_more_analyst_adds_their_share_of_the_capacity():
    more = audit_grouped(GRADED, **SWAMPED, analysts=5).thresholds.one_more_analyst
    assert (more.extra_alerts, more.extra_caught, more.saving) == approx((80, 5, 5 * 200 - 75 * 5))


def test_blocked_cases_cost_no_review_and_take_no_capacity():
    keys = {**SWAMPED, "capacity": 1600, "costs": BLOCKING}
    audit = audit_grouped(GRADED, {**MODEL, "block_threshold": 0.9}, **keys)
    assert audit.detectors[0].cost == approx(50 * 40 + 1500 * 3 + 1600 * 2 + 100 * 12)
    assert audit.options[0].unworked_alerts == 0


@pytest.mark.parametrize(
    ("detector", "keys", "real"),
    [(MODEL, SWAMPED, 300), ({**MODEL, "block_threshold": 0.9}, {"costs": BLOCKING}, 25)],
    ids=["the top of the queue", "what is not blocked"],
)
def test_reviewers_are_compared_with_the_alerts_that_reach_them(detector, keys, real):
    def audit(found):
        return audit_grouped(GRADED, detector, reviewed={"alerts": 400, "real": found}, **keys)

    worked, sampled = audit(real), audit(80)
    assert worked.review.consistent and worked.review.real_predicted == approx(real)
    assert "of those that reach the" in report_html(worked)
    assert not sampled.review.consistent  # though a fifth of all alerts are real
    assert sampled.review.real_predicted == audit(100).review.real_predicted == approx(real)
    assert audit(0).verdict.diagnosis == audit(390).verdict.diagnosis == "contradicted"


def test_reviewers_who_take_alerts_as_they_arrive_are_compared_with_them_all():
    reviewed = {"alerts": 400, "real": 300}
    review = audit_grouped(GRADED, reviewed=reviewed, queue="arrival", **SWAMPED).review
    assert not review.consistent and review.real_predicted == approx(80)


def test_false_blocks_have_their_own_price_in_the_break_even_sensitivity():
    audit = audit_grouped(GRADED, {**MODEL, "block_threshold": 0.9}, costs=BLOCKING)
    spared = 0.9 * (1500 * (3 + 2) + 100 * 12)
    assert audit.fix.break_even_sensitivity == approx((400 - spared / (40 - 2)) / 450)
    assert "(3 + 2) + 100 × 12) ÷" in report_html(audit)


DECLINES = grouped(
    "label score action rival",
    (None, 0.95, "decline", 0.1, 400), (1, 0.6, "review", 0.9, 100), (0, 0.6, "review", 0.1, 900),
    (1, 0.1, "allow", 0.9, 30), (None, 0.1, "allow", 0.1, 9000),
)  # fmt: skip
BY_ACTION = {"flag": "action", "flagged": ["review", "decline"]}
NO_NEWS = {"unlabelled": "negative"}


@pytest.mark.parametrize(
    "detector", [{**BY_ACTION, "blocked": "decline"}, {**MODEL, "block_threshold": 0.9}]
)
def test_advice_holds_whatever_the_blocked_cases_were(detector):
    audit = audit_grouped(DECLINES, detector, RIVAL, data=NO_NEWS, costs=BLOCKING)
    assert audit.detectors[0].basis.bounds("precision") == approx((100 / 1400, 500 / 1400))
    low, high = audit.detectors[0].intervals.precision
    assert low < 100 / 1400 and high > 500 / 1400
    assert (audit.rows.read, audit.rows.blocked_unlabelled) == (10_430, 400)
    # The rival is far cheaper on the known cases, but would let the 400 through.
    assert audit.options[2].extra_cost < -5000 and not audit.options[2].saving.proven
    assert audit.recommendation.kind != "detector" and audit.recommendation.option.rule != "both"
    assert "never get an outcome" in report_html(audit)


def test_alerts_in_a_band_with_no_labels_are_not_dropped_on_the_others_evidence():
    rows = [(1, 0.95, 300), (0, 0.95, 100), (1, 0.7, 5), (0, 0.7, 900), (1, 0.1, 9), (0, 0.1, 900)]

    def advice(*more):
        data = {"unlabelled": "sampled", "sampled_by": [0.5, 0.6, 0.9]}
        table = grouped("label score", *rows, (None, 0.1, 9000), *more)
        return audit_grouped(table, data=data, costs=COSTS).recommendation

    assert advice().threshold == 0.95
    assert advice((None, 0.55, 120)).kind == "keep"
    assert advice((None, 0.55, 400)).reason == "alerts_unchecked"
    assert advice((None, 0.55, 3)).threshold == 0.95


def test_a_stated_threshold_for_other_covers_the_values_not_named():
    table = random_table(1)
    detector = {
        "score": "score",
        "threshold": {"North": 0.2, "other": 0.6},
        "threshold_by": "region",
    }
    limit = np.where(table["region"] == "north", 0.2, 0.6)
    assert audit_of(table, detector).detectors[0].counts.alerts == (table["score"] >= limit).sum()


def test_amounts_known_only_for_events_are_not_used_to_flag():
    table = random_table(1).with_columns(pl.col("amount") * pl.col("label"))
    audit = audit_of(table, data={"amount": "amount"}, costs={**COSTS, "miss": "amount"})
    assert "expected_loss" not in {option.kind for option in audit.options}


def test_net_benefit_is_vickers_and_elkins():
    table = random_table(2, "float32")
    found = audit_of(table, risk_thresholds=[0.07, 0.33], base_rate=0.05).detectors[0].net_benefit
    label, score = table["label"].to_numpy() == 1, table["score"].to_numpy()
    for point, risk in zip(found, (0.07, 0.33), strict=True):
        s, f = ((score[side] >= np.float32(risk)).mean() for side in (label, ~label))
        harm = 0.95 * risk / (1 - risk)
        assert (point.detector, point.act_on_all) == approx((0.05 * s - f * harm, 0.05 - harm))


@pytest.mark.parametrize(
    ("detectors", "keys", "words"),
    [
        ([BY_ACTION], {}, "add blocked: decline"),
        ([MODEL], {}, "400 of the 400 alerts scored 0.95 or above.*add block_threshold"),
        ([{**MODEL, "block_threshold": 0.2}], {}, "swap the two"),
        ([{**MODEL, "block_threshold": 0.9}], {"costs": COSTS}, "false_block: it is missing"),
        ([MODEL], {"costs": BLOCKING}, "nothing is blocked"),
        ([MODEL, {**RIVAL, "block_threshold": 0.9}], {}, "only with the first detector"),
        ([{**MODEL, "threshold_by": "action"}], {}, "needs costs"),
        ([{**MODEL, "threshold": {"allow": 0.5}}], {}, "add threshold_by"),
        ([{**MODEL, "threshold": {"allow": 0.5}, "threshold_by": "action"}], {}, "none for"),
        ([RULES], {"queue": "highest_first"}, "needs the first detector's score"),
    ],
)
def test_a_policy_that_cannot_be_priced_is_refused_with_the_cure(detectors, keys, words):
    with pytest.raises(baserate.BaserateError, match=words):
        audit_grouped(DECLINES, *detectors, data=NO_NEWS, **keys)
