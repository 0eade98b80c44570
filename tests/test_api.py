"""Baserate from Python."""

import dataclasses
import io
import json
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pypdf import PdfReader

import baserate
from tests.project import CASES, SCORED, csv, rates

STATED = {
    "title": "Cards",
    "base_rate": 0.001,
    "detectors": [{"name": "Model", "sensitivity": "95%", "false_positive_rate": 1e-3}],
}
FROM_TABLE = {
    "title": "Cards",
    "data": {"label": "fraud"},
    "detectors": [{"name": "Model", "score": "score", "threshold": 0.5}],
}


def test_a_path_a_dict_and_the_command_give_one_audit(project):
    path = project.scenario(rates("as_of: 2026-11-30"))
    project.build()
    audit = baserate.audit(STATED | {"as_of": date(2026, 11, 30)})
    assert audit.to_dict() == baserate.audit(str(path)).to_dict() == project.figures()
    with pytest.raises(dataclasses.FrozenInstanceError):
        audit.title = "Other"


@pytest.mark.parametrize("table", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, pa.table])
def test_a_table_stands_in_for_the_file(project, table):
    project.write("scenarios/cases.csv", csv(CASES))
    from_file = baserate.audit(project.scenario(SCORED)).to_dict()
    assert baserate.audit(FROM_TABLE, data=table(CASES)).to_dict() == from_file
    assert json.loads(json.dumps(from_file, allow_nan=False)) == from_file


@pytest.mark.parametrize(
    ("scenario", "data", "says"),
    [
        (STATED | {"base_rate": 5, "titel": "x"}, None, r"(?s)base_rate.*\n.*titel"),
        ("absent.yaml", None, "absent.yaml"),
        (STATED, pl.DataFrame(CASES), "leave the data out"),
        (FROM_TABLE, None, "path"),
        (FROM_TABLE, pl.DataFrame(CASES).drop("score"), "score"),
        (FROM_TABLE, "cases.csv", "table"),
    ],
)
def test_mistakes_raise_one_kind_of_error(scenario, data, says):
    with pytest.raises(baserate.BaserateError, match=says):
        baserate.audit(scenario, data)


def test_the_age_of_the_data_is_judged_only_against_a_given_day():
    ageing = STATED | {"as_of": "2026-01-01", "limits": {"max_data_age": 7}}
    assert baserate.audit(ageing).breached == ()
    assert baserate.audit(ageing, today=date(2026, 2, 1)).breached == ("max_data_age",)


def test_rendering_is_one_more_call(tmp_path):
    audit = baserate.audit(FROM_TABLE, pl.DataFrame(CASES))
    page = baserate.to_html(audit, tmp_path / "report.html")
    assert "<title>Cards" in page
    assert (tmp_path / "report.html").read_bytes() == page.encode()
    pdf = baserate.to_pdf(audit, str(tmp_path / "report.pdf"))
    assert "cards" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text().lower()
    assert (tmp_path / "report.pdf").read_bytes() == pdf


def test_templates_can_be_replaced_and_a_missing_glyph_is_a_warning(project):
    project.write("mine/report.html", '<html lang="en"><title>Mine</title>{{ audit.title }}')
    audit = baserate.audit(STATED | {"title": "\U000f1234"})
    with pytest.warns(UserWarning, match="no font"):
        baserate.to_pdf(audit, templates=project.root / "mine")
    with pytest.raises(baserate.BaserateError, match="no such folder"):
        baserate.to_html(audit, templates=project.root / "mien")


def test_the_four_formulas_give_the_mammography_figures():
    screening = (0.01, 0.9, 0.09)
    assert baserate.total_probability(*screening) == pytest.approx(0.0981)
    assert baserate.bayes_update(*screening) == pytest.approx(0.009 / 0.0981)
    assert dataclasses.astuple(baserate.natural_frequencies(1000, *screening)) == (9, 89, 1, 901)
    assert baserate.cascade_precision(*screening) == pytest.approx(0.0081 / (0.0081 + 0.008019))


def test_every_public_name_is_documented_and_no_other_exists():
    assert all(getattr(baserate, name).__doc__ for name in baserate.__all__)
    assert not hasattr(baserate, "run_audit")
