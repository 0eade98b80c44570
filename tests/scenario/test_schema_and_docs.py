import json
import re
from pathlib import Path
from typing import get_args

import pytest

from baserate.core.inputs import Word
from baserate.scenario.schema import json_schema

REFERENCE = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text(encoding="utf-8")
SCHEMA = json.loads(json.dumps(json_schema()))
KEYS = [pair for part in (SCHEMA, *SCHEMA["$defs"].values()) for pair in part["properties"].items()]


def test_every_key_is_described_to_editors_and_in_the_reference():
    assert [name for name, key in KEYS if not key.get("description")] == []
    assert [name for name, _ in KEYS if f"`{name}`" not in REFERENCE] == []


def test_editors_complete_choices_and_accept_numbers_as_text():
    keys = SCHEMA["properties"]
    assert "day" in keys["period"]["anyOf"][0]["enum"]
    assert keys["population"]["type"] == keys["base_rate"]["type"] == ["number", "string"]
    assert SCHEMA["required"] == ["detectors"]


def test_every_word_can_be_replaced():
    assert set(SCHEMA["$defs"]["WordKeys"]["properties"]) == set(get_args(Word))


@pytest.mark.parametrize("text", re.findall(r"```yaml\n(.*?)```", REFERENCE, re.DOTALL))
def test_the_references_examples_load(read, text):
    assert read(text).detectors
