"""Real PDFs, read back."""

import io
import subprocess
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image

import baserate
from baserate.report.page_breaks import better_breaks
from baserate.report.pdf import report_pdf
from tests.report.awkward import TITLE, awkward_audit
from tests.report.random_scenarios import blocks_of

EXAMPLES = sorted((Path(__file__).parents[2] / "scenarios").glob("*.yaml"))


@cache
def printed_example(path):
    audit = baserate.audit(path)
    return audit, baserate.to_pdf(audit)


def text_of(page):
    return " ".join(page.extract_text().split())


def lowest_ink(content, pdftoppm, folder):
    """How far down each page its body reaches, as a share of the height above the footer."""
    subprocess.run([pdftoppm, "-r", "20", "-gray", "-", folder / "page"], input=content, check=True)
    pages = (np.array(Image.open(file)) for file in sorted(folder.glob("page*")))
    bodies = (page[: int(len(page) * 0.94)] for page in pages)
    return [np.flatnonzero((body < 245).any(axis=1))[-1] / len(body) for body in bodies]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_is_a_short_tagged_pdf(path):
    audit, content = printed_example(path)
    pdf = pypdf.PdfReader(io.BytesIO(content))
    assert len(content) < 500_000
    assert len(pdf.pages) <= (12 if audit.rows else 7)
    assert (
        round(pdf.pages[0].mediabox.width) == {"A4": 595, "Letter": 612}[audit.scenario.look.paper]
    )
    assert pdf.metadata.title == audit.title
    assert pdf.outline
    assert "/StructTreeRoot" in pdf.root_object
    first = text_of(pdf.pages[0])
    assert audit.scenario.look.note in first, "page one must stand alone"
    assert f"1 of {len(pdf.pages)}" in first


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_no_page_of_an_example_is_half_empty(path, program, tmp_path):
    assert min(lowest_ink(printed_example(path)[1], program("pdftoppm"), tmp_path)) > 0.6


def test_slack_is_shared_out_among_the_pages():
    def page(**heights):
        tops = accumulate(heights.values(), lambda top, height: top + height + 24, initial=50)
        marks = {}
        for (name, height), top in zip(heights.items(), tops, strict=False):
            marks |= {name: top, f"{name}-end": top + height}
        return marks

    cover, full = page(cover=1000), page(a=300, b=300, c=300)
    assert better_breaks([cover, full, page(d=300, e=300)]) == []
    assert better_breaks([cover, full, page(d=300)]) == ["a", "c"]
    assert better_breaks([cover, page(a=1000), page(a=200)]) == []
    brimful = page(x=500, y=470)
    assert better_breaks([cover, brimful, full, page(d=300)], spare=20) == ["x", "a", "c"]


def test_page_one_stays_one_page_however_much_it_says(tmp_path):
    (tmp_path / "page_one/news").mkdir(parents=True)
    for place in range(8):
        (tmp_path / f"page_one/news/5{place}-more.html").write_text("Something happened. " * 12)
    audit = baserate.audit(EXAMPLES[1])
    first = pypdf.PdfReader(io.BytesIO(baserate.to_pdf(audit, templates=tmp_path))).pages[0]
    assert text_of(first).count("happened") == 96
    assert audit.scenario.look.note in text_of(first)


def test_users_text_stays_text_in_the_page():
    page = baserate.to_html(awkward_audit())
    blocks = blocks_of(page)
    assert TITLE in blocks[0]
    assert {"<b>x</b>", "{{ 7*7 }}", "$5 or $200", 'style="a: b"'} <= set(blocks)
    assert any("</text></svg><h1> &amp; %s {0}" in block for block in blocks)
    assert "<script" not in page
    assert page.count("<h1") == 1
    assert page.count("@font-face") == 2


@pytest.mark.parametrize("letter", ["", "\U000efff0"], ids=["as is", "a letter that no font has"])
def test_users_text_stays_text_in_the_pdf(letter, program):
    """Read by Poppler: once a letter is missing from every font, pypdf garbles all the others."""
    printed = report_pdf(baserate.to_html(awkward_audit(title=TITLE + letter)))
    read = subprocess.check_output([program("pdftotext"), "-raw", "-", "-"], input=printed.content)
    text = " ".join(read.decode().split())
    assert pypdf.PdfReader(io.BytesIO(printed.content)).metadata.title == TITLE + letter
    for piece in ["<script>alert(1)</script>", "{{ 7*7 }}", "$5 or $200", "Ωμέγα Привет", "東京"]:
        assert piece in text


def test_a_letter_that_no_font_has_is_reported():
    with pytest.warns(UserWarning, match="no font on this machine has a glyph"):
        baserate.to_pdf(awkward_audit(title="Unassigned \U000efff0"))
