"""Blank labels, sampling and gaps."""

import polars as pl
import pytest

from baserate.core.findings.calibration import BAND_EDGES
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

MONTHLY = {"time": "day", "trend": "month"}
COSTS = {"false_alarm": 5, "miss": 200}


def test_partial_review_is_scaled_up_as_begg_and_greenes_do():
    # The liver scans in their 1983 paper.
    table = grouped(
        "label flag",
        (1, 1, 231),
        (0, 1, 32),
        (None, 1, 166),
        (1, 0, 27),
        (0, 0, 54),
        (None, 0, 140),
    )
    found = audit_grouped(table, RULES, data={"unlabelled": "sampled"}).detectors[0]
    assert (round(found.sensitivity, 2), round(1 - found.false_positive_rate, 2)) == (0.84, 0.74)
    share = found.basis.proportion("sensitivity")
    theirs = 1 / 429 + 1 / 221 + 32 / (231 * 263) + 54 / (27 * 81)  # the variance of the logit
    assert 1 / share.hits + 1 / share.others == pytest.approx(theirs, rel=0.02)


def test_review_is_scaled_within_each_period_and_a_period_without_labels_is_passed_over():
    def month(number, *counts):
        kinds = [(1, 1), (0, 1), (None, 1), (1, 0), (0, 0), (None, 0)]
        return [(f"2026-0{number}-01", *kind, n) for kind, n in zip(kinds, counts, strict=True)]

    rows = month(1, 80, 20, 0, 1, 99, 900) + month(2, 2, 8, 90, 5, 495, 500)
    table = grouped("day label flag", *rows, *month(3, 0, 0, 100, 0, 0, 1000))
    audit = audit_grouped(table, RULES, data={**MONTHLY, "unlabelled": "sampled"})
    assert audit.detectors[0].precision == close((80 + 20) / 200)
    assert audit.population == close(3300)
    assert [point.precision for point in audit.trend] == [close(0.8), close(0.2), None]
    assert [point.alerts for point in audit.trend] == close([100, 100, 100])
    assert audit.change.after.start.month == 2


def test_what_unchecked_cases_hide_is_null_everywhere():
    rows = [
        (day, "north", label, flag, 9.0, n)
        for day in ("2026-01-01", "2026-02-01")
        for label, flag, n in ((1, 1, 30), (0, 1, 10), (None, 0, 5000))
    ]
    audit = audit_grouped(
        grouped("day region label flag amount", *rows),
        RULES,
        data={**MONTHLY, "segments": "region", "amount": "amount", "unlabelled": "unknown"},
        costs={"false_alarm": 5, "miss": "amount"},
        limits={"min_sensitivity": 0.5},
    )
    hidden = (
        "sensitivity", "false_positive_rate", "base_rate", "false_negatives", "true_negatives",
        "cost", "miss", "missed", "accuracy", "act_above", "met", "meets_limits",
    )  # fmt: skip
    found = leaves(audit.to_dict())
    shown = {k for k, v in found.items() if k.rpartition("/")[2] in hidden and v is not None}
    assert shown == {"/corrections/sample_needed/sensitivity"}  # a goal, not a finding
    assert found["/detectors/0/precision"] == close(0.75)


def test_without_events_no_sensitivity_is_zero():
    audit = audit_grouped(grouped("label score", (0, 0.9, 3), (0, 0.1, 50)))
    assert {v for k, v in leaves(audit.to_dict()).items() if k.endswith("/sensitivity")} == {None}


@pytest.mark.parametrize(("unlabelled", "cases"), [(None, 1100), ("negative", 1106)])
def test_a_few_blanks_are_left_out_unless_they_mean_negative(unlabelled, cases):
    table = grouped("label flag", (1, 1, 100), (None, 1, 1), (0, 0, 1000), (None, 0, 5))
    audit = audit_grouped(table, RULES, data={"unlabelled": unlabelled})
    assert (audit.population, audit.rows.unlabelled, audit.rows.read) == (cases, 6, 1106)


def test_a_stated_base_rate_reweights_the_classes_once_for_all_parts():
    rows = [
        (day, day, label, flag, n)
        for day, events in (("2026-01-01", 90), ("2026-02-01", 10))
        for label, flag, n in ((1, 1, events), (0, 1, 5), (0, 0, 45))
    ]
    table = grouped("day region label flag", *rows)
    audit = audit_grouped(table, RULES, data={**MONTHLY, "segments": "region"}, base_rate=0.01)
    expected = close([n / (n + 5 * 99) for n in (90, 10)])
    assert [point.precision for point in audit.trend] == expected
    assert [segment.precision for segment in audit.segments["region"].values()] == expected
    assert audit.to_dict()["trend"][0]["alerts"] is None  # a sample says nothing of the volume


