"""The log in PostgreSQL, for several processes or machines."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import psycopg
import structlog
from eventsourcing.persistence import (
    AggregateRecorder,
    ApplicationRecorder,
    InterfaceError,
    OperationalError,
    StoredEvent,
)
from eventsourcing.postgres import (
    BasePostgresFactory,
    PostgresAggregateRecorder,
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresFactory,
)
from eventsourcing.utils import retry
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row, tuple_row
from psycopg.sql import Identifier
from psycopg.types.composite import CompositeInfo, register_composite
from psycopg_pool import PoolTimeout

from infra.config.settings import DATABASE_VARIABLE
from infra.stores import postgres_sql as sql
from infra.stores import postgres_texts
from infra.stores.codec import SNAPSHOTS_TABLE
from infra.stores.postgres_connection import (
    DeadlineConnection,
    IdLoader,
    NoAnswer,
    PatientConnection,
    end_stalled_sessions,
)
from infra.stores.postgres_fitness import unfitness_of
from infra.stores.postgres_lease import PostgresLease
from infra.stores.store import (
    EVENTS_TABLE,
    LOCK_TIMEOUT_SECONDS,
    Reconnected,
    Stale,
    Store,
    StoredRow,
    StoredSnapshot,
    StreamRow,
    Versions,
)
from infra.system.errors import SetupError, Unavailable, first_line

_POOL_SIZE = 4
_CONNECTION_WAIT_SECONDS = 3
# Shorter than the connection's deadline, so that a lock wait is not reported as an outage.
_READ_LOCK_SECONDS = 5
APPEND_LOCK_SECONDS = 8.0
# An append whose client has been silent for this long is terminated by the next append.
STALLED_APPEND_SECONDS = 3.0

# Without these, a peer that vanished would hold a connection, and its locks, for hours.
_DEFAULT_OPTIONS = {
    "application_name": "pitledger",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}

# Tries a read again on a new connection, as the library's own read of a stream does.
_outliving_a_failover = retry((InterfaceError, OperationalError), max_attempts=10, wait=0.2)


def connection_options(url: str, variable: str = DATABASE_VARIABLE) -> dict[str, Any]:
    if not url.startswith(("postgresql://", "postgres://")):
        raise SetupError(f"{variable} must begin with postgresql://")
    try:
        return _DEFAULT_OPTIONS | conninfo_to_dict(url) | {"client_encoding": "UTF8"}
    except psycopg.ProgrammingError:
        # The library's message may quote the URL, password and all.
        raise SetupError(f"{variable} is not a valid PostgreSQL URL") from None


class _Datastore(PostgresDatastore):
    def __init__(self, options: dict[str, Any], schema: str) -> None:
        # A list, so that the pool's callback can add to it without referring to this object.
        self.connections_made = [0]
        super().__init__(
            *("",) * 5,
            schema=schema,
            pool_size=_POOL_SIZE,
            connect_timeout=_CONNECTION_WAIT_SECONDS,
            lock_timeout=LOCK_TIMEOUT_SECONDS,
        )
        self.pool.connection_class = DeadlineConnection
        self.pool.kwargs = options | {"row_factory": dict_row}
        # Give up each reconnection soon, or its back-off would go on after the database is back.
        self.pool.reconnect_timeout = _CONNECTION_WAIT_SECONDS

    def after_connect_func(self) -> Callable[[psycopg.Connection[Any]], None]:
        connections_made = self.connections_made

        def prepare(connection: psycopg.Connection[Any]) -> None:
            connection.autocommit = True
            connection.adapters.register_loader("uuid", IdLoader)
            connection.execute(f"{sql.SESSION}; SET lock_timeout = '{_READ_LOCK_SECONDS}s'")
            connections_made[0] += 1

        return prepare

    def register_type_adapters(self) -> None:
        """Overridden to quote the schema: the library fails on a name such as `casino-dk`."""
        for name in self.db_type_names - set(self.psycopg_type_adapters):
            with self.get_connection() as connection:
                if info := CompositeInfo.fetch(connection, Identifier(self.schema, name)):
                    register_composite(info, connection)
                    self.psycopg_type_adapters[name] = info
                    self.psycopg_python_types[name] = info.python_type

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        """Lends a connection. One that has closed raises OperationalError, which is retried.

        Any other outage raises Unavailable, since the caller has already waited long enough.
        """
        try:
            with super().get_connection() as connection:
                try:
                    yield connection
                except psycopg.Error as error:
                    self._recover(connection, error)
                    raise
        except OperationalError as error:
            if isinstance(error.__cause__, PoolTimeout):
                raise Unavailable("store-unavailable", "the database cannot be reached") from error
            raise

    def close(self) -> None:
        # The pool's threads may be connecting to a paused database. They need not be waited for.
        if hasattr(self, "pool"):
            self.pool.close(timeout=0.5)

    def _recover(self, connection: psycopg.Connection[Any], error: psycopg.Error) -> None:
        # The other connections are probably bad too, and new ones may reach a writable primary.
        if connection.broken or isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            self.pool.drain()
        has_closed = connection.broken and not isinstance(error, NoAnswer)
        if has_closed:
            raise OperationalError(str(error)) from error
        if isinstance(error, psycopg.OperationalError):
            raise Unavailable("store-unavailable", "the database failed to answer") from error


class _Recorder(PostgresApplicationRecorder):
    datastore: _Datastore

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Unlike the library's, this never retries: the first try may have committed."""
        may_have_committed = False
        try:
            with self.datastore.get_connection() as connection:
                if kwargs["epoch"] != self.datastore.connections_made[0]:
                    raise Reconnected
                _append(connection, stored_events, kwargs["expected"])
                if texts := kwargs.get("texts"):
                    postgres_texts.change(connection, texts)
                may_have_committed = True
                connection.commit()
        except OperationalError:
            if may_have_committed:
                raise
            raise Reconnected from None


