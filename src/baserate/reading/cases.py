"""Read and check the data once, and keep it as clean batches for any number of passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from baserate.core.evidence.batch import Cases
from baserate.core.inputs import Columns, DataSource, QueryRun
from baserate.errors import missing_extra, refusal
from baserate.reading.checks.data import Context, Data, Rows
from baserate.reading.checks.run import run_checks
from baserate.reading.cleaning import wanted_columns
from baserate.reading.databases import spark_url
from baserate.reading.ids import ZerosLost
from baserate.reading.lists import Lists, read_lists
from baserate.reading.local import Progress, read_here
from baserate.reading.positives import IdJoin, ZerosMatter
from baserate.reading.shares import Share
from baserate.reading.sources import Input, open_input, request_for
from baserate.reading.table import Request

BATCH_ROWS = 262_144
MEMORY_BUDGET = (
    256 << 20
)  # bytes of clean rows; the rest are read again, or wait in a temporary file

if TYPE_CHECKING:
    from baserate.reading.spark import OnSpark


@dataclass(frozen=True, kw_only=True)
class OpenCases(Cases):
    """With where they came from. Leaving the `with` block frees them."""

    files: tuple[Path, ...]  # the data's files, then those of the list of positives
    query: QueryRun | None
    free: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.free()


def read_cases(
    source: DataSource,
    detectors: Sequence[Columns],
    table: object | None = None,
    progress: Progress | None = None,
    context: Context = Context(),  # noqa: B008 (frozen)
) -> OpenCases:
    """Read the columns that the scenario names, from `table` or else from the source.

    `progress` is told the rows read so far and, where it is known, their share of all.
    """
    request = request_for(source, wanted_columns(source, detectors), BATCH_ROWS)
    if source.positives and source.id is None:
        raise refusal("positives needs id, the column that it refers to.", "data", "positives")
    data = _on_spark(source, request, table) or open_input(source, request, table, MEMORY_BUDGET)
    lists = read_lists(source, context.today) if source.positives else None

    def attempt(exact: bool, drop_zeros: bool = False) -> OpenCases:
        join = IdJoin(lists.entries, source.id, exact) if lists and source.id else None
        share = partial(Share, source, detectors, join, drop_zeros)
        whole, read = (
            read_here(data, request.size, progress, share)
            if isinstance(data, Input)
            else data.read(detectors, share)
        )
        try:
            return _checked(whole, read, data, detectors, lists, context)
        except BaseException:
            read.free()
            raise

    try:
        return attempt(exact=False)
    except ZerosMatter:
        return attempt(exact=True)
    except ZerosLost:
        return attempt(exact=False, drop_zeros=True)


def _on_spark(source: DataSource, request: Request, table: object | None) -> "OnSpark | None":
    """pyspark is no dependency, so its tables are told by where their class is from."""
    homes = [kind.__module__ for kind in type(table).__mro__ if kind.__name__ == "DataFrame"]
    url = spark_url(source.database) if table is None else None
    if not (url or any(home.startswith("pyspark.") for home in homes)):
        return None
    needed = ["pyspark", "pyarrow", "pandas", *(["grpc"] if url and url.startswith("sc:") else [])]
    if not all(map(find_spec, needed)):
        raise missing_extra("Spark needs its Python client.", "spark", "data")

    from baserate.reading.spark import OnSpark

    given: Any = table
    if hasattr(type(table), "to_spark"):  # the pandas interface to it
        given = given.reset_index(drop=not all(given.index.names)).to_spark()
    return OnSpark(source, request, given, url or "")


def _checked(
    whole: Share,
    read: Rows,
    data: "Input | OnSpark",
    detectors: Sequence[Columns],
    lists: Lists | None,
    context: Context,
) -> OpenCases:
    cleaner, summary = whole.cleaner, whole.summary
    whole.watch.finish()
    if not summary.rows:
        raise refusal(f"{data.name} has no rows of data.", "data", "path")
    cleaner.finish()
    listed, unmatched = cleaner.join.finish() if cleaner.join else (None, None)
    reports = lists.reports if lists else ()
    rows = Data(data.source, detectors, context, cleaner, summary, read, reports)
    run_checks(rows)
    rows.note(names=("totals", *rows.checked.names))
    return OpenCases(
        rows.batches,
        rows=rows.summary.rows,
        segment_names=tuple(rows.segment_names),
        version_names=cleaner.version.names() if cleaner.version else (),
        stratum_names=cleaner.stratum.names() if cleaner.stratum else (),
        firings=tuple(rows.firings),
        threshold_segment_names=cleaner.threshold_by.names() if cleaner.threshold_by else (),
        checked=rows.checked,
        files=tuple(file.path for file in (*data.files, *(lists.files if lists else ()))),
        query=data.query,
        free=read.free,
        listed_ids=listed,
        unmatched_ids=unmatched,
    )
