"""The command line. Anything slow to import is imported inside the command that needs it."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from baserate import __version__

if TYPE_CHECKING:
    from baserate.build import Result
    from baserate.job import Job

FAILED, BREACHED = 1, 3
SCENARIOS = Path("scenarios")
_FORMATS = ("html", "pdf", "json")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from baserate.errors import BaserateError

        try:
            return super().invoke(ctx)
        except BaserateError as error:
            _say(str(error), err=True)
            ctx.exit(FAILED)


def _formats(_: click.Context, __: click.Parameter, typed: str) -> tuple[str, ...]:
    asked = set(typed.lower().replace(",", " ").split())
    if not asked or asked - set(_FORMATS):
        raise click.BadParameter("write html, pdf or json, or several with commas between.")
    return tuple(kind for kind in _FORMATS if kind in asked)


def _today(_: click.Context, __: click.Parameter, typed: datetime | None) -> date:
    return (typed or _now()).date()


def _now() -> datetime:
    """The clock is read once a run, and here."""
    now: datetime = click.get_current_context().meta.setdefault("now", datetime.now(UTC))
    return now


_folder = click.Path(file_okay=False, path_type=Path)
_paths = click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path), metavar="[FILE or FOLDER]..."
)
_today_option = click.option(
    "--today", type=click.DateTime(["%Y-%m-%d"]), callback=_today, metavar="YYYY-MM-DD",
    help="Use this date in place of today's (in UTC).",
)  # fmt: skip


def _build_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        _paths,
        click.option(
            "--out", type=_folder, default="output", show_default=True, help="Where reports go."
        ),
        click.option(
            "--templates",
            type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
            help="A folder of templates that replace the built-in ones of the same name.",
        ),
        click.option("--force", is_flag=True, help="Render even what has not changed."),
        _today_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="baserate")
def commands() -> None:
    """Audit a detector of rare events, and write the report an executive can act on.

    Exit status: 0 done, 1 something failed, 2 wrong usage, 3 a stated limit is breached.
    """


@commands.command()
@_build_options
@click.option(
    "--format",
    "formats",
    default=",".join(_FORMATS),
    show_default=True,
    callback=_formats,
    help="The files to write.",
)
def build(paths: tuple[Path, ...], **options: Any) -> None:
    """Write each scenario's report. The default folder is scenarios/."""
    from baserate.job import Job

    _run(paths, Job(**options))


@commands.command()
@_build_options
@click.option("--dry-run", is_flag=True, help="Write .eml files and send nothing.")
@click.option("--resend", is_flag=True, help="Send also to those who have had this edition.")
@click.option(
    "--state", type=_folder, help="Keep the record of sent mail here, not beside the scenario."
)
def send(
    paths: tuple[Path, ...], dry_run: bool, resend: bool, state: Path | None, **options: Any
) -> None:
    """Build what is stale, then email it to each scenario's recipients."""
    from baserate.job import Job, Sending
    from baserate.publish.settings import server_from

    environ = {name: value for name, value in os.environ.items() if name.startswith("BASERATE_")}
    if not dry_run:
        server_from(environ)
    _run(paths, Job(**options, sending=Sending(_now(), environ, dry_run, resend, state)))


@commands.command()
@_paths
@_today_option
def check(paths: tuple[Path, ...], today: date) -> None:
    """Validate scenarios and their data, and write nothing."""
    from baserate.run import check_all

    results = _report(check_all(paths or (SCENARIOS,), today))
    sys.exit(FAILED if any(result.problems for result in results) else 0)


def _rate(_: click.Context, option: click.Parameter, typed: str | None) -> float | None:
    from baserate.scenario.numbers import parse_number, parse_rate
    from baserate.scenario.values import parse_open_rate

    parse = {"base_rate": parse_open_rate, "population": parse_number}.get(
        option.name or "", parse_rate
    )
    try:
        return None if typed is None else parse(typed)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@commands.command()
