"""Which folder a scenario's report gets."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from baserate.errors import Problem
from baserate.publish.site.disk import fingerprint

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
    """Every scenario whose name gives the same slug as another file's."""
    by_slug = defaultdict(list)
    for scenario in scenarios:
        by_slug[slug_of(scenario)].append(scenario)
    return {
        scenario: clash(scenario, other, slug)
        for slug, rivals in by_slug.items()
        for scenario in rivals
        for other in rivals
        if scenario.resolve() != other.resolve()
    }


def clash(scenario: Path, other: Path | str, slug: str) -> Problem:
    return Problem(
        f'this scenario and {other} would share the report folder "{slug}". Rename this one.',
        place=str(scenario),
    )
