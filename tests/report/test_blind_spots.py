"""Scores that tell nothing, bands that cannot be tested, and figures on unworked alerts."""

import numpy as np
import polars as pl
import pytest

from tests.project import page_of
from tests.tally.tables import audit_grouped, audit_of, grouped

COSTS = {"false_alarm": 5, "miss": 200}
NOISE = {"name": "Old", "score": "noise", "threshold": 0.9}
SOUND = {"name": "New", "score": "score", "threshold": 0.1}
RAISED = "That counts every alert raised, worked or not."


@pytest.fixture(scope="module")
def cases():
    random, size = np.random.default_rng(1), 20_000
    risk = 1 / (1 + np.exp(-random.normal(-5, 1.8, size)))
    return pl.DataFrame(
        {
            "label": (random.random(size) < risk) * 1,
            "score": risk.round(4),
            "noise": random.random(size).round(3),
            "day": np.datetime64("2026-01-01") + random.integers(0, 90, size),
        }
    )


@pytest.mark.parametrize(
    "keys",
    [{}, {"costs": COSTS}, {"costs": COSTS, "limits": {"min_sensitivity": "60%"}}],
    ids=["no costs", "costs", "a limit"],
)
def test_a_score_that_is_noise_is_to_be_replaced_and_not_retuned(cases, keys):
    audit = audit_of(cases, NOISE, **keys)
    assert (audit.verdict.diagnosis, audit.recommendation.kind) == ("useless_score", "replace")
    assert audit.thresholds is None
    page = page_of(audit)
    assert "no threshold can mend it" in page and "neither quote them as chances nor order" in page
    assert "Use the scores" not in page and "more data" not in page


def test_a_rival_or_no_detector_is_advised_over_noise_where_that_is_proven(cases):
    assert audit_of(cases, NOISE, SOUND, costs=COSTS).recommendation.name == "New"
    cheap_misses = audit_of(cases, NOISE, costs={"false_alarm": 5, "miss": 20})
    assert cheap_misses.recommendation.kind == "no_detector"


def test_a_rival_that_is_noise_is_not_retuned(cases):
    audit = audit_of(cases, SOUND, NOISE, costs=COSTS)
    assert [option.threshold for option in audit.options if option.kind == "detector"] == [0.9]


def test_thin_data_does_not_show_a_score_to_be_useless(cases):
    detector = audit_of(cases.head(800), NOISE).detectors[0]
    assert detector.intervals.roc_auc[1] < 0.6 and not detector.score_is_useless


def test_a_score_that_tells_only_at_the_top_is_still_retuned():
    rows = (1, 0.99, 100), (1, 0.6, 450), (1, 0.1, 450), (0, 0.6, 25_000), (0, 0.1, 25_000)
    model = {"score": "score", "threshold": 0.5}
    audit = audit_grouped(grouped("label score", *rows), model, costs=COSTS)
    assert audit.detectors[0].intervals.roc_auc[1] < 0.6
    assert audit.recommendation.kind == "threshold"


def test_bands_whose_misses_are_only_reported_are_not_called_plausible():
    rows = (1, 0.9, 100), (0, 0.9, 100), (1, 0.55, 110), (0, 0.55, 90), (1, 0.05, 20)
    table = grouped("label score", *rows, (None, 0.05, 20_000))
    model = {"score": "score", "threshold": 0.5}
    audit = audit_grouped(table, model, data={"unlabelled": "negative"})
    bands = audit.to_dict()["detectors"][0]["calibration"]["bands"]
    found = [(band["judged"], band["lean"]) for band in bands]
    assert found == [(False, None), (True, None), (True, "too_high")]
    page = page_of(audit)
    assert page.count("plausible") == 1 and "1,001 20 not testable" in page


@pytest.mark.parametrize(
    ("keys", "notice"),
    [
        ({}, "within noise."),
        ({"limits": {"min_precision": "50%"}}, "against a minimum of 50%."),
        ({"limits": {"min_precision": "5%"}}, "at least 5% of alerts are real."),
    ],
    ids=["change", "a breach", "a limit met"],
)
def test_notices_say_when_they_count_unworked_alerts(cases, keys, notice):
    def page(**more):
        data = {"time": "day", "trend": "month"}
        return page_of(audit_of(cases, SOUND, data=data, period="day", **keys, **more))

    assert f"{notice} {RAISED}" in page(capacity=5)
    assert "worked or not" not in page()


def test_the_notice_of_drift_says_when_it_counts_unworked_alerts(cases):
    late = pl.col("day") > pl.date(2026, 2, 15)
    table = cases.with_columns(score=pl.when(late).then(pl.col("score") * 4).otherwise("score"))
    audit = audit_of(table, SOUND, data={"time": "day"}, period="day", capacity=5)
    assert f"{RAISED} This report rests on" in page_of(audit)
