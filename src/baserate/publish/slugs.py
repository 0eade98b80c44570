"""Which folder a scenario's report gets, and who else may lay claim to it."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from baserate.errors import Problem
from baserate.publish.disk import fingerprint

_LONGEST = 50  # characters of up to four bytes, within the 255 bytes of a file name
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def slug_of(scenario: Path) -> str:
    """The file's name in lower-case letters and digits of any script, with - and _ inside."""
    name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", scenario.stem).casefold())
    kept = (c if c == "_" or unicodedata.category(c)[0] in "LMN" else " " for c in name)
    slug = "-".join("".join(kept).split()).strip("-_")
    if not slug or len(slug) > _LONGEST:
        return f"{slug[:_LONGEST] or 'report'}-{fingerprint(os.fsencode(name))[:8]}"
    return f"{slug}-report" if _WINDOWS_DEVICE.fullmatch(slug) else slug


def slug_clashes(scenarios: Iterable[Path]) -> dict[Path, Problem]:
    """Every scenario that shares its slug with another file."""
    by_slug = defaultdict(list)
    for scenario in scenarios:
        by_slug[slug_of(scenario)].append(scenario)
    return {
        scenario: _clash(scenario, other)
        for rivals in by_slug.values()
        for scenario in rivals
        for other in rivals
        if scenario.resolve() != other.resolve()
    }


def source_of(scenario: Path) -> str:
    """A name for the scenario that is the same in every clone and from every working folder."""
    return _located(scenario).relative_to(_root(scenario)).as_posix()


def clash_with_source(scenario: Path, source: str) -> Problem | None:
    """Whether an earlier run built this slug from another file. One that is gone was moved."""
    other = _root(scenario) / source
    return _clash(scenario, source) if other.is_file() and not other.samefile(scenario) else None


def _located(scenario: Path) -> Path:
    return scenario.parent.resolve() / scenario.name


def _root(scenario: Path) -> Path:
    """The top of the scenario's git repository, or else its own folder."""
    folders = _located(scenario).parents
    return next((folder for folder in folders if (folder / ".git").exists()), folders[0])


def _clash(scenario: Path, other: Path | str) -> Problem:
    return Problem(
        f'this scenario and {other} would share the report folder "{slug_of(scenario)}". '
        "Rename one of them.",
        place=str(scenario),
    )
