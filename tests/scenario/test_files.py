import pytest

from baserate.errors import BaserateError
from baserate.scenario.files import find
from baserate.scenario.load import load


def test_folders_give_the_scenarios_in_and_below_them_once_and_sorted(tmp_path):
    for name in ("inner.yaml", "_drafts", ".github"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "c.yaml").touch()
    (tmp_path / "inner.yaml/loop").symlink_to(tmp_path)
    for name in ("b.YML", "a.yaml", ".hidden.yaml", "notes.txt"):
        (tmp_path / name).touch()
    found, refused = find([tmp_path, tmp_path / "inner.yaml" / ".." / "a.yaml"])
    assert found == [tmp_path / "a.yaml", tmp_path / "b.YML", tmp_path / "inner.yaml/c.yaml"]
    assert not refused


def test_a_missing_path_and_an_empty_folder_are_both_named(tmp_path):
    found, refused = find([tmp_path / "gone", tmp_path])
    assert (found, list(refused)) == ([], [tmp_path / "gone", tmp_path])
    assert all("baserate init" in str(problem) for problem in refused.values())


def test_loading_what_is_no_file(tmp_path):
    with pytest.raises(BaserateError, match="no such file"):
        load(tmp_path)