def _append(
    connection: psycopg.Connection[DictRow], events: Sequence[StoredEvent], expected: Versions
) -> None:
    values = (
        msgspec.json.encode(expected).decode(),
        " ".join([str(event.originator_id) for event in events]),
        " ".join([str(event.originator_version) for event in events]),
        " ".join([event.topic for event in events]),
        " ".join([event.state.hex() for event in events]),
    )
    if heads := _insert_unless_stale(connection, values):
        raise Stale(heads)
    # An empty commit does not wait for a standby, so the readiness check must look for one.
    if not events and connection.execute(sql.LACKS_STANDBY).fetchall():
        raise Unavailable("store-unavailable", "the database's synchronous standby is away")


def _insert_unless_stale(
    connection: psycopg.Connection[DictRow], values: Sequence[str]
) -> Versions:
    give_up_at = time.monotonic() + APPEND_LOCK_SECONDS
    while True:
        try:
            # The driver quotes the values, since several statements cannot share parameters.
            cursor = psycopg.ClientCursor(connection, row_factory=tuple_row)
            return dict(cursor.execute(sql.APPEND, values).set_result(-1).fetchall())
        except psycopg.errors.LockNotAvailable:
            if time.monotonic() > give_up_at:
                raise
        connection.rollback()
        end_stalled_sessions(connection, sql.holder_of(sql.APPEND_KEY), STALLED_APPEND_SECONDS)


def _stale(connection: psycopg.Connection[DictRow], expected: Versions) -> Versions:
    rows = connection.execute(sql.STALE, [msgspec.json.encode(expected).decode()], prepare=True)
    return {row["key"]: row["head"] for row in rows}


