"""The same inputs give the same bytes, and only a change touches a file."""

import shutil

import pytest

from tests.project import CASES, REPORT_FILES, SCORED, Project, contents, csv, rates, snapshot

TODAY = ("--today", "2026-12-31")
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="{}"/></svg>'
HOSTILE_RC = """
font.family: monospace
font.size: 30
lines.linewidth: 9
axes.facecolor: red
svg.fonttype: none
svg.hashsalt: theirs
text.usetex: True
savefig.bbox: tight
timezone: Asia/Tokyo
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two scenarios, one of stated rates and one of dated cases, built side by side."""
    project = Project.at(tmp_path_factory.mktemp("original"))
    (project.root / ".git").mkdir()  # the history names scenarios from the repository's top
    times = [f"2026-{row // 50 + 1:02}-01T00:30:00Z" for row in range(200)]
    channels = ["web", "app", "Téléphone"] * 66 + ["web"] * 2
    project.write("scenarios/cases.csv", csv(CASES | {"at": times, "channel": channels}))
    dated = SCORED.replace("fraud}", "fraud, time: at, trend: month, segments: [channel]}")
    project.scenario(dated + "costs: {false_alarm: 5, miss: 2000, currency: EUR}", "scored")
    project.scenario(rates("logo: logo.svg", "email: {to: [ann@example.com]}"))
    project.write("scenarios/logo.svg", LOGO.format(4))
    done = project.run("build", *TODAY, environ={"TZ": "UTC", "PYTHONHASHSEED": "1"})
    assert done.stderr == ""
    return project


@pytest.fixture
def copy(original, project):
    shutil.copytree(original.root, project.root, dirs_exist_ok=True)
    return project


def test_the_surroundings_change_no_byte(original, copy):
    shutil.rmtree(copy.out)
    elsewhere = copy.write("elsewhere/matplotlibrc", HOSTILE_RC).parent
    surroundings = {
        "cards": {"TZ": "XXX-14", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "2"},
        "scored": {
            "TZ": "XXX+11",
            "LC_ALL": "tr_TR.UTF-8",
            "LANGUAGE": "tr",
            "PYTHONHASHSEED": "3",
        },
    }
    for name, environ in surroundings.items():
        scenario = copy.root / f"scenarios/{name}.yaml"
        environ |= {"MPLBACKEND": "absent", "POLARS_MAX_THREADS": "3"}
        copy.run("build", scenario, "--out", "../output", *TODAY, cwd=elsewhere, environ=environ)
    ours, theirs = contents(original.out), contents(copy.out)
    assert {f"scored/{name}" for name in REPORT_FILES} < ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []


def test_a_later_rerun_touches_nothing_even_in_a_fresh_clone(copy, program, tmp_path):
    git = program("git")
    for command in (("init",), ("add", "."), ("commit", "-m", "Audits")):
        copy.call(git, *command)
    copy.call(git, "clone", ".", tmp_path / "clone")
    for project in (copy, Project.at(tmp_path / "clone")):
        before = snapshot(project.out)
        assert "Wrote" not in project.run("build", "--today", "2027-06-01").stdout
        assert snapshot(project.out) == before


def test_the_output_holds_no_address_and_no_path(original):
    for name, content in contents(original.out).items():
        assert b"ann@example.com" not in content, name
        assert original.root.name.encode() not in content, name
        assert b"site-packages" not in content, name


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("logo.svg", LOGO.format(5)),
        ("cards.yaml", rates("logo: logo.svg", "words: {alert: [ping, pings]}")),
        ("cards.yaml", rates("logo: logo.svg", "title: Renamed")),
    ],
    ids=["logo", "words", "title"],
)
def test_a_new_look_is_rendered_but_is_no_new_edition(copy, file, text):
    before = contents(copy.out / "cards")
    copy.write(f"scenarios/{file}", text)
    copy.run("build", "scenarios/cards.yaml")
    after = contents(copy.out / "cards")
    assert after.keys() == before.keys()
    assert after["index.html"] != before["index.html"]
    assert after["report.pdf"] != before["report.pdf"]


def test_new_recipients_render_nothing(copy):
    copy.scenario(rates("logo: logo.svg", "email: {to: [bob@example.com]}"))
    assert "Wrote" not in copy.run("build", "scenarios/cards.yaml").stdout


def test_a_missing_or_altered_file_is_restored(original, copy):
    (copy.out / "cards/index.html").unlink()
    copy.write("output/cards/audit.json", "{}")
    assert "report.pdf" not in copy.run("build", "scenarios/cards.yaml").stdout
    assert contents(copy.out) == contents(original.out)


def test_force_renders_what_has_not_changed(original, copy):
    said = copy.run("build", "scenarios/cards.yaml", "--force").stdout
    assert all(name in said for name in REPORT_FILES)
    assert contents(copy.out) == contents(original.out)
