"""What one run of the command was asked to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal

Progress = Callable[[int, float | None], None]  # rows read, and their share of all if known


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
    formats: tuple[Literal["html", "pdf", "json"], ...] = ("html", "pdf", "json")
    templates: Path | None = None
    force: bool = False
    sending: Sending | None = None
