from datetime import UTC, date, datetime
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.errors import BaserateError
from baserate.reading.columns.times import times_of_day
from tests.reading.support import column_file, read, refused, says

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def dates_of(cells, **settings):
    table = pl.DataFrame({"day": cells}).with_columns(label=0, score=0.5)
    with patch("baserate.reading.cases.run_checks"):  # which would leave out far-flung dates
        return read(None, table=table, time="day", **settings).dates


@pytest.mark.parametrize(
    "cell",
    [
        *["2026-03-25", " 2026/3/25 ", "2026-03-25 23:59", "2026-03-25T23:30:00.123-08:00"],
        *["2026-03-25T00:30:00Z", "2026-03-25 00:30:00 UTC", "20260325", "20260325T101500Z"],
        *["25/03/2026", "25.3.26", "3/25/2026 1:05 PM", "03-25-2026 13:05:00", "25-Mar-26"],
        *["March 25th, 2026", "Wed, 25 Mar 2026 10:00:00 +0100", "25MAR2026:10:00:00"],
        *["Wed Mar 25 10:00:00 2026", "25. März 2026", "25 de marzo de 2026", "2026年3月25日"],
        *["202603251030", "20260325235959", "20260325101500.25"],
        *["46106", "46106.99", "46106,5", "1774396800", "1774483199999", "1774396800.5"],
    ],
)
def test_dates_as_people_write_them(tmp_path, cell):
    result = read(tmp_path, column_file("day", [cell, "", "NA", cell]), time="day")
    assert result.dates == ["2026-03-25", None, None, "2026-03-25"]


@pytest.mark.parametrize(
    "cell", ["soon", "2026-02-30", "2026-03", "13/13/2026", "10:30:15", "17", "202603252530", "inf"]
)
def test_other_cells_are_refused(tmp_path, cell):
    error = refused(tmp_path, column_file("day", ["2026-01-01", cell]), time="day")
    assert says(error, "d.csv:3", cell, "not a date")


def test_an_unclear_order_asks_for_date_order(tmp_path):
    error = refused(tmp_path, column_file("day", ["01/01/2026", "03/04/2026"]), time="day")
    assert says(error, "d.csv:3", "03/04/2026", "data.date_order")
    assert read(tmp_path, time="day", date_order="dmy").dates[1] == "2026-04-03"
    assert read(tmp_path, time="day", date_order="mdy").dates[1] == "2026-03-04"


def test_a_later_file_settles_the_order(tmp_path):
    (tmp_path / "a.csv").write_text(column_file("day", ["03/04/2026"]))
    (tmp_path / "b.csv").write_text(column_file("day", ["04/13/2026"]))
    assert read(tmp_path, path="*.csv", time="day").dates == ["2026-03-04", "2026-04-13"]
    (tmp_path / "c.csv").write_text(column_file("day", ["13/04/2026"]))
    assert says(refused(tmp_path, path="*.csv", time="day"), "c.csv:2", "b.csv:2")


def test_a_short_year_that_may_come_first_is_refused(tmp_path):
    cells = ["26-03-01", "26-03-02", "26-03-25"]
    assert says(refused(tmp_path, column_file("day", cells), time="day"), "year first")


def test_typed_and_written_times_fall_on_the_date_of_their_own_zone():
    times = pl.Series([datetime(2026, 3, 31, 23, 30, tzinfo=UTC), None])
    tokyo = times.dt.convert_time_zone("Asia/Tokyo")
    assert dates_of(times) == dates_of(times.dt.epoch("ms")) == ["2026-03-31", None]
    assert dates_of(tokyo) == dates_of(tokyo.cast(pl.String)) == ["2026-04-01", None]


@seeded
@given(
    times=st.lists(st.datetimes(datetime(1991, 1, 1), datetime(2060, 1, 1)), min_size=1),
    form=st.sampled_from(
        ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
    ),
    clock=st.sampled_from(["", " %H:%M", "T%H:%M:%S.%f+05:30", " %I:%M:%S %p"]),
)
def test_a_date_is_read_rightly_or_found_unclear(times, form, clock):
    cells = [time.strftime(form + clock) for time in times]
    numeric = form[1] in "dm" and "%m" in form
    if numeric and all(t.day <= 12 for t in times) and any(t.day != t.month for t in times):
        with pytest.raises(BaserateError, match="date_order"):
            dates_of(cells)
    else:
        assert dates_of(cells) == [str(time.date()) for time in times]


@seeded
@given(st.lists(st.text("0123456789/-.: TMar", max_size=14), min_size=1, max_size=3))
def test_any_text_gives_dates_or_a_message(cells):
    try:
        assert all(day is None or date.fromisoformat(day) for day in dates_of(cells))
    except BaserateError as error:
        assert says(error, "table:")


@pytest.mark.parametrize(
    "cell",
    [
        *["25-MAR-26 10.15.30.123456000 PM", "25-MAR-26 11.15.30 PM -08:00"],
        *["25.03.26 10:15:30,123456 EUROPE/BERLIN", "2026-03-25-10.15.30.123456", "25 Mär 2026"],
        *["25. Mrz 26", "25 мар 2026", "25 marzec 2026", "25 MARS 2026", "25 mrt 2026"],
    ],
)
def test_timestamps_of_databases_and_short_month_names(cell):
    assert dates_of([cell]) == ["2026-03-25"]


def test_a_short_name_is_read_only_where_it_tells_the_month():
    cells = ["1 фев 2026", "1 fevr. 2026", "1 Sept 2026", "1 AOUT 2026", "1 ARALIK 2026"]
    assert [int(day[5:7]) for day in dates_of(cells)] == [2, 2, 9, 8, 12]
    with pytest.raises(BaserateError, match="not a date"):
        dates_of(["1 jui 2026"])


@pytest.mark.parametrize(
    "cell",
    [
        *["2026-10", "2026/10", "10/2026", "10.2026", "2026.10", "202610", 202610, "2026M10"],
        *["Oct 2026", "Oct-26", "octubre de 2026", "2026 Okt", "2026年10月", "2026-Q4", "Q4 2026"],
    ],
)
def test_a_month_or_a_quarter_is_its_first_day(cell):
    assert dates_of([cell, None]) == ["2026-10-01", None]


def test_years_are_dates_but_never_among_days():
    assert dates_of([2025, 2026]) == dates_of(["2025", "2026"]) == ["2025-01-01", "2026-01-01"]
    for cells in (["2026-03-25", "2026"], ["2026-03", "2026-03-25"], [46106, 2026], ["Oct 26"]):
        with pytest.raises(BaserateError):
            dates_of(cells)


@pytest.mark.parametrize(
    "cells",
    [[0, 1774396800], ["00000000", "20260325"], ["0000-00-00 00:00:00", "2026-03-25 10:00:00"]],
)
def test_zeros_stand_for_no_date(cells):
    assert dates_of(cells) == [None, "2026-03-25"]


def test_the_end_of_time_as_a_number_is_a_date_for_the_checks_to_leave_out():
    assert dates_of([99991231, 99991231235959]) == ["9999-12-31"] * 2


def test_turkish_months_in_capitals():
    assert dates_of(["1 NİS 2026", "1 EKİM 2026"]) == ["2026-04-01", "2026-10-01"]


@pytest.mark.parametrize("cells", [[202603251030, 20260325103000], ["20260325103000"] * 2])
def test_a_packed_timestamp_keeps_its_time_of_day(cells):
    days = np.array([20537] * 2, np.int32)
    assert times_of_day(pl.Series(cells), days).tolist() == [37_800_000] * 2
