"""The pipeline: scenario, data, core, render, publish. Only this module carries work between them.

Each stage is imported where it is first needed: stated rates never load Polars, and a report
that has not changed loads neither matplotlib nor WeasyPrint.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baserate.core.audit import Audit, run_audit
from baserate.core.editions import as_edition, changed_since, figures_of
from baserate.core.inputs import Scenario
from baserate.core.serialise import digest
from baserate.errors import BaserateError, Problem, refusal
from baserate.publish.disk import fingerprint
from baserate.publish.history import FILE_NAMES, Format
from baserate.publish.index import write_index
from baserate.publish.report import Draft, open_report
from baserate.render.folders import templates_stamp
from baserate.render.pdf import Printed, report_pdf
from baserate.render.sources import file_hashes

if TYPE_CHECKING:
    from baserate.job import Job, Progress, Sending


@dataclass
class Result:
    """What became of one scenario."""

    folder: Path | None = None
    summary: Mapping[str, Any] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    mailed: Sequence[str] | None = None  # None if the scenario has no recipients
    eml: Path | None = None
    warnings: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def audit_of(
    source: Path | Mapping[str, Any],
    today: date | None,
    table: object | None = None,
    progress: Progress | None = None,
) -> Audit:
    from baserate.scenario.load import load

    loaded = load(source, table_given=table is not None)
    scenario, data = loaded.scenario, loaded.scenario.data
    if data is None:
        if table is not None:
            raise refusal("a table was given, but the scenario has no `data` to name its columns.")
        return run_audit(scenario, None, today)

    from baserate.data.reading.cases import read_cases
    from baserate.data.tally import columns_by_position, tally_cases

    try:
        with read_cases(
            data, list(columns_by_position(scenario).values()), table, progress
        ) as cases:
            tally = tally_cases(scenario, data, cases)
    except BaserateError as error:
        raise loaded.locate(error) from None
    return replace(run_audit(scenario, tally, today), files=cases.files)


def build_report(
    path: Path, job: Job, progress: Progress, printer: Callable[[str], Printed] = report_pdf
) -> Result:
    """Audit one scenario, render what is stale, publish it and, if asked, mail it."""
    from baserate.render.text import summary_of

    audit = audit_of(path, job.today, progress=progress)
    result = Result(summary=summary_of(audit, job.templates))
    with open_report(
        job.out,
        path,
        digest=digest(audit),
        as_of=audit.as_of,
        today=job.today,
        figures=figures_of(audit),
        summary=result.summary,
    ) as draft:
        previous = draft.previous and (draft.previous.date, draft.previous.figures)
        audit = as_edition(audit, draft.edition.date, previous)
        contents, stamps = _render_stale(audit, draft, job, printer, result)
        draft.commit(contents, stamps)
        result.folder, result.written = draft.folder, [FILE_NAMES[kind] for kind in contents]
        if job.sending and not result.problems:
            _mail(path, audit, draft, job, job.sending, result)
    return result


def page_of(audit: Audit, templates: Path | None, **links: Any) -> str:
    from baserate.render.page import report_html

    return report_html(audit, templates, **links)


def update_index(job: Job) -> None:
    from baserate.render.text import index_html

    if job.out.is_dir():
        stamp = templates_stamp(job.templates)
        write_index(
            job.out, stamp, lambda e: index_html(e, job.templates).encode(), force=job.force
        )


def _render_stale(
    audit: Audit, draft: Draft, job: Job, printer: Callable[[str], Printed], result: Result
) -> tuple[dict[Format, bytes], dict[Format, str]]:
    """The files to write, and for each file asked for a stamp of all that it is made from."""
    figures = (json.dumps(audit.to_dict(), indent=2, ensure_ascii=False) + "\n").encode()
    stamps: dict[Format, str] = {"json": fingerprint(figures)}
    files = file_hashes(audit.files) if set(job.formats) != {"json"} else ()
    scenario = audit.scenario
    data = scenario.data and replace(scenario.data, folder=Path(), path=None, positives=None)
    dress = repr((replace(scenario, data=data, email=None), files, templates_stamp(job.templates)))
    stamps["pdf"] = fingerprint((digest(audit) + dress).encode())

    def links(formats: set[Format]) -> dict[str, Any]:
        downloads = {kind: FILE_NAMES[kind] for kind in sorted(formats - {"html"})}
        earlier = [(edition.date, edition.links) for edition in draft.earlier]
        stamps["html"] = fingerprint(repr((stamps["pdf"], downloads, earlier)).encode())
        return {"files": files, "downloads": downloads, "earlier": earlier}

    linked = links({*job.formats, *draft.present})
    stale = job.formats if job.force else draft.stale({kind: stamps[kind] for kind in job.formats})
    contents: dict[Format, bytes] = {"json": figures}
    if {"html", "pdf"} & set(stale):
        page = page_of(audit, job.templates, **linked)
        if "pdf" in stale:
            try:
                printed = printer(page)
                contents["pdf"], result.warnings = printed.content, list(printed.warnings)
            except BaserateError as error:
                # The HTML is still worth having, less its link to a PDF that is not there.
                result.problems += error.problems
                page = page_of(
                    audit, job.templates, **links({*job.formats, *draft.present} - {"pdf"})
                )
        contents["html"] = page.encode()
    return {kind: contents[kind] for kind in stale if kind in contents}, stamps


def _mail(
    path: Path, audit: Audit, draft: Draft, job: Job, sending: Sending, result: Result
) -> None:
    from urllib.parse import quote

    from baserate.publish import mail
    from baserate.publish.message import Letter
    from baserate.publish.settings import server_from
    from baserate.render.text import mail_for

    email, slug = audit.scenario.email, draft.folder.name
    if email is None:
        return
    link = email.site and f"{email.site.rstrip('/')}/{quote(slug)}/{FILE_NAMES['html']}"
    pdf = draft.folder / FILE_NAMES["pdf"]

    def letter() -> Letter:
        words = mail_for(audit, job.templates, link)
        return Letter(
            words.subject, words.text, words.html, pdf.read_bytes(), f"{slug}-{audit.as_of}.pdf"
        )

    dispatch = mail.Dispatch(
        scenario=path,
        out=job.out,
        email=email,
        edition=draft.edition,
        breached=audit.breached,
        changed_since=lambda figures: changed_since(audit, figures),
        letter=letter,
        now=sending.now,
        state=sending.state,
        resend=sending.resend,
    )
    try:
        if sending.dry_run:
            outcome = mail.dry_run(dispatch, sending.environ)
        else:
            outcome = mail.send(dispatch, server_from(sending.environ))
    except BaserateError as error:
        outcome = mail.Outcome(problems=error.problems)
    result.mailed, result.eml = outcome.reached, outcome.eml
    result.problems += outcome.problems


def explain(scenario: Scenario, width: int) -> str:
    from baserate.render.text import explanation

    return explanation(run_audit(scenario), width)


def starter(data: Path | None, folder: Path) -> str:
    """A commented scenario to keep in `folder`, from a data file's columns if one is given."""
    from baserate.render.text import starter_scenario

    if data is None:
        return starter_scenario(None, "", "")

    import os

    from baserate.data.reading.propose import propose

    relative = Path(os.path.relpath(data.parent.resolve() / data.name, folder.resolve()))
    return starter_scenario(propose(data), relative.as_posix(), data.name.partition(".")[0])
