"""The scenario's nouns: its domain's, with the user's own laid over them."""

import re
import tomllib
from collections.abc import Mapping

from markupsafe import Markup

from baserate.core.inputs import Look

_PAIRS = {
    "case": "cases",
    "entity": "entities",
    "event": "events",
    "non_event": "non_events",
    "alert": "alerts",
    "false_alarm": "false_alarms",
    "detector": "detectors",
    "is_event": "are_events",
    "is_non_event": "are_non_events",
}
# A domain's word stops being true when the user renames what it was written about.
_WRITTEN_ABOUT = {
    "event": ("is_event", "are_events", "condition", "alert_kind", "note"),
    "non_event": ("is_non_event", "are_non_events"),
    "alert": ("alert_kind",),
    "case": ("note",),
    "condition": ("alert_kind",),
}
_IRREGULAR = {"person": "people", "man": "men", "woman": "women", "child": "children"}
_PEOPLE = {
    *_IRREGULAR, "adult", "applicant", "baby", "client", "customer", "donor", "driver", "employee",
    "member", "passenger", "patient", "resident", "smoker", "student", "subscriber", "user",
}  # fmt: skip
_IRREGULAR_VERBS = {"is": "are", "has": "have", "does": "do", "goes": "go", "was": "were"}


def words_for(look: Look, table: str) -> dict[str, str]:
    """`table` is words.toml. Its `derived` section fills in whatever is left unsaid."""
    domains = tomllib.loads(table)
    words: dict[str, str] = domains["generic"] | domains[look.domain]
    own: Mapping[str, str] = {str(key): value for key, value in look.words.items()}
    for key in own:
        singular = next((one for one, many in _PAIRS.items() if many == key), key)
        outdated = (singular, _PAIRS.get(singular), *_WRITTEN_ABOUT.get(singular, ()))
        # A word made from other words, such as "has {condition}", follows them.
        kept = {
            name for name in outdated[2:] if "{" in words.get(name or "", "") and key != "event"
        }
        words = {name: word for name, word in words.items() if name not in outdated or name in kept}
    words |= own
    for one, many in _PAIRS.items():
        if many in words and one not in words:
            words[one] = _singular(words[many])
        elif one in words and many not in words:
            words[many] = _plural_verb(words[one]) if one.startswith("is_") else _plural(words[one])
    words = domains["derived"] | words
    if names_a_person(words["case"]):
        words |= {"that": "who", "which": "whom", "it": "that {case}", "its": "their"}
    if "condition" not in words:
        words |= {"condition": words["events"], "condition_is": "are", "condition_was": "were"}
    for _ in range(3):
        words = {key: word if key in own else _filled(word, words) for key, word in words.items()}
    return words


def names_a_person(noun: str) -> bool:
    return _head(noun)[1] in _PEOPLE


def with_article(noun: str) -> str:
    vowel = re.match(r"(?!uni|us[eu]|eu|one)[aeiou]|hour|honest", noun, re.IGNORECASE)
    return f"{'an' if vowel else 'a'} {noun}"


def capitalised(text: str) -> str:
    """Upper-case the first letter, past any opening tag, and leave the rest alone."""
    text = text.strip()
    start = text.index(">") + 1 if isinstance(text, Markup) and text.startswith("<") else 0
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def _filled(word: str, words: Mapping[str, str]) -> str:
    def look_up(match: re.Match[str]) -> str:
        noun = words.get(match[2], match[0])
        return (
            with_article(noun) if match[1] and "{" not in noun else match[0] if match[1] else noun
        )

    return re.sub(r"\{(a )?(\w+)\}", look_up, word)


def _head(phrase: str) -> tuple[str, str, str]:
    """Split "older woman with cancer" around its noun, "woman"."""
    match = re.fullmatch(r"(.*?)(\S+)((?: (?:with|without|who|that|of|in|on|for|at) .*)?)", phrase)
    return (match[1], match[2], match[3]) if match else ("", phrase, "")


def _plural(phrase: str) -> str:
    before, noun, after = _head(phrase)
    if noun in _IRREGULAR:
        return before + _IRREGULAR[noun] + after
    if re.search(r"[^aeiou]y$", noun):
        return f"{before}{noun[:-1]}ies{after}"
    return before + noun + ("es" if re.search(r"(s|x|z|ch|sh)$", noun) else "s") + after


def _singular(phrase: str) -> str:
    verb, space, rest = phrase.partition(" ")
    for one, many in _IRREGULAR_VERBS.items():
        if verb == many:
            return one + space + rest
    before, noun, after = _head(phrase)
    irregular = next((one for one, many in _IRREGULAR.items() if many == noun), None)
    regular = re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"ies$", "y", noun))
    return before + (irregular or regular) + after


def _plural_verb(phrase: str) -> str:
    verb, space, rest = phrase.partition(" ")
    if noun := re.fullmatch(r"an? (.+)", rest) if verb == "is" else None:
        rest = _plural(noun[1])
    return _IRREGULAR_VERBS.get(verb, _singular(verb)) + space + rest
