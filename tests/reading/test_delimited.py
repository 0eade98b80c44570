import gzip

import pytest

from baserate.reading.sources import delimited
from tests.reading.support import read, refused, says

CLEAN = "label,score,city\n1,0.91,Zürich\n0,0.25,São Paulo\n"

FORMS = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "stated separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    "titles": 'Alerts; March,,\n"two\nlines"\nlabel,known\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", '\n\n,,\n  \n"","",""\n'),
    "header spelling": CLEAN.replace("label,score", " Label ,SCORE"),
    "padded": 'label, score, city\n1 , 0.91 , "Zürich" \n0, 0.25, São Paulo\n',
    "closing separator": "label,score,city\n1,0.91,Zürich,\n0,0.25,São Paulo,\n",
    "row names": '"label","score","city"\n"1",1,0.91,"Zürich"\n"2",0,0.25,"São Paulo"\n',
    "quoted line break": 'n,label,score,city\n"a,\n""b""\n",1,0.91,Zürich\n,0,0.25,São Paulo\n',
    "all quoted": '"label","score","city"\n"1","0.91","Zürich"\n"","",""\n"0",".25","São Paulo"\n',
    "space before a quote": 'label, score, city\n1, 0.91, "Zürich"\n0, 0.25, "São Paulo"\n',
    "inch marks": 'n,label,score,city\n5" disk,1,0.91,Zürich\n7",0,0.25,São Paulo\n',
    "unused doubles": "n,n,label,score,city\n,,1,0.91,Zürich\n,,0,0.25,São Paulo\n",
    "unused end left off": "label,score,city,n\n1,0.91,Zürich\n0,0.25,São Paulo,x\n",
    "starts like zlib": "n,label,score,city\nx^,1,0.91,Zürich\nx^,0,0.25,São Paulo\n",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block_bytes", [62, 1 << 20])
def test_every_form_reads_as_the_clean_file(tmp_path, monkeypatch, form, block_bytes):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    result = read(tmp_path, FORMS[form], segments=("city",))
    assert (result.label, result.score) == ([1, 0], [0.91, 0.25])
    assert result.segments == [["Zürich", "São Paulo"]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["é", "é –", "5 € £5", "Müller’s", "Ñandú"])
def test_the_first_accent_may_come_late(tmp_path, monkeypatch, encoding, name):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)
    text = "label,score,city\n" + "0,0.5,x\n" * 500 + f"1,0.5,{name}\n"
    assert read(tmp_path, text.encode(encoding), segments=("city",)).segments[0][-1] == name


def test_other_encodings_are_named_in_the_scenario(tmp_path):
    text = "label,score,city\n1,0.5,東京\n"
    result = read(tmp_path, text.encode("shift_jis"), segments=("city",), encoding="shift_jis")
    assert result.segments == [["東京"]]
    assert says(refused(tmp_path, encoding="utf-8"), "d.csv:2", "data.encoding")
    assert says(refused(tmp_path, CLEAN.encode("utf-16-le")), "data.encoding")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("label,score\n1,0,91\n0,0,25\n", ["d.csv:2", "3 fields", "decimal commas"]),
        ("id,label,score\n1,1,0,91\n2,0,0,25\n", ["d.csv:2", "4 fields"]),
        ("label,score,note\n1,0,91,\n0,0,25,\n", ["d.csv:2", "4 fields"]),
        ("label,score,a,b\n1,1,x\n0,0,25,x,y\n", ["d.csv:3", "5 fields"]),
        ("label,score\n1,1\n\n0,0,25\n", ["d.csv:4", "3 fields"]),
        ("label,score,city\n1,0.91,a\n0,0.2", ["d.csv:3", "cut short"]),
        ('label,score,city\n1,0.91,"a\n0,0.2,b\n', ["d.csv:2", "never closed"]),
        ('label,score,city\n1,0.91,"a\n0,0.2,"b"\n', ["d.csv:2", "not closed"]),
        ("label,score\n1,0.91\n(1 row)\n", ["d.csv:3", "note"]),
        ("id,label,score\na,1,0.5\nb,0,0.4\nTotal,1,0.9\n,,\n", ["d.csv:4", "totals"]),
        ("Title\n\nlabel,score\n\n1,0.9\n0,timeout\n", ["d.csv:6", '"score"', '"timeout"']),
        ("label,score,score\n1,1,1\n", ['2 columns named "score"']),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], ["d.csv", "cut short"]),
        ("label,score\n", ["no rows"]),
        ("label,score\n,\n\n", ["no rows"]),
        ("", ["no rows"]),
        (b"\xd0\xcf\x11\xe0", ["xlsx"]),
        (b"PAR1 and no more", ["d.csv", "damaged"]),
        (b"PK\3\4 and no more", ["d.csv", "damaged"]),
    ],
)
def test_what_cannot_be_trusted_is_refused(tmp_path, content, words):
    assert says(refused(tmp_path, content), *words)


def test_a_row_with_only_unused_cells_is_still_a_case(tmp_path):
    result = read(tmp_path, "id,label,score\na,1,1\nb,,\n,,\n")
    assert (result.label, result.score) == ([1, -1], [1, None])


def test_all_missing_columns_are_reported_at_once(tmp_path):
    error = refused(tmp_path, "Export\nlable;scores;x\n1;1;1\n")
    assert [problem.key for problem in error.problems] == [
        ("data", "label"),
        ("detectors", 0, "score"),
    ]
    assert says(error, 'Did you mean "lable"?', '"lable", "scores", "x"')


def test_an_endless_row_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 1 << 20)
    endless = gzip.compress(b"label,score\n1," + b"1" * (2 << 20))
    assert says(refused(tmp_path, endless), "d.csv:2", "limit")


def test_a_space_may_stand_for_an_underscore_unless_both_are_there(tmp_path):
    assert read(tmp_path, "Export\nIs Fraud,score\n1,0.5\n", label="is_fraud").label == [1]
    assert read(tmp_path, "is fraud,IS_FRAUD,score\n1,0,0.5\n", label="is_fraud").label == [0]


def test_a_failed_lookup_is_a_blank_label(tmp_path):
    content = "label;score\nBetrug;1\n#NV;1\nok;1\n"
    assert read(tmp_path, content, positive=("Betrug",)).label == [1, -1, 0]


def test_segment_names_lose_line_breaks_and_control_characters(tmp_path):
    content = 'label,score,shop\n1,1,"in\nstore"\n0,1,\aweb\n0,1,web\n'
    assert read(tmp_path, content, segments=("shop",)).segments == [["in store", "web", "web"]]


@pytest.mark.parametrize("name", ["Pay™", "é", "5 €"])
def test_an_encoding_named_in_the_text_is_not_the_files_own(tmp_path, name):
    content = f"encoding: cp1252\nlabel,score,shop\n1,1,{name}\n"
    assert read(tmp_path, content, segments=("shop",)).segments == [[name]]
