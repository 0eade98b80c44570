"""Real PDFs, read back."""

import io
from pathlib import Path

import pypdf
import pytest

import baserate
from baserate.render.pdf import report_pdf
from tests.render.awkward import TITLE, awkward_audit
from tests.render.random_scenarios import blocks_of

EXAMPLES = sorted((Path(__file__).parents[2] / "scenarios").glob("*.yaml"))


def text_of(page):
    return " ".join(page.extract_text().split())


def lowest_text(page):
    """How far down the page the body's text reaches, as a share of its height."""
    heights = []

    def note(text, matrix, text_matrix, *_):
        if text.strip():
            heights.append(text_matrix[5] * matrix[3] + matrix[5])

    page.extract_text(visitor_text=note)
    return 1 - min(height for height in heights if height > 45) / float(page.mediabox.height)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_is_a_short_tagged_pdf(path):
    audit = baserate.audit(path)
    content = baserate.to_pdf(audit)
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
    assert min(map(lowest_text, pdf.pages[:-1])) > 0.6, "a page is half empty"


def test_users_text_stays_text_in_the_page():
    page = baserate.to_html(awkward_audit())
    blocks = blocks_of(page)
    assert TITLE in blocks[0]
    assert {"<b>x</b>", "{{ 7*7 }}", "$5 or $200", 'style="a: b"'} <= set(blocks)
    assert any("</text></svg><h1> &amp; %s {0}" in block for block in blocks)
    assert "<script" not in page
    assert page.count("<h1") == 1
    assert page.count("@font-face") == 2


def test_users_text_stays_text_in_the_pdf():
    printed = report_pdf(baserate.to_html(awkward_audit()))
    pdf = pypdf.PdfReader(io.BytesIO(printed.content))
    text = " ".join(map(text_of, pdf.pages))
    assert pdf.metadata.title == TITLE
    for piece in ["<script>alert(1)</script>", "{{ 7*7 }}", "$5 or $200", "Ωμέγα Привет"]:
        assert piece in text
    # Without a CJK font on the machine, the reader is told so.
    assert "東京" in text or "glyph" in printed.warnings[0]


def test_a_letter_that_no_font_has_is_reported():
    with pytest.warns(UserWarning, match="no font on this machine has a glyph"):
        baserate.to_pdf(awkward_audit(title="Unassigned \U000efff0"))
