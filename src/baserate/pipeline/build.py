"""One build, from a scenario file to its readers: audit, compare, publish, mail."""

from contextlib import AbstractContextManager, ExitStack
from datetime import date
from pathlib import Path

from baserate.core.audit import Audit
from baserate.core.editions import as_edition, news_of, with_hindsight
from baserate.core.evidence.batch import Cases
from baserate.pipeline.auditing import audited
from baserate.pipeline.files import publish, summary_for
from baserate.pipeline.job import Job, Result
from baserate.publish.digest import digest
from baserate.publish.figures import figures_of, same_edition, snapshot_from
from baserate.publish.mail.record import bring_record
from baserate.publish.site.identity import Home
from baserate.publish.site.report import Draft, open_report


def build_report(path: Path, home: Home, job: Job) -> Result:
    if home.moved_from:
        bring_record(path, home.slug, home.moved_from)
    with ExitStack() as reading, ExitStack() as publishing:
        progress = reading.enter_context(job.watch(path.name, job.alone))
        audit, cases = reading.enter_context(audited(path, job.today, progress=progress))
        draft = publishing.enter_context(_opened(job.out / home.slug, path, audit, job.today))
        audit, draft = compared(audit, cases, draft)
        reading.close()  # rendering needs the memory
        draft = draft.summarised(summary_for(audit, job, draft.edition.summary))
        result = publish(audit, draft, job)
        if result.problems or not job.sending:
            return result

        from baserate.pipeline.mailing import mail_edition

        return mail_edition(path, audit, draft, job, result)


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
    audit = with_hindsight(as_edition(audit, now, next(iter(earlier), None)), now, earlier)
    return audit, draft.with_figures({"news": sorted(news_of(audit))}) if draft.is_new else draft
