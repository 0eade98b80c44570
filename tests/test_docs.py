"""The manual's commands run, its scenarios load and its links lead somewhere."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import baserate
from baserate.publish.digest import digest
from baserate.scenario.load import load
from baserate.scenario.schema import json_schema

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run_commands(project, block):
    lines = [shlex.split(line, comments=True) for line in block.splitlines()]
    return [project.run(*words[1:]) for words in lines if words[0] == "baserate"]


def test_the_readme_leads_to_a_report(project):
    assert [done for block in blocks("README.md", "sh") for done in run_commands(project, block)]
    assert (project.out / "my-detector" / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_first_report_can_be_followed(project):
    shutil.copytree(ROOT / "scenarios" / "data", project.root / "data")
    start, finish = blocks("docs/first-report.md", "sh")
    run_commands(project, start)
    project.write("scenarios/synthetic-payments.yaml", *blocks("docs/first-report.md", "yaml"))
    run_commands(project, finish)
    assert "frauds came to light" in (project.out / "synthetic-payments/index.html").read_text(
        "utf-8"
    )
    assert b"application/pdf" in (project.root / "scenarios/synthetic-payments.eml").read_bytes()


def test_the_explain_example_runs(project):
    (done,) = run_commands(project, *blocks("docs/commands.md", "sh"))
    assert "9 have the condition" in done.stdout


def test_the_python_example_runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert (tmp_path / "northpay.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=page.name)
        for page in PAGES
        for text in blocks(page, "yaml")
        if re.search(r"^(data|detectors):", text, re.MULTILINE)
    ],
)
def test_every_scenario_loads(text, tmp_path):
    (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
    assert load(tmp_path / "example.yaml").scenario.detectors


def test_the_reference_lists_only_keys_that_exist():
    schema = json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    page = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    listed = set(re.findall(r"`(\w+)`", first_cells))
    assert listed
    assert listed <= keys


def test_every_key_of_audit_json_is_documented():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    keys = baserate.audit(ROOT / "scenarios/northpay.yaml").to_dict()
    assert [key for key in keys if not re.search(rf"`{key}\b", page)] == []


def test_the_warehouse_recipe_gives_the_same_audit(tmp_path):
    is_fraud = pl.col("review").eq_missing("fraud")
    rows = pl.read_csv(ROOT / "scenarios/data/synthetic-payments.csv.gz").select(
        "score", "channel", day="date", is_fraud=is_fraud, amount=pl.when(is_fraud).then("amount")
    )
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE scored ({', '.join(rows.columns)})")
        database.executemany("INSERT INTO scored VALUES (?, ?, ?, ?, ?)", rows.iter_rows())
        result = database.execute(*blocks("docs/databases.md", "sql"))
        names = [column[0] for column in result.description]
        grouped = pl.DataFrame(result.fetchall(), names, orient="row", infer_schema_length=None)
    (scenario,) = (text for text in blocks("docs/databases.md", "yaml") if "count: n" in text)
    (tmp_path / "grouped.yaml").write_text(scenario, encoding="utf-8")
    (tmp_path / "rows.yaml").write_text(scenario.replace("  count: n\n", ""), encoding="utf-8")
    assert len(grouped) < len(rows)
    audits = (
        baserate.audit(tmp_path / "grouped.yaml", grouped),
        baserate.audit(tmp_path / "rows.yaml", rows),
    )
    assert digest(audits[0].to_dict()) == digest(audits[1].to_dict())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            unpunctuated = [re.sub(r"[^\w -]", "", heading) for heading in headings]  # as on GitHub
            assert anchor in [heading.lower().replace(" ", "-") for heading in unpunctuated]
