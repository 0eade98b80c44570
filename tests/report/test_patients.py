"""Patients who are tested several times, some of them with no clear result."""

from datetime import date, timedelta

import polars as pl
import pytest

from tests.project import page_of
from tests.tally.tables import audit_of, close

TEST = {"flag": "result", "flagged": "+", "indeterminate": "?"}
# Each kind of patient: the label, the results in turn, and how many there are.
PATIENTS = [
    *[(1, "+", 200), (1, "?+", 65), (1, "-", 12), (1, "-?", 14), (1, "??", 21)],
    *[(0, "-+", 230), (0, "-", 4700), (0, "?-", 60), (0, "?", 8)],
]


def audited(unit):
    kinds = [(label, results) for label, results, many in PATIENTS for _ in range(many)]
    rows = [(at, label, each) for at, (label, results) in enumerate(kinds) for each in results]
    table = pl.DataFrame(rows, ["patient", "label", "result"], orient="row")
    data = {"entity": "patient", "unit": unit}
    return audit_of(table, TEST, data=data, domain="medical", limits={"min_sensitivity": 0.85})


@pytest.mark.parametrize("unit", ["row", "entity"])
def test_a_patient_is_judged_on_their_clear_results(unit):
    found = audited(unit).entities
    assert list(vars(found.counts).values()) == [265, 230, 26, 4760]
    assert (found.entities, found.rows) == (5281, 5511)


def test_patients_with_no_clear_result_are_why_a_limit_is_unproven():
    audit = audited("entity")
    assert audit.detectors[0].bounds.sensitivity == close((265 / 312, 286 / 312))
    page = page_of(audit)
    assert "29 more patients had no clear result" in page
    assert "minimum of 85%. Allowing for the unclear results" in page
    assert "counts as a mistake, 15.1% of patients" in page
    assert "Within the limits no not proven no" in page


def test_an_audit_of_rows_says_which_patients_it_counts():
    assert "291 patients with the condition and a clear result" in page_of(audited("row"))


def test_the_checks_on_the_data_count_rows_in_an_audit_of_patients():
    rows = [
        (
            at,
            at // 2,
            int(at % 20 < 2),
            "+" if at % 7 < 2 else "-",
            date(2026, 3, 1) + timedelta(at // 100),
        )
        for at in range(3004)
    ]
    table = pl.DataFrame(rows + rows[:3], ["id", "patient", "label", "result", "day"], orient="row")
    data = {"id": "id", "entity": "patient", "unit": "entity", "time": "day"}
    page = page_of(audit_of(table, {"flag": "result", "flagged": "+"}, data=data, domain="medical"))
    assert "4% of the usual number of observations" in page
    assert "3 observations repeated an id" in page
    assert "1,502, all audited" in page
