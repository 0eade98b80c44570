"""What changed between two editions, and why."""

import json
import math
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

import baserate
from baserate.core.editions import Advice, advice_changed, as_edition, with_hindsight, worth_telling
from baserate.core.findings.hindsight import Forecast
from baserate.publish.digest import digest
from baserate.publish.figures import figures_of, snapshot_from
from tests.core.scenarios import MODEL, counted, northpay

BEFORE = (950, 999, 50, 998_001)


def stored(audit, day=None):
    return snapshot_from(json.loads(json.dumps(figures_of(audit))), day)


def following(earlier, later):
    return as_edition(later, stored(later, date(2026, 2, 1)), stored(earlier, date(2026, 1, 1)))


def changed_since(audit, before):
    return worth_telling(before, stored(audit))


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ((380, 1000, 20, 998_600), "base_rate"),
        ((600, 999, 400, 998_001), "sensitivity"),
        ((950, 2000, 50, 997_000), "false_positive_rate"),
    ],
)
def test_a_move_in_precision_splits_exactly_into_its_causes(after, cause):
    change = following(counted(BEFORE), counted(after)).change
    assert (change.main_cause, change.moved) == (cause, (cause,))
    moved = math.log(after[0] / after[1]) - math.log(950 / 999)
    assert sum(change.log_odds.values()) == pytest.approx(moved)


def test_noise_has_no_cause_and_sends_no_mail():
    before, after = counted(BEFORE), counted((941, 1020, 53, 997_986))
    assert following(before, after).change.main_cause is None
    assert not changed_since(after, stored(before))


def test_a_fall_in_sensitivity_is_reported_though_precision_held():
    before, after = counted(BEFORE), counted((760, 799, 240, 998_201))
    change = following(before, after).change
    assert (change.main_cause, change.sensitivity_fell) == (None, True)
    assert changed_since(after, stored(before))


def test_a_rate_of_zero_is_blamed_without_a_number():
    change = following(counted(BEFORE), counted((950, 0, 50, 999_000))).change
    assert (change.main_cause, change.log_odds) == ("false_positive_rate", None)


def test_changed_settings_are_named_and_no_cause_is_blamed():
    edition = following(counted(BEFORE, base_rate=0.001), counted(BEFORE, base_rate=0.01))
    assert (edition.settings_changed, edition.change.main_cause) == (("base_rate",), None)


def test_stated_rates_have_no_noise_but_a_small_move_sends_no_mail():
    after = northpay(detectors=[{**MODEL, "false_positive_rate": 0.00101}])
    assert following(northpay(), after).change.main_cause == "false_positive_rate"
    assert not changed_since(after, stored(northpay()))


def test_fractions_that_are_read_as_counts_are_no_new_setting():
    def leaflet(sensitivity, specificity):
        return northpay(detectors=[{"sensitivity": sensitivity, "specificity": specificity}])

    assert following(leaflet(0.9, 0.99), leaflet("27/30", "99/100")).settings_changed == ()


def test_drift_is_news_once():
    steady = stored(counted(BEFORE))
    drifting = replace(steady, news=frozenset({"drift sensitivity worse"}))
    assert worth_telling(steady, drifting)
    assert not worth_telling(drifting, drifting) and not worth_telling(drifting, steady)


def test_a_limit_changing_state_sends_mail():
    assert changed_since(northpay(limits={"min_precision": 0.6}), stored(northpay()))


@pytest.mark.parametrize(
    ("today", "old", "new", "about_as_cheap", "changed"),
    [
        (0.9, 0.557, 0.167, (0.12, 0.2), True),
        (0.9, 0.557, 0.54, None, False),
        (0.9, 0.557, 0.3, (0.2, 0.6), False),
        (0.5, 0.52, 0.48, None, True),
        (0.9, 0.99, 0.991, None, False),
        (700, 680, 640, None, True),
    ],
)
def test_a_threshold_that_wobbles_is_the_same_advice(today, old, new, about_as_cheap, changed):
    before = Advice("threshold", "Model", {"threshold": (old, today)})
    now = Advice("threshold", "Model", {"threshold": (new, today)}, about_as_cheap)
    assert advice_changed(before, now) == changed


@pytest.mark.parametrize(("third", "changed"), [(5, False), (400, True)])
def test_one_more_rule_to_retire_is_other_advice_if_it_matters(third, changed):
    before = Advice("retire_rules", None, {}, retired={"R1": 300, "R2": 200})
    now = replace(before, retired={**before.retired, "R3": third})
    assert advice_changed(before, now) == advice_changed(now, before) == changed


@pytest.mark.parametrize(("block", "changed"), [(0.71, False), (0.5, True), (None, True)])
def test_where_to_block_is_part_of_the_advice(block, changed):
    review = {"threshold": (0.2, 0.3)}
    before = Advice("threshold", "Model", review | {"block_threshold": (0.7, 0.9)})
    now = Advice(
        "threshold", "Model", review | ({"block_threshold": (block, 0.9)} if block else {})
    )
    assert advice_changed(before, now) == changed


def test_a_digest_ignores_the_last_digits_and_the_sign_of_zero():
    assert digest([0.1 + 0.2, -0.0]) == digest([0.3, 0.0]) != digest([0.30001, 0.0])


def test_the_digest_is_blind_to_the_order_of_summing():
    assert digest([12345.675 + 1e-11, 1e-17]) == digest([12345.675 - 1e-11, -1e-17])
    assert digest(12345.67) != digest(12345.68)


def scored(threshold, **keys):
    scores, labels = [0.9, 0.6, 0.6, 0.1], [1, 1, 0, 0]
    data = {"label": "y", "count": "n"}
    table = {"s": scores, "y": labels, "n": keys.pop("cases", [850, 150, 100, 90_000])}
    detectors = [{"score": "s", "threshold": threshold}]
    return baserate.audit({"detectors": detectors, "data": data, **keys}, table)


def test_a_threshold_that_someone_raised_is_no_worsening():
    edition = following(scored(0.5), scored(0.8))
    assert edition.change.sensitivity_fell
    assert edition.verdict.diagnosis == "good"


def test_a_new_limit_does_not_excuse_a_fall():
    fallen = scored(0.8, limits={"min_precision": 0.5})
    before = scored(0.8, cases=[990, 10, 100, 90_000])
    assert following(before, fallen).verdict.diagnosis == "worsened"


def test_an_estimate_is_not_held_against_another_threshold():
    start = date(2026, 1, 1)
    forecasts = (Forecast(start, True, "sensitivity", 0.99, (0.97, 1.0)),)
    old = replace(stored(scored(0.5), date(2026, 2, 1)), forecasts=forecasts)

    def hindsight(audit):
        settled = (SimpleNamespace(start=start, sensitivity=audit.detectors[0].sensitivity),)
        later = replace(audit, settled=settled)
        return with_hindsight(later, stored(audit), [old]).earlier_estimate

    assert hindsight(scored(0.5, target_precision=0.8)).held
    assert hindsight(scored(0.8)) is None
