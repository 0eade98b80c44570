"""Mailing an edition, or word of a failure or its end, to those who are due it."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from baserate.core.inputs import Email
from baserate.errors import Problem, refusal
from baserate.publish.figures import Figures
from baserate.publish.mail.message import Letter, compose, recipients_of
from baserate.publish.mail.record import Mailing, Record, encode_record, read_record, write_record
from baserate.publish.mail.server import Server, sender_from
from baserate.publish.mail.smtp import deliver
from baserate.publish.site.disk import explained, locked, write_whole
from baserate.publish.site.history import Edition
from baserate.values.addresses import Mailbox

_STAND_IN_SENDER = Mailbox("Baserate", "baserate@localhost")


@dataclass(frozen=True)
class News:
    edition: Edition
    breached: tuple[str, ...]  # the names of the limits not met
    changed_since: Callable[[Figures], bool]

    @property
    def mailing(self) -> Mailing:
        return Mailing(self.edition.name, tuple(sorted(self.breached)), self.edition.figures)


@dataclass(frozen=True)
class Dispatch:
    """One message and its audience. `letter` is called only if someone is due it."""

    record: Path
    email: Email
    news: News | None  # None when the run failed
    letter: Callable[[], Letter]
    now: datetime
    resend: bool = False
    all_clear: bool = False  # for those who were told of a failure, and are not due the news


@dataclass(frozen=True)
class Outcome:
    """Who was reached, or would be in a dry run. Any problem fails the run."""

    reached: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    eml: Path | None = None


def send(dispatch: Dispatch, server: Server) -> Outcome:
    path = dispatch.record
    with locked(path.parent):
        stored = read_record(path)
        record, due = _brought_up_to_date(stored, dispatch), _due(dispatch, stored)
        writable = os.access(path.parent, os.W_OK)
        if not due:
            if writable and encode_record(record) != encode_record(stored):
                write_record(path, record)
            return Outcome()
        if not writable:
            raise refusal(
                "cannot record here who was mailed. Give --state a folder you can write to.",
                place=str(path.parent),
            )

        def remember(addresses: Sequence[str]) -> None:
            nonlocal record
            record = _with_reached(record, [each.lower() for each in addresses], dispatch)
            write_record(path, record)

        message = compose(dispatch.letter(), dispatch.email, server.sender, dispatch.now)
        reasons = deliver(server, message, due, remember)
    reached = tuple(address for address in due if address not in reasons)
    return Outcome(reached, _problems(reasons))


def dry_run(dispatch: Dispatch, environ: Mapping[str, str]) -> Outcome:
    """Write the message that `send` would send beside the record, and record nothing."""
    path = dispatch.record
    eml = path.with_name(path.name.removesuffix(".sent.json") + ".eml")
    with locked(path.parent):
        due = _due(dispatch, read_record(path))
        if not due:
            return Outcome()
        sender = sender_from(environ) or _STAND_IN_SENDER
        message = compose(dispatch.letter(), dispatch.email, sender, dispatch.now)
        with explained("write the message", eml):
            write_whole(eml, message)
    return Outcome(due, eml=eml)


def _due(dispatch: Dispatch, record: Record) -> tuple[str, ...]:
    return tuple(
        each for each in recipients_of(dispatch.email) if _is_due(dispatch, record, each.lower())
    )


def _is_due(dispatch: Dispatch, record: Record, address: str) -> bool:
    """Judged against what this recipient last had, so no failure or slow drift hides news."""
    news, last = dispatch.news, record.mailings.get(address)
    if news is None:
        return dispatch.resend or address not in record.warned
    if dispatch.all_clear:
        gets_news = _is_due(replace(dispatch, all_clear=False), record, address)
        return address in record.warned and not gets_news
    if dispatch.email.when == "breach" and not news.breached:
        return False
    if dispatch.resend or last is None or last.breached != news.mailing.breached:
        return True
    if last.edition == news.edition.name:
        return False
    return dispatch.email.when != "changed" or news.changed_since(last.figures)


def _brought_up_to_date(record: Record, dispatch: Dispatch) -> Record:
    """A run that works knows the readers and, after an upgrade, more of the same edition."""
    if dispatch.news is None:
        return record
    edition = dispatch.news.edition
    mailings = {
        address: replace(last, figures=edition.figures) if last.edition == edition.name else last
        for address, last in record.mailings.items()
    }
    readers = tuple(sorted(map(str.lower, recipients_of(dispatch.email))))
    return Record(mailings, readers, tuple(each for each in record.warned if each in readers))


def _with_reached(record: Record, addresses: Sequence[str], dispatch: Dispatch) -> Record:
    if dispatch.news is None:
        return replace(record, warned=tuple({*record.warned, *addresses}))
    had = {} if dispatch.all_clear else dict.fromkeys(addresses, dispatch.news.mailing)
    warned = tuple(each for each in record.warned if each not in addresses)
    return replace(record, mailings={**record.mailings, **had}, warned=warned)


def _problems(reasons: Mapping[str, str]) -> tuple[Problem, ...]:
    by_reason = defaultdict(list)
    for address, reason in reasons.items():
        by_reason[reason].append(address)
    return tuple(
        Problem(f"not sent to {', '.join(addresses)}: {reason}")
        for reason, addresses in by_reason.items()
    )
