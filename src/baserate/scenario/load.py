"""A scenario file or mapping to a `Scenario`, or to all of its mistakes at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from baserate.core.inputs import Scenario
from baserate.errors import BaserateError
from baserate.scenario import meaning
from baserate.scenario.consistency import check_consistency
from baserate.scenario.document import Document, read_mapping
from baserate.scenario.validation import validate
from baserate.scenario.yaml_file import read_file


@dataclass(frozen=True)
class Loaded:
    scenario: Scenario
    _document: Document = field(repr=False, compare=False)

    def locate(self, error: BaserateError) -> BaserateError:
        """The same error, with the file and line of each problem that names only its key."""
        return BaserateError(
            replace(problem, place=self._document.place(problem.key))
            if problem.key and not problem.place
            else problem
            for problem in error.problems
        )


def load(source: Path | Mapping[str, Any], *, table_given: bool = False) -> Loaded:
    """Read and check a scenario. With `table_given`, the caller's table replaces `data.path`."""
    document = read_mapping(source) if isinstance(source, Mapping) else read_file(source)
    keys = validate(document)
    scenario = meaning.scenario(keys, document)
    check_consistency(keys, document, table_given=table_given)
    if document.problems:
        raise document.error()
    return Loaded(scenario, document)


def load_if_sound(file: Path) -> Scenario | None:
    try:
        return load(file).scenario
    except BaserateError:
        return None
