"""A Spark DataFrame, or a query on Spark, cleaned on the executors and kept there."""

import pickle
import re
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from arro3.core import RecordBatch, Schema
from pyspark.sql import Column, DataFrame, SparkSession, types

import baserate
from baserate.core.evidence.batch import Batch
from baserate.core.evidence.passes import Passes, added
from baserate.core.inputs import Columns, DataSource, QueryRun
from baserate.errors import BaserateError, refusal
from baserate.reading.checks.data import Rows
from baserate.reading.cleaning import NewCleaner, recoded
from baserate.reading.engines.executors import (
    Entry,
    Executors,
    cached,
    mapped,
    merged,
    packed,
    partition,
)
from baserate.reading.engines.store import recut
from baserate.reading.header import locate
from baserate.reading.scan import Scan
from baserate.reading.sources.arrow import arrow_frame
from baserate.reading.sources.databases import cause_of, secrets_in
from baserate.reading.sources.frames import open_frame
from baserate.reading.sources.queries import briefly, in_time, query_run
from baserate.reading.table import EMPTY, Request

_BATCHES_PER_PARTITION = 1 << 22  # at most, so that a row's number tells its partition
# Spark's web page would show the query to anyone who can reach this machine.
_OWN_SESSION: dict[str, Any] = {
    "spark.app.name": "Baserate",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
_PLAIN = (
    types.NumericType,
    types.StringType,
    types.BooleanType,
    types.DateType,
    types.TimestampType,
    types.TimestampNTZType,
)


@dataclass
class OnSpark:
    """`table` is the user's own, or else the query runs in a session at `url`."""

    source: DataSource
    request: Request
    table: DataFrame | None
    url: str = ""
    query: QueryRun | None = None
    files = ()

    @property
    def name(self) -> str:
        return "the query" if self.table is None else "the table"

    def read(self, detectors: Sequence[Columns], new_cleaner: NewCleaner) -> tuple[Scan, Rows]:
        _check_rules(self.source, detectors)
        resources = ExitStack()
        try:
            if self.table is None:
                return self._query(new_cleaner, resources)
            return self._clean(self.table, new_cleaner, resources)
        except BaseException:
            briefly(resources.close)
            raise

    def _query(self, new_cleaner: NewCleaner, resources: ExitStack) -> tuple[Scan, Rows]:
        text = self.source.query or ""
        cancels: list[Callable[[], object]] = []

        def run() -> tuple[Scan, Rows]:
            with self._guard():
                session = _session(self.url, resources)
                cancels.append(_canceller(session, self.url))
                return self._clean(session.sql(text), new_cleaner, resources)

        whole, rows = in_time(self.source, run, lambda: [cancel() for cancel in cancels])
        self.query = query_run(text, whole.rows_read)
        return whole, rows

    def _clean(
        self, table: DataFrame, new_cleaner: NewCleaner, resources: ExitStack
    ) -> tuple[Scan, Rows]:
        size = self.request.size
        with self._guard():
            if table.isStreaming:
                message = "the table is a stream, which has no end. Read it with spark.read."
                raise refusal(message, "data")
            header, columns = self._columns(table)
            clean = partial(_clean, baserate.__version__, header, self.request, new_cleaner)
            clean_table = cached(mapped(columns, clean), resources)
            # Each partition ends with what it showed, under a negative key.
            shown = clean_table.where("key < 0").selectExpr("-1 - key key", "side", "rank", "value")
            sizes = dict[int, int](shown.select("key", "rank").collect())
            whole, partitions = Scan(new_cleaner(set(), EMPTY.chunks)), max(sizes, default=0) + 1
            if sizes:
                whole += merged(shown, partitions, added)
        codes = [reader.codes if reader else {} for reader in whole.cleaner.coded()]
        decode = partial(_batch, codes, sizes)
        engine = Executors(clean_table, partitions, decode, self._guard, resources)
        batches = Passes[Batch](engine, whole.summary.rows)
        return whole, Rows(batches, size, partial(_place, size), partial(briefly, resources.close))

    def _columns(self, table: DataFrame) -> tuple[list[str], DataFrame]:
        """Only those needed. They go by number, as Spark's names may repeat or hold dots."""
        numbered = table.toDF(*(f"c{at}" for at in range(len(table.columns))))
        fields = zip(numbered.columns, table.schema.fields, strict=True)
        leaves = [leaf for c, f in fields for leaf in _leaves(numbered[c], f.name, f.dataType)]
        found = locate([name for name, _, _ in leaves], self.request.wanted, self.name)
        plain = (at for at, leaf in enumerate(leaves) if isinstance(leaf[2], _PLAIN))
        kept = sorted({*found.values(), *(plain if self.request.every_column else ())} or {0})
        selected = numbered.select(*(leaves[at][1].alias(f"c{at}") for at in kept))
        return [leaves[at][0] for at in kept], selected

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not type(error).__module__.startswith(("pyspark", "py4j", "grpc")):
                raise
            raise _explained(error, self.url) from None


def _check_rules(source: DataSource, detectors: Sequence[Columns]) -> None:
    for at, detector in enumerate(detectors):
        if detector.rule and source.id:
            raise refusal(
                "rule: beside data.id it allows a row for each firing, and joining those would "
                "bring every alert to Spark's driver. Give each case one row, with "
                "concat_ws(';', collect_set(rule)) and its label, and leave out data.id.",
                "detectors",
                at,
                "rule",
            )


def _session(url: str, resources: ExitStack) -> SparkSession:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # none is used
    if url.startswith("sc://"):
        session = SparkSession.builder.remote(url).create()
        resources.callback(session.stop)
        return session
    running = _running_session()
    if running is None:
        session = SparkSession.builder.master(url).config(map=_OWN_SESSION).getOrCreate()
        resources.callback(session.stop)
        return session
    if running.conf.get("spark.master", None) != url:
        raise refusal(
            "this program already has a Spark session elsewhere, and cannot have two. "
            "Pass spark.sql(query) to audit() as the table.",
            "data",
            "database",
        )
    return running


def _canceller(session: SparkSession, url: str) -> Callable[[], object]:
    """Stops what this thread asks of the session, from any thread, and nobody else's work."""
    if url.startswith("sc://"):
        return session.interruptAll
    tag = uuid.uuid4().hex
    session.sparkContext.addJobTag(tag)
    return partial(session.sparkContext.cancelJobsWithTag, tag)


def _running_session() -> SparkSession | None:
    with suppress(Exception):  # Spark's way of saying that there is none
        return SparkSession.active()
    return None


def _explained(error: Exception, url: str) -> BaserateError:
    said = str(error)
    if lacking := re.search(r"No module named '(\w+)", said):
        return refusal(
            f"Spark's executors lack {lacking[1]}, and they tally the rows. Install on each: "
            f'pip install "baserate[spark]=={baserate.__version__}"',
            "data",
        )
    if "JAVA_GATEWAY_EXITED" in said:
        return refusal("Spark did not start. Install Java 17 or later, or set JAVA_HOME.", "data")
    # Less Java's stack and the query's plan. Of a Python traceback, the last line says why.
    lines = [line for line in said.split("JVM stacktrace")[0].splitlines() if line.strip()]
    named = [line for line in lines if re.match(r"(: )?[\w.]+(Error|Exception): ", line)]
    cause = cause_of(Exception((named[-1:] or lines or [""])[0].lstrip(": ")), secrets_in(url))
    return refusal(f"Spark failed: {cause}. No row was used.", "data")


def _leaves(column: Column, name: str, kind: Any) -> Iterator[tuple[str, Column, Any]]:
    if isinstance(kind, types.StructType) and kind.fields:
        for field in kind.fields:
            yield from _leaves(column[field.name], f"{name}.{field.name}", field.dataType)
    else:
        yield name, column, kind


def _clean(
    version: str, header: list[str], request: Request, new_cleaner: NewCleaner, arrow: Iterator[Any]
) -> Iterator[Entry]:
    """On an executor: a partition's clean batches, and then its scan or its refusal."""
    number, rows = partition(), 0
    try:
        if version != baserate.__version__:
            message = f"Spark's executors have Baserate {baserate.__version__}, and not {version}."
            raise refusal(f"{message} Install the same version on all.", "data")
        runs = _long_runs(arrow, header, request.size)
        if (first := next(runs, None)) is None:
            return
        runs = chain([first], runs)
        frame = arrow_frame(Schema.from_arrow(first.schema), lambda: runs, "table")
        scan = Scan(new_cleaner({wanted.name for wanted in request.wanted}, EMPTY.chunks))
        # A partition passes once, so looking ahead for a telling date or number finds nothing.
        chunks = open_frame(frame, request).chunks()
        placed = (replace(chunk, part=f"partition {number}") for chunk in chunks)
        cleaned = (batch for _, batch in scan.read(placed, EMPTY))
        for batch in recut(cleaned, request.size):
            names = [list(reader.codes) if reader else [] for reader in scan.cleaner.coded()]
            start = number * _BATCHES_PER_PARTITION * request.size + rows
            yield Entry(start, 0, 0, pickle.dumps((batch, names), protocol=5))
            rows += len(batch)
        if scan.cleaner.join:
            scan.cleaner.join.forget_list()
        result: object = scan
    except BaserateError as error:
        result = error
    yield Entry(-1 - number, 0, rows, packed(lambda: result))


def _long_runs(batches: Iterator[Any], header: list[str], size: int) -> Iterator[RecordBatch]:
    """Spark hands over 10,000 rows at a time, too few to clean quickly."""
    held, rows = list[Any](), 0
    for batch in chain(batches, [None]):
        if batch is not None:
            held, rows = [*held, batch], rows + batch.num_rows
        if rows >= size or (rows and batch is None):
            table = pa.Table.from_batches(held).rename_columns(header)
            whole = rows if batch is None else rows // size * size
            runs = table.slice(0, whole).combine_chunks().to_batches()
            yield from map(RecordBatch.from_arrow, runs)
            held, rows = pa.Table.from_batches(held).slice(whole).to_batches(), rows - whole


def _batch(
    codes: Sequence[Mapping[str, int]], sizes: Mapping[int, int], key: int, entries: list[Entry]
) -> Batch | None:
    (entry,) = entries
    if key < 0:
        # Spark works out a lost partition anew, from a source that may have changed.
        if entry.rank != sizes.get(-1 - key):
            raise refusal("the table changed while it was being read. Run again.", "data")
        return None
    batch, names = pickle.loads(entry.value)
    pairs = zip(codes, names, strict=True)
    return recoded(batch, [np.array([code[n] for n in own], np.int32) for code, own in pairs])


def _place(size: int, row: int) -> str:
    number, within = divmod(row, _BATCHES_PER_PARTITION * size)
    return f"partition {number}:{within + 1}"
