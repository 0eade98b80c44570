from datetime import datetime

import pandas as pd
import pytest
import xlsxwriter

from baserate.reading.sources import workbook_size
from tests.reading.support import read, refused, says

HEADER = ["label", "score"]


def write(folder, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(folder / "d.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
    return {"path": "d.xlsx"}


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
def test_cells_keep_every_digit_among_text(tmp_path, corner):
    rows = [
        ["Alerts"],
        [*HEADER, "sum", "day"],
        [True, 0.4346191900308623, 1e-12, datetime(2026, 3, 4, 23, 59)],
        [],
        ["no", "91%", 2, "25/03/2026"],
        [0, "NA", 3, 46106],
    ]
    result = read(tmp_path, amount="sum", time="day", **write(tmp_path, corner, Data=rows))
    assert (result.label, result.amount) == ([1, 0, 0], [1e-12, 2, 3])
    assert result.score == [0.4346191900308623, 0.91, None]
    assert result.dates == ["2026-03-04", "2026-03-25", "2026-03-25"]


@pytest.mark.parametrize("cell", ["timeout", datetime(2026, 1, 2)])
def test_a_late_bad_cell_is_found_at_its_row(tmp_path, cell):
    rows = [HEADER, *[[0, 0.5]] * 1500, [], [1, cell]]
    assert says(refused(tmp_path, **write(tmp_path, (2, 1), Data=rows)), "d.xlsx:1505", "score")


def test_the_sheet_is_the_one_with_the_columns(tmp_path):
    assert read(tmp_path, **write(tmp_path, Blank=[], Notes=[["x"]], A=[HEADER, [1, 1]])).label == [
        1
    ]
    two = write(tmp_path, March=[HEADER, [1, 1]], April=[HEADER, [0, 1]])
    assert says(refused(tmp_path, **two), "March", "April", "data.sheet")
    assert read(tmp_path, sheet="april ", **two).label == [0]
    assert says(refused(tmp_path, sheet="Apirl", **two), 'Did you mean "April"')


def test_a_row_of_totals_is_refused(tmp_path):
    rows = [["id", *HEADER], ["a", 1, 0.5], ["Total", 1, 0.5]]
    assert says(refused(tmp_path, **write(tmp_path, Data=rows)), "d.xlsx:3", "totals")


def test_limits(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "label")
        sheet.write("CV1000000", 1)
    assert says(refused(tmp_path, path="d.xlsx"), "limit", "cells")
    monkeypatch.setattr(workbook_size, "MAX_UNPACKED_BYTES", 100_000)
    long_text = write(tmp_path, Data=[[*HEADER, "note"], *[[1, 1, "x" * 10_000]] * 20])
    assert says(refused(tmp_path, **long_text), "limit", "text")
    monkeypatch.setattr(workbook_size, "MAX_UNPACKED_BYTES", 100)
    assert says(refused(tmp_path, path="d.xlsx"), "limit", "unpacks")


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl"])
@pytest.mark.parametrize("corner", [(0, 0), (2, 27)])
def test_merged_cells_are_filled(tmp_path, engine, corner):
    table = pd.DataFrame({"by": list("aabb"), "score": [0.1234567890123] * 4, "label": [0, 1] * 2})
    summary = table.groupby(["by", "score", "label"]).size().rename("n")
    with pd.ExcelWriter(tmp_path / "d.xlsx", engine=engine) as book:
        pd.DataFrame({"note": [1]}).to_excel(book, sheet_name="R&D")
        summary.to_excel(book, sheet_name="<Data>", startrow=corner[0], startcol=corner[1])
    result = read(tmp_path, path="d.xlsx", count="n", segments=("by",))
    assert (result.score, result.segments) == ([0.1234567890123] * 4, [list("aabb")])


def test_a_merge_across_columns_and_one_in_the_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:D1", "Alerts")
        sheet.write_row("A2", ["region", "shop", *HEADER])
        sheet.merge_range("A3:B4", "web")
        sheet.merge_range("D3:D4", 2)
        sheet.write_column("C3", [1, 0])
    assert read(tmp_path, path="d.xlsx", segments=("shop",)).segments == [["web", "web"]]
    assert says(refused(tmp_path, path="d.xlsx", count="score"), "d.xlsx:3", "merged")


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl"])
def test_formulas_never_calculated_are_refused_if_used(tmp_path, engine):
    table = pd.DataFrame({"label": [1, 0], "score": [0.5, 0.1], "twice": ["=B2*2", "=B3*2"]})
    table.to_excel(tmp_path / "d.xlsx", engine=engine, index=False, startcol=1)
    assert read(tmp_path, path="d.xlsx").score == [0.5, 0.1]
    assert says(refused(tmp_path, path="d.xlsx", amount="twice"), "d.xlsx:2", "never calculated")


def test_formulas_with_their_results_are_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for row, value in enumerate((0, 0.5), 1):
            sheet.write(row, 0, 1)
            sheet.write_formula(row, 1, f"={value}", value=value)
    assert read(tmp_path, path="d.xlsx").score == [0, 0.5]


@pytest.mark.parametrize("first", [4_111_111_111_111_110, 411_111_111_111_111_000])
def test_ids_that_excel_cut_to_fifteen_digits_are_refused(tmp_path, first):
    step = 10 ** (len(str(first)) - 15)
    rows = [[*HEADER, "card"], *([0, 1, first + step * row] for row in range(8))]
    assert says(refused(tmp_path, entity="card", **write(tmp_path, Data=rows)), "15 digits")
    rows = [[*HEADER, "card"], *([0, 1, str(first + row)] for row in range(8))]
    assert read(tmp_path, entity="card", **write(tmp_path, Data=rows)).label == [0] * 8
