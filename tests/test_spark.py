"""On two real executors, the audit is the one that a single machine gives."""

import hashlib
import json
import sys

import numpy as np
import polars as pl
import pytest

import baserate
from baserate.errors import BaserateError
from tests.postgres import free_port
from tests.tally.tables import MODEL, RIVAL, close, leaves

pytestmark = [
    pytest.mark.xdist_group("spark"),  # one cluster for all
    pytest.mark.filterwarnings("ignore::ResourceWarning"),  # pyspark's own sockets
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.filterwarnings("ignore:::pyspark"),
]
ROWS, PARTITIONS = 150_000, 3
COSTS = {"false_alarm": 5, "miss": "amount"}


def payments():
    """In an order that shows each partition other values first, and repeats ids across them."""
    random = np.random.default_rng(0)
    label = random.random(ROWS) < 0.004

    def scores(power):
        return 1 / (1 + np.exp(4 - power * label - random.normal(size=ROWS)))

    table = pl.DataFrame(
        {
            "id": [f"T{number}" for number in range(ROWS)],
            "label": label,
            "score": scores(3.5),
            "rival": scores(3).astype(np.float32),
            "amount": random.lognormal(3, 1, ROWS).round(2),
            "region": random.choice(["north", "North ", "south", "west"], ROWS),
            "card": random.integers(0, 30_000, ROWS),
            "day": np.datetime64("2026-01-01") + random.integers(0, 180, ROWS),
            "rule": random.choice(["", "A", "B", "A;C"], ROWS, p=[0.97, 0.01, 0.01, 0.01]),
            "n": random.integers(0, 4, ROWS),
        }
    )
    table = table.with_columns(
        rule=pl.when("label", pl.col("score") > 0.4).then(pl.lit("D")).otherwise("rule"),
        version=pl.when(pl.col("day").dt.month() > 2).then(pl.lit("v2")).otherwise(pl.lit("v1")),
    ).sort("region", descending=True)
    # Misses are known only from the list of positives.
    table = table.with_columns(
        label=pl.when(~pl.col("label") | (pl.col("score") > 0.3)).then("label")
    )
    return pl.concat([table, table.head(900).with_columns(label=None)])


@pytest.fixture(scope="module")
def spark(program, tmp_path_factory):
    program("java")
    from tests.spark import spark_cluster

    settings = {
        "spark.driver.maxResultSize": "2m",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": free_port(),
    }
    with spark_cluster(tmp_path_factory.mktemp("spark"), 600, settings) as session:
        yield session


