import math
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.reading.columns.numbers import parse_numbers
from baserate.reading.sources import delimited
from tests.reading.support import column_file, read, refused, says

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["91%", "7 %", "0.07%", "%5"], [0.91, 0.07, 0.0007, 0.05]),
        (["1,234.50", "$2,000", "-$3", "($4.00)", "5 USD"], [1234.5, 2000, -3, -4, 5]),
        (["1.234", "1.234,5 €", "R$ 2,5", "−1,5e-3"], [1234, 1234.5, 2.5, -0.0015]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1 234", "1\u202f234,5", "1'000"], [1234, 1234.5, 1000]),
        (["inf", "-Inf", " Infinity ", "1e-300"], [math.inf, -math.inf, math.inf, 1e-300]),
        (["", " ", "NA", "n/a", "NaN", "NULL", "#N/A", "None"], [None] * 8),
        (["#DIV/0!", "#VALUE!", "#NV", "#WERT!", "#¡VALOR!", "0,5"], [*[None] * 5, 0.5]),
        ([" $-   ", " -   € ", "CHF -", " 1.234,50 € "], [0, 0, 0, 1234.5]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, expected):
    assert read(tmp_path, column_file("score", cells)).score == expected


@pytest.mark.parametrize("cell", ["ERR 500", "1.2.3", "12,34.5", "1 2", "5%%", "-", "<0.5", "1_0"])
def test_other_text_is_refused(tmp_path, cell):
    assert says(refused(tmp_path, column_file("score", ["0.5", cell])), "d.csv:3", cell)


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_an_unclear_separator_asks_for_the_decimal_mark(tmp_path, cell, point, comma):
    assert says(refused(tmp_path, column_file("score", ["7", cell])), "d.csv:3", "data.decimal")
    assert read(tmp_path, decimal="point").score == [7, point]
    assert read(tmp_path, decimal="comma").score == [7, comma]


def test_a_point_between_commas_is_a_decimal_point(tmp_path):
    assert read(tmp_path, "label,score\n1,1.234\n").score == [1.234]
    assert says(refused(tmp_path, 'label,score\n1,"1,234"\n'), "data.decimal")


def test_a_late_row_or_another_column_settles_the_mark(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 500)
    late = column_file("score", ["1.234"] * 300 + ["0,5"], ",")
    assert read(tmp_path, late).score == [1234] * 300 + [0.5]
    assert read(tmp_path, "label;score;n\n1;0,5;1.200\n", count="n").count == [1200]


def test_a_column_with_both_marks_is_refused(tmp_path):
    assert says(refused(tmp_path, column_file("score", ["0.5", "0,5"])), "d.csv:3", "decimal")
    assert says(refused(tmp_path, column_file("score", ["0,5", "0.5"])), "d.csv:3", "decimal")


@seeded
@given(
    numbers=st.lists(st.tuples(st.integers(-(10**20), 10**20), st.integers(0, 22)), min_size=1),
    mark=st.sampled_from(["point", "comma"]),
    gap=st.sampled_from(["", ",", " ", "'"]),
    dress=st.sampled_from(["{}", "{}%", "{} %", "€{}", "{} EUR", " {} "]),
)
def test_text_gives_the_nearest_double(numbers, mark, gap, dress):
    exact = [Decimal(digits).scaleb(-places) for digits, places in numbers]
    swap = str.maketrans(".,", ",.") if mark == "comma" else {}
    cells = [dress.format(f"{n:,f}".replace(",", gap).translate(swap)) for n in exact]
    expected = [float(n.scaleb(-2 if "%" in dress else 0)) for n in exact]
    assert parse_numbers(pl.Series(cells), mark).to_list() == expected


@seeded
@given(st.lists(st.text("0123456789.,-+e% $(", max_size=8), min_size=1))
def test_any_text_is_a_number_or_null_and_plain_ones_agree_with_python(cells):
    for cell, number in zip(cells, parse_numbers(pl.Series(cells), "point"), strict=True):
        try:
            expected = float(cell)
        except ValueError:
            continue
        assert number == expected


@pytest.mark.parametrize(
    ("role", "cell"),
    [("count", "1.5"), ("count", "-1"), ("count", ""), ("weight", "0"), ("weight", "inf")],
)
def test_counts_and_weights_are_checked(tmp_path, role, cell):
    assert says(refused(tmp_path, column_file("n", ["2", cell]), **{role: "n"}), "d.csv:3", role)


def test_only_positive_cases_need_an_amount(tmp_path):
    result = read(tmp_path, "label,score,sum\n1,1,5\n0,1,\n0,1,-2\n", amount="sum")
    assert result.amount == [5, 0, -2]
    for cell in ("", "-2"):
        assert says(refused(tmp_path, f"label,score,sum\n1,1,{cell}\n", amount="sum"), "d.csv:2")


def test_every_bad_column_is_reported(tmp_path):
    assert len(refused(tmp_path, "label,score,n\n1,x,y\n", count="n").problems) == 2
