"""The scenarios that fail and have no report to say so on. The index lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from baserate.publish.site.disk import (
    encode_versioned,
    explained,
    locked,
    read_versioned,
    write_whole,
)
from baserate.publish.site.history import HISTORY
from baserate.publish.site.identity import find_source, source_of

UNBUILT = "baserate-unbuilt.json"


@dataclass(frozen=True)
class Unbuilt:
    title: str
    owner: str | None
    since: date


def read_unbuilt(out: Path) -> dict[str, Unbuilt]:
    """By the scenario's source."""
    return read_versioned(out / UNBUILT, _parse) or {}


def note_unbuilt(out: Path, tried: Sequence[Path], failed: Mapping[Path, Unbuilt]) -> None:
    """Each stays listed until it has a report or its file is gone.

    A folder with no report at all has no readers yet, and is left alone.
    """
    path = out / UNBUILT
    if not tried or not (path.exists() or (failed and any(out.glob(f"*/{HISTORY}")))):
        return
    with locked(out), explained("record which scenarios have no report", path):
        before, sources = read_unbuilt(out), {each: source_of(each, out) for each in tried}
        now = {
            source: each
            for source, each in before.items()
            if source not in sources.values() and find_source(tried[0], out, source)[1]
        }
        for scenario, each in failed.items():
            source = sources[scenario]
            now[source] = replace(each, since=before.get(source, each).since)
        if not now:
            path.unlink(missing_ok=True)
        elif now != before:
            listed = {key: vars(each) | {"since": str(each.since)} for key, each in now.items()}
            write_whole(path, encode_versioned({"scenarios": listed}))


def _parse(document: dict[str, Any]) -> dict[str, Unbuilt]:
    return {
        source: Unbuilt(str(each["title"]), each["owner"], date.fromisoformat(each["since"]))
        for source, each in document["scenarios"].items()
    }
