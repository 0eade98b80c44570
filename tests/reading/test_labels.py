import polars as pl
import pytest

from baserate.core.inputs import Columns
from baserate.reading.columns import segments
from tests.reading.support import column_file, read, refused, says


@pytest.mark.parametrize(
    ("cells", "stated", "expected"),
    [
        (["1", "0", "", "NA"], {}, [1, 0, -1, -1]),
        (["1.0", "0,0", "TRUE", " no ", "Yes"], {}, [1, 0, 1, 0, 1]),
        (["-1", "1"], {}, [0, 1]),
        (["-1", "1"], {"positive": ("-1",)}, [1, 0]),
        (["0", "1"], {"positive": ("false",)}, [1, 0]),
        (["Fraud ", "none", "null"], {"positive": ("fraud",)}, [1, 0, -1]),
        (["ok", "ok"], {"positive": ("fraud",)}, [0, 0]),
        (["a", "b", "c"], {"positive": ("a", "z"), "negative": ("b",)}, [1, 0, -1]),
        (["ok", "fine"], {"positive": ("fraud",), "negative": ("ok", "fine")}, [0, 0]),
    ],
)
def test_labels(tmp_path, cells, stated, expected):
    assert read(tmp_path, column_file("label", cells), **stated).label == expected


@pytest.mark.parametrize(
    ("cells", "stated", "words"),
    [
        (["1", "0", "7"], {}, ["d.csv:4", '"7"', "data.positive"]),
        (["1", "0", "-1"], {}, ["d.csv:4", '"-1", "0", "1"']),
        (["amber", "green"], {}, ['"amber", "green"', "positive"]),
        (["a", "b", "c"], {"positive": ("a",)}, ["d.csv:4", "data.negative"]),
        (["fraud", "ok"], {"positive": ("frod",)}, ['Did you mean "fraud"']),
        (["bad", "ok"], {"positive": ("fraud",), "negative": ("ok",)}, ["never occurs"]),
        (["a", "chargeback"], {"positive": ("a", "chargebak")}, ['"chargeback"?']),
        (["a"], {"positive": ("a",), "negative": ("A",)}, ["both"]),
        (["1"], {"negative": ("1",)}, ["needs positive"]),
    ],
)
def test_unclear_labels_are_refused(tmp_path, cells, stated, words):
    assert says(refused(tmp_path, column_file("label", cells), **stated), *words)


@pytest.mark.parametrize(
    "dtype", [pl.Boolean, pl.Int8, pl.UInt16, pl.Int64, pl.Float32, pl.Decimal(3, 1), pl.String]
)
@pytest.mark.parametrize("values", [[1, 0], [0, 0], [1, None, 0], [None]])
def test_typed_labels(dtype, values):
    table = pl.DataFrame({"label": pl.Series(values, dtype=pl.Int8).cast(dtype)})
    result = read(None, table=table.with_columns(score=0.5))
    assert result.label == [-1 if value is None else value for value in values]


def test_flags_may_have_many_unflagged_values(tmp_path):
    def flagged(*values):
        return [Columns(flag="do", flagged=values)]

    content = column_file("do", ["Block", "allow", "watch", ""])
    assert read(tmp_path, content, detectors=flagged("block", "hold")).flag == [1, 0, 0, -1]
    assert refused(tmp_path, detectors=flagged("stop")).problems[0].key == (
        "detectors",
        0,
        "flagged",
    )
    assert says(refused(tmp_path, detectors=flagged()), "flagged")


@pytest.mark.parametrize("step", [1, -1])
def test_segments_show_their_commonest_spelling_in_any_row_order(tmp_path, step):
    cells = ["web", " Web", "Web ", "app", "APP", "Zu\u0308rich", "Zürich", "NA", "", " "]
    shown = ["Web"] * 3 + ["APP"] * 2 + ["Zürich"] * 2 + ["NA"] + ["(blank)"] * 2
    result = read(tmp_path, column_file("by", cells[::step]), segments=("by",))
    assert result.segments == [shown[::step]]


def test_a_whole_number_is_one_segment_however_each_file_saved_it(tmp_path):
    (tmp_path / "a.csv").write_text("label,score,by\n1,1,5411\n0,1,5411\n0,1,3.1\n")
    (tmp_path / "b.csv").write_text("label,score,by\n1,1,5411.0\n0,1,3.10\n0,1,2.0\n")
    result = read(tmp_path, path="*.csv", segments=("by",))
    assert result.segments == [["5411", "5411", "3.1", "5411", "3.10", "2.0"]]


def test_typed_segments_read_as_their_text():
    table = pl.DataFrame(
        {
            "a": [2.0, float("nan")],
            "b": [True, None],
            "c": pl.Series([None, "y"], dtype=pl.Enum(["x", "y"])),
        }
    ).with_columns(label=0, score=0.5)
    result = read(None, table=table, segments=("a", "b", "c"))
    assert result.segments == [["2", "(blank)"], ["true", "(blank)"], ["(blank)", "y"]]


def test_too_many_values_are_refused(tmp_path):
    content = column_file("by", range(segments.MAX_DISTINCT + 1))
    assert refused(tmp_path, content, segments=("by",)).problems[0].key == ("data", "segments", 0)
    assert says(refused(tmp_path, label="by"), "10,000")
