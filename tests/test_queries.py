"""`data.query`, on DuckDB and on a real PostgreSQL server, and `data.where`."""

import hashlib
import socket
import sys
import threading
import traceback
from contextlib import chdir, contextmanager, suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import baserate
from baserate.reading.sources import queries
from baserate.values.sql import parse_query
from tests.postgres import PASSWORD, free_port, initdb_paths, postgres_server
from tests.project import contents

DETECTORS = [{"score": "score", "threshold": 0.7}]
CASES = pl.DataFrame(
    {
        "id": range(200),
        "label": [row % 10 == 0 for row in range(200)],
        "score": [row * 7 % 100 / 100 for row in range(200)],
        "country": ["DE", "at ", "FR", None, "FR"] * 40,
    }
)
MANY = "SELECT n % 10 = 0 AS label, n % 100 / 100.0 AS score FROM generate_series(1, 300000) n"


def audit(table=None, **data):
    return baserate.audit({"data": {"label": "label", **data}, "detectors": DETECTORS}, table)


def refused(table=None, **data):
    """All that a traceback would show."""
    with pytest.raises(baserate.BaserateError) as caught:
        audit(table, **data)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def scenario(query, more=""):
    return f"data:\n  label: label\n{more}  query: |\n    {query}\ndetectors: {DETECTORS}\n"


@pytest.fixture
def here(tmp_path):
    CASES.write_csv(tmp_path / "cases.csv")
    with chdir(tmp_path):
        yield tmp_path


@pytest.fixture(scope="module")
def server(program):
    with postgres_server(program("initdb", *initdb_paths())) as started:
        started.run(
            "CREATE TABLE cases AS SELECT n AS id, n % 10 = 0 AS label, "
            "n * 7 % 100 / 100.0 AS score FROM generate_series(0, 199) n"
        )
        started.run("CREATE SEQUENCE numbers")
        started.run(
            "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM cases; SELECT 1' LANGUAGE sql"
        )
        yield started


@pytest.fixture
def postgres(server, monkeypatch):
    monkeypatch.setenv("BASERATE_DATABASE_RISK", server.url())
    return server


def test_duckdb_reads_the_files_beside_the_scenario(here):
    (here / "elsewhere").mkdir()
    CASES.drop("label").write_csv(here / "elsewhere/cases.csv")
    CASES.filter("label").select("id").write_parquet(here / "elsewhere/fraud.parquet")
    CASES.head(5).write_csv(here / "cases.csv")
    query = "SELECT score, f.id IS NOT NULL AS label FROM 'cases.csv' "
    query += "LEFT JOIN 'fraud.parquet' f USING (id)"
    (here / "elsewhere/a.yaml").write_text(scenario(f"{query}; -- that's all"))
    found = baserate.audit("elsewhere/a.yaml")
    assert found.to_dict()["detectors"] == audit(CASES).to_dict()["detectors"]
    page = baserate.to_html(found)
    assert hashlib.sha256(query.encode()).hexdigest() in page and "Query, 200 rows" in page
    assert "fraud.parquet" not in page


def test_a_querys_rows_pass_the_same_checks_and_can_be_read_again(here, monkeypatch):
    monkeypatch.setattr(queries, "IN_MEMORY_BYTES", 100)
    twice = "FROM 'cases.csv' UNION ALL FROM 'cases.csv'"
    assert audit(query=twice, id="id").to_dict()["rows"]["duplicates"] == 200
    assert "query:2" in refused(query="FROM (VALUES (1, '0.5'), (0, 'x')) t(label, score)")
    assert "no rows" in refused(query="FROM 'cases.csv' WHERE false")
    assert 'no column "label"' in refused(query="SELECT 1 AS score")
    assert "scores" in refused(query="SELECT scores FROM 'cases.csv'")


@pytest.mark.parametrize(
    "query",
    [
        "COPY (FROM 'cases.csv') TO 'written.csv'",
        "WITH a AS (COPY (SELECT 1) TO 'written.csv') SELECT 1",
        "SELECT 1; COPY (SELECT 1) TO 'written.csv'",
        "SELECT 'a\\'; COPY (SELECT 1) TO 'written.csv'; --'",
        "SELECT * FROM query('WITH a AS (COPY (SELECT 1) TO ''written.csv'') SELECT 1')",
        "SELECT * FROM \"query\"('WITH a AS (COPY (SELECT 1) TO ''written.csv'') SELECT 1')",
        "/* SELECT */ DELETE FROM cases",
        "WITH gone AS (DELETE FROM cases RETURNING *) SELECT * FROM gone",
        "WITH a AS (SELECT 1) UPDATE cases SET label = true",
        "SELECT * INTO other FROM cases",
        "ATTACH 'written.db'",
    ],
)
def test_a_query_cannot_write(here, query):
    assert "SELECT" in refused(query=query)
    assert list(contents(here)) == ["cases.csv"]


