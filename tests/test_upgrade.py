"""What an earlier release stored opens whole, and an upgrade alone is no news.

Each folder of tests/releases was written by that release, from made-up figures and with a one-line
report template to keep it small. Never write to one. Each scenario has two editions, both sent,
except two of 0.2.0: `alerts` has failed since its first, and `loans` has never been built.
"""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import baserate
from baserate.core.inputs import Costs
from baserate.publish.figures import figures_of, same_edition
from baserate.publish.mail.record import read_record
from baserate.publish.site.history import read_history
from tests.project import contents, follow_links, text_of

RELEASE = Path(__file__).parent / "releases/0.1.0"
RELEASE_2 = RELEASE.with_name("0.2.0")
SLUGS = ("counts", "payments", "rates")
TODAY = ("--today", "2026-12-15")


@pytest.fixture
def site(project):
    shutil.copytree(RELEASE, project.root, dirs_exist_ok=True)
    (project.root / ".git").mkdir()
    return project


@pytest.fixture
def site_2(project):
    shutil.copytree(RELEASE_2, project.root, dirs_exist_ok=True)
    (project.root / ".git").mkdir()
    return project


def edit(site, name, old, new):
    text = (site.root / "scenarios" / name).read_text()
    assert old in text
    site.write(f"scenarios/{name}", text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("release", "slug", "made", "readers"),
    [
        (RELEASE, "counts", 2, 1),
        (RELEASE, "payments", 2, 2),
        (RELEASE, "rates", 2, 2),
        (RELEASE_2, "alerts", 1, 1),
        (RELEASE_2, "regions", 2, 2),
        (RELEASE_2, "rules", 2, 2),
    ],
)
def test_the_history_and_the_mail_record_open_whole(release, slug, made, readers):
    history = read_history(release / "output" / slug)
    editions = {edition.name: edition for edition in (history.current, *history.earlier)}
    assert [len(edition.files) for edition in editions.values()] == [3] * made
    record = read_record(release / f"scenarios/{slug}.sent.json").mailings
    assert len(record) == readers
    assert all(had.figures == editions[had.edition].figures for had in record.values())


def test_an_upgrade_alone_makes_no_edition_and_mails_nobody(site, smtp):
    names = {slug: [edition["name"] for edition in site.editions(slug)] for slug in SLUGS}
    archived = {name: text for name, text in contents(site.out).items() if "/2026-" in name}
    site.run("send", *TODAY, status=3)
    assert "Wrote" not in site.run("send", *TODAY, status=3).stdout
    assert smtp.inbox == []
    for slug in SLUGS:
        assert [edition["name"] for edition in site.editions(slug)] == names[slug]
        assert site.figures(slug)["settings_changed"] == []
    assert site.figures("rates")["change"]["before"]["sensitivity"] == 0.95
    assert archived.items() < contents(site.out).items()
    assert {site.out / name for name in archived} < follow_links(site.out / "index.html")


def test_reports_that_are_not_built_again_stay_on_the_index(site):
    site.build("scenarios/rates.yaml", *TODAY)
    index = (site.out / "index.html").read_text("utf-8")
    assert "80% of frauds are caught, against a minimum of 95%" in index
    assert "Test counts" in index


@pytest.mark.parametrize(
    ("name", "old", "new", "settings"),
    [
        ("counts.yaml", "96700", "96701", []),
        ("rates.yaml", "miss: 2000", "miss: 2100", ["costs"]),
        ("rates.yaml", "1,000,000", "2,000,000", []),
        ("payments.csv", "2026-08-01,1,", "2026-09-01,1,", []),
    ],
    ids=["a count", "a cost", "the population", "a date alone"],
)
def test_a_change_that_comes_with_the_upgrade_is_an_edition(site, name, old, new, settings):
    edit(site, name, old, new)
    slug = Path(name).stem
    site.build(f"scenarios/{slug}.yaml", *TODAY, status=3 * (slug == "payments"))
    assert (len(site.editions(slug)), site.figures(slug)["settings_changed"]) == (3, settings)


def test_a_new_field_is_a_new_setting_only_once_it_is_set():
    @dataclass(frozen=True)
    class LaterCosts(Costs):
        postage: float = 0.0

    audit = baserate.audit(RELEASE / "scenarios/rates.yaml")
    stored = json.loads((RELEASE / "output/rates/baserate-history.json").read_bytes())
    for postage in (0.0, 1.0):
        costs = LaterCosts(**vars(audit.scenario.costs), postage=postage)
        later = figures_of(replace(audit, scenario=replace(audit.scenario, costs=costs)))
        assert same_edition(stored["editions"][0]["figures"], later) == (not postage)


def test_an_upgrade_from_0_2_0_is_no_news_and_remembers_what_was_failing(site_2, smtp):
    def editions():
        return [[e["name"] for e in site_2.editions(s)] for s in ("alerts", "regions", "rules")]

    before = editions()
    site_2.run("send", *TODAY, status=1)
    assert (editions(), smtp.inbox) == (before, [])
    index = text_of((site_2.out / "index.html").read_text("utf-8"))
    assert index.count("failing since 1 November 2026") == 2

    edit(site_2, "alerts.yaml", "lots", "84")
    site_2.run("send", "scenarios/alerts.yaml", *TODAY)
    (mail,) = smtp.inbox
    assert mail.message["Subject"].startswith("Audit running again")
    assert editions() == before


def test_rows_added_after_an_upgrade_from_0_2_0_are_told_from_the_old(site_2):
    with (site_2.root / "scenarios/regions.csv").open("a") as rows:
        rows.writelines(f"{row % 2},0.{row:02}05,DE\n" for row in range(60))
    site_2.build("scenarios/regions.yaml", *TODAY)
    figures = site_2.figures("regions")
    assert (figures["change"]["new_cases"], figures["settings_changed"]) == (60, [])
