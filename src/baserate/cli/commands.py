"""The command line. A command imports the stages when it runs, so that --help is quick."""

import gc
import io
import json
import os
import shutil
import sys
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import click

from baserate import __version__
from baserate.cli import parameters
from baserate.cli.progress import reading
from baserate.cli.terminal import announce, say
from baserate.core.inputs import Detector, Domain, Look, Scenario
from baserate.core.stats.rates import OperatingPoint
from baserate.errors import refusal
from baserate.pipeline.job import Job, Sending
from baserate.scenario.parsers import parse_positive_count
from baserate.values.rates import complement, parse_open_rate, parse_rate

FAILED, BREACHED = 1, 3  # exit statuses

_rate = partial(click.option, type=parse_rate, metavar="RATE")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="baserate")
def commands() -> None:
    """Audit a detector of rare events, and write the report an executive can act on.

    Exit status: 0 done, 1 something failed, 2 wrong usage, 3 a stated limit is breached.
    """


@commands.command()
@parameters.of_build
@parameters.formats
def build(paths: Sequence[Path], **options: Any) -> None:
    """Write each scenario's report. The default folder is scenarios/."""
    _build(paths, Job(**options, watch=reading))


@commands.command()
@parameters.of_build
@click.option("--dry-run", is_flag=True, help="Write .eml files and send nothing.")
@click.option("--resend", is_flag=True, help="Send also to those who have had this edition.")
@click.option(
    "--state", type=parameters.FOLDER, help="Record who was mailed here, not beside the scenario."
)
def send(
    paths: Sequence[Path], dry_run: bool, resend: bool, state: Path | None, **options: Any
) -> None:
    """Build what is stale, then email it to each scenario's recipients."""
    from baserate.publish.mail.server import server_from

    environ = {name: value for name, value in os.environ.items() if name.startswith("BASERATE_")}
    if not dry_run:
        server_from(environ)  # a wrong setting is reported once, and before any work
    sending = Sending(parameters.now(), environ, dry_run, resend, state)
    _build(paths, Job(**options, watch=reading, sending=sending))


def _build(paths: Sequence[Path], job: Job) -> None:
    from baserate.pipeline.files import update_index
    from baserate.pipeline.several import build_all

    if job.templates and job.out.resolve().is_relative_to(job.templates):
        raise click.UsageError(
            "--out lies inside --templates. Give the templates their own folder."
        )
    results = announce(build_all(paths, job))
    update_index(job)
    if any(result.problems for result in results):
        sys.exit(FAILED)
    if job.sending and all(result.mailed is None for result in results):
        raise refusal(
            "Nothing was sent: no scenario has recipients. Add email: {to: [name@example.com]}."
        )
    if any(result.summary["breaches"] for result in results):
        sys.exit(BREACHED)


@commands.command()
@parameters.paths
@parameters.today
def check(paths: Sequence[Path], today: date) -> None:
    """Validate scenarios and their data, and write nothing."""
    from baserate.pipeline.several import check_all

    if any(result.problems for result in announce(check_all(paths, today, reading))):
        sys.exit(FAILED)


@commands.command()
@_rate(
    "--base-rate",
    type=parse_open_rate,
    required=True,
    help="How common the event is: 0.1% or 1 in 1,000.",
)
@_rate("--sensitivity", "--recall", required=True, help="The share of events flagged.")
@_rate("--false-positive-rate", help="The share of the rest flagged.")
@_rate("--specificity", help="Or the share of the rest left alone.")
@click.option(
    "--population", type=parse_positive_count, metavar="NUMBER", help="The cases to count over."
)
@click.option(
    "--domain", type=parameters.domain, metavar="NAME", default="generic", help="Picks the nouns."
)
def explain(
    base_rate: float,
    sensitivity: float,
    false_positive_rate: float | None,
    specificity: float | None,
    population: int | None,
    domain: Domain,
) -> None:
    """The short audit in the terminal, with no file."""
    from baserate.pipeline import starting

    if specificity is not None and false_positive_rate is None:
        false_positive_rate = complement(specificity)
    elif specificity is not None or false_positive_rate is None:
        raise click.UsageError("Give either --false-positive-rate or --specificity.")
    detector = Detector("", OperatingPoint(sensitivity, false_positive_rate))
    scenario = Scenario("", (detector,), population, base_rate=base_rate, look=Look(domain))
    width = min(max(shutil.get_terminal_size().columns - 1, 20), 88)
    say(starting.explain(scenario, width).rstrip())


@commands.command()
@click.argument(
    "data",
    required=False,
    type=click.Path(exists=True, path_type=Path),
    metavar="[DATA FILE or FOLDER]",
)
def init(data: Path | None) -> None:
    """Write a starter scenario into scenarios/. A data file supplies its columns."""
    from baserate.pipeline.starting import write_starter

    path, text = write_starter(data, parameters.SCENARIOS)
    task = "Confirm its guesses" if data else "Put in your figures"
    say(f"Wrote {path}. {task}, then run: baserate build")
    for line in text.splitlines():
        if "...   # needed:" in line:
            say(f"  {line.strip(' #')}")


@commands.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from baserate.scenario.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # A run is short and frees little, so collecting garbage often, or at exit, is time lost.
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads gains nothing here
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # nor does searching for these
    os.environ.pop("MPLBACKEND", None)  # matplotlib will not load if it names one that is absent
    try:
        commands(prog_name="baserate")
    except Exception as error:
        from baserate.pipeline.several import problems_of

        for problem in problems_of(error):
            say(str(problem), err=True)
        sys.exit(FAILED)
    finally:
        gc.freeze()
