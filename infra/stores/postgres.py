"""The log in PostgreSQL, for several processes or machines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import psycopg
import structlog
from eventsourcing.persistence import (
    AggregateRecorder,
    ApplicationRecorder,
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
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row, tuple_row
from psycopg_pool import PoolTimeout

from infra.codec import SNAPSHOTS_TABLE
from infra.errors import SetupError, Unavailable, first_line
from infra.stores import postgres_sql as sql
from infra.stores.store import (
    EVENTS_TABLE,
    LOCK_TIMEOUT_SECONDS,
    Reconnected,
    Stale,
    Store,
    StoredRow,
    StoredSnapshot,
    Versions,
)

_POOL_SIZE = 4
_CONNECTION_WAIT_SECONDS = 3

# Without these, a peer that vanished would hold a connection, and its locks, for hours.
_DEFAULT_OPTIONS = {
    "application_name": "pitledger",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}


def lock_key(name: str) -> str:
    """SQL for an advisory lock's key. Casinos in different schemas do not share it."""
    return f"hashtext('pitledger {name} ' || current_schema())"


def connection_options(url: str) -> dict[str, Any]:
    if not url.startswith(("postgresql://", "postgres://")):
        raise SetupError("PITLEDGER_DATABASE_URL must begin with postgresql://")
    try:
        return _DEFAULT_OPTIONS | conninfo_to_dict(url) | {"client_encoding": "UTF8"}
    except psycopg.ProgrammingError:
        # The library's message may quote the URL, password and all.
        raise SetupError("PITLEDGER_DATABASE_URL is not a valid PostgreSQL URL") from None


class _IdLoader(Loader):
    def load(self, data: Buffer) -> str:
        return str(data, "ascii").replace("-", "")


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
        self.pool.kwargs = options | {"row_factory": dict_row}
        # Give up each reconnection soon: its back-off would outlast the database's return.
        self.pool.reconnect_timeout = _CONNECTION_WAIT_SECONDS

    def after_connect_func(self) -> Callable[[psycopg.Connection[Any]], None]:
        connections_made = self.connections_made

        def prepare(connection: psycopg.Connection[Any]) -> None:
            connection.autocommit = True
            connection.adapters.register_loader("uuid", _IdLoader)
            connection.execute(sql.SESSION)
            connections_made[0] += 1

        return prepare

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        try:
            with super().get_connection() as connection:
                yield connection
        except OperationalError as error:
            if isinstance(error.__cause__, PoolTimeout):
                # Not an error that the library retries: the caller has waited long enough.
                raise Unavailable("store-unavailable", "the database cannot be reached") from error
            # One dead connection seldom comes alone.
            self.pool.check()
            raise


class _Recorder(PostgresApplicationRecorder):
    datastore: _Datastore

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Unlike the library's, this never retries: the first try may have committed."""
        lost_before_commit = False
        try:
            with self.datastore.get_connection() as connection:
                if kwargs["epoch"] != self.datastore.connections_made[0]:
                    raise Reconnected
                try:
                    _append(connection, stored_events, kwargs["expected"])
                except psycopg.OperationalError:
                    lost_before_commit = connection.broken
                    raise
                connection.commit()
        except OperationalError:
            if lost_before_commit:
                raise Reconnected from None
            raise


def _append(
    connection: psycopg.Connection[DictRow], events: Sequence[StoredEvent], expected: Versions
) -> None:
    # The lock makes the order of commits the order of the log, so no reader can skip an event.
    connection.execute(f"BEGIN; LOCK TABLE {EVENTS_TABLE} IN EXCLUSIVE MODE", prepare=False)
    if heads := _stale(connection, expected):
        raise Stale(heads)
    with connection.cursor().copy(sql.COPY) as copy:
        for event in events:
            copy.write_row(
                (event.originator_id, event.originator_version, event.topic, event.state)
            )


def _stale(connection: psycopg.Connection[DictRow], expected: Versions) -> Versions:
    rows = connection.execute(sql.STALE, [msgspec.json.encode(expected).decode()], prepare=True)
    return {row["key"]: row["head"] for row in rows}


class PostgresStore(Store, PostgresFactory):
    datastore: _Datastore

    def __init__(self, url: str) -> None:
        # The library's own constructor would read the environment, and it takes no URL.
        super(BasePostgresFactory, self).__init__({self.IS_SNAPSHOTTING_ENABLED: "y"})
        self._options = connection_options(url)
        self._lease: psycopg.Connection[Any] | None = None
        try:
            with psycopg.connect(autocommit=True, **self._options) as connection:
                self._set_up(connection)
        except psycopg.Error as error:
            raise SetupError(f"cannot use the PostgreSQL database: {first_line(error)}") from None

    def _set_up(self, connection: psycopg.Connection[Any]) -> None:
        def ask(query: str) -> Any:
            return connection.execute(query).fetchall()[0][0]

        info = connection.info
        self.description = f"PostgreSQL database {info.dbname} on {info.host}:{info.port}"
        if (encoding := info.parameter_status("server_encoding")) != "UTF8":
            raise SetupError(f"{self.description} is encoded in {encoding}, and must be UTF8")
        if ask("SHOW fsync") == "off":
            structlog.get_logger().warning("PostgreSQL has fsync off: commits are not durable")
        schema = ask("SELECT current_schema()")
        if schema is None:
            raise SetupError(f"{self.description} has no schema on its search_path")
        self.datastore = _Datastore(self._options, schema)
        self.datastore.pool.open(wait=True)
        self._snapshots = PostgresAggregateRecorder(
            self.datastore, events_table_name=SNAPSHOTS_TABLE
        )
        # Held until this connection closes, so that servers starting together take turns.
        ask(f"SELECT pg_advisory_lock({lock_key('setup')})")
        if ask(f"SELECT to_regclass('{EVENTS_TABLE}')") is None:
            connection.execute(sql.SCHEMA)
        elif not ask(sql.IS_OURS):
            raise SetupError(
                f"{self.description} has someone else's table named {EVENTS_TABLE}:"
                " give Pitledger a database or a schema of its own"
            )
        if ask(f"SELECT to_regclass('{SNAPSHOTS_TABLE}')") is None:
            self._snapshots.create_table()
        self.datastore.register_type_adapters()

    @property
    def epoch(self) -> int:  # type: ignore[override]
        return self.datastore.connections_made[0]

    def application_recorder(self) -> ApplicationRecorder:
        return _Recorder(self.datastore, events_table_name=EVENTS_TABLE)

    def aggregate_recorder(self, purpose: str = "events") -> AggregateRecorder:
        return self._snapshots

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
        try:
            if self._lease is not None:
                self._lease.execute("SELECT 1")
                return True
            self._lease = psycopg.connect(autocommit=True, **self._options)
            taken = self._lease.execute(f"SELECT pg_try_advisory_lock({lock_key('lease')})")
            if taken.fetchall()[0][0]:
                return True
        except psycopg.Error:
            pass
        self._drop_lease()
        return False

    def close(self) -> None:
        self._drop_lease()
        super().close()

    def _select(self, query: str, *values: object) -> list[Any]:
        with self.datastore.get_connection() as connection:
            cursor = connection.cursor(row_factory=tuple_row, binary=True)
            return cursor.execute(query, values).fetchall()

    def _drop_lease(self) -> None:
        if self._lease is not None:
            self._lease.close()
            self._lease = None
