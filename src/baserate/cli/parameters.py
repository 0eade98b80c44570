"""The options that commands share, and how typed values are read."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import click

from baserate.core.inputs import Domain
from baserate.publish.site.history import FILE_NAMES
from baserate.scenario.parsers import parse_choice
from baserate.values.dates import parse_date

Command = Callable[..., None]

SCENARIOS = Path("scenarios")
FOLDER = click.Path(file_okay=False, path_type=Path)


def now() -> datetime:
    """The clock is read once a run, and here."""
    moment: datetime = click.get_current_context().meta.setdefault("now", datetime.now(UTC))
    return moment


def domain(typed: str) -> str:
    return parse_choice(typed, get_args(Domain))


def _formats(typed: str) -> tuple[str, ...]:
    asked = set(typed.lower().replace(",", " ").split())
    if not asked or asked - FILE_NAMES.keys():
        raise ValueError("write html, pdf or json, or several with commas between.")
    return tuple(kind for kind in FILE_NAMES if kind in asked)


paths = click.argument(
    "paths",
    nargs=-1,
    type=click.Path(path_type=Path),
    callback=lambda _, __, typed: typed or (SCENARIOS,),
    metavar="[FILE or FOLDER]...",
)
today = click.option(
    "--today",
    type=parse_date,
    metavar="DATE",
    default=lambda: str(now().date()),
    help="Use this date in place of today's (in UTC).",
)
formats = click.option(
    "--format",
    "formats",
    type=_formats,
    metavar="LIST",
    default=",".join(FILE_NAMES),
    show_default=True,
    help="The files to write.",
)
_out = click.option(
    "--out", type=FOLDER, default="output", show_default=True, help="Where reports go."
)
_templates = click.option(
    "--templates",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder of templates that replace the built-in ones of the same name.",
)
_force = click.option("--force", is_flag=True, help="Render even what has not changed.")


def of_build(command: Command) -> Command:
    return paths(_out(_templates(_force(today(command)))))
