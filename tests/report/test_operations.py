"""Queues, blocks and entities together, as the reader of page one meets them."""

import re

import numpy as np
import polars as pl
import pytest
from pytest import approx

import baserate
from baserate.core.attention import concerns_of
from baserate.report.views.view import View
from tests.project import page_of
from tests.tally.tables import audit_of

COSTS = {"false_alarm": 5, "miss": 200, "review": 3}
DAYS = 120


@pytest.fixture(scope="module")
def payments():
    random, size = np.random.default_rng(0), 30_000
    risk = 1 / (1 + np.exp(-random.normal(-4.75, 1.8, size)))
    return pl.DataFrame(
        {
            "label": (random.random(size) < risk) * 1,
            "score": risk.round(4),
            "amount": random.lognormal(4.5, 1.1, size).round(2),
            "card": random.integers(0, 3000, size),
            "channel": random.choice(["web", "app"], size),
            "day": np.datetime64("2026-01-01") + random.integers(0, DAYS, size),
        }
    )


def daily(table, threshold, detector=None, data=None, **keys):
    model = {"score": "score", "threshold": threshold, **(detector or {})}
    data = {"time": "day", **(data or {})}
    return audit_of(table, model, data=data, domain="fraud", period="day", **keys)


def test_cards_that_return_every_day_are_not_queued_on_their_first(payments):
    cards = {"entity": "card", "unit": "entity"}
    with pytest.raises(baserate.BaserateError, match="Remove unit: entity to queue the rows"):
        daily(payments, 0.1, data=cards, capacity=15, costs=COSTS)
    advice = daily(payments, 0.5, data=cards, costs=COSTS).recommendation
    assert advice.kind != "keep"
    assert advice.backtest == ()


def test_short_stays_are_queued_on_the_day_they_start(payments):
    stays = payments.with_columns(
        day=pl.col("day").first().over("card") + pl.duration(days=pl.int_range(pl.len()) % 3)
    )
    audit = daily(stays, 0.1, data={"entity": "card", "unit": "entity"}, capacity=15)
    assert audit.queue.by_period


def test_a_row_for_each_card_and_day_gives_the_card_precision_at_k(payments, tmp_path):
    untied = payments.with_columns(pl.col("score") + pl.int_range(pl.len()) * 1e-10)
    untied.write_csv(tmp_path / "payments.csv")
    query = f"""SELECT card, day, max(score) AS score, max(label) AS label
        FROM '{tmp_path}/payments.csv' GROUP BY ALL"""
    audit = daily(None, 0, data={"query": query, "entity": "card"}, capacity=10)
    cards = untied.group_by("card", "day").agg(pl.max("score", "label"))
    top = cards.sort("score", descending=True).group_by("day").head(10)
    assert audit.verdict.share_real.value == approx(top["label"].mean())


@pytest.mark.parametrize("only_alerts", [False, True])
def test_a_full_sorted_queue_is_not_cut_to_lose_catches(payments, only_alerts):
    table = payments.filter(pl.col("score") >= 0.03) if only_alerts else payments
    audit = daily(table, 0.03, capacity=30)
    assert (audit.recommendation.kind, audit.recommendation.grounds) == ("keep", "queue_full")
    assert "while the queue is full, a change gains" in page_of(audit)
    assert daily(table, 0.03, capacity=30, queue="arrival").recommendation.kind == "threshold"


@pytest.mark.parametrize(("sign", "end"), [(1, "lowest"), (-1, "highest")])
def test_the_loosest_score_among_alerts_is_todays_threshold_and_no_pick(payments, sign, end):
    alerts = payments.filter(pl.col("score") >= 0.03).with_columns(pl.col("score") * sign)
    model = {"score": "score", "lower_is_riskier": sign < 0}
    audit = audit_of(alerts, model, data={"only_alerts": True}, costs=COSTS)
    assert (audit.detectors[0].threshold, audit.detectors[0].threshold_picked) == (
        sign * 0.03,
        False,
    )
    page = page_of(audit)
    assert f"0.03, the {end} score among the alerts" in page
    assert "flatters" not in page and "As audited" not in page


def test_figures_that_count_unworked_alerts_stay_apart_from_the_real_ones(payments):
    alerts = payments.filter(pl.col("score") >= 0.01)
    page = page_of(daily(alerts, 0.01, capacity=30, queue="arrival", costs=COSTS))
    box = page.split("The choices")[0]
    assert "more frauds and gives" in box and "you would lose" not in page
    assert "Real ones lost Today" in page
    assert "Real ones lost Saving" in page_of(daily(alerts, 0.01, costs=COSTS))


def test_a_queue_does_not_turn_unseen_blocks_into_misses(payments):
    table = payments.with_columns(label=pl.when(pl.col("score") < 0.4).then("label"))
    audit = daily(table, 0.1, {"block_threshold": 0.4}, capacity=15)
    real, missed = audit.verdict.share_real, audit.verdict.share_missed
    worked, blocked = audit.options[0].worked.expected, table["label"].null_count() / DAYS
    assert audit.options[0].unworked_alerts
    # Beyond the ends that the blocked cases allow, only chance is left.
    assert 0.02 < missed.high - missed.value < 0.05
    assert 0.02 < worked.false_negatives / (worked.events + blocked) - missed.low < 0.05
    assert 0.01 < worked.true_positives / (worked.alerts + blocked) - real.low < 0.03
    assert 0.01 < real.high - (worked.true_positives + blocked) / (worked.alerts + blocked) < 0.03


