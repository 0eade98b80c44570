"""What the commands print."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from baserate.pipeline.job import Result

_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian and Indic words


def say(text: str, err: bool = False) -> None:
    click.echo("\n".join(map(harmless, text.split("\n"))), err=err)


def harmless(line: str) -> str:
    """Users' text may hold control characters, which must not reach a terminal as commands."""
    return "".join(
        c if c.isprintable() or c in _JOINERS else " " if c.isspace() else "\ufffd" for c in line
    )


def announce(outcomes: Iterable[tuple[Path, Result]]) -> list[Result]:
    """Say what became of each scenario as soon as it is known."""
    results = []
    for path, result in outcomes:
        results.append(result)
        for line in (*_built(path, result), *_mailed(path, result)):
            say(line)
        for warning in result.warnings:
            say(f"{path}: warning: {warning}", err=True)
        for problem in result.problems:
            say(str(problem), err=True)
    return results


def _built(path: Path, result: Result) -> Iterator[str]:
    if result.folder:
        yield f"{path}: {result.summary['verdict']}."
        yield from (f"  Limit breached. {breach}" for breach in result.summary["breaches"])
        if result.written:
            yield f"  Wrote {', '.join(result.written)} in {result.folder}"
        else:
            yield f"  Nothing new for {result.folder}"
    elif not result.problems:
        yield f"{path}: no mistakes found."


def _mailed(path: Path, result: Result) -> Iterator[str]:
    if result.mailed:
        who = f"{len(result.mailed)} recipient{'s' * (len(result.mailed) > 1)}"
        if result.eml:
            yield f"  Wrote {result.eml}, for {who}"
        else:
            yield f"  Mailed to {who}" if result.folder else f"{path}: told {who} of the failure."
    elif result.mailed is not None and not result.problems:
        yield "  Nobody is due this edition"
