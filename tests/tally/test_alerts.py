"""Exports that hold only alerts, counts with cells missing, and results that are not clear."""

import polars as pl
import pytest

import baserate
from tests.tally.tables import MODEL, RIVAL, audit_grouped, close, grouped

ALERTS = grouped("label score", (1, 0.9, 40), (0, 0.6, 160))


def refusal(*arguments, **keys):
    with pytest.raises(baserate.BaserateError) as caught:
        audit_grouped(*arguments, **keys)
    return str(caught.value)


def counted(counts, **keys):
    names = ("true_positives", "false_positives", "false_negatives")
    return baserate.audit(
        {"detectors": [{"counts": dict(zip(names, counts, strict=False))}], **keys}
    )


@pytest.mark.parametrize(
    ("detector", "data"),
    [
        (MODEL, {}),
        ({"name": "Monitoring"}, {"only_alerts": True}),
        ({"score": "score"}, {"only_alerts": True}),
    ],
)
def test_alerts_alone_give_precision_and_nothing_that_needs_the_rest(detector, data):
    audit = audit_grouped(ALERTS, detector, data=data)
    found = audit.detectors[0]
    assert found.precision == close(0.2)
    unknown = (found.sensitivity, found.false_positive_rate, found.accuracy, found.flag_rate)
    assert {*unknown, audit.base_rate, audit.population, found.counts.false_negatives} == {None}


def test_a_detector_may_really_flag_everything():
    assert audit_grouped(ALERTS, data={"only_alerts": False}).detectors[0].sensitivity == 1


def test_the_population_counts_all_cases_and_leaves_the_alerts_as_they_are():
    audit = audit_grouped(ALERTS, population=400_000, period="quarter")
    assert (audit.population, audit.detectors[0].frequencies.alerts) == (400_000, 200)
    assert audit.detectors[0].flag_rate == close(200 / 400_000)
    needed = audit.corrections.sample_needed
    assert (needed.of, needed.cases) == (399_800, 153_582)  # 1.96² × 399,800 ÷ 10 misses


def test_dated_alerts_are_counted_by_the_period():
    days = pl.date_range(pl.date(2026, 1, 1), pl.date(2026, 1, 20), eager=True)
    table = pl.concat(ALERTS.with_columns(day=day) for day in days)
    audit = audit_grouped(table, data={"time": "day"}, population=5000, period="day")
    assert audit.detectors[0].flag_rate == close(200 / 5000)


def test_what_contradicts_an_export_of_alerts_is_refused():
    strict = {**MODEL, "threshold": 0.7}
    assert "160 of the 200 cases fall short" in refusal(ALERTS, strict, data={"only_alerts": True})
    assert "counts all cases" in refusal(ALERTS, population=100)
    assert "add only_alerts: true" in refusal(ALERTS, {"name": "Monitoring"})


def test_counts_give_the_rates_whose_cells_they_hold():
    two, three = (counted(counts).detectors[0] for counts in [(40, 160), (40, 160, 10)])
    assert (two.precision, two.sensitivity, two.intervals.sensitivity) == (close(0.2), None, None)
    assert (three.sensitivity, three.false_positive_rate) == (close(0.8), None)
    assert three.intervals.sensitivity == pytest.approx((0.67, 0.888), abs=1e-3)
    assert counted((40, 160, 10), limits={"min_sensitivity": 0.9}).breached == ("min_sensitivity",)


def test_indeterminate_results_are_counted_both_ways():
    table = grouped(
        "label result",
        *[(1, "pos", 80), (1, "neg", 10), (1, "unsure", 10)],
        *[(0, "pos", 20), (0, "neg", 850), (0, "unsure", 30)],
    )
    test = {"flag": "result", "flagged": "pos", "indeterminate": "unsure"}
    audit = audit_grouped(table, test, {**test, "name": "Again"}, limits={"min_sensitivity": 0.8})
    for found in audit.detectors:
        assert found.bounds.sensitivity == close((0.8, 0.9))
        assert found.bounds.false_positive_rate == close((20 / 900, 50 / 900))
        assert found.bounds.precision == close((80 / 130, 90 / 110))
    assert (audit.rows.read, audit.rows.indeterminate, audit.rows.no_score) == (1000, 40, 0)
    assert not audit.limits["min_sensitivity"].proven
    assert "Did you mean" in refusal(table, {**test, "indeterminate": "unsuree"})


# Alerts from 0.5 up: the lowest band is nearly all false alarms.
BANDS = grouped(
    "label score",
    *[(1, 0.55, 3), (0, 0.55, 997), (1, 0.7, 57), (0, 0.7, 443), (1, 0.9, 150), (0, 0.9, 150)],
)
COSTS = {"false_alarm": 0, "review": 10, "miss": 500}


def test_raising_the_threshold_has_a_known_price():
    audit = audit_grouped(BANDS)
    step = audit.raising.suggested
    assert (step.threshold, step.alerts_removed, step.catches_lost) == (0.7, 1000, 3)
    assert step.share_lost_interval[0] < 3 / 210 < step.share_lost_interval[1]
    assert audit.recommendation.kind == "undecided"


@pytest.mark.parametrize(
    ("goal", "threshold"),
    [
        ({"costs": COSTS}, 0.7),
        ({"target_precision": 0.4}, 0.9),
        ({"limits": {"min_precision": 0.2}}, 0.7),
        ({"costs": {**COSTS, "miss": 50_000}}, None),
        ({"costs": COSTS, "limits": {"min_sensitivity": 0.8}}, None),
    ],
)
def test_a_goal_chooses_among_stricter_thresholds(goal, threshold):
    assert audit_grouped(BANDS, **goal).recommendation.threshold == threshold