def test_a_fully_kept_segment_is_not_blurred_by_the_weights_of_another():
    kinds = ((1, 1, 40), (0, 1, 60), (1, 0, 10), (0, 0, 900))
    rows = [(region, w, *kind) for region, w in (("small", 1), ("big", 100)) for kind in kinds]
    table = grouped("region w label flag", *rows)
    found = audit_grouped(table, RULES, data={"weight": "w", "segments": "region"}).segments
    alone = audit_grouped(table.filter(region="small"), RULES).detectors[0]
    assert found["region"]["small"].intervals.sensitivity == close(alone.intervals.sensitivity)


def test_a_window_without_events_does_not_distort_the_other_periods():
    rows = ("2026-01-01", 1, 1, 10), ("2026-01-01", 0, 1, 10), ("2026-02-01", 0, 1, 20)
    data = {**MONTHLY, "window": "latest"}
    table = grouped("day label flag", *rows)
    audit = audit_grouped(table, RULES, data=data, population=2000, period="month")
    assert audit.trend[0].precision == close(0.5)


def test_a_band_without_non_events_is_no_finding_in_a_thin_sample_of_them():
    table = grouped("label score", (1, 0.9, 90), (1, 0.001, 100), (0, 0.001, 999))
    table = table.with_columns(w=100 - 99 * pl.col("label"))
    calibration = audit_grouped(table, data={"weight": "w"}).detectors[0].calibration
    assert [band.lean for band in calibration.bands] == [None, None]


@pytest.mark.parametrize("scored", [pl.col("label") == 0, pl.lit(False)])
def test_a_rival_that_scored_no_event_has_no_precision_cost_or_place_in_the_choice(scored):
    table = grouped("label score", (1, 0.9, 30), (1, 0.1, 10), (0, 0.9, 50), (0, 0.1, 900))
    table = table.with_columns(rival=pl.when(scored).then("score"))
    audit = audit_grouped(table, MODEL, RIVAL, costs=COSTS)
    rival = audit.detectors[1]
    assert {rival.sensitivity, rival.precision, rival.accuracy, rival.flag_rate, rival.cost} == {
        None
    }
    assert audit.second_opinion.source == "copy"
    assert "detector" not in {option.kind for option in audit.options}


SECOND_STAGE = grouped(
    "label score rival",
    (1, 0.9, 0.9, 160), (1, 0.9, 0.6, 38), (1, 0.9, 0.2, 2), (1, 0.1, None, 50),
    (0, 0.9, 0.9, 20), (0, 0.9, 0.6, 200), (0, 0.9, 0.2, 1780), (0, 0.1, None, 100_000),
)  # fmt: skip


def test_a_second_stage_is_tuned_among_the_alerts_it_sees():
    audit = audit_grouped(SECOND_STAGE, MODEL, {"name": "Rival", "score": "rival"}, costs=COSTS)
    assert audit.detectors[1].second_stage_only
    assert audit.detectors[1].threshold == 0.6
    assert audit.second_opinion.measured.precision == close(198 / 418)
    assert audit.recommendation.kind == "second_opinion"
    assert audit.recommendation.saving.estimate == pytest.approx(1780 * 5 - 2 * 200, rel=0.1)


def test_a_second_stage_is_recognised_behind_a_picked_threshold():
    detectors = {"score": "score"}, {"score": "rival"}
    audit = audit_grouped(SECOND_STAGE, *detectors, costs=COSTS)
    assert [detector.threshold for detector in audit.detectors] == [0.9, 0.6]


def test_alerts_that_a_second_stage_skipped_are_taken_to_be_like_the_rest():
    skipped = grouped("label score rival", (1, 0.9, None, 200), (0, 0.9, None, 2000))
    table = pl.concat([SECOND_STAGE, skipped], how="vertical_relaxed")
    advice = audit_grouped(table, MODEL, RIVAL, costs=COSTS).recommendation
    assert advice.saving.estimate == close(2 * (1780 * 5 - 2 * 200))
    assert advice.saving.estimate == close(-advice.option.extra_cost)


def test_unscored_cases_are_cleared_even_where_a_segment_flags_every_score():
    rows = [("a", 1, 0.9, 20), ("a", 0, 0.1, 80), ("b", 1, 0.3, 10), ("b", 1, None, 7)]
    detector = {"score": "score", "threshold_by": "by", "threshold": {"a": 0.5, "b": 0}}
    audit = audit_grouped(grouped("by label score", *rows), detector, data={"unscored": "cleared"})
    assert audit.detectors[0].counts.false_negatives == 7


def test_calibration_bands_without_events_do_not_hang_on_rounding():
    for seed in range(12):
        table = random_table(seed, size=40).with_columns(label=0)
        (band,) = audit_of(table, data={"weight": "w"}).detectors[0].calibration.bands
        assert band.low == max(edge for edge in (0, *BAND_EDGES) if edge <= table["score"].min())
