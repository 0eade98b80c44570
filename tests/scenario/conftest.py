from textwrap import dedent

import pytest

from baserate.errors import BaserateError
from baserate.scenario.load import load


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save YAML text, or bytes, as a.yaml in the working folder."""
    monkeypatch.chdir(tmp_path)

    def save(content):
        file = tmp_path / "a.yaml"
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return file.relative_to(tmp_path)

    return save


@pytest.fixture
def read(write):
    return lambda content: load(write(content)).scenario


@pytest.fixture
def mistakes(write):
    def lines(content):
        with pytest.raises(BaserateError) as refused:
            load(write(content))
        return str(refused.value).splitlines()

    return lines
