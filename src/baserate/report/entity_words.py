"""The nouns of an audit whose rows belong to cards, customers or patients."""

import re
from dataclasses import replace

from baserate.core.findings.entities import Entities
from baserate.core.inputs import Look, Word
from baserate.report.words import names_a_person, words_for

# A column such as card_id or PatientNumber says what it holds.
_OWNERS = {
    "account", "admission", "card", "device", "encounter", "host", "merchant", "sender", "stay",
}  # fmt: skip


def words_with_entities(
    look: Look, table: str, column: str | None, entities: Entities | None
) -> dict[str, str]:
    """`case` is what the audit counts, and `row` and `entity` are the two things that it could."""
    words = words_for(look, table)
    if entities is None or column is None:
        return words | _as_rows(words)
    own = dict(look.words)
    if not {"entity", "entities"} & own.keys():
        own["entity"] = _owner(column, words, "case" in own)
    owner = words_for(replace(look, words=own), table)
    if entities.several_rows and (
        names_a_person(words["case"]) or words["case"] == owner["entity"]
    ):
        unsaid = {key: word for key, word in own.items() if key not in ("case", "cases")}
        rows = words_for(replace(look, words=unsaid | {"case": words["observation"]}), table)
    else:
        rows = owner
    own |= {"case": owner["entity"], "cases": owner["entities"]}
    whole = words_for(replace(look, words=own), table)
    stated = entities.unit == "entity" and {"event", "events"} & own.keys()
    if not stated and whole["event"] == words["event"] and whole["case"] != words["case"]:
        whole = words_for(replace(look, words=own | _having(whole)), table) | {
            key: whole[key] for key in ("condition", "condition_is", "condition_was", "alert_kind")
        }
    named = _as_rows(rows) | {
        "entity_its": whole["its"],
        "entity_events": whole["events"],
        "entity_non_events": whole["non_events"],
    }
    return (whole if entities.unit == "entity" else rows) | named


def _as_rows(words: dict[str, str]) -> dict[str, str]:
    same = {"row": "case", "rows": "cases", "row_event": "event", "row_events": "events"}
    return {key: words[word] for key, word in same.items()}


def _owner(column: str, words: dict[str, str], case_is_stated: bool) -> str:
    if case_is_stated and (names_a_person(words["case"]) or words["case"] in _OWNERS):
        return words["case"]
    parts = (part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column))
    return next(
        (part for part in parts if part in _OWNERS or names_a_person(part)), words["entity"]
    )


def _having(words: dict[str, str]) -> dict[Word, str]:
    """A card is no fraud, but a card with fraud."""
    one, many, condition = words["case"], words["cases"], words["condition"]
    return {
        "event": f"{one} with {condition}",
        "events": f"{many} with {condition}",
        "non_event": f"{one} without {condition}",
        "non_events": f"{many} without {condition}",
        "is_event": f"has {condition}",
        "are_events": f"have {condition}",
        "is_non_event": f"has no {condition}",
        "are_non_events": f"have no {condition}",
    }
