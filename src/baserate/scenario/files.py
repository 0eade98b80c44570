"""Finding scenario files, reading the small files one consists of, and writing a new one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from baserate.errors import Problem, refusal
from baserate.values.spelling import one_line

_SUFFIXES = (".yaml", ".yml")
_START = "Check the path, or run `baserate init` to write a first scenario."


def find(paths: Iterable[Path]) -> tuple[list[Path], dict[Path, Problem]]:
    """The scenarios at or below these paths, sorted and once each, and the paths with none."""
    found: dict[Path, Path] = {}
    problems = {}
    for path in paths:
        try:
            for file in _scenarios_at(path):
                found.setdefault(file.parent.resolve() / file.name, file)
        except ValueError as error:
            problems[path] = Problem(str(error), one_line(str(path)))
    return sorted(found.values()), problems


def _scenarios_at(path: Path) -> list[Path]:
    try:
        if not path.exists():
            raise ValueError(f"there is no such file or folder. {_START}")
        if not path.is_dir():
            return [path]
        files = list(_below(path, set()))
    except OSError as error:
        raise _unreadable(error) from None
    if not files:
        raise ValueError(f"the folder holds no .yaml file. {_START}")
    return files


def _below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Hidden files are passed over, and so are folders whose names start with _ or a dot."""
    seen.add(folder.resolve())  # a link may lead back up
    for entry in sorted(folder.iterdir()):
        if entry.is_dir():
            if not entry.name.startswith((".", "_")) and entry.resolve() not in seen:
                yield from _below(entry, seen)
        elif entry.suffix.lower() in _SUFFIXES and not entry.name.startswith("."):
            yield entry


def read_bytes(file: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes, or a ValueError."""
    try:
        if not file.is_file():
            raise ValueError("there is no such file. Check the path.")
        with file.open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise _unreadable(error) from None
    if len(content) > limit:
        raise ValueError(
            f"the file is over the limit of {limit // 1000:,} KB. Check that it is the right one."
        )
    return content


def _unreadable(error: OSError) -> ValueError:
    return ValueError(f"it cannot be read ({error.strerror}). Check the path and its permissions.")


def write_new(file: Path, text: str) -> None:
    """Write a scenario, but never over an existing file."""
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace") as stream:
            stream.write(text)
    except OSError as error:
        cure = "Edit it, or move it away to start again." if file.exists() else "Check the folder."
        raise refusal(f"not written ({error.strerror}). {cure}", place=str(file)) from None
