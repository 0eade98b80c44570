"""One build: scenario, data, core, editions, files, mail.

A stage is imported where it is first needed: stated rates never load Polars, and a report that
has not changed loads none of Jinja2, matplotlib and WeasyPrint.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from baserate.core.audit import Audit, run_audit
from baserate.core.editions import as_edition, news_of, with_hindsight
from baserate.core.evidence.batch import Cases
from baserate.core.inputs import Scenario
from baserate.errors import BaserateError, NoPangoError
from baserate.pipeline.files import publish, summary_for
from baserate.pipeline.job import Job, Progress, Result
from baserate.publish.digest import digest
from baserate.publish.figures import figures_of, same_edition, snapshot_from
from baserate.publish.site.history import FILE_NAMES
from baserate.publish.site.index import Entry, write_index
from baserate.publish.site.report import Draft, open_report
from baserate.report.folders import templates_stamp


def build_report(path: Path, slug: str, job: Job) -> Result:
    """Audit one scenario, place it among its editions, publish it and, if asked, mail it."""
    with ExitStack() as reading, ExitStack() as publishing:
        progress = reading.enter_context(job.watch(path.name, job.alone))
        audit, cases = reading.enter_context(audited(path, job.today, progress=progress))
        draft = publishing.enter_context(_opened(job.out / slug, path, audit, job.today))
        audit, draft = compared(audit, cases, draft)
        reading.close()  # rendering needs the memory
        draft = draft.summarised(summary_for(audit, job, draft.edition.summary))
        result = _published(audit, draft, job)
        if result.problems or not job.sending:
            return result

        from baserate.pipeline.mailing import mail_edition

        return mail_edition(path, audit, draft, job, result)


def _published(audit: Audit, draft: Draft, job: Job) -> Result:
    # Readers' links must outlive an edition, whichever formats were asked for.
    formats = tuple(kind for kind in FILE_NAMES if kind in (*job.formats, *draft.displaced))
    try:
        return publish(audit, draft, replace(job, formats=formats))
    except NoPangoError as error:
        others = tuple(kind for kind in formats if kind != "pdf")
        result = publish(audit, draft, replace(job, formats=others))
        if "pdf" in job.formats:
            return replace(result, problems=error.problems)
        return replace(result, warnings=["this edition has no PDF: Pango was not found."])


def _opened(folder: Path, path: Path, audit: Audit, today: date) -> AbstractContextManager[Draft]:
    figures = figures_of(audit)
    return open_report(
        folder,
        path,
        digest=digest(figures),
        as_of=audit.as_of,
        today=today,
        figures=figures,
        is_same=lambda published: same_edition(published, figures),
    )


def compared(audit: Audit, cases: Cases | None, draft: Draft) -> tuple[Audit, Draft]:
    """Compare with the previous edition. What is new in an edition is settled when it is made."""
    old = draft.previous
    if cases is not None and not {"last_day", "landmarks"} & draft.edition.figures.keys():
        from baserate.pipeline.added import added_since, extent_of

        draft = draft.with_figures(extent_of(audit, cases))
        if old and audit.change is None:
            draft = draft.with_figures({"added": added_since(old.figures, audit, cases)})
    now = snapshot_from(draft.edition.figures, draft.edition.date)
    earlier = [snapshot_from(each.figures, each.date) for each in draft.earlier_editions()]
    audit = with_hindsight(as_edition(audit, now, next(iter(earlier), None)), earlier)
    return audit, draft.with_figures({"news": sorted(news_of(audit))}) if draft.is_new else draft


def audit_of(
    source: Path | Mapping[str, Any],
    today: date | None,
    table: object | None = None,
    progress: Progress | None = None,
) -> Audit:
    with audited(source, today, table, progress) as (audit, _):
        return audit


@contextmanager
def audited(
    source: Path | Mapping[str, Any],
    today: date | None,
    table: object | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Audit, Cases | None]]:
    """Read the scenario, tally its data if it has any, and compute. The cases stay at hand."""
    from baserate.scenario.load import load

    loaded = load(source, table_given=table is not None)
    scenario, data = loaded.scenario, loaded.scenario.data
    if data is None:
        yield run_audit(scenario, None, today), None
        return

    from baserate.reading.cases import read_below_the_line, read_cases
    from baserate.reading.checks.data import Context
    from baserate.tally.below_the_line import check_only_alerts, tally_sample
    from baserate.tally.passes import columns_by_position, tally_cases

    columns = list(columns_by_position(scenario).values())
    currency = scenario.costs.currency if scenario.costs else None
    context = Context(today, scenario.as_of, scenario.period, currency)
    try:
        with read_cases(data, columns, table, progress, context) as cases:
            tally, files = tally_cases(scenario, data, cases), cases.files
            if data.below_the_line:
                check_only_alerts(tally)
                in_use = replace(columns[0], threshold=tally.detectors[0].threshold)
                with read_below_the_line(data, in_use, context) as sample:
                    tally = replace(tally, below_the_line=tally_sample(data, in_use, sample))
                    files += sample.files
            audit = run_audit(scenario, tally, today)
            yield replace(audit, files=files, query=cases.query), cases
    except BaserateError as error:
        raise loaded.locate(error) from None


def update_index(job: Job) -> None:
    """List every report in the output folder, whichever run built it."""

    def render(entries: Sequence[Entry]) -> bytes:
        from baserate.report.text import index_html

        return index_html(entries, job.templates).encode()

    if job.out.is_dir():
        write_index(job.out, templates_stamp(job.templates), render, force=job.force)


def explain(scenario: Scenario, width: int) -> str:
    from baserate.report.text import explanation

    return explanation(run_audit(scenario), width)


def write_starter(data: Path | None, folder: Path) -> tuple[Path, str]:
    """Write a commented scenario, from a data file's columns if given. Its path and its text."""
    from baserate.report.text import starter_scenario
    from baserate.scenario.files import write_new

    if data is None:
        name, text = "my-detector", starter_scenario(None, "", "")
    else:
        from baserate.reading.propose import propose

        name = Path(os.path.abspath(data)).name.lstrip(".").partition(".")[0]  # noqa: PTH100
        relative = Path(os.path.relpath(data.parent.resolve() / data.name, folder.resolve()))
        text = starter_scenario(propose(data), relative.as_posix(), name)
    path = folder / f"{name}.yaml"
    write_new(path, text)
    return path, text
