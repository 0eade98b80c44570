"""The two commands that need no scenario file: `explain` and `init`."""

import os
from pathlib import Path

from baserate.core.audit import run_audit
from baserate.core.inputs import Scenario
from baserate.report.text import explanation, starter_scenario
from baserate.scenario.files import write_new


def explain(scenario: Scenario, width: int) -> str:
    return explanation(run_audit(scenario), width)


def write_starter(data: Path | None, folder: Path) -> tuple[Path, str]:
    """Write a commented scenario, from a data file's columns if given. Its path and its text."""
    if data is None:
        name, text = "my-detector", starter_scenario(None, "", "")
    else:
        from baserate.reading.propose.proposal import propose

        name = Path(os.path.abspath(data)).name.lstrip(".").partition(".")[0]  # noqa: PTH100
        relative = Path(os.path.relpath(data.parent.resolve() / data.name, folder.resolve()))
        text = starter_scenario(propose(data), relative.as_posix(), name)
    path = folder / f"{name}.yaml"
    write_new(path, text)
    return path, text
