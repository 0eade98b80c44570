"""The audit in a few lines: for the index, the terminal and the email."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from markupsafe import Markup

from baserate.core.attention import has_fallen
from baserate.core.audit import Audit
from baserate.report.environment import audit_context, fill, values_set_by
from baserate.report.filters import plain
from baserate.report.views.index import groups_of, standing_of

_SUMMARY = (
    "title", "verdict", "verdict_is_news", "advice", "breaches", "reasons", "owner",
    "real", "real_label", "caught", "caught_label", "alerts", "alerts_label",
)  # fmt: skip


@dataclass(frozen=True)
class Mail:
    subject: str
    text: str
    html: str = ""


def summary_of(audit: Audit, templates: Path | None) -> dict[str, Any]:
    """What the index and the terminal show of an edition. The history file keeps it."""
    context = audit_context(audit, templates) | {"has_fallen": has_fallen(audit)}
    values = values_set_by("summary.html", _SUMMARY, templates, context)
    return {key: plain(value) for key, value in values.items()} | standing_of(audit)


def explanation(audit: Audit, width: int) -> str:
    text = fill("explain.txt", None, audit_context(audit, None))
    return _paragraphs(text, width)


def mail_for(audit: Audit, templates: Path | None, link: str | None) -> Mail:
    context = audit_context(audit, templates) | {"link": link}
    html = fill("email/body.html", templates, context)
    return replace(_plain_mail("email", context, templates), html=html)


def failure_notice(since: date | None, last: date, templates: Path | None) -> str:
    return fill("failure/notice.html", templates, {"since": since, "last": last})


def failure_mail(
    title: str,
    since: date | None,
    last: date,
    owner: str | None,
    link: str | None,
    templates: Path | None,
) -> Mail:
    context = {"title": title, "since": since, "last": last, "owner": owner, "link": link}
    return _plain_mail("failure", context, templates)


def repair_mail(
    summary: Mapping[str, Any], last: date, link: str | None, templates: Path | None
) -> Mail:
    return _plain_mail("repair", {**summary, "last": last, "link": link}, templates)


def _plain_mail(folder: str, context: dict[str, Any], templates: Path | None) -> Mail:
    return Mail(
        subject=plain(Markup(fill(f"{folder}/subject.txt", templates, context))),
        text=_paragraphs(fill(f"{folder}/body.txt", templates, context), 72),
    )


def index_html(entries: Sequence[Any], templates: Path | None) -> str:
    page = fill("index.html", templates, {"entries": entries, "groups": groups_of(entries)})
    return re.sub(r"\n\s+", "\n", page).strip() + "\n"


def starter_scenario(proposal: Any, path: str, title: str) -> str:
    """A commented scenario: from a data file's columns, or else from made-up stated rates."""
    context = {"proposal": proposal, "path": path, "title": title}
    name = "starter/data.yaml" if proposal else "starter/rates.yaml"
    return fill(name, None, context).strip() + "\n"


def _paragraphs(text: str, width: int) -> str:
    """A ¶ on its own line parts the paragraphs. Lines that start with "|" are not wrapped."""
    blocks = []
    for block in re.split(r"(?m)^¶$", text):
        if block.lstrip().startswith("|"):
            rows = [row.strip().removeprefix("|") for row in block.splitlines() if row.strip()]
            blocks.append("\n".join(Markup(row).unescape() for row in rows))
        elif words := plain(Markup(block)):
            blocks.append(
                textwrap.fill(words, width, break_long_words=False, break_on_hyphens=False)
            )
    return "\n\n".join(blocks).replace("\u00a0", " ") + "\n"
