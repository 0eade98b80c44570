"""Folders that keep replaced files beside the current ones, and a record of which is which."""

# ruff: noqa: PTH100, PTH112, PTH207 (Path raises on a folder above that may not be listed)
import glob
import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from baserate.errors import BaserateError, Key, missing_extra, refusal
from baserate.reading.table import reading_errors
from baserate.values.spelling import quoted

Partition = dict[str, str | None]

_EXPORT = "Export its current rows as Parquet, or read it through data.database."


class Lakes:
    """Looks at each folder once. Files are named from `folder`, as they were typed."""

    def __init__(self, folder: Path, key: Key) -> None:
        self._folder = folder
        self._key = key
        self._tables: dict[Path, dict[Path, Partition] | None] = {}
        self._commits: dict[Path, tuple[set[str], set[str]]] = {}

    def partition(self, name: str) -> Partition | None:
        """None for a file that is no longer part of its table, or never became so."""
        file = _absolute(self._folder / name)
        for parent in file.parents:
            if parent not in self._tables:
                self._tables[parent] = self._current_files(parent)
            if (current := self._tables[parent]) is not None:
                return current.get(file)
        if file.parent not in self._commits:
            self._commits[file.parent] = _databricks_commits(file.parent, name)
        unfinished, removed = self._commits[file.parent]
        job = re.search(r"-tid-(\d+)-", file.name)
        return None if file.name in removed or (job and job[1] in unfinished) else {}

    def check_whole(self, typed_folder: str | None) -> None:
        """A copy of a Delta table can lack files that its log names."""
        for file in (file for current in self._tables.values() for file in current or ()):
            is_meant = typed_folder is not None and file.is_relative_to(
                _absolute(self._folder / typed_folder)
            )
            if is_meant and not file.is_file():
                message = f"the Delta table's log names {quoted(file.name)}, which is not there."
                raise refusal(f"{message} Copy the whole table.", *self._key)

    def _current_files(self, table: Path) -> dict[Path, Partition] | None:
        if os.path.isdir(table / "_delta_log"):
            return self._delta_files(table)
        if os.path.isdir(table / ".hoodie"):
            raise self._not_read(table, "a Hudi table, whose folder keeps replaced rows")
        if glob.glob("metadata/*.metadata.json", root_dir=table):
            raise self._not_read(table, "an Iceberg table, whose folder keeps replaced rows")
        return None

    def _delta_files(self, table: Path) -> dict[Path, Partition]:
        try:
            from deltalake import DeltaTable
        except ImportError:
            why = (
                f"{quoted(table.name)} is a Delta table, and only its log tells the current files."
            )
            raise missing_extra(why, "delta", *self._key) from None
        with reading_errors(f"the Delta table {table.name}", Exception):
            delta = DeltaTable(table)
            renames = delta.metadata().configuration.get("delta.columnMapping.mode", "none")
            may_hide_rows = "deletionVectors" in (delta.protocol().reader_features or ())
            hides_rows = may_hide_rows and delta.deletion_vectors().read_all().num_rows
            files = pl.DataFrame(delta.get_add_actions(flatten=True)).select(
                "path", pl.col(r"^partition\..*$").cast(pl.String)
            )
        if hides_rows or renames != "none":
            feature = "deletion vectors" if hides_rows else "column mapping"
            raise self._not_read(table, f"a Delta table with {feature}")
        return {
            table / unquote(row.pop("path")): {
                column.removeprefix("partition."): value for column, value in row.items()
            }
            for row in files.iter_rows(named=True)
        }

    def _not_read(self, table: Path, what: str) -> BaserateError:
        return refusal(f"{quoted(table.name)} is {what}. {_EXPORT}", *self._key)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _databricks_commits(folder: Path, origin: str) -> tuple[set[str], set[str]]:
    """The jobs that started and never committed, and the files that a commit replaced."""
    started = {marker.name.removeprefix("_started_") for marker in folder.glob("_started_*")}
    removed = set()
    for marker in folder.glob("_committed_[0-9]*"):
        started.discard(marker.name.removeprefix("_committed_"))
        with reading_errors(str(Path(origin).parent / marker.name), ValueError, AttributeError):
            removed |= set(json.loads(marker.read_bytes() or b"{}").get("removed", ()))
    return started, removed
