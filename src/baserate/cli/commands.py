"""The command line. A command imports the stages when it runs, so that --help is quick."""

from __future__ import annotations

import gc
import io
import json
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from baserate import __version__
from baserate.cli import parameters
from baserate.cli.parameters import read
from baserate.cli.terminal import FAILED, say
from baserate.scenario.parsers import parse_positive_count
from baserate.values.rates import complement, parse_open_rate, parse_rate

if TYPE_CHECKING:
    from baserate.core.inputs import Domain


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="baserate")
def commands() -> None:
    """Audit a detector of rare events, and write the report an executive can act on.

    Exit status: 0 done, 1 something failed, 2 wrong usage, 3 a stated limit is breached.
    """


@commands.command()
@parameters.of_build
@parameters.formats
def build(**options: Any) -> None:
    """Write each scenario's report. The default folder is scenarios/."""
    from baserate.cli import run

    run.build(**options)


@commands.command()
@parameters.of_build
@click.option("--dry-run", is_flag=True, help="Write .eml files and send nothing.")
@click.option("--resend", is_flag=True, help="Send also to those who have had this edition.")
@click.option(
    "--state", type=parameters.FOLDER, help="Record who was mailed here, not beside the scenario."
)
def send(**options: Any) -> None:
    """Build what is stale, then email it to each scenario's recipients."""
    from baserate.cli import run

    run.send(**options)


@commands.command()
@parameters.paths
@parameters.today
def check(**options: Any) -> None:
    """Validate scenarios and their data, and write nothing."""
    from baserate.cli import run

    run.check(**options)


@commands.command()
@read(
    "--base-rate",
    by=parse_open_rate,
    metavar="RATE",
    required=True,
    help="How common the event is: 0.1% or 1 in 1,000.",
)
@read(
    "--sensitivity",
    "--recall",
    by=parse_rate,
    metavar="RATE",
    required=True,
    help="The share of events flagged.",
)
@read(
    "--false-positive-rate",
    by=parse_rate,
    metavar="RATE",
    help="The share of the rest flagged.",
)
@read("--specificity", by=parse_rate, metavar="RATE", help="Or the share of the rest left alone.")
@read("--population", by=parse_positive_count, metavar="NUMBER", help="The cases to count over.")
@read("--domain", by=parameters.domain, metavar="NAME", default="generic", help="Picks the nouns.")
def explain(
    base_rate: float,
    sensitivity: float,
    false_positive_rate: float | None,
    specificity: float | None,
    population: int | None,
    domain: Domain,
) -> None:
    """The short audit in the terminal, with no file."""
    from baserate.core.inputs import Detector, Look, Scenario
    from baserate.core.stats.rates import OperatingPoint
    from baserate.pipeline import build as pipeline

    if specificity is not None and false_positive_rate is None:
        false_positive_rate = complement(specificity)
    elif specificity is not None or false_positive_rate is None:
        raise click.UsageError("Give either --false-positive-rate or --specificity.")
    detector = Detector("", OperatingPoint(sensitivity, false_positive_rate))
    scenario = Scenario("", (detector,), population, base_rate=base_rate, look=Look(domain))
    width = min(max(shutil.get_terminal_size().columns - 1, 20), 88)
    say(pipeline.explain(scenario, width).rstrip())


@commands.command()
@click.argument(
    "data",
    required=False,
    type=click.Path(exists=True, path_type=Path),
    metavar="[DATA FILE or FOLDER]",
)
def init(data: Path | None) -> None:
    """Write a starter scenario into scenarios/. A data file supplies its columns."""
    from baserate.pipeline.build import write_starter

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
