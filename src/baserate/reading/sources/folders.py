"""From a path as typed to the files that it means: one, those of a pattern, or a folder's."""

import glob
import os
import re
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from baserate.errors import Key, refusal
from baserate.reading.sources.lakes import Lakes, Partition
from baserate.reading.sources.packing import may_be_table
from baserate.values.spelling import quoted, suggestion

_SPARKS_OWN = re.compile(r"_(SUCCESS|started_|committed_|(common_)?metadata)")


class Found(NamedTuple):
    path: Path
    origin: str  # the path as the user would recognise it
    partition: Partition


def find_paths(folder: Path, typed: str, key: Key) -> list[Found]:
    """The file or folder of that very name if there is one, or else what matches as a pattern."""
    pattern = os.path.expanduser(typed)  # noqa: PTH111 (Path raises on a name such as ~$a.xlsx)
    if os.path.isfile(folder / pattern):  # noqa: PTH113 (Path raises on an overlong name)
        return [Found(folder / pattern, typed, _partition(pattern))]
    is_folder = os.path.isdir(folder / pattern)  # noqa: PTH112
    # Brackets are more often part of a name than a set of characters.
    attempts = [glob.escape(pattern)] if is_folder else [pattern.replace("[", "[[]"), pattern]
    lakes = Lakes(folder, key)
    for attempt in attempts:
        names = _matches(folder, attempt)
        once_each = {(folder / name).resolve(): name for name in names}.values()
        found = [
            Found(folder / name, name, _partition(name) | logged)
            for name in once_each
            if (logged := lakes.partition(name)) is not None
        ]
        lakes.check_whole(pattern if is_folder else None)
        if found:
            return found
    if is_folder:
        raise refusal(f"the folder {quoted(typed)} holds no data file.", *key)
    beside = glob.glob(str(Path(pattern).parent / "*"), root_dir=folder)  # noqa: PTH207
    raise refusal(
        f"no file matches {quoted(typed)}.{suggestion(typed, beside, 0.8)} "
        "Paths are relative to the scenario file.",
        *key,
    )


def _matches(folder: Path, pattern: str) -> list[str]:
    """The files that match, or if only folders do, the files in those."""

    def files_among(names: list[str]) -> list[str]:
        files = [name for name in names if (folder / name).is_file()]
        written_by_spark = {
            PurePath(name).parent for name in files if PurePath(name).name.startswith("part-")
        }
        return sorted(name for name in files if not _is_leftover(name, pattern, written_by_spark))

    matched = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    if files := files_among(matched):
        return files
    inside = (os.path.join(glob.escape(name), "**") for name in matched)  # noqa: PTH118
    names = [n for each in inside for n in glob.glob(each, root_dir=folder, recursive=True)]  # noqa: PTH207
    return [name for name in files_among(names) if may_be_table(name)]


def _is_leftover(name: str, pattern: str, written_by_spark: set[PurePath]) -> bool:
    """Excel's lock file, or what Spark hides behind a _. A name that was typed so is meant."""
    path, typed = PurePath(name), PurePath(pattern).parts
    if any(part[0] == "_" and "=" not in part and part not in typed for part in path.parent.parts):
        return True
    is_hidden = path.name[0] == "_" and not PurePath(pattern).name.startswith("_")
    is_sparks = is_hidden and (path.parent in written_by_spark or not path.suffix)
    return is_sparks or path.name.startswith("~$") or bool(_SPARKS_OWN.match(path.name))


def _partition(name: str) -> Partition:
    """Hive's folders, such as channel=web, each hold the rows with one value of a column."""
    pairs = (part.partition("=") for part in PurePath(name).parent.parts)
    return {
        unquote(column): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for column, equals, value in pairs
        if column and equals
    }
