import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baserate.core.inputs import DataSource
from baserate.reading import cases
from baserate.reading.sources import arrow, delimited
from tests.reading.support import SCORE, read, refused, says

EVERYTHING = {"amount": "sum", "time": "day", "segments": ("by",)}
ROWS = st.tuples(
    st.sampled_from([0, 1, None]),
    st.none() | st.floats(allow_nan=False),
    st.integers(0, 10**6),
    st.none() | st.dates(),
    st.sampled_from(["web", "Web", "a,b", 'x\n"y"', "é", None]),
)
SCHEMA = {"label": pl.Int64, "score": pl.Float64, "sum": pl.Int64, "day": pl.Date, "by": pl.String}


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    rows=st.lists(ROWS, min_size=1, max_size=25),
    batch_rows=st.integers(1, 9),
    block_bytes=st.integers(16, 200),
    budget=st.integers(0, 300),
    cut=st.integers(0, 25),
)
def test_batches_blocks_files_and_spooling_change_nothing(
    tmp_path_factory, rows, batch_rows, block_bytes, budget, cut
):
    folder = tmp_path_factory.mktemp("split")
    table = pl.DataFrame(rows, SCHEMA, orient="row")
    expected = read(folder, table=table, **EVERYTHING)
    table[:cut].write_csv(folder / "1.csv", line_terminator="\r\n")
    table[cut:].select(reversed(SCHEMA)).write_parquet(folder / "2.parquet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cases, "BATCH_ROWS", batch_rows)
        patch.setattr(cases, "MEMORY_BUDGET", budget)
        patch.setattr(delimited, "BLOCK_BYTES", block_bytes)
        patch.setattr(arrow, "PARQUET_ROWS_PER_QUERY", 7)
        assert read(folder, path="*", **EVERYTHING) == expected


def test_small_files_are_coalesced_and_can_be_passed_over_again(tmp_path, monkeypatch):
    monkeypatch.setattr(cases, "BATCH_ROWS", 4)
    monkeypatch.setattr(cases, "MEMORY_BUDGET", 40)
    for index in range(5):
        (tmp_path / f"{index}.csv").write_text(f"label,score\n1,{index}\n0,{index}\n")
    calls = []
    source = DataSource(tmp_path, "*.csv", "label")
    with cases.read_cases(source, SCORE, progress=lambda *call: calls.append(call)) as found:
        assert [path.name for path in found.files] == [f"{index}.csv" for index in range(5)]
        pairs = list(zip(found.batches, found.batches, strict=True))
    for side in (0, 1):
        scores = [pair[side].scores[0].tolist() for pair in pairs]
        assert scores == [[0, 0, 1, 1], [2, 2, 3, 3], [4, 4]]
    assert calls == [(2 * done, pytest.approx(done / 5)) for done in range(1, 6)]


def test_paths_are_names_before_they_are_patterns(tmp_path):
    (tmp_path / "in [1]").mkdir()
    for name in ("x [1].csv", "x 1.csv", "~$x [1].csv"):
        (tmp_path / "in [1]" / name).write_text(f"label,score\n1,{len(name)}\n")
    assert read(tmp_path, path="in [1]/x [1].csv").score == [9]
    assert read(tmp_path, path="in [1]/*.csv").score == [7, 9]
    assert read(tmp_path / "in [1]", path="x [0-9].csv").score == [7]
    assert read(tmp_path, path="in [1]").score == [7, 9]
    assert refused(tmp_path, path="nothing*.csv").problems[0].key == ("data", "path")


def test_float32_stays_unless_another_file_is_wider(tmp_path):
    narrow = pl.DataFrame({"label": [1], "score": pl.Series([0.7], dtype=pl.Float32)})
    narrow.write_parquet(tmp_path / "a [1].parquet")
    narrow.with_columns(label=0).write_parquet(tmp_path / "b.gz")
    (tmp_path / "b.gz").write_bytes(gzip.compress((tmp_path / "b.gz").read_bytes()))
    assert read(tmp_path, path="*").score == [float(np.float32(0.7))] * 2
    assert read(tmp_path, "label,score\n0,0.1\n", path="*").score == [0.7, 0.7, 0.1]


@pytest.mark.parametrize("convert", ["lazy", "to_pandas", "to_arrow"])
def test_tables_of_other_kinds(convert):
    table = pl.DataFrame(
        [(1, 0.5, 3, 20000, "a"), (None, None, 4, None, None)], SCHEMA, orient="row"
    )
    other = getattr(table.with_columns(unused=[1]), convert)()
    assert read(None, table=other, **EVERYTHING) == read(None, table=table, **EVERYTHING)


def test_pandas_columns_of_mixed_types_and_a_named_index():
    table = pd.DataFrame(
        {"Label": [1, "no", np.nan], "score": [0.5, "91%", None], "by": list("abc")}
    )
    result = read(None, table=table.set_index("by"), segments=("by",))
    assert (result.label, result.score) == ([1, 0, -1], [0.5, 0.91, None])
    assert result.segments == [["a", "b", "c"]]


def test_scores_in_memory_are_not_copied():
    table = pl.DataFrame({"label": [1, 0], "score": [0.5, 0.25]})
    with cases.read_cases(DataSource(label="label"), SCORE, table) as found:
        assert np.shares_memory(next(iter(found.batches)).scores[0], table["score"].to_numpy())


def test_unusable_tables_are_refused():
    assert says(refused(None, table=[1]), "list")
    assert says(refused(None, table=pl.DataFrame({"label": [1], "score": [[1]]})), "List")
    assert says(refused(None, table=pl.DataFrame(schema=SCHEMA)), "no rows")


def test_a_plain_file_imports_no_other_reader(tmp_path):
    (tmp_path / "d.csv").write_text("label,score\n1,0.5\n")
    script = (
        "import sys; from baserate.reading.cases import *;"
        "read_cases(DataSource(path='d.csv', label='label'), [Columns('score')]);"
        "assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
