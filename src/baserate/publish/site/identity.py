"""Which report each scenario continues. A report keeps its folder when its scenario is renamed."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from baserate.errors import BaserateError, Problem
from baserate.publish.site.disk import fingerprint
from baserate.publish.site.history import History, read_history
from baserate.publish.site.slugs import clash, slug_of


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
        lambda path, history: history.text is not None and history.text == text_digest(path),
        lambda path, history: _names_file(history.source, path),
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


def source_of(scenario: Path, out: Path) -> str:
    """A name for the scenario that is the same in every copy and from every working folder.

    It is the path within the git repository, or else the way there from `out`. That way may lead
    through any folder of the machine and is published, so its names are masked.
    """
    located = _located(scenario)
    if top := _git_top(scenario):
        return located.relative_to(top).as_posix()
    try:
        way = Path(os.path.relpath(located, out.resolve()))
    except ValueError:  # on another Windows drive
        way = located
    return "/".join(step if step == ".." else _masked(step) for step in way.parts)


def text_digest(scenario: Path) -> str | None:
    """A digest of the file, by which it is known again under another name."""
    try:
        return fingerprint(scenario.read_bytes())
    except OSError:
        return None


def _names_file(source: str, scenario: Path) -> bool:
    return source.rpartition("/")[2] in (scenario.name, _masked(scenario.name))


def find_source(scenario: Path, out: Path, source: str) -> tuple[Path | None, Path | None]:
    """The folder and the file that `source` names in this scenario's project, if still there."""
    way = source.rpartition("/")[0]
    folder: Path | None
    file: Path | None
    if (top := _git_top(scenario)) and not _is_masked(source):
        folder, file = top / way, top / source
    else:
        folder, file = _follow(out.resolve(), way), _follow(out.resolve(), source)
    return folder, file if file and file.is_file() else None


def clash_with_source(scenario: Path, folder: Path, source: str) -> Problem | None:
    """Whether an earlier run built this report from another file. One that is gone was moved."""
    _, other = find_source(scenario, folder.parent, source)
    if other is None or other.samefile(scenario):
        return None
    if not _is_masked(source):
        return clash(scenario, source, folder.name)
    return None if _is_copy(scenario, other) else clash(scenario, other, folder.name)


def _is_masked(source: str) -> bool:
    return bool(re.fullmatch(r"((\.\.|[0-9a-f]{8})(/|$))+", source))


def _is_copy(scenario: Path, other: Path) -> bool:
    """With no repository to bound a project, nothing else tells its copy from another."""
    return scenario.name == other.name and scenario.read_bytes() == other.read_bytes()


def _follow(place: Path, way: str) -> Path | None:
    """What lies at the end of a masked way, if it is still there."""
    try:
        for step in way.split("/"):
            if step == "..":
                place = place.parent
            else:
                place = next(entry for entry in place.iterdir() if _masked(entry.name) == step)
    except (OSError, StopIteration):
        return None
    return place


def _masked(name: str) -> str:
    return fingerprint(os.fsencode(name))[:8]


def _located(scenario: Path) -> Path:
    return scenario.parent.resolve() / scenario.name


def _git_top(scenario: Path) -> Path | None:
    folders = _located(scenario).parents
    return next((folder for folder in folders if (folder / ".git").exists()), None)
