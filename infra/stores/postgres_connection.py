"""Connections to PostgreSQL that give up when it falls silent.

The deadline has to be the client's. A paused database enforces no time-out of its own, and its
kernel, like a stalled proxy's, goes on answering TCP keepalives.
"""

import time
from typing import Any, Self, TypeVar

import psycopg
import structlog
from psycopg.abc import Buffer, PQGen
from psycopg.adapt import Loader
from psycopg.rows import tuple_row

from infra.stores import store
from infra.stores.postgres_sql import RESTORING

T = TypeVar("T")

SILENCE_SECONDS = 6.0
CHECK_AFTER_SECONDS = 3.0
LONGEST_STATEMENT_SECONDS = 3600.0

_WORKING = """
    SELECT wait_event FROM pg_catalog.pg_stat_activity
    WHERE pid = %s::integer AND wait_event_type IS DISTINCT FROM 'Client'"""
_BLOCKING_SESSIONS = """
    SELECT pid FROM pg_catalog.pg_stat_activity
    WHERE pid = ANY (pg_catalog.pg_blocking_pids({})) AND xact_start IS NOT NULL"""
_END_STALLED = """
    SELECT pid, pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity
    WHERE pid IN ({}) AND usename = session_user AND wait_event_type = 'Client'
        AND application_name != '{}'
        AND state_change < pg_catalog.clock_timestamp() - interval '{} seconds'"""

log = structlog.get_logger()


def end_stalled_sessions(connection: psycopg.Connection[Any], pids: str, seconds: float) -> None:
    """Terminates the sessions that the `pids` query selects, if their clients have gone silent.

    That frees the locks of a frozen server or a stalled connection, and undoes its transaction.
    PostgreSQL's own time-outs do not run while it waits for the rest of a statement or a COPY.
    """
    cursor = connection.cursor(row_factory=tuple_row)
    for pid, _ in cursor.execute(_END_STALLED.format(pids, RESTORING, seconds)):
        log.warning("ended a stalled database session that held a lock", pid=pid)


class IdLoader(Loader):
    """Reads a `uuid` as the 32 digits of a stream's id, without making an object of it first."""

    def load(self, data: Buffer) -> str:
        return str(data, "ascii").replace("-", "")


class NoAnswer(psycopg.OperationalError):
    """The database went silent, so the connection was closed. The statement may still run."""


class DeadlineConnection(psycopg.Connection[Any]):
    """A connection that gives up after `SILENCE_SECONDS`. Use it for quick statements."""

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        """Adds the deadline. psycopg sends every exchange with the database through here."""
        try:
            return super().wait(self._until_silent(gen), *args, **kwargs)
        except NoAnswer as error:
            if not self.closed:
                log.error("database connection given up", cause=str(error))
                # Unlike `close`, this leaves it marked as broken, so that a pool replaces it.
                self.pgconn.finish()
            raise

    def _may_wait(self, silent_seconds: float) -> bool:
        return silent_seconds < SILENCE_SECONDS

    def _until_silent(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes this ten times a second, with a false value if the socket is quiet."""
        try:
            wanted, heard_at, is_late = next(exchange), time.monotonic(), False
            while True:
                if ready := (yield wanted):
                    heard_at, is_late = time.monotonic(), False
                elif is_late:
                    silence = time.monotonic() - heard_at
                    raise NoAnswer(f"the database gave no answer for {silence:.0f} seconds")
                else:
                    # Poll once more before failing: the answer may come during the check.
                    is_late = not self._may_wait(time.monotonic() - heard_at)
                wanted = exchange.send(ready)
        except StopIteration as finished:
            result: T = finished.value
            return result


class PatientConnection(DeadlineConnection):
    """A connection for slow statements. It waits while a second one shows that they still run."""

    _options: dict[str, Any]
    _backend: int | None = None
    _checked_at = 0.0

    @classmethod
    def connect(cls, conninfo: str = "", *, autocommit: bool = False, **options: Any) -> Self:
        connection = super().connect(conninfo, autocommit=True, **options)
        info = connection.info
        same_server = {"host": info.host, "hostaddr": info.hostaddr, "port": info.port}
        connection._options = options | same_server | {"conninfo": conninfo, "connect_timeout": 3}
        # Behind a connection pooler, the process id that the driver knows is not PostgreSQL's.
        cursor = connection.cursor(row_factory=tuple_row).execute(
            "SELECT pg_catalog.pg_backend_pid();"
            f" SET lock_timeout = '{store.LOCK_TIMEOUT_SECONDS}s'"
        )
        connection._backend = cursor.fetchall()[0][0]
        connection.autocommit = autocommit
        return connection

    def _may_wait(self, silent_seconds: float) -> bool:
        if self._backend is None:
            return super()._may_wait(silent_seconds)
        if min(silent_seconds, time.monotonic() - self._checked_at) < CHECK_AFTER_SECONDS:
            return True
        is_working = silent_seconds < LONGEST_STATEMENT_SECONDS and self._is_working()
        self._checked_at = time.monotonic()
        return is_working

    def _is_working(self) -> bool:
        try:
            with DeadlineConnection.connect(autocommit=True, **self._options) as second:
                work = second.execute(_WORKING, [self._backend]).fetchall()
                if work == [("advisory",)]:
                    holders = _BLOCKING_SESSIONS.format(self._backend)
                    end_stalled_sessions(second, holders, store.LEASE_SECONDS)
                return bool(work)
        except psycopg.Error as error:
            # A database out of connections is still alive. The driver has no code for this error.
            return "too many" in str(error) or "connection slots" in str(error)
