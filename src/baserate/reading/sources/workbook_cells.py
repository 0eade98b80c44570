"""What a sheet's values do not show: cells that are merged, and formulas never calculated."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from baserate.reading.sources.packing import seekable
from baserate.reading.sources.workbook_size import column_number, xml_blocks

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_FORMULA = re.compile(
    rb"""<(?:\w+:)?c(?=[^<>]*\sr=["']([A-Z]{1,3})(\d{1,7})["'])([^<>]*)>\s*"""
    rb"<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


class Merged(NamedTuple):
    """Rows count from 1 and columns from 0, and both ends are included."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass(frozen=True)
class Cells:
    merged: list[Merged]
    uncalculated: dict[int, int]  # for a column, the row of the first such formula


def inspect_sheet(content: Path | bytes, name: str, header_row: int) -> Cells:
    """Both below the header only.

    openpyxl stores no result for a formula. XlsxWriter stores 0, and asks Excel to calculate.
    """
    merged: list[Merged] = []
    empty: dict[int, int] = {}
    zero: dict[int, int] = {}
    calculated: set[int] = set()
    with ZipFile(seekable(content)) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        for block in xml_blocks(archive, archive.getinfo(_part(archive, book, name))):
            for left, top, right, bottom in _MERGED.findall(block) if b"mergeCell" in block else ():
                merged.append(Merged(int(top), int(bottom), *map(column_number, (left, right))))
            has_formulas = b"<f" in block or b":f" in block
            for letters, row, attributes, value in _FORMULA.findall(block) if has_formulas else ():
                if int(row) <= header_row:
                    continue
                column = column_number(letters)
                if value == b"0":
                    zero.setdefault(column, int(row))
                elif value or re.search(rb"""t=["']str""", attributes):
                    calculated.add(column)
                else:
                    empty.setdefault(column, int(row))
    if any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.findall("{*}calcPr")):
        empty = {column: row for column, row in zero.items() if column not in calculated} | empty
    return Cells([each for each in merged if each.top > header_row], empty)


def _part(archive: ZipFile, book: ElementTree.Element, name: str) -> str:
    """The member of the archive that holds the sheet."""
    sheets = {sheet.get("name"): sheet for sheet in book.findall("{*}sheets/{*}sheet")}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    (link,) = (value for key, value in sheets[name].items() if key.endswith("}id"))
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
