"""Connections that only read: DuckDB beside the scenario, or a database through its ADBC driver."""

import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from baserate.errors import missing_extra, refusal
from baserate.values.spelling import one_line

_KEY = ("data", "database")
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][A-Za-z0-9]*)(?:\+\w+)?"  # as SQLAlchemy adds +psycopg2
    r"(?P<rest>://(?:[^:@/?#]*(?::(?P<password>[^@/?#]*))?@)?[^@\s]*)"
)
_SECRET_SETTING = r"\b\w*(?i:pass|pwd|secret|token|key|credential)\w*\s*=\s*"
_IN_SCENARIOS_FOLDER = threading.Lock()


@dataclass(frozen=True)
class Session:
    run: Callable[[str], Any]  # gives pyarrow's reader, which lets other threads run as it waits
    cancel: Callable[[], object]


@dataclass(frozen=True)
class Database:
    connect: Callable[[], AbstractContextManager[Session]] = field(repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)


def cause_of(error: BaseException, secrets: Sequence[str]) -> str:
    """What the driver said, without the query that it quotes and without any password."""
    said = re.split(r"\nLINE \d+:|\n?Query was:", str(error))[0]
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        edge = r"\b" if len(secret) < 4 and secret.isalnum() else ""
        said = re.sub(f"{edge}{re.escape(secret)}{edge}", "***", said)
    said = re.sub(r"(?<=://)[^\s@]*@", "***@", said)
    said = re.sub(f'({_SECRET_SETTING})[^\\s&"]+', r"\1***", said)
    return one_line(said)[:400].rstrip(".") or type(error).__name__


def secrets_in(settings: str) -> list[str]:
    """All that follows the first setting named like a secret, as typed and decoded."""
    rest = re.split(_SECRET_SETTING, settings, maxsplit=1)[1:]
    pieces = [piece for text in rest for piece in re.split("[&=#;]", text)]
    return [*pieces, *map(unquote, pieces)]


def spark_url(name: str | None) -> str | None:
    """That of this database, if it is Spark Connect's or a Spark master's."""
    typed = os.environ.get(f"BASERATE_DATABASE_{name}", "").strip() if name else ""
    return typed if re.fullmatch(r"(sc|spark)://\S+|local(-cluster)?(\[.*\])?", typed) else None


def database_named(name: str | None, folder: Path) -> Database:
    if name is None:
        _require("duckdb")
        return Database(partial(_duckdb, folder))
    variable = f"BASERATE_DATABASE_{name}"
    typed = os.environ.get(variable, "").strip()
    if not typed:
        example = "postgresql://USER:PASSWORD@HOST/DATABASE"
        raise refusal(f"{variable} is not set. Set it to the URL, such as {example}.", *_KEY)
    # A driver would take the rest of a password with an @ for the host, and repeat it.
    url = _URL.fullmatch(typed)
    if url is None:
        raise refusal(
            f"{variable} is not a URL like postgresql://USER:PASSWORD@HOST/DATABASE. Inside a name "
            "or a password, write @ as %40, / as %2F, ? as %3F and # as %23.",
            *_KEY,
        )
    scheme = re.sub("^postgres$", "postgresql", url["scheme"].lower())
    _require("adbc_driver_postgresql")
    password = url["password"] or ""
    connect = partial(_adbc, scheme, scheme + url["rest"])
    return Database(connect, (password, unquote(password), *secrets_in(typed.partition("?")[2])))


def _require(module: str) -> None:
    if not (find_spec(module) and find_spec("pyarrow")):
        raise missing_extra("query needs a database driver.", "sql", "data", "query")


@contextmanager
def _duckdb(folder: Path) -> Iterator[Session]:
    import duckdb

    # DuckDB's own search path would still prefer a file in the working folder.
    with tempfile.TemporaryDirectory() as spare, _IN_SCENARIOS_FOLDER, chdir(folder):
        settings: dict[str, Any] = {"temp_directory": spare, "autoinstall_known_extensions": False}
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET TimeZone = 'UTC'")
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET python_enable_replacements = false")
            connection.execute("SET lock_configuration = true")
            connection.execute("BEGIN TRANSACTION READ ONLY")

            def run(query: str) -> Any:
                kinds = [each.type for each in connection.extract_statements(query)]
                if kinds != [duckdb.StatementType.SELECT]:
                    raise ValueError("it is not one SELECT")
                return connection.sql(query).to_arrow_reader(1 << 18)

            yield Session(run, connection.interrupt)


@contextmanager
def _adbc(scheme: str, url: str) -> Iterator[Session]:
    import adbc_driver_postgresql.dbapi
    from adbc_driver_manager import AdbcStatusCode, Error, dbapi

    if scheme == "postgresql":
        connection = adbc_driver_postgresql.dbapi.connect(url, autocommit=True)
    else:
        try:
            connection = dbapi.connect(scheme, url, autocommit=True)
        except Error as error:
            if error.status_code != AdbcStatusCode.NOT_FOUND or "Driver Manager" not in str(error):
                raise
            message = f"no ADBC driver for {scheme} is installed. Run: dbc install {scheme}"
            raise refusal(message, *_KEY) from None
    with connection, connection.cursor() as cursor:
        if scheme == "postgresql":
            cursor.execute("BEGIN READ ONLY")

        def run(query: str) -> Any:
            cursor.execute(query)
            return cursor.fetch_record_batch()

        yield Session(run, cursor.adbc_cancel)
