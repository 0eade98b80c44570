"""Every format, packing and column type gives what the plain CSV file gives."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import tarfile
import uuid
import zipfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import feather

from baserate.core.inputs import Columns
from baserate.errors import BaserateError
from baserate.reading.propose.proposal import propose
from baserate.reading.sources import json_lines
from baserate.reading.sources.packing import zstd
from baserate.reading.table import Request, Wanted
from tests.reading.support import read, refused, says

TABLE = pl.DataFrame(
    {"label": [1, 0], "score": [0.4346191900308623, 0.25], "city": ["Zürich", "x"]}
)
EVENING = datetime(2026, 3, 31, 20, tzinfo=UTC)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def written(method):
    getattr(TABLE, method)(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(content, *others):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("export/cases", "README.txt", "__MACOSX/._cases", *others):
            archive.writestr(name, content)
    return buffer.getvalue()


WRITERS = [
    "write_csv",
    "write_ndjson",
    "write_parquet",
    "write_ipc",
    "write_ipc_stream",
    "write_excel",
]


@pytest.mark.parametrize("method", WRITERS)
@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped]
)
def test_any_format_in_any_packing(tmp_path, method, pack):
    result = read(tmp_path, pack(written(method)), segments=("city",))
    assert [result.label, result.score, *result.segments] == list(
        TABLE.to_dict(as_series=False).values()
    )


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, zstd.compress, zipped])
def test_a_packed_file_cut_short_is_refused(tmp_path, pack):
    assert says(refused(tmp_path, pack(written("write_csv"))[:-8]), "cut short")


def tarred():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("cases.csv"))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (written("write_json"), "JSON Lines"),
        (TABLE.to_pandas().to_json(), "JSON Lines"),
        (json.dumps({"cases": TABLE.to_dicts()}, indent=1), "JSON Lines"),
        (gzip.compress(b"X\n\0\0\0\3\0\4\4\1"), "an R data file"),
        (lzma.compress(b"RDX3\nX\n"), "an R data file"),
        (pickle.dumps([1]), "pickle"),
        (written("write_avro"), "Avro"),
        (b"SQLite format 3\0", "SQLite"),
        (b"<html><table>", "web page"),
        (tarred(), "tar archive"),
        (zipped(b"label,score\n", "more.csv"), "several files"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_format_that_is_not_read_is_named(tmp_path, content, name):
    assert says(refused(tmp_path, content), name)


@pytest.mark.parametrize("block_bytes", [30, 1 << 20])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_as_logs_write_them(tmp_path, monkeypatch, block_bytes, encoding):
    monkeypatch.setattr(json_lines, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(json_lines, "_HEAD_LINES", 2)
    lines = [
        "// exported by hand",
        '{"result": {"score": 1}, "other": [1, "a"]}',
        '{"result": null, "other": {"b": 1}}',
        '{"result": {"score": NaN}}',
        "",
        '{"result": {"score": "91%"}, "label": "no"}',
        '{"result": {"score": 1e-300}, "label": true}',
    ]
    nested = {"detectors": (Columns(score="result.score"),)}
    result = read(tmp_path, "\r\n".join(lines).encode(encoding), **nested)
    assert (result.label, result.score) == ([-1, -1, -1, 0, 1], [1, None, None, 0.91, 1e-300])
    cut = "\n".join(lines)[:-3].encode(encoding)
    assert says(refused(tmp_path, cut, **nested), "d.csv:7", "cut short")


def test_a_field_of_a_struct_is_named_with_dots(tmp_path):
    table = TABLE.select("label", result=pl.struct("score"))
    nested = {"detectors": (Columns(score="result.score"),)}
    table.write_parquet(tmp_path / "d.csv")
    for each in (None, table, table.to_arrow()):
        assert read(tmp_path, table=each, **nested).score == TABLE["score"].to_list()


def everywhere(folder, table):
    """The settings under which an Arrow table is read from memory and from each kind of file."""
    yield {"table": table}
    for write in (pq.write_table, feather.write_feather):
        with suppress(pa.ArrowNotImplementedError):
            write(table, folder / "d.csv")
            yield {}


@pytest.mark.parametrize(
    "unused",
    [
        pa.array([EVENING], pa.timestamp("s", "+05:30")),
        pa.array([EVENING], pa.timestamp("us", "Nowhere/Land")),
        pa.array([[EVENING]], pa.list_(pa.timestamp("us", "+05:45"))),
        pa.array([[("a", EVENING)]], pa.map_(pa.string(), pa.timestamp("us", "+05:30"))),
        pa.array([(1, 1, 1)], pa.month_day_nano_interval()),
        pa.array([Decimal("0.7")], pa.decimal256(50, 10)),
        pa.array([[1]], pa.list_view(pa.int8())),
        pa.RunEndEncodedArray.from_arrays([1], [3]),
        pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]),
        pa.array([b"\xff"]),
        pa.array([timedelta(1)]),
        pa.nulls(1),
    ],
    ids=lambda array: str(array.type),
)
def test_an_unused_column_never_matters(tmp_path, capfd, unused):
    for where in everywhere(tmp_path, pa.table({"x": unused, "label": [1], "score": [0.5]})):
        assert read(tmp_path, **where).score == [0.5]
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    "unused", ["INTERVAL 1 DAY", "1::VARIANT", "uuid()", "'10:00:00+02'::TIMETZ"]
)
def test_nor_does_one_that_duckdb_wrote(tmp_path, capfd, unused):
    duckdb.sql(f"SELECT {unused} x, 1 AS label, 0.5 score").write_parquet(str(tmp_path / "d.csv"))
    assert read(tmp_path).score == [0.5]
    assert not capfd.readouterr().err


@pytest.mark.parametrize("unit", ["s", "ns"])
@pytest.mark.parametrize(
    ("zone", "day"),
    [("+05:30", "04-01"), ("-03:30", "03-31"), ("+14:00", "04-01"), ("Asia/Tokyo", "04-01")],
)
def test_a_time_falls_on_the_date_of_its_own_zone(tmp_path, unit, zone, day):
    times = pa.array([EVENING, None], pa.timestamp(unit, zone))
    table = TABLE.to_arrow().append_column("at", times)
    in_pandas = [table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype)]
    for where in (*({"table": each} for each in in_pandas), *everywhere(tmp_path, table)):
        assert read(tmp_path, time="at", **where).dates == [f"2026-{day}", None]


def test_times_of_several_zones_in_one_list_keep_each_its_own():
    times = [EVENING, EVENING.astimezone(timezone(timedelta(hours=9)))]
    columns = {**TABLE.to_dict(), "at": times}
    for table in (columns, pd.DataFrame(columns)):
        assert read(None, table=table, time="at").dates == ["2026-03-31", "2026-04-01"]


@pytest.mark.parametrize("frequency", ["D", "h", "W", "W-WED", "M", "Q", "Q-MAR", "Y", "Y-JUN"])
def test_pandas_periods_and_intervals(tmp_path, frequency):
    periods = pd.period_range("2026-02-11", periods=2, freq=frequency)
    bands = pd.arrays.IntervalArray.from_breaks([0, 0.5, 2], closed="left")
    table = TABLE.to_pandas().assign(at=periods, band=bands)
    for where in (*everywhere(tmp_path, pa.table(table)), {"table": table}):
        result = read(tmp_path, time="at", segments=("band",), **where)
        assert result.dates == [str(start.date()) for start in periods.start_time]
        assert result.segments == [["[0.0, 0.5)", "[0.5, 2.0)"]]


def test_bands_made_by_cut(tmp_path):
    table = TABLE.to_pandas().assign(band=pd.cut([1, 9], [0, 2]))
    for where in (*everywhere(tmp_path, pa.table(table)), {"table": table}):
        assert read(tmp_path, segments=("band",), **where).segments == [["(0, 2]", "(blank)"]]


@pytest.mark.parametrize(
    "scores",
    [
        pa.array(np.array([0.1], np.float16)),
        pa.array([Decimal("0.1")], pa.decimal256(50, 10)),
        pa.array([0.1]).dictionary_encode(),
        pa.RunEndEncodedArray.from_arrays([1], [0.1]),
        pa.array([b"0.1"]),
    ],
    ids=lambda array: str(array.type),
)
def test_a_score_keeps_its_decimal_value(tmp_path, scores):
    for where in everywhere(tmp_path, pa.table({"label": [1], "score": scores})):
        assert read(tmp_path, **where).score == [0.1]


def test_uuids_are_their_usual_text(tmp_path):
    key = uuid.UUID(int=2**127 + 5)
    table = pa.table({"label": [1], "score": [1], "key": pa.array([key.bytes], pa.uuid())})
    for where in everywhere(tmp_path, table):
        assert read(tmp_path, segments=("key",), **where).segments == [[str(key)]]


def reads_or_explains(folder, content):
    with suppress(BaserateError):
        result = read(folder, content)
        assert len(result.label) == len(result.score)
    with suppress(BaserateError):
        assert propose(folder / "d.csv").columns is not None


PIECES = [
    *[
        '{"label":',
        '"score":',
        "label,score\n",
        "label",
        "Total",
        "null",
        "NaN",
        "0.5",
        "1",
        "\\ud800",
    ],
    *'{}[]",;:.\t\r\n\n \0é\\',
]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25))
def test_any_text_is_read_or_explained(tmp_path_factory, pieces):
    reads_or_explains(tmp_path_factory.mktemp("text"), "".join(pieces))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["", "a", "^a$", "*"]), inner)
    ),
    max_leaves=4,
)


@settings(seeded, max_examples=80)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(["label", "score", "*", "a.a", "a"]), VALUES), max_size=4
    )
)
def test_any_json_lines_are_read_or_explained(tmp_path_factory, records):
    reads_or_explains(tmp_path_factory.mktemp("json"), "\n".join(map(json.dumps, records)))


@settings(seeded, max_examples=60)
@given(st.sampled_from(WRITERS), st.floats(0, 1))
def test_any_file_cut_short_is_read_or_explained(tmp_path_factory, method, share):
    content = written(method)
    reads_or_explains(tmp_path_factory.mktemp("cut"), content[: int(share * len(content))])


def test_nor_one_that_only_polars_or_numpy_has(tmp_path, capfd):
    TABLE.with_columns(x=pl.lit(1, pl.Int128)).write_parquet(tmp_path / "d.csv")
    assert read(tmp_path).label == read(None, table=TABLE.to_pandas().assign(x=1j)).label == [1, 0]
    assert not capfd.readouterr().err


def test_a_rule_that_first_fires_late_in_a_log_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "_HEAD_LINES", 2)
    (tmp_path / "d.jsonl").write_text('{"R1": 1}\n' * 5 + '{"R2": 1}\n')
    request = Request([Wanted("R*", ("detectors", 0, "rules"), "category", many=True)], 10)
    (chunk,) = json_lines.open_json_lines(tmp_path / "d.jsonl", "d.jsonl", request, None).chunks()
    assert list(chunk.columns) == ["R1", "R2"]