@pytest.fixture(scope="module")
def tables(spark, tmp_path_factory):
    folder, here = tmp_path_factory.mktemp("payments"), payments()
    for at, part in enumerate(here.iter_slices(len(here) // PARTITIONS + 1)):
        part.write_parquet(folder / f"{at}.parquet")
    spark.conf.set("spark.sql.files.minPartitionNum", 2 * PARTITIONS)
    there = spark.read.parquet(str(folder))
    there.createOrReplaceGlobalTempView("payments")
    return here, there


def scenario(*detectors, keys=None, **data):
    source = {"label": "label", "unlabelled": "negative", **data}
    return {"data": source, "detectors": list(detectors or [MODEL]), **(keys or {})}


def assert_same(stated, here, there):
    expected = baserate.audit(stated, here)
    assert leaves(baserate.audit(stated, there).to_dict()) == close(leaves(expected.to_dict()))
    return expected


def refused(stated, table):
    with pytest.raises(BaserateError) as caught:
        baserate.audit(stated, table)
    return str(caught.value)


def test_the_driver_may_not_collect_the_table(tables):
    with pytest.raises(Exception, match="maxResultSize"):
        tables[1].collect()


def test_the_whole_audit_with_repeated_ids_entities_and_a_late_list(tables, tmp_path):
    here, there = tables
    late = here.head(ROWS).filter(pl.col("label").fill_null(True), pl.col("score") < 0.5)
    wait = pl.duration(days=pl.col("card") % 20)
    late.select("id", reported=pl.col("day") + wait).write_csv(tmp_path / "late.csv")
    stated = scenario(
        MODEL,
        RIVAL,
        keys={"costs": COSTS},
        id="id",
        positives={"path": str(tmp_path / "late.csv"), "date": "reported"},
        entity="card",
        amount="amount",
        time="day",
        trend="month",
        segments=["region"],
        version="version",
    )
    found = assert_same(stated, here, there).to_dict()
    assert 900 in leaves(found).values()


def test_entities_as_the_unit_under_a_set_of_rules(tables):
    stated = scenario({"rule": "rule"}, MODEL, entity="card", unit="entity", segments=["region"])
    assert_same(stated, *tables)


def test_counts_where_and_results_merged_in_stages(tables, monkeypatch):
    monkeypatch.setattr("baserate.reading.engines.executors.MERGED_AT_ONCE", 2)
    assert_same(scenario(count="n", where={"region": ["north", "west"]}), *tables)


def test_a_query_by_the_masters_url(spark, tables, monkeypatch):
    monkeypatch.setenv("BASERATE_DATABASE_LAKE", spark.conf.get("spark.master"))
    query = "SELECT label, named_struct('score', score) AS result FROM global_temp.payments"
    nested = scenario({**MODEL, "score": "result.score"}, query=query, database="lake")
    found, expected = baserate.audit(nested), baserate.audit(scenario(), tables[0])
    assert found.detectors[0].precision == close(expected.detectors[0].precision)
    assert found.query == (hashlib.sha256(query.encode()).hexdigest(), len(tables[0]))

    missing = scenario(query="SELECT * FROM nowhere", database="lake")
    assert "Spark failed: [TABLE_OR_VIEW_NOT_FOUND]" in refused(missing, None)
    endless = "SELECT true label, sum(sin(id)) score FROM range(1000000000000000)"
    assert "timeout of 1 s" in refused(scenario(query=endless, database="lake", timeout=1), None)


def test_the_command_through_spark_connect(spark, tables, project):
    port = spark.conf.get("spark.connect.grpc.binding.port")
    project.environ["BASERATE_DATABASE_LAKE"] = f"sc://127.0.0.1:{port}"
    stated = scenario(id="id", query="SELECT * FROM global_temp.payments", database="lake")
    file = project.out.parent / "lake.yaml"
    file.write_text(json.dumps(stated))
    project.call(
        sys.executable, "-m", "baserate", "build", file, "--out", project.out, "--format", "json"
    )
    found = json.loads((project.out / "lake" / "audit.json").read_text())
    expected = baserate.audit(scenario(id="id"), tables[0]).to_dict()
    assert leaves(found["detectors"]) == close(leaves(expected["detectors"]))


def test_what_cannot_be_right_is_refused_with_its_place(spark):
    def table(*rows):
        values = " UNION ALL ".join(f"SELECT 1 id, true label, {row}" for row in rows)
        return spark.sql(values)

    assert 'partition 1:1: column "score" holds "high"' in refused(
        scenario(), table("'0.5' score", "'high' score")
    )
    assert "decimal point in some rows" in refused(scenario(), table("'0.5' score", "'0,5' score"))
    assert "has the day first" in refused(
        scenario(time="day"), table("0.5 score, '13/01/2026' day", "0.5 score, '01/13/2026' day")
    )
    differing = table("0.5 score", "0.6 score")
    assert "partition 1:1: this row has the same" in refused(scenario(id="id"), differing)
    assert "no order" in refused(scenario(id="id", duplicates="last"), differing)
    assert "collect_set" in refused(scenario({"rule": "score"}, id="id"), differing)
    assert "no rows" in refused(scenario(), differing.limit(0))
    assert 'no column "amount"' in refused(scenario(amount="amount"), differing)


def test_a_total_under_any_name_is_found_across_partitions(spark):
    rows = "('a',1,7), ('a',0,403), ('b',1,24), ('b',0,99), ('Acme',1,31), ('Acme',0,502)"
    table = spark.sql(f"SELECT *, label score FROM VALUES {rows} t(shop, label, n)")
    assert '"Acme"' in refused(scenario(count="n"), table.repartition(3))


def test_a_missing_extra_gives_its_install_line(monkeypatch):
    monkeypatch.setenv("BASERATE_DATABASE_LAKE", "sc://127.0.0.1:15002")
    monkeypatch.setattr("baserate.reading.cases.find_spec", lambda name: None)
    stated = scenario(query="SELECT 1", database="lake")
    assert 'pip install "baserate[spark]"' in refused(stated, None)