@pytest.mark.parametrize(
    "query",
    ["SELECT 'a; DELETE' AS \"into\"", "(SELECT max(update), last_update FROM t)", "SELECT $$;$$"],
)
def test_words_that_only_look_like_writing_pass(query):
    assert parse_query(f"{query} ;\n/* end */") == query


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["SELECT ", "--", "/*", "*/", "$a$", *"'\"`\\;$(\n"]) | st.text()))
def test_any_text_is_a_query_or_a_mistake(pieces):
    with suppress(ValueError):
        assert parse_query("".join(pieces)) in "".join(pieces)


def test_a_long_query_is_stopped():
    endless = "SELECT 1 AS label, sum(hash(range)) AS score FROM range(10000000000000)"
    assert "timeout of 1 s" in refused(query=endless, timeout="1 second")


def test_what_is_missing_is_named(monkeypatch):
    assert "BASERATE_DATABASE_EU_RISK is not set" in refused(query="SELECT 1", database="eu-risk")
    assert "path or query" in refused(query="SELECT 1", path="a.csv")
    assert "needs query" in refused(path="a.csv", database="risk")
    assert "never" in refused(query="SELECT 1", database="postgresql://a:hunter2@127.0.0.1/b")
    monkeypatch.setenv("BASERATE_DATABASE_RISK", "nosuchdriver://a:hunter2@127.0.0.1/b")
    assert "dbc install nosuchdriver" in refused(query="SELECT 1", database="risk")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert 'pip install "baserate[sql]"' in refused(query="SELECT 1")


def test_postgres_gives_what_the_file_gives_and_is_asked_once(postgres):
    query = (
        "SELECT *, '03/04/2026'::text AS day, gen_random_uuid() AS key, now() AS at, "
        "'1 day'::interval AS i, ARRAY[1] AS a, '{}'::jsonb AS j, point(1, 1) AS p "
        "FROM cases AS asked_once; -- done"
    )
    found = audit(query=query, database="risk", id="key").to_dict()
    assert found["detectors"] == audit(CASES).to_dict()["detectors"]
    # Dates like these make the reader start over, to look for one that tells their order.
    assert "date_order" in refused(query=query, database="risk", time="day")
    assert postgres.log.read_text().count("asked_once") == 2


def test_real_scores_keep_their_decimal_value(postgres):
    found = audit(query="SELECT label, score::real FROM cases", database="risk").to_dict()
    assert found["detectors"][0]["counts"] == audit(CASES).to_dict()["detectors"][0]["counts"]


@pytest.mark.parametrize("call", ["wipe()", "nextval('numbers')"])
def test_postgres_itself_refuses_what_the_words_do_not_show(postgres, call):
    assert "read-only" in refused(query=f"SELECT true AS label, {call} AS score", database="risk")
    assert postgres.run("SELECT count(*) FROM cases") == [(200,)]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://risk:hunter2@127.0.0.1:{port}/postgres",
        "postgresql+psycopg2://risk:hunter2@127.0.0.1:{closed}/postgres",
        "postgresql://risk:hunter2%zz@127.0.0.1:{port}/postgres",
        "postgresql://risk:a@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://risk:hunter2/a@127.0.0.1:{port}/postgres",
        "postgresql://risk:a hunter2@127.0.0.1:{port}/postgres",
        "postgresql://127.0.0.1:{port}/postgres?password=a&hunter2",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_failed_login_never_shows_the_password(server, monkeypatch, capfd, url):
    monkeypatch.setenv("BASERATE_DATABASE_RISK", url.format(port=server.port, closed=free_port()))
    assert "URL" in refused(query="SELECT 1", database="risk")
    assert "hunter2" not in str(capfd.readouterr())


