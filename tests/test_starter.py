"""From a file, through the scenario that `init` writes, to the right figures."""

import polars as pl
import pytest

import baserate
from baserate.errors import BaserateError
from baserate.pipeline.starting import write_starter

CASES = range(200)
FRAUD = [int(case < 20) for case in CASES]


def started(folder, table):
    pl.DataFrame(table).write_csv(folder / "d.csv")
    return write_starter(folder / "d.csv", folder)


def caught_and_false(path):
    counts = baserate.audit(path).to_dict()["detectors"][0]["counts"]
    return counts["true_positives"], counts["false_positives"]


@pytest.mark.parametrize(
    ("first", "second", "other", "written"),
    [
        ("R01_fraud_ring", "R02", "region", "R*"),
        ("R01", "R02", "Region", "R01, R02"),
        ("rule_geo_fired", "rule_night_fired", "region", "rule_*"),
    ],
)
def test_a_column_for_each_rule(tmp_path, first, second, other, written):
    table = {
        first: [int(case < 15) for case in CASES],
        second: [int(10 <= case < 50) for case in CASES],
        other: ["a", "b"] * 100,
        "fraud": FRAUD,
    }
    path, text = started(tmp_path, table)
    assert f"rules: [{written}]" in text.replace('"', "")
    assert "needed" not in text
    assert "only_alerts" not in text
    assert caught_and_false(path) == (20, 30)


def test_a_row_for_each_firing(tmp_path):
    table = {
        "rule_id": ["geo"] * 200 + ["night"] * 200,
        "case_id": [*CASES] * 2,
        "fraud": FRAUD * 2,
    }
    path, text = started(tmp_path, table)
    assert "only_alerts: true" in text
    assert caught_and_false(path) == (20, 180)


def test_cases_that_name_no_rule_are_not_alerts(tmp_path):
    path, _ = started(tmp_path, {"rules": ["geo", "geo;night", None, None] * 50, "fraud": FRAUD})
    assert caught_and_false(path) == (10, 90)


def test_rules_beside_a_score_are_offered_as_a_rival(tmp_path):
    table = {"score": [case / 200 for case in CASES], "R1": FRAUD, "R2": FRAUD, "fraud": FRAUD}
    path, text = started(tmp_path, table)
    path.write_text(text.replace("# - {", "- {").replace("# threshold: ...", "threshold: 0.5"))
    assert [detector.name for detector in baserate.audit(path).detectors] == ["score", "Rules"]


def test_alerts_that_are_still_open(tmp_path):
    table = {"alert_id": CASES, "disposition": ["filed", "closed", "closed", "open"] * 50}
    path, text = started(tmp_path, table)
    text = text.replace("# positive: ...", "positive: filed")
    path.write_text(text.replace("# negative: ...", "negative: closed"))
    with pytest.raises(BaserateError, match="blank for 50 of 200 alerts"):
        baserate.audit(path)
    path.write_text(text.replace("# negative: ...", "negative: closed\n  unlabelled: sampled"))
    assert "50 alerts have no label" in baserate.to_html(baserate.audit(path))


def test_a_duckdb_file_given_as_the_database_is_pointed_to_the_query():
    data = {"query": "FROM scored", "database": "../risk.duckdb", "label": "fraud"}
    with pytest.raises(BaserateError, match="read_duckdb"):
        baserate.audit({"data": data, "detectors": [{"flag": "alert"}]})
