"""Data that cannot be audited without guessing."""

import polars as pl
import pytest

from baserate import BaserateError
from tests.tally.tables import MODEL, RULES, audit_grouped, audit_of, grouped

DAY = "2026-01-01"
FINE = [(DAY, 1, 1, 50), (DAY, 0, 0, 50)]
DATED = {"time": "day"}


def long_ago(year):
    """Too many days and cases to be stray dates."""
    return [(f"{year + at}-01-01", 0, 0, 25) for at in range(0, 25, 8)]


@pytest.mark.parametrize(
    ("rows", "data", "says"),
    [
        ([*FINE, (DAY, None, 1, 1)], {}, "blank for 1 of 51 flagged and 0 of 50 unflagged"),
        ([*FINE, (DAY, None, 0, 1)], {}, "`unlabelled: unknown`"),
        ([(DAY, None, 1, 7), FINE[1]], {"unlabelled": "unknown"}, "none of the 7 flagged"),
        (
            [FINE[0], (DAY, 1, 0, 3), (DAY, None, 0, 90)],
            {"unlabelled": "sampled"},
            "look like complaints",
        ),
        ([(DAY, 1, None, 5), (DAY, 0, None, 5)], {}, '"flag" is blank in every row'),
        ([(DAY, 1, 1, 0), (DAY, 0, 0, 0)], {}, '"n" is 0 in every row'),
        ([(None, 1, 1, 5), (None, 0, 0, 5)], DATED, "every date is blank"),
        ([(None, 1, 1, 5), (DAY, 0, None, 5)], DATED, "no case has both a date and a score"),
        ([*FINE, *long_ago(1901)], DATED, "more than 100 years"),
        ([*FINE, *long_ago(2001)], {**DATED, "trend": "day"}, "more than 5,000 periods"),
        (FINE, {**DATED, "labels_mature_after": 1}, "every case is dated after 2025-12-31"),
        (FINE, {**DATED, "window": {"from": "2026-02-01"}}, "it holds no case"),
    ],
)
def test_a_refusal_names_its_cause(rows, data, says):
    with pytest.raises(BaserateError, match=says):
        audit_grouped(grouped("day label flag", *rows), RULES, data=data)


@pytest.mark.parametrize(("label", "lacking"), [(0, "positive"), (1, "negative")])
def test_one_class_cannot_be_restated(label, lacking):
    with pytest.raises(BaserateError, match=f"include no {lacking} one"):
        audit_grouped(grouped("label flag", (label, 1, 5), (label, 0, 5)), RULES, base_rate=0.01)


def test_a_list_of_positives_that_holds_no_alert_is_refused(tmp_path):
    (tmp_path / "chargebacks.csv").write_text("id\nb\n")
    data = {"label": None, "id": "id", "positives": str(tmp_path / "chargebacks.csv")}
    with pytest.raises(BaserateError, match="holds 1 of the cases but not one of the 1 alerts"):
        audit_grouped(grouped("id flag", ("a", 1, 1), ("b", 0, 1)), RULES, data=data)


def test_blocked_cases_with_no_outcome_are_not_called_unscored():
    table = pl.DataFrame({"label": [None, None, 1, 0], "score": [0.9, 0.95, None, None]})
    with pytest.raises(BaserateError, match="all 2 alerts were blocked"):
        audit_of(table, {**MODEL, "block_threshold": 0.8}, data={"unscored": "left_out"})


def test_too_many_strata_for_the_days_are_refused():
    row = pl.int_range(4000, eager=True)
    table = pl.DataFrame({"label": row % 2, "flag": row % 3 == 0, "queue": row})
    data = {"time": "day", "unlabelled": "sampled", "sampled_by": "queue"}
    with pytest.raises(BaserateError, match="4,000 strata on each of 1,000 days"):
        audit_of(table.with_columns(day=(19_000 + row // 4).cast(pl.Date)), RULES, data=data)
