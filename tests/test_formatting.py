from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.core.decision.outcome import Frequency
from baserate.report import formatting
from baserate.values.rates import parse_rate

seeded = settings(derandomize=True, max_examples=300, deadline=None)
shares = st.floats(1e-9, 1 - 1e-5)


@pytest.mark.parametrize(
    ("share", "written"),
    [
        (0, "0%"), (1, "100%"), (0.48743, "49%"), (0.0868, "8.7%"), (0.0004, "0.04%"),
        (0.99889, "99.89%"), (0.999, "99.9%"), (0.90034, "90%"), (0.90485, "90.5%"),
        (1 - 1e-9, "over 99.9999%"), (1e-15, "under 0.00000001%"), (None, "unknown"),
    ],
)  # fmt: skip
def test_percent(share, written):
    assert formatting.percent(share) == written


def test_digits_are_added_where_rounding_would_hide_a_difference():
    assert formatting.percent(0.998951, 0.999) == "99.895%"
    assert formatting.percent(0.3996, 0.4) == "39.96%"


@seeded
@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_only_none_and_all_read_as_0_and_100_percent(share):
    assert formatting.percent(share) not in ("0%", "100%")


@seeded
@given(shares)
def test_a_bound_is_rounded_to_its_safe_side(share):
    assert parse_rate(formatting.bound(share, "at most")) <= share * (1 + 1e-9) + 1e-13
    assert parse_rate(formatting.bound(share, "at least")) >= share * (1 - 1e-9) - 1e-13


@seeded
@given(st.floats(allow_nan=False))
def test_a_threshold_reads_back_exactly(value):
    assert float(formatting.threshold(value)) == value


@pytest.mark.parametrize(
    ("amount", "currency", "written"),
    [
        (5504.499999999999, "USD", "$5,505"), (0.014995, "USD", "$0.015"), (2.5, "EUR", "€2.50"),
        (200, None, "200"), (12, "CHF", "CHF\u00a012"), (-3, "GBP", "−£3"),
    ],
)  # fmt: skip
def test_money(amount, currency, written):
    assert formatting.money(amount, currency) == written


def test_counts_frequencies_and_dates():
    assert formatting.count(Frequency(1, 0.6)) == "fewer than 1"
    assert formatting.count(998_001) == "998,001"
    assert formatting.frequency(0.001) == "1 in 1,000"
    assert formatting.frequency(0.021255) == "about 21 in 1,000"
    assert formatting.period(date(2026, 4, 1), "quarter") == "Q2 2026"


def test_zero_has_no_sign():
    assert formatting.precise(-0.0) == "0"