@click.option(
    "--base-rate",
    required=True,
    callback=_rate,
    metavar="RATE",
    help="How common the event is: 0.1% or 1 in 1,000.",
)
@click.option(
    "--sensitivity",
    "--recall",
    required=True,
    callback=_rate,
    metavar="RATE",
    help="The share of events flagged.",
)
@click.option(
    "--false-positive-rate", callback=_rate, metavar="RATE", help="The share of the rest flagged."
)
@click.option(
    "--specificity", callback=_rate, metavar="RATE", help="Or the share of the rest left alone."
)
@click.option(
    "--population", callback=_rate, metavar="NUMBER", help="The number of cases to count over."
)
@click.option(
    "--domain", default="generic", metavar="NAME", help="Picks the nouns, as in a scenario."
)
def explain(
    base_rate: float,
    sensitivity: float,
    false_positive_rate: float | None,
    specificity: float | None,
    population: float | None,
    domain: Any,
) -> None:
    """The short audit in the terminal, with no file."""
    from shutil import get_terminal_size
    from typing import get_args

    from baserate import build as pipeline
    from baserate.core.inputs import Detector, Domain, Look, Scenario
    from baserate.core.point import OperatingPoint

    if (false_positive_rate is None) == (specificity is None):
        raise click.UsageError("Give either --false-positive-rate or --specificity.")
    if population is not None and not 1 <= population <= 1e15:
        raise click.BadParameter("write a number of cases, 1 or more.", param_hint="--population")
    look = Look(click.Choice(get_args(Domain), case_sensitive=False)(domain))
    point = OperatingPoint(
        sensitivity, false_positive_rate if specificity is None else 1 - specificity
    )  # type: ignore[arg-type]
    scenario = Scenario("", (Detector("", point),), population, base_rate=base_rate, look=look)
    _say(pipeline.explain(scenario, min(get_terminal_size().columns - 1, 88)).rstrip())


@commands.command()
@click.argument(
    "data",
    required=False,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="[DATA FILE]",
)
def init(data: Path | None) -> None:
    """Write a starter scenario into scenarios/, from a data file's columns if one is given."""
    from baserate.build import starter
    from baserate.errors import refusal

    name = (data.name.partition(".")[0] if data else "") or "my-detector"
    path, text = SCENARIOS / f"{name}.yaml", starter(data, SCENARIOS)
    try:
        SCENARIOS.mkdir(exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        cure = "Edit it, or move it away to start again." if path.exists() else "Check the folder."
        raise refusal(f"not written ({error.strerror}). {cure}", place=str(path)) from None
    todo = [line.strip(" #") for line in text.splitlines() if "# needed" in line]
    _say(
        f"Wrote {path}. {'Confirm its guesses' if data else 'Put in your figures'}, then run: baserate build"
    )
    for line in todo:
        _say(f"  {line}")


@commands.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for completion in editors."""
    import json

    from baserate.scenario.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))


def _run(paths: tuple[Path, ...], job: Job) -> None:
    from baserate.errors import refusal
    from baserate.run import build_all

    results = _report(build_all(paths or (SCENARIOS,), job))

    from baserate.build import update_index

    update_index(job)
    if any(result.problems for result in results):
        sys.exit(FAILED)
    if job.sending and all(result.mailed is None for result in results):
        raise refusal(
            "Nothing was sent: no scenario has recipients. Add email: {to: [name@example.com]}."
        )
    sys.exit(BREACHED if any(result.summary["breaches"] for result in results) else 0)


def _report(outcomes: Iterable[tuple[Path, Result]]) -> list[Result]:
    results = []
    for path, result in outcomes:
        results.append(result)
        if result.folder:
            _say(f"{path}: {result.summary['verdict']}.")
            for breach in result.summary["breaches"]:
                _say(f"  Limit breached. {breach}")
            files = ", ".join(result.written)
            _say(
                f"  Wrote {files} in {result.folder}"
                if files
                else f"  Nothing new for {result.folder}"
            )
        elif not result.problems:
            _say(f"{path}: no mistakes found.")
        if result.mailed:
            who = f"{len(result.mailed)} recipient{'s' * (len(result.mailed) > 1)}"
            _say(f"  Wrote {result.eml}, for {who}" if result.eml else f"  Mailed to {who}")
        elif result.mailed is not None and not result.problems:
            _say("  Nobody is due this edition")
        for line in (*(f"{path}: warning: {text}" for text in result.warnings), *result.problems):
            _say(str(line), err=True)
    return results


def _say(text: str, err: bool = False) -> None:
    """Users' text may hold control characters, which must not reach a terminal as commands."""
    shown = (c if c.isprintable() or c == "\n" else " " if c.isspace() else "\ufffd" for c in text)
    click.echo("".join(shown), err=err)


def main(**options: Any) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # A run is short and frees little, so collecting garbage often, or at exit, is time lost.
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        commands(**options)
    finally:
        gc.freeze()