class PostgresStore(Store, PostgresFactory):
    datastore: _Datastore

    def __init__(self, url: str) -> None:
        # The library's own constructor would read the environment, and it takes no URL.
        super(BasePostgresFactory, self).__init__({self.IS_SNAPSHOTTING_ENABLED: "y"})
        self._options = connection_options(url)
        self._lease = PostgresLease(self._options)
        self._risks: list[str] = []
        try:
            with PatientConnection.connect(autocommit=True, **self._options) as connection:
                self._set_up(connection)
        except (psycopg.Error, Unavailable) as error:
            raise SetupError(f"cannot use the PostgreSQL database: {first_line(error)}") from None

    def _set_up(self, connection: psycopg.Connection[Any]) -> None:
        def scalar(query: str) -> Any:
            return connection.execute(query).fetchall()[0][0]

        info = connection.info
        self.description = f"PostgreSQL database {info.dbname} on {info.host}:{info.port}"
        if cause := unfitness_of(connection, self._options):
            raise SetupError(f"{self.description} {cause}")
        if (setting := scalar("SHOW synchronous_commit")) not in ("on", "remote_apply"):
            self._risks.append(
                f"PostgreSQL has synchronous_commit = {setting}, which can lose acknowledged"
                " commits: Pitledger's own commits use `on`, and wait for any synchronous standby"
            )
        if scalar("SHOW fsync") == "off":
            structlog.get_logger().warning("PostgreSQL has fsync off: commits are not durable")
        schema = scalar("SELECT pg_catalog.current_schema()")
        if schema is None:
            raise SetupError(f"{self.description} has no schema on its search_path")
        if "%" in schema or schema != schema.strip():
            raise SetupError(f"the schema {schema!r} needs a name without % or outer spaces")
        self.datastore = _Datastore(self._options, schema)
        self.datastore.pool.open(wait=True, timeout=LOCK_TIMEOUT_SECONDS)
        self._snapshots = PostgresAggregateRecorder(
            self.datastore, events_table_name=SNAPSHOTS_TABLE
        )
        # The lock stops servers that start together from creating the tables twice.
        connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
        scalar(f"SELECT pg_catalog.pg_advisory_xact_lock({sql.lock_key('setup')})")
        if scalar(f"SELECT pg_catalog.to_regclass('{EVENTS_TABLE}')") is None:
            connection.execute(sql.SCHEMA)
        elif not scalar(sql.IS_OURS):
            raise SetupError(
                f"{self.description} has someone else's table named {EVENTS_TABLE}:"
                " give Pitledger a database or a schema of its own"
            )
        if scalar(f"SELECT pg_catalog.to_regclass('{SNAPSHOTS_TABLE}')") is None:
            self._snapshots.create_table()
        self.texts = postgres_texts.PostgresTexts(connection, self._options, self._select)
        connection.commit()
        self.datastore.register_type_adapters()

    @property
    def epoch(self) -> int:  # type: ignore[override]
        return self.datastore.connections_made[0]

    def application_recorder(self) -> ApplicationRecorder:
        return _Recorder(self.datastore, events_table_name=EVENTS_TABLE)

    def aggregate_recorder(self, purpose: str = "events") -> AggregateRecorder:
        return self._snapshots

    def risks(self) -> list[str]:
        return self._risks

    def now_ms(self) -> int:
        seconds = "extract(epoch FROM pg_catalog.clock_timestamp())"
        return int(self._select(f"SELECT ({seconds} * 1000)::bigint")[0][0])

    def stale(self, expected: Versions) -> Versions:
        try:
            with self.datastore.get_connection() as connection:
                return _stale(connection, expected)
        except OperationalError:
            raise Reconnected from None

    def read_rows(self, after: int, limit: int) -> Sequence[StoredRow]:
        return self._select(sql.ROWS, after, limit)

    @_outliving_a_failover
    def read_stream_rows(self, stream: str, first: int, last: int) -> Sequence[StreamRow]:
        return self._select(sql.STREAM_ROWS, stream, first, last)

    @_outliving_a_failover
    def read_later_rows(self, after: Versions) -> Sequence[tuple[str, int, str, bytes]]:
        return self._select(sql.LATER_ROWS, msgspec.json.encode(after).decode())

    def positions(self, stream: str, first: int, last: int) -> list[int]:
        return [position for (position,) in self._select(sql.POSITIONS, stream, first, last)]

    def read_snapshots(self, after: StoredSnapshot | None, limit: int) -> list[StoredSnapshot]:
        later = "WHERE (originator_id, originator_version) > (%s::uuid, %s)" if after else ""
        rows = self._select(sql.SNAPSHOTS.format(later), *(after or ())[:2], limit)
        return [StoredSnapshot(*row) for row in rows]

    def discard_snapshot(self, stream: str, version: int) -> None:
        with self.datastore.get_connection() as connection:
            connection.execute(sql.DISCARD, (stream, version))

    def hold_lease(self) -> bool:
        return self._lease.hold()

    def close(self) -> None:
        self._lease.close()
        super().close()

    def _select(self, query: str, *values: object) -> list[Any]:
        with self.datastore.get_connection() as connection:
            cursor = connection.cursor(row_factory=tuple_row, binary=True)
            return cursor.execute(query, values).fetchall()
