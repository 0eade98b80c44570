"""The rows of `data.query`, fetched once and kept, since reading may start over."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from arro3.core import RecordBatch, Schema

from baserate.core.inputs import DataSource, QueryRun
from baserate.errors import BaserateError, refusal
from baserate.reading.sources.arrow import arrow_frame
from baserate.reading.sources.databases import Session, cause_of, database_named
from baserate.reading.sources.frames import open_frame
from baserate.reading.spool import Spool
from baserate.reading.table import Chunk, Request, Table

TIMEOUT = 3_600  # seconds
IN_MEMORY_BYTES = 64 << 20  # the rest go to an unnamed temporary file

_KEY = ("data", "query")
_SECONDS_TO_STOP = 5

T = TypeVar("T")


def run_query(source: DataSource, query: str, request: Request) -> tuple[Table, QueryRun]:
    """All rows or an error: part of a result must never pass for the whole."""
    fetch = _Fetch(source, query, request)
    in_time(source, fetch.run, fetch.cancel)
    return Table(fetch.chunks), query_run(query, fetch.rows)


def query_run(query: str, rows: int) -> QueryRun:
    return QueryRun(hashlib.sha256(query.encode()).hexdigest(), rows)


def in_time(source: DataSource, work: Callable[[], T], cancel: Callable[[], object]) -> T:
    """In a thread, so that neither a silent server nor a long query holds up the run or Ctrl-C."""
    seconds, outcome = source.timeout or TIMEOUT, Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    def stop() -> None:
        while not outcome.done():  # its query may not have started yet
            with suppress(Exception):  # or may have ended meanwhile
                cancel()
            wait([outcome], 0.5)

    threading.Thread(target=run, daemon=True).start()
    try:
        if wait([outcome], seconds).done:
            return outcome.result()
    finally:
        if not outcome.done():
            briefly(stop)
    raise refusal(
        f"the query was stopped after the timeout of {seconds:,} s. Check the database, "
        "or allow longer with data.timeout.",
        *_KEY,
    )


def briefly(tidy: Callable[[], object]) -> None:
    """A server that has gone must neither hold up the run nor hide why it failed."""

    def quietly() -> None:
        with suppress(Exception):
            tidy()

    thread = threading.Thread(target=quietly, daemon=True)
    thread.start()
    thread.join(_SECONDS_TO_STOP)


class _Fetch:
    def __init__(self, source: DataSource, query: str, request: Request) -> None:
        self.rows = 0
        self._database = database_named(source.database, source.folder)
        self._query, self._request = query, request
        self._session: Session | None = None
        self._is_cancelled = False
        self._offsets: list[int] = []
        self._spool = Spool(IN_MEMORY_BYTES)

    def run(self) -> None:
        try:
            with self._database.connect() as self._session, self._session.run(self._query) as rows:
                return self._keep(rows)
        except BaseException as error:
            problems = self._explained(error).problems
        # Chained to nothing, since a driver's exception may hold the password.
        raise BaserateError(problems)

    def _keep(self, reader: Any) -> None:
        def batches() -> Iterator[RecordBatch]:
            try:
                yield from map(RecordBatch.from_arrow, reader)
            except Exception as error:
                raise self._explained(error) from None

        frame = arrow_frame(Schema.from_arrow(reader.schema), batches, "query")
        for chunk in open_frame(frame, self._request).chunks():
            if self._is_cancelled:
                raise InterruptedError
            self._offsets.append(self._spool.put(chunk))
            self.rows += len(chunk.rows)

    def _explained(self, error: BaseException) -> BaserateError:
        if isinstance(error, BaserateError):
            return error
        cause = cause_of(error, self._database.secrets)
        if self._session is None:
            message = f"the database cannot be reached: {cause}. Check its URL and the login."
            return refusal(message, "data", "database")
        return refusal(f"the query failed: {cause}. No row of it was used.", *_KEY)

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._session:
            self._session.cancel()

    def chunks(self) -> Iterator[Chunk]:
        for chunk in map(self._spool.get, self._offsets):
            yield replace(chunk, done=chunk.rows[-1] / self.rows)