def test_a_saving_needs_no_total_cost():
    advice = audit_grouped(BANDS, costs=COSTS).recommendation
    assert (advice.cost, advice.saving.estimate) == (None, close(1000 * 10 - 3 * 500))


def with_sample(folder, rows, cases=2000):
    grouped("label score", *rows).write_csv(folder / "sample.csv")
    return {"below_the_line": {"path": str(folder / "sample.csv"), "cases": cases}}


def test_a_sample_below_the_line_is_scaled_to_its_band_and_no_further(tmp_path):
    data = with_sample(tmp_path, [(1, 0.45, 40), (0, 0.4, 360)])
    audit = audit_grouped(ALERTS, data=data, costs=COSTS)
    below = audit.to_dict()["below_the_line"]
    assert (below["from"], below["cases"], below["events"]) == (0.4, 2000, close(200))
    assert below["interval"] == pytest.approx([148.6, 266.6], abs=0.1)  # Wilson's, for 40 of 400
    assert below["sensitivity_at_most"] == close(40 / 240)
    assert audit.detectors[0].sensitivity is None
    advice = audit.recommendation
    assert (advice.threshold, advice.saving.estimate) == (0.4, close(200 * 500 - 2000 * 10))


def test_rows_that_count_no_case_do_not_spoil_a_sample(tmp_path):
    data = with_sample(tmp_path, [(1, 0.45, 40), (0, 0.4, 360), (None, 0.4, 0), (1, 0.9, 0)])
    assert audit_grouped(ALERTS, data=data).below_the_line.events == close(200)


def test_a_later_verdict_fills_a_blank_one_in_a_sample(tmp_path):
    rows = [(1, None, 0.45, 40), (2, 0, 0.4, 360), (1, 1, 0.45, 40)]
    grouped("id label score", *rows).write_csv(tmp_path / "sample.csv")
    data = {"id": "id", "below_the_line": {"path": str(tmp_path / "sample.csv"), "cases": 2000}}
    assert audit_grouped(ALERTS.with_row_index("id"), data=data).below_the_line.events == close(200)


def test_a_sample_of_every_case_leaves_no_range(tmp_path):
    data = with_sample(tmp_path, [(1, 0.45, 40), (0, 0.4, 360)], cases=400)
    assert audit_grouped(ALERTS, data=data).below_the_line.interval == close((40, 40))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, 0.4, 9), (1, 0.5, 1)], 'sample.csv:3: "score" is 0.5, which the threshold of 0.5'),
        ([(0, 0.4, 9), (None, 0.4, 1)], 'sample.csv:3: "label" gives no outcome'),
        ([(0, 0.4, 2001)], "2,000 cannot have given a sample of 2,001"),
    ],
)
def test_a_sample_that_is_not_one_is_refused(tmp_path, rows, message):
    assert message in refusal(ALERTS, data=with_sample(tmp_path, rows))


def test_a_sample_goes_only_with_alerts(tmp_path):
    data = with_sample(tmp_path, [(0, 0.4, 9)])
    assert "only alerts" in refusal(ALERTS, {**MODEL, "threshold": 0.7}, data=data)


def test_a_second_detector_can_sift_the_alerts():
    table = grouped("label rival", (1, 0.9, 100), (1, 0.1, 1), (0, 0.9, 100), (0, 0.1, 900))
    audit = audit_grouped(table, {"name": "Rules"}, RIVAL, data={"only_alerts": True}, costs=COSTS)
    advice = audit.recommendation
    assert (advice.kind, advice.saving.estimate) == ("second_opinion", close(901 * 10 - 500))
    assert "Act only when" in baserate.to_html(audit)


def test_a_fall_in_precision_is_drift_and_segments_are_compared_by_it():
    days = pl.date_range(pl.date(2026, 1, 1), pl.date(2026, 6, 30), eager=True)
    rows = [
        (day, desk, label, cases)
        for day in days
        for desk, real in (("north", 8 if day.month < 5 else 3), ("south", 1))
        for label, cases in ((1, real), (0, 20 - real))
    ]
    data = {"only_alerts": True, "time": "day", "trend": "month", "segments": "desk"}
    audit = audit_grouped(grouped("day desk label", *rows), {"name": "Monitoring"}, data=data)
    assert (audit.drift.figure, str(audit.drift.since)) == ("precision", "2026-05-01")
    assert audit.detectors[0].precision == close(0.1)
    assert audit.segments["desk"]["south"].differs == {"precision": "lower"}
    assert "Fewer alerts are real in desk" in baserate.to_html(audit)


@pytest.mark.parametrize(
    ("detector", "cause"),
    [
        ({"rules": "R*"}, "fire no rule"),
        ({"score": "s", "threshold_by": "shop", "threshold": {"a": 0.5, "b": 0.4}}, "fall short"),
    ],
)
def test_cleared_cases_among_only_alerts_are_refused_whatever_cleared_them(detector, cause):
    table = {"s": [0.6, 0.9, 0.3], "y": [0, 1, 0], "shop": ["a", "a", "b"], "R1": [1, 1, 0]}
    scenario = {"detectors": [detector], "data": {"label": "y", "only_alerts": True}}
    with pytest.raises(baserate.BaserateError, match=f"1 of the 3 cases {cause}"):
        baserate.audit(scenario, table)
