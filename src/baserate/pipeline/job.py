"""What one run of the command was asked to do, and what became of each scenario."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from baserate.errors import Problem
from baserate.publish.site.history import FILE_NAMES, Format

Progress = Callable[[int, float | None], None]  # rows read, and their share of all if known
# Given a scenario's name and whether it runs alone, where to report the progress of its reading.
Watch = Callable[[str, bool], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class Sending:
    now: datetime
    environ: Mapping[str, str] = field(repr=False)
    dry_run: bool = False
    resend: bool = False
    state: Path | None = None


@dataclass(frozen=True)
class Job:
    out: Path
    today: date
    watch: Watch
    formats: tuple[Format, ...] = tuple(FILE_NAMES)
    templates: Path | None = None
    force: bool = False
    sending: Sending | None = None
    alone: bool = True  # no other scenario is sharing the terminal and the cores


@dataclass(frozen=True)
class Result:
    folder: Path | None = None
    summary: Mapping[str, Any] = field(default_factory=dict)
    written: Sequence[str] = ()
    mailed: Sequence[str] | None = None  # None if the scenario has no recipients
    eml: Path | None = None
    warnings: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    unbuilt: bool = False  # it failed, and has no report on which to say so
