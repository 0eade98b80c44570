"""The site's files: what each is made from, and rendering those that are stale.

A report that has not changed loads none of Jinja2, matplotlib and WeasyPrint.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from baserate.core.audit import Audit
from baserate.errors import NoPangoError
from baserate.pipeline.job import Job, Result
from baserate.pipeline.pool import cores, prepared_aside
from baserate.publish.digest import digest
from baserate.publish.site.disk import fingerprint
from baserate.publish.site.history import FILE_NAMES, Format
from baserate.publish.site.index import Entry, write_index
from baserate.publish.site.report import Draft
from baserate.report.folders import templates_stamp
from baserate.report.sources import file_hashes


class References(NamedTuple):
    """The other files that a page names."""

    files: Sequence[tuple[str, str]]  # the data's names and hashes
    earlier: Sequence[tuple[date, Mapping[str, str]]]
    downloads: Mapping[str, str]
    home: str = "../index.html"


def summary_for(audit: Audit, job: Job, kept: Mapping[str, Any]) -> Mapping[str, Any]:
    """The lines for the index and the terminal, worded again only if they could have changed."""
    stamp = _wording_stamp(audit, job.templates)
    if kept.get("stamp") == stamp and not job.force:
        return kept

    from baserate.report.text import summary_of

    return summary_of(audit, job.templates) | {"stamp": stamp}


def publish(audit: Audit, draft: Draft, job: Job) -> Result:
    # Readers' links must outlive an edition, whichever formats were asked for.
    formats = {*job.formats, *draft.displaced}
    try:
        return _write(audit, draft, formats, job)
    except NoPangoError as error:
        result = _write(audit, draft, formats - {"pdf"}, job)
        if "pdf" in job.formats:
            return replace(result, problems=error.problems)
        return replace(result, warnings=["this edition has no PDF: Pango was not found."])


def update_index(job: Job) -> None:
    """List every report in the output folder, whichever run built it."""

    def render(entries: Sequence[Entry]) -> bytes:
        from baserate.report.text import index_html

        return index_html(entries, job.templates).encode()

    if job.out.is_dir():
        write_index(job.out, templates_stamp(job.templates), render, force=job.force)


def _write(audit: Audit, draft: Draft, formats: set[Format], job: Job) -> Result:
    """Render the files that are stale, and only then put them in place."""
    linked, exported = {*formats, *draft.present} - {"html"}, audit.to_dict()
    references = References(
        files=file_hashes(audit.files) if formats != {"json"} else (),
        earlier=[(old.date, dict(old.links.items())) for old in draft.earlier],
        downloads={kind: name for kind, name in FILE_NAMES.items() if kind in linked},
    )
    printed = (_wording_stamp(audit, job.templates), references.files)
    stamps: dict[Format, str] = {
        "html": _stamp((printed, references)),
        "pdf": _stamp(printed),
        "json": _stamp(json.dumps(exported)),
    }
    wanted = {kind: stamps[kind] for kind in FILE_NAMES if kind in formats}
    stale = tuple(wanted) if job.force else draft.stale(wanted)
    contents: dict[Format, bytes] = {}
    warnings: Sequence[str] = ()
    if {"html", "pdf"} & set(stale):
        contents, warnings = _render(audit, references, "pdf" in stale, job)
    contents["json"] = f"{json.dumps(exported, indent=2, ensure_ascii=False)}\n".encode()
    draft.commit({kind: contents[kind] for kind in stale}, stamps)
    written = [FILE_NAMES[kind] for kind in stale]
    return Result(draft.folder, draft.edition.summary, written, warnings=warnings)


def _render(
    audit: Audit, references: References, with_pdf: bool, job: Job
) -> tuple[dict[Format, bytes], Sequence[str]]:
    """The page and, if wanted, its PDF with any warnings from printing."""
    from baserate.report.pdf import load_weasyprint, report_pdf

    # WeasyPrint is the slowest import, so a spare core loads it while the charts are drawn.
    spare_core = with_pdf and job.alone and cores() > 1
    with prepared_aside(report_pdf, load_weasyprint, spare_core) as print_pdf:
        from baserate.report.page import report_html

        page = report_html(audit, job.templates, *references)
        if not with_pdf:
            return {"html": page.encode()}, ()
        printed = print_pdf(page)
    return {"html": page.encode(), "pdf": printed.content}, printed.warnings


def _wording_stamp(audit: Audit, templates: Path | None) -> str:
    """A digest of all that the words are made from, the same in every clone."""
    scenario = audit.scenario
    data = scenario.data and replace(scenario.data, folder=Path(), path=None, positives=())
    shown = replace(scenario, data=data, email=None)
    return _stamp((digest(audit.to_dict()), shown, audit.query, templates_stamp(templates)))


def _stamp(value: object) -> str:
    # Windows and POSIX paths differ in their repr even when empty.
    return fingerprint(ascii(value).replace(repr(Path()), "").encode())
