"""Read and check the data once, and keep it as clean batches for any number of passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from baserate.core.evidence.batch import Cases
from baserate.core.inputs import Columns, DataSource, QueryRun
from baserate.errors import BaserateError, missing_extra
from baserate.reading.checks.data import Context, Data, Rows
from baserate.reading.checks.run import run_checks
from baserate.reading.cleaning import Cleaner, wanted_columns
from baserate.reading.columns.ids import ZerosLost
from baserate.reading.engines.local import Progress, read_here
from baserate.reading.positives import IdJoin, Lists, ZerosMatter, read_lists
from baserate.reading.scan import Scan
from baserate.reading.sources.databases import spark_url
from baserate.reading.sources.opening import Input, open_input
from baserate.reading.table import Request
from baserate.reading.where import Where

BATCH_ROWS = 262_144
# Bytes of clean rows. The rest are read again, or wait in a temporary file.
MEMORY_BUDGET = 256 << 20
# What says how to read a row. A sample from below the line needs no dates or segments.
_AS_IN_THE_SAMPLE = """
    folder label positive negative unlabelled id duplicates entity count weight amount currency
    encoding decimal where
"""

if TYPE_CHECKING:
    from baserate.reading.engines.spark import OnSpark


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
    wanted = [*wanted_columns(source, detectors), *Where(source.where).columns]
    request = Request(wanted, BATCH_ROWS, every_column=source.count is not None)
    data = _on_spark(source, request, table) or open_input(source, request, table, MEMORY_BUDGET)
    lists = read_lists(source, context.today) if source.positives else None

    def attempt(exact: bool, drop_zeros: bool = False) -> OpenCases:
        join = IdJoin(lists.entries, source.id, exact) if lists and source.id else None
        new_cleaner = partial(Cleaner, source, detectors, join, drop_zeros)
        if isinstance(data, Input):
            scan, rows = read_here(source, data, request.size, progress, new_cleaner)
        else:
            scan, rows = data.read(detectors, new_cleaner)
        try:
            return _checked(scan, rows, data, lists, context)
        except BaseException:
            rows.free()
            raise

    try:
        return attempt(exact=False)
    except ZerosMatter:
        return attempt(exact=True)
    except ZerosLost:
        return attempt(exact=False, drop_zeros=True)


def read_below_the_line(source: DataSource, audited: Columns, context: Context) -> OpenCases:
    """The sample of unflagged cases that goes with an export of alerts."""
    assert source.below_the_line is not None
    shared = {name: getattr(source, name) for name in _AS_IN_THE_SAMPLE.split()}
    sample = DataSource(path=source.below_the_line.path, unscored="left_out", **shared)
    scored = Columns(audited.score, audited.threshold, audited.lower_is_riskier)
    try:
        return read_cases(sample, [scored], context=replace(context, below_the_line=True))
    except BaserateError as error:
        own = ("data", "below_the_line", "path")
        problems = (replace(p, key=own) if p.key == ("data", "path") else p for p in error.problems)
        raise BaserateError(problems) from None


def _on_spark(source: DataSource, request: Request, table: object | None) -> "OnSpark | None":
    """pyspark is no dependency, so its tables are told by where their class is from."""
    homes = [kind.__module__ for kind in type(table).__mro__ if kind.__name__ == "DataFrame"]
    url = spark_url(source.database) if table is None else None
    if not (url or any(home.startswith("pyspark.") for home in homes)):
        return None
    needed = ["pyspark", "pyarrow", "pandas", *(["grpc"] if url and url.startswith("sc:") else [])]
    if not all(map(find_spec, needed)):
        raise missing_extra("Spark needs its Python client.", "spark", "data")

    from baserate.reading.engines.spark import OnSpark

    given: Any = table
    if hasattr(type(table), "to_spark"):  # the pandas interface to it
        given = given.reset_index(drop=not all(given.index.names)).to_spark()
    return OnSpark(source, request, given, url or "")


def _checked(
    scan: Scan, rows: Rows, origin: "Input | OnSpark", lists: Lists | None, context: Context
) -> OpenCases:
    cleaner = scan.cleaner
    scan.finish(origin.name)
    listed, unmatched = cleaner.join.finish() if cleaner.join else (None, None)
    data = Data(cleaner, scan.summary, rows, context, lists.reports if lists else ())
    run_checks(data)
    days = data.summary.daily
    return OpenCases(
        data.batches,
        rows=data.summary.rows,
        days=range(min(days), max(days) + 1) if days else range(0),
        segment_names=tuple(data.segment_names),
        version_names=cleaner.version.names() if cleaner.version else (),
        stratum_names=cleaner.stratum.names() if cleaner.stratum else (),
        firings=tuple(data.firings),
        threshold_segment_names=cleaner.threshold_by.names() if cleaner.threshold_by else (),
        checked=data.checked,
        files=tuple(file.path for file in (*origin.files, *(lists.files if lists else ()))),
        query=origin.query,
        free=rows.free,
        listed_ids=listed,
        unmatched_ids=unmatched,
    )