def test_many_days_of_savings_are_told_by_month_and_overflows_beside_todays(payments):
    audit = daily(payments, 0.02, capacity=20, queue="arrival", costs=COSTS)
    days, (months, unit) = audit.recommendation.backtest, View(audit).past_savings
    assert (len(days), len(months), unit) == (DAYS, 4, "month")
    assert months[0].saving == approx(np.mean([day.saving for day in days[:31]]))
    assert all(month.complete for month in months)
    alerts = payments.filter(pl.col("score") >= audit.recommendation.threshold)
    over = (alerts.group_by("day").len()["len"] > 20).sum()
    page = page_of(audit)
    assert "saved money in each of the last 4 months" in page
    assert f"in {over} of the last 120 days; today’s setting did so in 120" in page


@pytest.mark.parametrize(
    ("lowest", "trend", "keys"),
    [(0.01, "month", {}), (0, "month", {}), (0, "day", {}), (0, "month", {"population": 10**6})],
    ids=["only alerts", "all cases", "days pooled", "stated population"],
)
def test_with_no_period_each_month_shows_its_own_saving(payments, lowest, trend, keys):
    table, model = payments.filter(pl.col("score") >= lowest), {"score": "score", "threshold": 0.01}
    audit = audit_of(table, model, data={"time": "day", "trend": trend}, costs=COSTS, **keys)
    kept = pl.col("score") >= audit.recommendation.threshold
    spared = ((pl.col("score") >= 0.01) & ~kept) * (8 - 205 * pl.col("label"))
    own = table.group_by(month=pl.col("day").dt.month()).agg(saving=spared.sum(), alerts=kept.sum())
    own, (months, _) = own.sort("month"), View(audit).past_savings
    assert [month.saving for month in months] == approx(list(own["saving"]))
    assert [month.alerts for month in months] == approx(list(own["alerts"]))
    assert f"{own['saving'][0]:,}<" in baserate.to_html(audit)


@pytest.mark.parametrize("prices", [{}, {"costs": COSTS}], ids=["no costs", "costs"])
@pytest.mark.parametrize("threshold", [0, 0.0002])
def test_a_score_that_only_orders_the_queue_is_not_called_useless(payments, threshold, prices):
    keys = {"data": {"only_alerts": False}, "capacity": 20, **prices}
    audit = daily(payments, threshold, **keys)
    assert audit.options[0].worked.precision > 3 * audit.base_rate
    assert audit.verdict.diagnosis == "swamped"
    assert audit.recommendation.kind != "replace"
    assert "better than chance" not in page_of(audit)
    unsorted = daily(payments, 0, queue="arrival", **keys)
    assert unsorted.verdict.diagnosis == "no_better_than_chance"


def test_a_proven_saving_from_the_order_of_work_leads_the_advice(payments):
    audit = daily(payments, 0.09, capacity=20, queue="arrival", costs=COSTS)
    assert audit.recommendation.kind == "keep"
    assert "saving" in concerns_of(audit)
    page = page_of(audit)
    assert "Work the highest scores first, and keep today’s threshold" in page
    assert "no saving is proven" not in page
    today, pick = View(audit).choices[-2:]
    assert today.worked.cost - pick.worked.cost == approx(audit.queue.highest_first_saving.estimate)
    assert "Our pick Highest scores first" in page
    assert re.search(r"left unworked 0 (\d+) \1 ", page)


def test_an_order_of_work_that_saves_more_than_a_new_threshold_is_on_page_one(payments):
    audit = daily(payments, 0.05, capacity=20, queue="arrival", costs=COSTS)
    assert audit.recommendation.kind == "threshold"
    assert audit.queue.highest_first.gain > audit.recommendation.option.gain
    assert "highest scores first instead" in page_of(audit).split("The choices")[0]


def test_more_capacity_is_not_added_to_advice_that_it_was_not_priced_under(payments):
    costs = {**COSTS, "miss": "amount"}
    audit = daily(payments, 0.1, data={"amount": "amount"}, capacity=10, costs=costs)
    assert audit.thresholds.one_more_analyst
    assert audit.recommendation.kind == "expected_loss"
    assert audit.recommendation.more_capacity is None


def test_thresholds_for_values_that_the_column_lacks_are_refused(payments):
    with pytest.raises(baserate.BaserateError, match=r'not hold "online".*named: "app", "web"'):
        daily(payments, {"online": 0.2, "other": 0.1}, {"threshold_by": "channel"})


def test_a_mistyped_value_does_not_fall_to_the_threshold_for_others(payments):
    with pytest.raises(baserate.BaserateError, match=r'not hold "wbe".*named: "web"'):
        daily(payments, {"app": 0.3, "wbe": 0.2, "other": 0.1}, {"threshold_by": "channel"})


def test_a_limit_met_only_before_the_queue_says_so(payments):
    audit = daily(payments, 0.02, capacity=10, limits={"min_sensitivity": "70%"})
    assert audit.limits["min_sensitivity"].met
    assert "it is not met by those that the review team gets to" in page_of(audit)


def test_a_step_that_spares_next_to_nothing_is_not_put_forward():
    label = np.r_[0, np.arange(1999) % 2]
    table = pl.DataFrame({"label": label, "score": np.linspace(0.5, 1, 2000)})
    raising = audit_of(table, {"score": "score", "threshold": 0.5}, costs=COSTS).raising
    assert raising.steps[0].alerts_removed == 2
    assert raising.suggested is None
