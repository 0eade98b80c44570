"""The options that commands share, and how typed values are read."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

import click

from baserate.core.inputs import Domain
from baserate.scenario.parsers import parse_choice
from baserate.values.dates import parse_date

Command = Callable[..., None]

SCENARIOS = Path("scenarios")
FOLDER = click.Path(file_okay=False, path_type=Path)
_FORMATS = ("html", "pdf", "json")


def now() -> datetime:
    """The clock is read once a run, and here."""
    moment: datetime = click.get_current_context().meta.setdefault("now", datetime.now(UTC))
    return moment


def domain(typed: str) -> str:
    return parse_choice(typed, get_args(Domain))


def _formats(typed: str) -> tuple[str, ...]:
    asked = set(typed.lower().replace(",", " ").split())
    if not asked or asked - set(_FORMATS):
        raise ValueError("write html, pdf or json, or several with commas between.")
    return tuple(kind for kind in _FORMATS if kind in asked)


def read(
    *names: str, by: Callable[[str], object], metavar: str, **settings: Any
) -> Callable[[Command], Command]:
    """An option whose value is parsed `by` a function, which may raise a ValueError."""

    def parse(_: click.Context, __: click.Parameter, typed: str | None) -> object:
        try:
            return None if typed is None else by(typed)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return click.option(*names, callback=parse, metavar=metavar, **settings)


paths = click.argument(
    "paths",
    nargs=-1,
    type=click.Path(path_type=Path),
    callback=lambda _, __, typed: typed or (SCENARIOS,),
    metavar="[FILE or FOLDER]...",
)
today = read(
    "--today",
    by=parse_date,
    metavar="DATE",
    default=lambda: str(now().date()),
    help="Use this date in place of today's (in UTC).",
)
formats = read(
    "--format",
    "formats",
    by=_formats,
    metavar="LIST",
    default=",".join(_FORMATS),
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
