"""The rules by which one option is chosen."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import baserate
from baserate.report.page import report_html
from tests.core.scenarios import counted, northpay
from tests.tally.tables import MODEL, RIVAL, RULES, audit_grouped, grouped

STRICT = ("Strict", 0.9, 0.0001)
LOOSE = ("Loose", 0.99, 0.002)
COSTS = {"false_alarm": 5, "miss": 200}


def decision(audit):
    return audit.recommendation.kind, audit.recommendation.reason


def test_fewer_false_alarms_can_cost_more():
    advice = northpay(STRICT).recommendation
    assert advice.kind == "keep"
    assert advice.cost_of_reaching_target == approx(5504.5)
    assert advice.miss_cost_range == (approx(899.1 * 5 / 50), None)


def test_an_assumed_second_opinion_is_never_recommended():
    audit = northpay(costs={"false_alarm": 500, "miss": 2000})
    assert min(audit.options, key=lambda option: option.worked.cost).assumed
    assert audit.recommendation.kind == "keep"


def test_alerts_beyond_capacity_go_unworked_at_random():
    audit = northpay(STRICT, capacity=1000)
    worked = 1000 / 1949
    assert audit.options[0].worked.cost == approx((1000 - 950 * worked) * 200 + 999 * worked * 5)
    assert audit.recommendation.name == "Strict"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, ("Loose", "cheapest")),
        ({"capacity": 1940}, ("Model", "cheapest")),
        ({"limits": {"min_precision": 0.8}}, ("Strict", "limits")),
        ({"limits": {"min_precision": 0.999}}, ("Loose", "cheapest")),
        ({"costs": {"false_alarm": 5, "miss": 0.1}}, (None, "cheapest")),
        ({"reviewed": {"alerts": 400, "real": 41}}, (None, "contradicted")),
        ({"costs": None}, (None, "nothing_to_choose_by")),
        ({"costs": None, "target_precision": 0.4}, ("Model", "most_sensitive")),
        ({"costs": None, "target_precision": 0.95}, (None, "nothing_qualifies")),
        ({"costs": None, "capacity": 3000}, ("Loose", "most_sensitive")),
    ],
)
def test_the_choice_among_operating_points(keys, expected):
    advice = northpay(STRICT, LOOSE, **keys).recommendation
    assert (advice.name, advice.reason) == expected


def test_a_limit_that_today_meets_is_kept_even_if_another_cannot_be_met():
    limits = {"min_precision": 0.4, "min_sensitivity": 0.999}
    assert northpay(LOOSE, limits=limits).recommendation.kind == "keep"
    limits = {"min_precision": 0.7, "min_sensitivity": 0.95}
    assert audit_grouped(GRADED, costs=COSTS, limits=limits).recommendation.kind == "keep"


def test_flagging_everything_is_named_as_such():
    audit = northpay(("All", 1, 1), base_rate=0.5)
    assert (audit.recommendation.kind, audit.recommendation.name) == ("flag_everything", None)
    assert "Flag every" in report_html(audit)


def test_few_alerts_among_many_events_are_not_too_few_cases():
    assert counted((7, 6, 1028, 9279)).recommendation.reason != "too_few_cases"


def test_a_threshold_for_a_limit_is_picked_on_the_bound():
    table = grouped(
        "label score",
        (1, 0.9, 70), (1, 0.5, 21), (1, 0.3, 7), (1, 0.1, 2),
        (0, 0.5, 3000), (0, 0.3, 3000), (0, 0.1, 9000),
    )  # fmt: skip
    keys = {"costs": COSTS, "limits": {"min_sensitivity": 0.9}}
    assert audit_grouped(table, {**MODEL, "threshold": 0.9}, **keys).recommendation.threshold == 0.3
    # 91 of 100 is cheaper, but too near the limit to move to from 98.
    assert audit_grouped(table, {**MODEL, "threshold": 0.3}, **keys).recommendation.kind == "keep"


def test_the_advice_says_at_what_share_of_misses_reported_it_would_flip():
    table = grouped(
        "label score",
        (1, 0.9, 300),
        (1, 0.3, 40),
        (0, 0.9, 100),
        (None, 0.3, 4000),
        (None, 0.1, 9000),
    )

    def advice(**data):
        return audit_grouped(
            table, data={"unlabelled": "negative", **data}, costs=COSTS
        ).recommendation

    assert (advice().kind, advice().flips_at_reported) == ("keep", approx(40 * 200 / (4000 * 5)))
    assert advice(misses_reported=0.1).kind == "threshold"
    assert advice(misses_reported=0.1).flips_at_reported == approx(0.4, rel=0.1)


def test_a_rival_must_beat_the_audited_score_at_its_best_and_not_only_as_it_is_set():
    table = GRADED.with_columns(rival=GRADED["score"])
    advice = audit_grouped(table, MODEL, {**RIVAL, "threshold": 0.4}, costs=COSTS).recommendation
    assert (advice.kind, advice.threshold) == ("threshold", 0.4)


def test_a_tie_keeps_today():
    assert decision(northpay(("Same cost", 0.974975, 0.002))) == ("keep", "cheapest")


def test_a_least_sensitivity_alone_does_not_call_for_flagging_everything():
    audit = northpay(LOOSE, ("All", 1, 1), costs=None, limits={"min_sensitivity": 0.98})
    assert audit.recommendation.name == "Loose"
    table = grouped("label score", (1, 0.9, 700), (1, 0.4, 250), (1, 0.1, 50), (0, 0.1, 9000))
    assert audit_grouped(table, limits={"min_sensitivity": 0.9}).recommendation.threshold == 0.4


@pytest.mark.parametrize(("times", "kind"), [(1, "keep"), (100, "detector")])
def test_a_rival_needs_enough_cases_to_prove_its_lead(times, kind):
    detectors = [[n * times for n in counts] for counts in ((40, 50, 10, 900), (43, 50, 7, 900))]
    assert counted(*detectors, costs=COSTS).recommendation.kind == kind


def test_a_handful_of_events_decides_nothing():
    assert decision(counted((8, 500, 1, 900), costs=COSTS)) == ("undecided", "too_few_cases")


def test_today_is_not_called_cheapest_when_a_rival_with_few_catches_is_cheaper():
    audit = counted((12, 900, 0, 9000), (9, 0, 3, 9900), costs={"false_alarm": 1, "miss": 100})
    assert decision(audit) == ("keep", "saving_unproven")
    assert audit.recommendation.runner_up.name == "B"


def test_an_untested_threshold_does_not_stand_in_for_an_unproven_best():
    table = grouped(
        "label score",
        (1, 0.9, 30), (1, 0.4, 2), (1, 0.3, 2), (1, 0.01, 6), (0, 0.9, 20), (0, 0.01, 9000),
    )  # fmt: skip
    audit = audit_grouped(table, costs=COSTS)
    assert sum(option.extra_cost < 0 for option in audit.options) >= 2
    assert decision(audit) == ("keep", "saving_unproven")


@pytest.mark.parametrize(("dropped", "kind"), [(30, "keep"), (3000, "detector")])
def test_dropping_false_alarms_must_outweigh_the_events_that_may_hide_among_them(dropped, kind):
    table = grouped(
        "label score flag",
        (1, 0.9, 1, 50),
        (0, 0.9, 1, 20),
        (0, 0.9, 0, dropped),
        (0, 0.1, 0, 9000),
    )
    assert audit_grouped(table, MODEL, RULES, costs=COSTS).recommendation.kind == kind


GRADED = grouped(
    "label score",
    (1, 0.9, 300), (1, 0.4, 150), (1, 0.1, 50), (0, 0.9, 100), (0, 0.4, 600), (0, 0.1, 90_000),
)  # fmt: skip


def test_a_clear_saving_survives_being_held_out():
    advice = audit_grouped(GRADED, costs=COSTS).recommendation
    assert (advice.kind, advice.threshold) == ("threshold", 0.4)
    assert advice.saving.held_out == approx(150 * 200 - 600 * 5, rel=0.01)


def test_more_capacity_is_valued_when_capacity_binds():
    more = audit_grouped(GRADED, costs=COSTS, population=91_200, capacity=400).thresholds
    assert vars(more.more_capacity) == approx(
        {"alerts": 1150, "extra_alerts": 750, "extra_caught": 150, "saving": 27_000}
    )


@pytest.mark.parametrize(
    ("keys", "threshold"),
    [
        ({"costs": COSTS}, 0.4),
        ({"target_precision": 0.7}, 0.9),
        ({"target_precision": 0.99}, 0.9),
        ({"population": 91_200, "capacity": 1150}, 0.4),
    ],
)
def test_a_missing_threshold_is_picked_by_the_goal(keys, threshold):
    found = audit_grouped(GRADED, {"score": "score"}, **keys).detectors[0]
    assert (found.threshold, found.threshold_picked) == (threshold, True)


def test_a_rival_is_compared_at_an_equal_number_of_alerts():
    table = GRADED.with_columns(rival=GRADED["score"].clip(0, 0.4))
    (found,) = audit_grouped(table, MODEL, RIVAL).comparisons
    # The rival cannot tell its top 1,150 cases apart, so it flags 400 of them at random.
    assert (found.alerts, found.caught, found.rival_caught) == approx((400, 300, 450 * 400 / 1150))
    assert found.finding == "worse"


def test_a_score_that_points_the_wrong_way_gets_no_recommendation():
    table = pl.DataFrame({"label": [1] * 40 + [0] * 160, "score": range(200)})
    detector = {"score": "score", "threshold": 100}
    costs = {"false_alarm": 1, "miss": 50}
    scenario = {"data": {"label": "label"}, "detectors": [detector], "costs": costs}
    recommendation = baserate.audit(scenario, table).recommendation
    assert (recommendation.kind, recommendation.reason) == ("undecided", "backwards")


def test_no_false_alarms_in_fifty_cases_calls_for_more_cases():
    assert counted((45, 0, 5, 50), base_rate=0.001).recommendation.reason == "too_few_cases"


def test_a_rival_has_no_precision_range_where_there_are_no_events():
    assert counted((0, 1, 0, 0), (2, 0, 5, 50)).detectors[1].intervals.precision is None


def test_thinning_the_held_out_search_hardly_moves_the_saving(monkeypatch):
    random = np.random.default_rng(3)
    label = random.random(60_000) < 0.5
    table = pl.DataFrame({"label": label, "score": random.normal(size=60_000) + 2 * label})
    detector = {"score": "score", "threshold": 2}
    costs = {"false_alarm": 1, "miss": 1}
    scenario = {"data": {"label": "label"}, "detectors": [detector], "costs": costs}
    full = baserate.audit(scenario, table).recommendation
    monkeypatch.setattr("baserate.core.evidence.groups._MOST_THRESHOLDS", 1_000)
    thinned = baserate.audit(scenario, table).recommendation
    assert thinned.cost == approx(full.cost, rel=0.002)
    assert thinned.saving.held_out == pytest.approx(full.saving.held_out, rel=0.01)


def test_the_interval_of_a_saving_allows_for_two_events_that_went_unseen():
    table = grouped(
        "label score flag", (1, 0.9, 1, 50), (0, 0.9, 1, 20), (0, 0.9, 0, 300), (0, 0.1, 0, 9000)
    )
    saving = audit_grouped(table, MODEL, RULES, costs=COSTS).options[2].saving
    # Three options were tried: the rival, and the two ways to combine it.
    margin = 2.128045 * (300 * 5**2 + 2 * (200**2 + 5**2)) ** 0.5
    assert saving.interval == approx((1500 - margin - 2 * (200 - 5), 1500 + margin))


def test_with_only_alerts_labelled_python_knows_no_more_than_the_json():
    table = grouped("label score", (1, 0.9, 40), (0, 0.9, 60), (None, 0.1, 900))
    keys = {"costs": COSTS, "capacity": 50, "population": 1000, "limits": {"min_sensitivity": 0.5}}
    audit = audit_grouped(table, data={"unlabelled": "unknown"}, **keys)
    today = audit.options[0]
    assert vars(today.worked.expected) == audit.to_dict()["options"][0]["worked"]["expected"]
    assert (today.worked.expected.true_positives, today.worked.precision) == approx((20, 0.4))
    unknown = [today.worked.sensitivity, today.meets_limits, today.worked.frequencies.missed]
    unknown += [audit.conditions.base_rate, audit.detectors[0].counts.false_negatives]
    assert unknown == [None] * 5


def test_a_silent_detector_is_to_be_replaced_in_the_json_as_on_the_page():
    audit = counted((0, 0, 50, 9000), costs=COSTS)
    assert audit.to_dict()["recommendation"]["kind"] == "replace"
    assert "repair or replace" in report_html(audit)


def test_flagging_everything_is_weighed_without_scores_too():
    counts = {"true_positives": 60, "false_negatives": 40}
    counts |= {"false_positives": 300, "true_negatives": 600}
    scenario = {"detectors": [{"counts": counts}], "costs": {"false_alarm": 1, "miss": 1000}}
    advice = baserate.audit(scenario).recommendation
    assert (advice.kind, advice.cost) == ("flag_everything", pytest.approx(900))


@pytest.mark.parametrize("miss", [1000, "amount"])
def test_alerts_of_unknown_outcome_may_be_worth_as_much_as_the_catches(miss):
    table = {"s": [0.9, 0.9, 0.7, 0.51], "y": [1, 0, 0, None], "n": [1000, 1000, 2700, 300]}
    data = {"label": "y", "count": "n", "amount": "amount", "only_alerts": True}
    scenario = {
        "detectors": [{"score": "s", "threshold": 0.5}],
        "costs": {"false_alarm": 20, "miss": miss},
        "data": data | {"unlabelled": "unknown", "sampled_by": [0.6]},
    }
    audit = baserate.audit(scenario, table | {"amount": [1000] * 4})
    assert decision(audit) == ("undecided", "misses_unknown")
    assert audit.options[1].saving.interval[0] < 54_000 - 300 * 1000


def test_the_range_at_a_low_prevalence_is_that_of_a_stated_one():
    low, real = counted((90, 20, 10, 180), domain="medical").at_low_prevalence
    restated = counted((90, 20, 10, 180), domain="medical", base_rate=low)
    assert (low, restated.at_low_prevalence) == (0.01, None)
    assert real == restated.verdict.share_real


@pytest.mark.parametrize("amount", [None, 0, -500])
def test_blocked_cases_that_show_no_amount_may_be_worth_as_much_as_other_events(amount):
    def against_no_detector(*blocked):
        table = {"s": [0.95, 0.95, 0.6, 0.6, 0.1, 0.1], "y": [None, None, 1, 0, 1, 0]}
        table |= {"n": [20, 30, 100, 200, 30, 5000], "amount": [*blocked, 100, 100, 100, 100]}
        scenario = {
            "detectors": [{"score": "s", "threshold": 0.5, "block_threshold": 0.9}],
            "costs": {"false_alarm": 5, "miss": "amount", "false_block": 10},
            "data": {"label": "y", "count": "n", "amount": "amount"},
        }
        return baserate.audit(scenario, table).options[1].saving.interval

    assert against_no_detector(amount, amount) == approx(against_no_detector(100, 100))
    assert against_no_detector(amount, 700) == approx(against_no_detector(700, 700))
