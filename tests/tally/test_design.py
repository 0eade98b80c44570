"""Related rows, strata and complaints: what each does to the ranges and the limits."""

import numpy as np
import polars as pl
import pytest

import baserate
from baserate.core.stats.proportion import Proportion
from tests.tally.tables import MODEL, RULES, audit_grouped, audit_of, close, grouped, random_table


def width(interval):
    return interval[1] - interval[0]


def cards(caught, missed, frauds_each):
    """Each card's frauds are caught or missed together."""
    rows = [(card, 1, int(card < caught), frauds_each) for card in range(caught + missed)]
    rows += [(1000 + card, 0, int(card < 30), 1) for card in range(2000)]
    return grouped("card label flag", *rows)


def test_a_card_whose_frauds_all_fare_alike_counts_once():
    audit = audit_grouped(cards(80, 30, 5), RULES, data={"entity": "card"})
    assert audit.detectors[0].intervals.sensitivity == pytest.approx(
        Proportion(80, 30).interval(), abs=0.006
    )
    assert (audit.design.event_entities, audit.design.widened_by) == (110, "entity")


def test_ten_cards_all_caught_are_not_five_hundred_successes():
    found = audit_grouped(cards(10, 0, 50), RULES, data={"entity": "card"}).detectors[0]
    assert found.intervals.sensitivity[0] < 0.75


def test_one_row_an_entity_changes_no_range():
    table = cards(80, 30, 1)
    plain, named = (audit_grouped(table, RULES, data=data) for data in ({}, {"entity": "card"}))
    assert named.detectors[0].intervals.sensitivity == pytest.approx(
        plain.detectors[0].intervals.sensitivity, abs=0.004
    )
    assert (plain.design.clustered_by, named.design.widened_by) == ((), None)


@pytest.mark.parametrize("seed", range(5))
def test_related_rows_never_narrow_a_range(seed):
    table = random_table(seed).with_columns(card=pl.int_range(pl.len()) % 40)
    related = audit_of(table, data={"entity": "card", "time": "day", "window": "all"})
    plain = audit_of(table).detectors[0].intervals
    for name, interval in vars(related.detectors[0].intervals).items():
        assert width(interval) >= width(getattr(plain, name)) - 1e-9


@pytest.mark.parametrize("nudged", [1.000001, 0.999, 1.05, 2])
@pytest.mark.parametrize("row", [0, 2], ids=["a catch", "a miss"])
def test_one_odd_weight_moves_no_range(row, nudged):
    rows = [(1, 0.9, 1.0, 299), (0, 0.9, 1.0, 260), (1, 0.1, 1.0, 227), (0, 0.1, 500.0, 1200)]

    def ranges(weight):
        table = grouped("label score w", *rows, (1, rows[row][1], weight, 1))
        return vars(audit_grouped(table, data={"weight": "w"}).detectors[0].intervals)

    before = ranges(1.0)
    for name, interval in ranges(nudged).items():
        assert interval == pytest.approx(before[name], abs=0.002)


BANDS = [
    (1, 0.9, 90), (0, 0.9, 10),
    (1, 0.6, 10), (0, 0.6, 90), (None, 0.6, 900),
    (1, 0.3, 10), (0, 0.3, 190), (None, 0.3, 800),
    (1, 0.1, 1), (0, 0.1, 199), (None, 0.1, 19_800),
]  # fmt: skip


@pytest.mark.parametrize("sampled_by", [[0.2, 0.8], "band"])
def test_each_stratum_stands_for_its_own_cases(sampled_by):
    table = grouped("label score", *BANDS).with_columns(band=pl.col("score").cast(pl.String))
    audit = audit_grouped(table, data={"unlabelled": "sampled", "sampled_by": sampled_by})
    assert audit.detectors[0].precision == close(190 / 1100)
    assert audit.detectors[0].sensitivity == close(190 / (190 + 50 + 100))


def test_edges_follow_a_score_that_runs_the_other_way():
    table = grouped("label score", *BANDS).with_columns(score=-pl.col("score"))
    detector = {**MODEL, "threshold": -0.5, "lower_is_riskier": True}
    data = {"unlabelled": "sampled", "sampled_by": [-0.9, -0.3]}
    assert audit_grouped(table, detector, data=data).detectors[0].precision == close(190 / 1100)


@pytest.mark.parametrize("unlabelled", ["sampled", "unknown"])
def test_labels_that_follow_the_score_need_their_strata(unlabelled):
    with pytest.raises(baserate.BaserateError, match="sampled_by"):
        audit_grouped(grouped("label score", *BANDS), data={"unlabelled": unlabelled})


