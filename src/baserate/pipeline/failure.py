"""When a scenario fails, say so on its report and, once, to its readers; or else on the index."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baserate.errors import BaserateError
from baserate.pipeline.job import Job, Result
from baserate.publish.site.failing import mark_failing
from baserate.publish.site.history import History
from baserate.publish.site.slugs import slug_of
from baserate.publish.site.unbuilt import Unbuilt, note_unbuilt
from baserate.scenario.load import load_if_sound


def report_failure(path: Path, slug: str, job: Job, failed: Result) -> Result:
    """What went wrong stays in the log, since it may name paths and quote the data."""
    from baserate.pipeline.mailing import mail_failure
    from baserate.report.text import failure_notice

    def notice(history: History) -> str:
        return failure_notice(history.failing_since, history.current.date, job.templates)

    try:
        history = mark_failing(job.out / slug, path, job.today, notice)
        told = mail_failure(path, slug, history, job) if history else Result(unbuilt=True)
    except BaserateError as error:
        told = Result(problems=error.problems)
    return replace(told, problems=list(dict.fromkeys((*failed.problems, *told.problems))))


def list_unbuilt(tried: Sequence[Path], failed: Sequence[Path], job: Job) -> Result:
    def listing(path: Path) -> Unbuilt:
        if scenario := load_if_sound(path):
            return Unbuilt(scenario.title, scenario.look.owner, job.today)
        return Unbuilt(slug_of(path), None, job.today)

    note_unbuilt(job.out, tried, {path: listing(path) for path in failed})
    return Result()
