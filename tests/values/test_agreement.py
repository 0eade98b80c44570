"""What a cell means, a scenario, an option and a mail setting mean too."""

from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.errors import BaserateError
from baserate.reading.columns.numbers import parse_numbers
from baserate.scenario.load import load
from baserate.values.addresses import parse_address, parse_mailbox
from baserate.values.dates import parse_date
from baserate.values.numbers import readings
from baserate.values.rates import parse_threshold
from tests.reading.support import read

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def joined(*choices):
    return st.tuples(*map(st.sampled_from, choices)).map("".join)


numbers = joined(
    ["", "", "-", "−", "(", "R$ ", "€", "kr. ", "-$", "KES ", "usd", "%", "ERR "],
    ["0", "5", "12", "1,234", "1.234", "1 234", "1'234", "12,34,567", "1_000", ""],
    ["", "", ".5", ",5", ".500", ",250", "e3", ".5E-2"],
    ["", "", "%", " ‰", " bps", " zł", "€", " EUR", ")", " kg"],
)
dates = joined(
    ["25", "3", "03", "2026", "Wed, 25", "March", "31st"],
    ["/03/", ". März ", "-MAR-", " de marzo de ", " 25, ", ".4.", "-13-", " фев "],
    ["2026", "25", "04", "1999"],
    ["", "", " 10:15", "T23:30:00-08:00", " 1:05 PM"],
)


@seeded
@given(st.lists(numbers | st.text("0123456789.,-+e% $(", max_size=8), min_size=20, max_size=40))
def test_a_number_means_the_same_in_a_column_and_alone(cells):
    columns = {mark: parse_numbers(pl.Series(cells), mark) for mark in ("point", "comma")}
    for row, cell in enumerate(cells):
        in_data = {mark: each[row] for mark, each in columns.items() if each[row] is not None}
        if not cell.strip() or len(cell.partition("e")[2].strip(" +-")) > 3:
            continue
        assert in_data == {mark: float(value) for mark, value in readings(cell).items()}
        if len(meanings := set(in_data.values())) == 1 and abs(*meanings) < 1e300:
            assert {parse_threshold(cell)} == meanings


@settings(seeded, max_examples=200)
@given(dates)
def test_a_date_means_the_same_in_a_column_and_alone(text):
    try:
        table = pl.DataFrame({"day": [text], "label": 0, "score": 1})
        in_data = read(None, table=table, time="day").dates[0]
    except BaserateError:
        in_data = None
    try:
        assert str(parse_date(text)) == in_data
    except ValueError as error:
        assert in_data is None or in_data in str(error)  # one of the two ways that it offers


@pytest.mark.parametrize(
    ("typed", "currency"),
    [("R$ 5", "BRL"), ("5 zł", "PLN"), ("kes 5", "KES"), ("5 kr", None), ("US$5", "USD")],
)
def test_a_scenario_takes_what_data_takes(typed, currency):
    scenario = load(
        {
            "as_of": "25. März 2026",
            "base_rate": "1%",
            "costs": {"false_alarm": typed, "miss": "1.234,5"},
            "detectors": [{"sensitivity": "90%", "specificity": "99%"}],
        }
    ).scenario
    assert scenario.as_of == date(2026, 3, 25)
    assert (scenario.costs.false_alarm, scenario.costs.currency) == (5, currency)


@seeded
@given(
    joined(
        ["", "Ann <", '"Lee, Ann" <', "a@x.org <"],
        ["ann", "ann lee", "a..b", "ä", "a\nb"],
        ["@example.com", "@bücher.example", "@straße.example", "@a_b.example", ""],
        ["", ">"],
    )
)
def test_recipients_and_senders_are_read_alike(text):
    if mailbox := parse_mailbox(text):
        assert parse_address(text) == mailbox.address
        assert mailbox.address in ("ann@example.com", "ann@xn--bcher-kva.example")
    else:
        with pytest.raises(ValueError, match="not an email address"):
            parse_address(text)


def test_a_codec_that_is_not_for_text_is_no_encoding():
    with pytest.raises(BaserateError, match="not an encoding"):
        load({"data": {"encoding": "zlib"}})
