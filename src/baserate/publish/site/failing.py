"""Saying on a report's page, which cannot be rendered again, that its runs are failing."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from baserate.publish.site.disk import explained, locked
from baserate.publish.site.history import FILE_NAMES, History, existing, read_history
from baserate.publish.site.identity import clash_with_source
from baserate.publish.site.swap import settle, swap_in

_START, _END = b"<!-- baserate failing -->", b"<!-- /baserate failing -->"
_NOTICE = re.compile(_START + b".*?" + _END, re.DOTALL)


def mark_failing(
    folder: Path, scenario: Path, today: date, notice: Callable[[History], str]
) -> History | None:
    """Record since when the scenario has failed. None if it has no report in this folder."""
    if not folder.is_dir():
        return None
    with locked(folder), explained("record the failure", folder):
        settle(folder)
        before = read_history(folder)
        if before is None or clash_with_source(scenario, folder, before.source):
            return None
        history = replace(before, failing_since=before.failing_since or today)
        files = {}
        if "html" in existing(folder, history.current.current_names()):
            old = (folder / FILE_NAMES["html"]).read_bytes()
            if (new := _with_notice(without_notice(old), notice(history))) != old:
                files[FILE_NAMES["html"]] = new
        if files or history != before:
            swap_in(folder, files, history)
    return history


def without_notice(page: bytes) -> bytes:
    return _NOTICE.sub(b"", page)


def _with_notice(page: bytes, notice: str) -> bytes:
    opening = re.search(rb"<main\b[^>]*>", page) or re.search(rb"<body\b[^>]*>", page)
    at = opening.end() if opening else 0
    # On one line, so that a checkout that converts line ends finds it unchanged.
    return page[:at] + _START + " ".join(notice.split()).encode() + _END + page[at:]