def test_misses_that_surface_by_themselves_need_no_strata():
    table = grouped("label score", *BANDS[:2], (1, 0.3, 200), (None, 0.3, 800), BANDS[-1])
    assert audit_grouped(table, data={"unlabelled": "unknown"}).detectors[0].precision == 0.9


@pytest.mark.parametrize("seed", range(20))
def test_labels_picked_at_random_are_not_questioned(seed):
    table = random_table(seed, size=5000)
    checked = np.random.default_rng(seed + 99).random(5000) < np.where(
        table["score"] >= 0.5, 0.6, 0.05
    )
    table = table.with_columns(label=pl.when(pl.Series(checked)).then("label"))
    assert audit_of(table, data={"unlabelled": "sampled"}).detectors[0].sensitivity is not None


@pytest.mark.parametrize("seed", range(5))
def test_labels_that_follow_the_amount_need_their_strata(seed):
    random, size = np.random.default_rng(seed), 6000
    amount, real = random.lognormal(4.5, 1, size), random.random(size) < 0.3

    def caught(chance, **keys):
        label = np.where(random.random(size) < chance, real, np.nan)
        table = {"label": label, "amount": amount, "band": np.where(amount > 150, "big", "small")}
        data = {"label": "label", "amount": "amount", "unlabelled": "sampled", "only_alerts": True}
        scenario = {"data": data | keys, "detectors": [{"name": "Monitoring"}]}
        return baserate.audit(scenario, table).detectors[0].amounts.caught

    large_first, truth = np.where(amount > 150, 0.98, 0.3), amount[real].sum()
    with pytest.raises(baserate.BaserateError, match=r"larger amounts.*sampled_by"):
        caught(large_first)
    assert caught(large_first, sampled_by="band") == pytest.approx(truth, rel=0.1)
    assert caught(0.5) == pytest.approx(truth, rel=0.15)


def test_a_cleared_band_with_no_labels_leaves_misses_unknown():
    table = grouped("label score", *BANDS[:-3], BANDS[-1])
    audit = audit_grouped(table, data={"unlabelled": "sampled", "sampled_by": [0.2, 0.8]})
    assert (audit.detectors[0].sensitivity, audit.base_rate) == (None, None)
    assert audit.detectors[0].precision == close(190 / 1100)


def test_a_flagged_band_with_no_labels_could_hold_anything():
    table = grouped("label score", *BANDS[:2], BANDS[4], BANDS[-1])
    audit = audit_grouped(table, data={"unlabelled": "unknown", "sampled_by": [0.8]})
    low, high = audit.detectors[0].intervals.precision
    assert low < 90 / 1000 and high > 990 / 1000


COMPLAINTS = grouped("label flag", (1, 1, 800), (0, 1, 400), (1, 0, 200), (None, 0, 99_000))


def test_complaints_bound_sensitivity_and_prove_no_minimum():
    keys = {"limits": {"min_sensitivity": 0.6}, "claims": {"sensitivity": "80%"}}
    audit = audit_grouped(COMPLAINTS, RULES, data={"unlabelled": "negative"}, **keys)
    check = audit.limits["min_sensitivity"]
    assert audit.detectors[0].sensitivity_at_most
    assert (check.met, check.proven, audit.claims[0].finding) == (True, False, "unknown")


def test_unreported_misses_come_out_of_the_cases_that_passed_for_fine():
    data = {"unlabelled": "negative", "misses_reported": "25%"}
    audit = audit_grouped(COMPLAINTS, RULES, data=data)
    assert (audit.detectors[0].sensitivity, audit.population) == close((0.5, 100_400))
    assert not audit.detectors[0].sensitivity_at_most


@pytest.mark.parametrize(
    ("caught", "missed", "met", "proven"),
    [(20, 0, True, False), (990, 10, True, True), (17, 3, False, False), (800, 200, False, True)],
)
def test_a_limit_is_proven_only_if_its_bound_agrees(caught, missed, met, proven):
    table = grouped("label flag", (1, 1, caught), (1, 0, missed), (0, 1, missed), (0, 0, caught))
    limits = {"min_sensitivity": 0.9, "min_specificity": 0.9, "max_false_positive_rate": 0.1}
    checks = audit_grouped(table, RULES, limits=limits).limits.values()
    assert [(check.met, check.proven) for check in checks] == [(met, proven)] * 3
