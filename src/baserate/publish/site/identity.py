"""Which report each scenario continues. A report keeps its folder when its scenario is renamed."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from baserate.errors import BaserateError, Problem
from baserate.publish.site.history import History, read_history
from baserate.publish.site.slugs import clash, find_source, names_file, slug_of, source_of, text_of


@dataclass(frozen=True)
class Home:
    """A scenario's report folder, and the folder that the scenario has just left, if it moved."""

    slug: str
    moved_from: Path | None = None


def homes_of(
    scenarios: Sequence[Path], out: Path, describes: Callable[[Path, History], bool]
) -> tuple[dict[Path, Home], dict[Path, Problem]]:
    """Each one's folder, or why it gets none.

    `describes` says whether a scenario has the title and the settings of a report.
    """
    histories = _histories(out)
    by_source = {history.source: slug for slug, history in histories.items()}
    owned = {path: slug for path in scenarios if (slug := by_source.get(source_of(path, out)))}
    slugs = {path: owned.get(path) or slug_of(path) for path in scenarios}
    if newcomers := [path for path in scenarios if slugs[path] not in histories]:
        orphans = {
            slug: history
            for slug, history in histories.items()
            if slug not in slugs.values() and not find_source(newcomers[0], out, history.source)[1]
        }
        slugs |= _renamed(newcomers, orphans, describes)

    homes, clashes = {}, {}
    for path, slug in slugs.items():
        rivals = [other for other in scenarios if slugs[other] == slug and other != path]
        if path in owned or not (rivals or slug in histories):
            homes[path] = Home(slug)
        elif rivals:
            clashes[path] = clash(path, rivals[0], slug)
        else:
            folder, file = find_source(path, out, histories[slug].source)
            homes[path] = Home(slug, None if file else folder)
    return homes, clashes


def _renamed(
    newcomers: Sequence[Path],
    orphans: Mapping[str, History],
    describes: Callable[[Path, History], bool],
) -> dict[Path, str]:
    """Pair scenarios that have no report with reports that have none, surest sign first."""
    signs: tuple[Callable[[Path, History], bool], ...] = (
        lambda path, history: history.text is not None and history.text == text_of(path),
        lambda path, history: names_file(history.source, path),
        describes,
    )
    found: dict[Path, str] = {}
    for sign in signs:
        pairs = [
            (path, slug)
            for path in newcomers
            for slug, history in orphans.items()
            if path not in found and slug not in found.values() and sign(path, history)
        ]
        claims = Counter(side for pair in pairs for side in pair)
        found |= {path: slug for path, slug in pairs if claims[path] == claims[slug] == 1}
    return found


def _histories(out: Path) -> dict[str, History]:
    """Those that can be read. Building a report, or the index, explains the others."""
    histories = {}
    for folder in sorted(out.glob("*/")):
        with suppress(BaserateError):
            if history := read_history(folder):
                histories[folder.name] = history
    return histories
