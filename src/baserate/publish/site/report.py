"""One report's folder: where an edition stands, which files are stale, and committing them."""

import datetime
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from baserate.errors import BaserateError, refusal
from baserate.publish.figures import Figures, figures_in
from baserate.publish.site.disk import explained, fingerprint, locked
from baserate.publish.site.failing import without_notice
from baserate.publish.site.history import (
    FILE_NAMES,
    Edition,
    Format,
    History,
    Listing,
    Written,
    encode_history,
    existing,
    read_history,
)
from baserate.publish.site.identity import clash_with_source, source_of, text_digest
from baserate.publish.site.swap import settle, swap_in


@dataclass(frozen=True)
class Draft:
    """An edition about to be published, or published again. Commit it once."""

    folder: Path
    source: str
    text: str | None
    edition: Edition
    before: History | None

    @property
    def previous(self) -> Edition | None:
        return next(iter(self.earlier_editions()), None)

    @property
    def earlier(self) -> tuple[Listing, ...]:
        """Newest first, with links as they will be after the commit."""
        return tuple(
            Listing(edition.date, edition.summary, self._archive_links(edition))
            for edition in self.earlier_editions()
        )

    @property
    def present(self) -> tuple[Format, ...]:
        """The files this edition already has, which stay unless rendered again."""
        return tuple(existing(self.folder, self.edition.current_names()))

    @property
    def displaced(self) -> tuple[Format, ...]:
        """The files of the edition that this one replaces, to which readers have links."""
        outgoing = self._outgoing()
        return tuple(self._archive_links(outgoing)) if outgoing else ()

    @property
    def is_new(self) -> bool:
        return self.before is None or self._outgoing() is not None

    def with_figures(self, more: Figures) -> "Draft":
        return replace(
            self, edition=replace(self.edition, figures={**self.edition.figures, **more})
        )

    def summarised(self, summary: Mapping[str, Any]) -> "Draft":
        return replace(self, edition=replace(self.edition, summary=summary))

    def stale(self, stamps: Mapping[Format, str]) -> tuple[Format, ...]:
        """Which of these files are missing, altered or rendered from something else."""
        return tuple(
            kind
            for kind, stamp in stamps.items()
            if kind not in self.present
            or self.edition.files[kind] != Written(stamp, fingerprint(self.read(kind)))
        )

    def read(self, kind: Format) -> bytes:
        """The file as it was rendered."""
        return without_notice(self._on_disk(kind)) if kind == "html" else self._on_disk(kind)

    def _on_disk(self, kind: Format) -> bytes:
        path = self.folder / FILE_NAMES[kind]
        with explained("read this file", path):
            return path.read_bytes()

    def commit(self, contents: Mapping[Format, bytes], stamps: Mapping[Format, str]) -> None:
        """Publish the rendered files. With none, a new edition does not displace the old one."""
        if not contents and not self.edition.files:
            return
        written = {kind: Written(stamps[kind], fingerprint(contents[kind])) for kind in contents}
        edition = replace(self.edition, files={**self.edition.files, **written})
        page: dict[Format, bytes] = {"html": self.read("html")} if "html" in self.present else {}
        files = self._archive_copies() | {
            FILE_NAMES[kind]: content
            for kind, content in {**page, **contents}.items()
            if kind not in self.present or content != self._on_disk(kind)
        }
        history = History(self.source, edition, self.earlier_editions(), self.text)
        # Compared as JSON, in which a tuple and the list it is read back as are the same.
        if files or not self.before or encode_history(self.before) != encode_history(history):
            with explained("write the report", self.folder):
                self._refuse_foreign(files)
                swap_in(self.folder, files, history)

    def _outgoing(self) -> Edition | None:
        """The edition that this one displaces."""
        if self.before and self.before.current.name != self.edition.name:
            return self.before.current
        return None

    def earlier_editions(self) -> tuple[Edition, ...]:
        archived = self.before.earlier if self.before else ()
        outgoing = self._outgoing()
        return (outgoing, *archived) if outgoing else archived

    def _archive_links(self, edition: Edition) -> dict[Format, str]:
        names = edition.archive_names()
        if edition is self._outgoing():
            return {kind: names[kind] for kind in existing(self.folder, edition.current_names())}
        return existing(self.folder, names)

    def _archive_copies(self) -> dict[str, bytes]:
        outgoing = self._outgoing()
        links = self._archive_links(outgoing) if outgoing else {}
        return {
            name: _relinked(self.read(kind), links) if kind == "html" else self.read(kind)
            for kind, name in links.items()
        }

    def _refuse_foreign(self, files: Mapping[str, bytes]) -> None:
        ours = self.before.current.current_names().values() if self.before else ()
        for name in files:
            if name not in ours and os.path.lexists(self.folder / name):
                raise foreign_file(self.folder / name)


@contextmanager
def open_report(
    folder: Path,
    scenario: Path,
    *,
    digest: str,
    as_of: datetime.date | None,
    today: datetime.date,
    figures: Figures,
    is_same: Callable[[Figures], bool],
) -> Iterator[Draft]:
    """Lock the scenario's report folder and place these figures in its history.

    They continue the current edition if its date holds and `is_same` says so of its figures.
    """
    with locked(folder):
        with explained("open the report", folder):
            settle(folder)
            before = read_history(folder)
            if before and (clash := clash_with_source(scenario, folder, before.source)):
                raise BaserateError([clash])
            source = source_of(scenario, folder.parent)
        current = before.current if before else None
        if current and as_of in (None, current.date) and is_same(_on_record(folder, current)):
            edition = replace(current, figures={**current.figures, **figures})
        else:
            date = as_of or today
            edition = Edition(_unused_name(date, digest, before), date, digest, figures, {}, {})
        yield Draft(folder, source, text_digest(scenario), edition, before)


def _on_record(folder: Path, edition: Edition) -> Figures:
    """Release 0.1.0 kept less in the history, but its audit.json, if intact, has the rest."""
    path, written = folder / FILE_NAMES["json"], edition.files.get("json")
    if "evidence" not in edition.figures and written and path.is_file():
        with suppress(OSError, ValueError):
            if fingerprint(content := path.read_bytes()) == written.fingerprint:
                return {**edition.figures, **figures_in(json.loads(content))}
    return edition.figures


def foreign_file(path: Path) -> BaserateError:
    return refusal(
        "Baserate has no record of writing this file, and will not replace it. "
        "Move it away, or choose another folder with --out.",
        place=str(path),
    )


def _unused_name(date: datetime.date, digest: str, history: History | None) -> str:
    taken = {edition.name for edition in (history.current, *history.earlier)} if history else set()
    plain = f"{date}-{digest[:8]}"
    names = chain([plain], (f"{plain}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _relinked(page: bytes, links: Mapping[Format, str]) -> bytes:
    """An archived page must offer its own PDF and JSON, not the current edition's."""
    for kind, name in links.items():
        if kind != "html":
            page = page.replace(f'href="{FILE_NAMES[kind]}"'.encode(), f'href="{name}"'.encode())
    return page
