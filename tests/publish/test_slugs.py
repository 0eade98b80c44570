from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baserate.errors import BaserateError
from baserate.publish.slugs import slug_clashes, slug_of
from tests.publish.builds import build, contents


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("card_fraud.yaml", "card_fraud"),
        ("Cards (EU) v1.2.yml", "cards-eu-v1-2"),
        ("_draft.yaml", "draft"),
        (".hidden.yaml", "hidden"),
        ("index.html.yaml", "index-html"),
        ("Cafe\u0301.yaml", "café"),
        ("धोखा 欺诈.yaml", "धोखा-欺诈"),
        ("NUL.yaml", "nul-report"),
    ],
)
def test_slugs(name, slug):
    assert slug_of(Path(name)) == slug


@given(st.text(st.characters(codec="utf-8", exclude_characters="/"), max_size=120))
def test_any_name_gives_one_visible_folder(name):
    slug = slug_of(Path(f"{name}.yaml"))
    assert 0 < len(slug.encode()) < 240
    assert slug[0] not in "_-"
    assert not set(slug) & set("./\\: ")


def test_clashes_within_a_run():
    one, other, third = Path("a/Cards.yaml"), Path("b/cards.yml"), Path("a/loans.yaml")
    assert set(slug_clashes([one, other, third, third.absolute()])) == {one, other}


def test_a_clash_across_runs_is_refused_but_a_move_is_not(tmp_path, out):
    for folder in (".git", "a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "cards.yaml").touch()
    build(out, "a", scenario="a/cards.yaml")
    before = contents(out)
    with pytest.raises(BaserateError, match=r"a/cards\.yaml would share"):
        build(out, "b", scenario="b/cards.yaml")
    assert contents(out) == before
    (tmp_path / "a/cards.yaml").unlink()
    assert build(out, "b", scenario="b/cards.yaml")[0].previous.digest == "a"
