"""Connections and transactions. Everything that differs between SQLite and PostgreSQL is here."""

import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import orjson
from platformdirs import user_state_path
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from marginlab.classroom.errors import DatabaseSetupError, DatabaseUnavailableError
from marginlab.classroom.migrations import upgrade_schema
from marginlab.core.json import serialise_json
from marginlab.core.settings import Settings

TIMEOUT_SECONDS = 10
POSTGRESQL_WRITER_COUNT = 4
# Any constant: it names MarginLab's advisory lock.
_LOCK_KEY = 0x4D4C6162

logger = logging.getLogger("marginlab")


def list_default_directories() -> list[Path]:
    """Return the candidates for the SQLite file. On a read-only root file system, /dev/shm is still writable."""
    directories = [user_state_path("marginlab", appauthor=False)]
    if hasattr(os, "getuid"):
        directories += [Path(parent, f"marginlab-{os.getuid()}") for parent in ("/tmp", "/dev/shm")]
    return directories


def find_default_url() -> URL:
    for directory in list_default_directories():
        with suppress(OSError):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=directory).close()
            # In a shared parent, another user may have created the directory or a link in its place.
            if not directory.name.startswith("marginlab-") or directory.lstat().st_uid == os.getuid():
                return URL.create("sqlite", database=str(directory / "marginlab.sqlite3"))
    raise DatabaseSetupError("no default directory is writable")


def _parse_url(text: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(text)
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg")
        # Each connection would have an in-memory database of its own.
        if url.drivername in ("sqlite", "sqlite+pysqlite") and url.database not in (None, "", ":memory:"):
            return url
    raise DatabaseSetupError("the URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE")


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would begin a transaction only at its first write.
    connection.isolation_level = None
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # Two processes that switch a new file to WAL at once get SQLITE_BUSY without waiting.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    for pragma in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _create_engine(url: URL) -> Engine:
    is_sqlite = url.get_backend_name() == "sqlite"
    # A replica that stalls inside a transaction must not hold a room's lock for long.
    timeouts = " ".join(
        f"-c {name}_timeout={TIMEOUT_SECONDS}s" for name in ("statement", "idle_in_transaction_session")
    )
    arguments = {"connect_timeout": TIMEOUT_SECONDS, "options": timeouts}
    engine = create_engine(
        url,
        connect_args=(
            {"timeout": TIMEOUT_SECONDS} if is_sqlite else {key: arguments[key] for key in arguments.keys() - url.query}
        ),
        pool_pre_ping=not is_sqlite,
        hide_parameters=True,
        json_serializer=lambda value: serialise_json(value).decode(),
        json_deserializer=orjson.loads,
    )
    if is_sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


class Database:
    """A database at the current schema version. The constructor raises DatabaseSetupError."""

    def __init__(self, settings: Settings) -> None:
        self.url = _parse_url(settings.database_url.get_secret_value()) if settings.database_url else find_default_url()
        self._engine = _create_engine(self.url)
        self._is_sqlite = self._engine.name == "sqlite"
        # SQLite has one writer at a time, and a queue of threads is fairer than its busy handler.
        self.writer_count = 1 if self._is_sqlite else POSTGRESQL_WRITER_COUNT
        try:
            with self._begin(is_write=True) as connection:
                self.lock(connection)
                upgrade_schema(connection)
        except (exc.DBAPIError, DatabaseSetupError) as error:
            self.close()
            raise DatabaseSetupError(str(getattr(error, "orig", error)).partition("\n")[0]) from None

    def close(self) -> None:
        self._engine.dispose()

    def begin_read(self) -> AbstractContextManager[Connection]:
        """Begin a transaction whose queries all see the same commit."""
        return self._begin_or_report(is_write=False)

    def begin_write(self) -> AbstractContextManager[Connection]:
        return self._begin_or_report(is_write=True)

    def lock(self, connection: Connection) -> None:
        """Exclude other callers of this method until the write transaction ends. In SQLite, every write does."""
        if not self._is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK_KEY)))

    @contextmanager
    def _begin(self, *, is_write: bool) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if is_write else "BEGIN")
            elif not is_write:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection
            connection.commit()

    @contextmanager
    def _begin_or_report(self, *, is_write: bool) -> Iterator[Connection]:
        try:
            with self._begin(is_write=is_write) as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            logger.warning("The database failed: %s", getattr(cause, "sqlite_errorname", type(cause).__name__))
            raise DatabaseUnavailableError from error
