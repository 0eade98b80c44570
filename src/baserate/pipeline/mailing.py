"""Mailing a scenario's readers its new edition, or word that it is failing or runs again."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from baserate.core.audit import Audit
from baserate.core.editions import worth_telling
from baserate.core.inputs import Email
from baserate.errors import BaserateError
from baserate.pipeline.job import Job, Result, Sending
from baserate.publish.figures import Figures, snapshot_from
from baserate.publish.mail import dispatch
from baserate.publish.mail.message import Letter
from baserate.publish.mail.record import readers_named_in, record_path
from baserate.publish.mail.server import server_from
from baserate.publish.site.history import FILE_NAMES, History
from baserate.publish.site.report import Draft
from baserate.report.text import failure_mail, mail_for, repair_mail
from baserate.scenario.load import load_if_sound


def mail_edition(path: Path, audit: Audit, draft: Draft, job: Job, built: Result) -> Result:
    email, sending, slug = audit.scenario.email, job.sending, draft.folder.name
    if email is None or sending is None:
        return built
    now = snapshot_from(draft.edition.figures)

    def letter() -> Letter:
        words = mail_for(audit, job.templates, _link(email, slug))
        pdf_name = f"{slug}-{audit.as_of}.pdf"
        return Letter(words.subject, words.text, words.html, draft.read("pdf"), pdf_name)

    def all_clear() -> Letter:
        edition = draft.edition
        words = repair_mail(edition.summary, edition.date, _link(email, slug), job.templates)
        return Letter(words.subject, words.text)

    def changed_since(figures: Figures) -> bool:
        return worth_telling(snapshot_from(figures), now)

    told = dispatch.Outcome()
    try:
        record = record_path(path, slug, job.out, sending.state)
        news = dispatch.News(draft.edition, audit.breached, changed_since)
        due = dispatch.Dispatch(record, email, news, letter, sending.now)
        told = _post(replace(due, letter=all_clear, all_clear=True), sending)
        outcome = _post(due, sending)
    except BaserateError as error:
        outcome = dispatch.Outcome(problems=error.problems)
    mailed, problems = told.reached + outcome.reached, told.problems + outcome.problems
    return replace(built, mailed=mailed, eml=outcome.eml or told.eml, problems=problems)


def mail_failure(path: Path, slug: str, history: History, job: Job) -> Result:
    if (sending := job.sending) is None:
        return Result()
    record = record_path(path, slug, job.out, sending.state)
    if scenario := load_if_sound(path):
        email, owner = scenario.email or Email(), scenario.look.owner
    else:
        email, owner = Email(bcc=readers_named_in(path, record)), None

    def letter() -> Letter:
        last, link = history.current, _link(email, slug)
        title = last.summary["title"]
        words = failure_mail(title, history.failing_since, last.date, owner, link, job.templates)
        return Letter(words.subject, words.text)

    outcome = _post(dispatch.Dispatch(record, email, None, letter, sending.now), sending)
    return Result(mailed=outcome.reached, eml=outcome.eml, problems=outcome.problems)


def _post(due: dispatch.Dispatch, sending: Sending) -> dispatch.Outcome:
    due = replace(due, resend=sending.resend)
    if sending.dry_run:
        return dispatch.dry_run(due, sending.environ)
    return dispatch.send(due, server_from(sending.environ))


def _link(email: Email, slug: str) -> str | None:
    return email.site and f"{email.site.rstrip('/')}/{quote(slug)}/{FILE_NAMES['html']}"
