import numpy as np
import polars as pl
import pytest

from baserate.core.inputs import DataSource
from baserate.reading.cases import read_cases
from tests.reading.support import SCORE, column_file, refused, says


def entities(values, dtype=None):
    table = pl.DataFrame({"card": pl.Series(values, dtype=dtype)}).with_columns(label=0, score=1)
    with read_cases(DataSource(label="label", entity="card"), SCORE, table) as cases:
        return next(iter(cases.batches)).entity.tolist()


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        (["47", "0", "-3"], pl.String),
        ([" 0047", "0.0", "-3 "], pl.String),
        (["47", "0", "-3"], pl.Categorical),
        ([47, 0, -3], pl.Int16),
        ([47.0, 0.0, -3.0], pl.Float64),
    ],
)
def test_an_entity_has_one_key_whatever_its_type(values, dtype):
    assert entities(values, dtype) == entities([47, 0, -3])


def test_a_key_does_not_depend_on_the_other_rows():
    huge = 2**63 + 5
    alone = [*entities([47]), *entities(["c-1"]), *entities([huge], pl.UInt64)]
    assert entities(["47", "c-1", str(huge)]) == alone
    assert len(set(alone)) == 3


@pytest.mark.parametrize("prefix", ["", "card-"])
def test_keys_of_consecutive_ids_are_well_mixed(prefix):
    keys = np.array(entities([f"{prefix}{n}" for n in range(4000)]), np.uint64)
    assert len(set(keys)) == 4000
    assert np.abs(np.unpackbits(keys.view(np.uint8)).reshape(-1, 64).mean(0) - 0.5).max() < 0.04


@pytest.mark.parametrize("blank", ["", " ", "NULL", "#N/A"])
def test_a_blank_entity_is_refused_at_its_row(tmp_path, blank):
    error = refused(tmp_path, column_file("card", ["a", blank]), entity="card")
    assert says(error, "d.csv:3", '"card"', "data.entity", "Fill it in")


def test_versions_and_strata_are_coded_like_segments():
    table = pl.DataFrame({"model": ["v1", "V1", "v2", "v1"], "queue": [1, 2, None, 2]})
    source = DataSource(label="label", version="model", sampled_by="queue")
    with read_cases(source, SCORE, table.with_columns(label=0, score=1)) as cases:
        batch = next(iter(cases.batches))
    assert [cases.version_names[code] for code in batch.version] == ["v1", "v1", "v2", "v1"]
    assert [cases.stratum_names[code] for code in batch.stratum] == ["1", "2", "(blank)", "2"]
