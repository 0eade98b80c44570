"""The job script in docs/scheduling.md, run as a scheduler would: each time in a fresh clone."""

import json
import re
import sys
from os import pathsep
from pathlib import Path

import pytest

from tests.project import counts, follow_links

RECIPES = (Path(__file__).parents[1] / "docs/scheduling.md").read_text("utf-8")
SETTINGS = ("limits: {min_precision: 50%}", "email: {to: [ann@example.com]}")


def recipe(language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", RECIPES, re.DOTALL)
    (block,) = (block for block in blocks if holding in block)
    return block


@pytest.fixture
def origin(project, program, tmp_path):
    """A bare repository, of which the project is a clone with `baserate` on its PATH."""
    git, origin = program("git"), tmp_path / "origin.git"
    project.environ["PATH"] = f"{Path(sys.executable).parent}{pathsep}{project.environ['PATH']}"
    project.call(git, "init", "--bare", origin)
    project.call(git, "clone", origin, ".")
    return origin


def test_three_editions_reach_the_inbox_and_the_docs_site(project, smtp, program, origin, tmp_path):
    git, sh = program("git"), program("sh")
    project.write("audit.sh", recipe("sh", "#!/bin/sh").replace("out=output", "out=docs/audits"))
    project.write("mkdocs.yml", "site_name: Risk\n" + recipe("yaml", "nav:"))
    project.write("docs/index.md", "# Risk\n")

    def run_job(name, status):
        clone = tmp_path / name
        project.call(git, "clone", origin, clone)
        project.call(sh, clone / "audit.sh", status=status)
        project.call(git, "pull")
        return project.call(git, "rev-parse", "HEAD").stdout

    months = {"2026-09-30": (210, 0), "2026-10-31": (1260, 3), "2026-11-30": (400, 0)}
    for month, (false_positives, status) in months.items():
        project.scenario(counts(f"as_of: {month}", *SETTINGS, false_positives=false_positives))
        for command in (("add", "."), ("commit", "-m", month), ("push", "-u", "origin", "HEAD")):
            project.call(git, *command)
        head = run_job(month, status)
    assert run_job("with no news", 0) == head
    assert ["breached" in mail.message["Subject"] for mail in smtp.inbox] == [False, True, False]

    project.call(sys.executable, "-m", "mkdocs", "build", "--strict")
    reached = follow_links(project.root / "site/index.html")
    figures = [json.loads(file.read_bytes()) for file in reached if file.suffix == ".json"]
    assert sorted(edition["as_of"] for edition in figures) == list(months)
    mailed = {next(mail.message.iter_attachments()).get_content() for mail in smtp.inbox}
    assert {file.read_bytes() for file in reached if file.suffix == ".pdf"} == mailed


def test_the_job_finishes_what_an_interrupted_run_left(project, smtp, program, origin):
    git = program("git")
    project.write("audit.sh", recipe("sh", "#!/bin/sh"))
    for month in ("2026-09-30", "2026-10-31"):
        project.scenario(counts(f"as_of: {month}", SETTINGS[1]))
        for command in (("add", "."), ("commit", "-m", month), ("push", "-u", "origin", "HEAD")):
            project.call(git, *command)
        project.run("build")  # and then the machine stopped, before the commit
    project.call(program("sh"), "audit.sh")
    pushed = project.call(git, "-C", origin, "show", "HEAD:output/cards/audit.json").stdout
    assert (json.loads(pushed)["as_of"], len(smtp.inbox)) == ("2026-10-31", 1)