@contextmanager
def failing_link(server, after, *, hangs):
    """A port that relays to the server, until so many bytes have come back."""
    sockets = [listener := socket.create_server(("127.0.0.1", 0))]

    def pump(source, sink, limit):
        with suppress(OSError):
            while limit > 0 and (data := source.recv(min(limit, 65536))):
                sink.sendall(data)
                limit -= len(data)
            if not hangs:
                sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                sockets.extend([near, far := socket.create_connection(("127.0.0.1", server.port))])
                for ends in ((near, far, sys.maxsize), (far, near, after)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield listener.getsockname()[1]
    finally:
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


@pytest.mark.parametrize("hangs", [False, True])
def test_a_link_that_drops_or_hangs_fails_the_run_and_keeps_the_last_report(server, project, hangs):
    project.scenario(scenario(MANY, "  database: risk\n"))
    project.environ["BASERATE_DATABASE_RISK"] = server.url()
    built = project.run("build", "--format", "html,json")
    before = project.figures()
    assert project.figures()["rows"]["read"] == 300_000
    published = b"".join(path.read_bytes() for path in project.out.rglob("*") if path.is_file())
    assert b"hunter2" not in published and b"127.0.0.1" not in published

    project.scenario(scenario(MANY, "  database: risk\n" + "  timeout: 2 s\n" * hangs))
    with failing_link(server, 2_000_000, hangs=hangs) as port:
        project.environ["BASERATE_DATABASE_RISK"] = server.url(port=port)
        failed = project.run("build", "--format", "html,json", status=1)
    assert ("timeout" if hangs else "the query failed") in failed.stderr
    assert PASSWORD[:7] not in built.stdout + built.stderr + failed.stdout + failed.stderr
    assert project.figures() == before
    assert (project.out / "cards/index.html").exists()


def test_an_error_after_many_rows_fails_the_run(postgres):
    late = MANY.replace("/ 100.0", "/ (300000 - n)::float")
    assert "division by zero" in refused(query=late, database="risk")


def test_a_timeout_also_stops_the_servers_work(postgres):
    slow = "SELECT true AS label, 1 AS score FROM pg_sleep(600)"
    assert "timeout" in refused(query=slow, database="risk", timeout=1)
    assert postgres.run("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == [
        (0,)
    ]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"Country": ["de", "AT", "CH"]}, pl.col("country").is_in(["DE", "at "])),
        ({"country": "(blank)"}, pl.col("country").is_null()),
        ({"country": "DE", "label": ["yes", 0]}, pl.col("country") == "DE"),
    ],
)
def test_where_serves_every_source(here, where, rows):
    expected = audit(CASES.filter(rows)).to_dict()
    CASES.write_excel(here / "cases.xlsx")
    for source in ({"path": "cases.csv"}, {"path": "cases.xlsx"}, {"query": "FROM 'cases.csv'"}):
        assert audit(**source, where=where).to_dict() == expected
    assert audit(CASES, where=where).to_dict() == expected


def test_where_is_said_on_page_one_and_its_typos_are_refused():
    table = CASES.rename({"country": "Sales-Region"})
    page = baserate.to_html(audit(table, where={"Sales-Region": ["DE", "AT"]}))
    assert "“Sales-Region” is “DE” or “AT”" in page
    typo = refused(CASES, where={"country": "FRA"})
    assert 'Did you mean "FR"' in typo and typo.count("where") == 1
    assert "together" in refused(CASES, where={"country": "DE", "id": 1})
    assert 'no column "land"' in refused(CASES, where={"land": "DE"})
    assert "{country: [DE, AT]}" in refused(CASES, where="country = 'DE'")


def test_rows_left_out_by_where_may_be_totals_or_faulty():
    table = {"shop": ["a", "a", "Total", "Total"], "label": [1, 0] * 2, "score": [1, 0, "x", 0]}
    table["n"] = [5, 50] * 2
    assert audit(table, count="n", where={"shop": "a"}).population == 55


def test_where_picks_from_the_list_and_other_regions_ids_are_not_unmatched(here):
    (here / "list.csv").write_text("id,reason\n0,10.4\n5,13.1\n1,10.4\n999,10.4\n10,10.4\n")
    listed = {"path": "list.csv", "where": {"reason": [10.4, 10.5]}}
    found = audit(CASES, label=None, id="id", positives=listed, where={"country": "DE"}).to_dict()
    assert (found["base_rate"], found["rows"]["unmatched_ids"]) == (2 / 40, 1)
