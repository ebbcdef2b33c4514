"""The log in one SQLite file, which several processes on one machine may share."""

import fcntl
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from eventsourcing.persistence import AggregateRecorder, ApplicationRecorder, StoredEvent
from eventsourcing.sqlite import (
    SQLiteAggregateRecorder,
    SQLiteApplicationRecorder,
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
    SQLiteFactory,
)

from infra.stores import sqlite_texts
from infra.stores.codec import SNAPSHOTS_TABLE
from infra.stores.file_lease import FileLease
from infra.stores.store import (
    EVENTS_TABLE,
    LOCK_TIMEOUT_SECONDS,
    Stale,
    Store,
    StoredRow,
    StoredSnapshot,
    StreamRow,
    Versions,
)
from infra.stores.texts import KeptText
from infra.system.file_locks import lock_within

EVENTS_FILE = "events.db"
_LEASE_FILE = "background.lock"

R = TypeVar("R", bound=SQLiteAggregateRecorder)

_HEAD = (
    f"(SELECT coalesce(max(originator_version), 0) FROM {EVENTS_TABLE} WHERE originator_id = {{}})"
)
_STALE = f"SELECT key, {_HEAD.format('key')} AS head FROM json_each(?) WHERE head != value"

# With the casts, a forged value of the wrong type reaches the verifier instead of raising.
_ROWS = f"""
    SELECT rowid, CAST(originator_id AS TEXT), CAST(originator_version AS INTEGER),
        CAST(topic AS TEXT), CAST(state AS BLOB)
    FROM {EVENTS_TABLE} WHERE rowid > ? ORDER BY rowid LIMIT ?"""
_POSITIONS = f"""
    SELECT rowid FROM {EVENTS_TABLE}
    WHERE originator_id = ? AND originator_version BETWEEN ? AND ? ORDER BY originator_version"""
_STREAM_ROWS = f"""
    SELECT originator_version, CAST(topic AS TEXT), CAST(state AS BLOB) FROM {EVENTS_TABLE}
    WHERE originator_id = ? AND originator_version BETWEEN ? AND ? ORDER BY originator_version"""
_SNAPSHOTS = f"""
    SELECT originator_id, originator_version, CAST(topic AS TEXT), CAST(state AS BLOB)
    FROM {SNAPSHOTS_TABLE} {{}} ORDER BY originator_id, originator_version LIMIT ?"""
_DISCARD = f"DELETE FROM {SNAPSHOTS_TABLE} WHERE originator_id = ? AND originator_version = ?"

_SCHEMA = [
    # `rowid` is declared, or VACUUM would be free to renumber the log.
    f"""CREATE TABLE IF NOT EXISTS {EVENTS_TABLE} (
        originator_id TEXT NOT NULL,
        originator_version INTEGER NOT NULL,
        topic TEXT NOT NULL,
        state BLOB NOT NULL,
        rowid INTEGER PRIMARY KEY,
        UNIQUE (originator_id, originator_version))""",
    *(
        f"""CREATE TRIGGER IF NOT EXISTS events_refuse_{verb} BEFORE {verb} ON {EVENTS_TABLE}
        BEGIN SELECT RAISE(ABORT, 'events are immutable'); END"""
        for verb in ("update", "delete")
    ),
    # INSERT OR REPLACE would remove a row without firing the trigger on DELETE.
    f"""CREATE TRIGGER IF NOT EXISTS events_only_append BEFORE INSERT ON {EVENTS_TABLE}
    WHEN NEW.originator_version != 1 + {_HEAD.format("NEW.originator_id")}
        OR EXISTS (SELECT 1 FROM {EVENTS_TABLE} WHERE rowid = NEW.rowid)
    BEGIN SELECT RAISE(ABORT, 'events are immutable: a stream can only be appended to'); END""",
]


def connect(path: Path | str, *, durable: bool) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        # Two processes that find a new file race to switch it, and SQLite does not wait for that.
        with Path(f"{path}.lock").open("ab") as lock_file:
            if not lock_within(lock_file.fileno(), LOCK_TIMEOUT_SECONDS):
                raise sqlite3.OperationalError(f"another process holds {lock_file.name}")
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    # Some builds wipe every page of a dropped table, and keep a copy of each in memory meanwhile.
    connection.execute("PRAGMA secure_delete = FAST")
    connection.execute("PRAGMA journal_size_limit = 33554432")
    return connection


def _has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    """See https://sqlite.org/wal.html#walresetbug. Two older branches were given the fix."""
    return version < {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))


def is_served(data: Path) -> bool:
    """Whether a server holds the folder's lease. Unlike opening the store, it creates nothing."""
    try:
        with (data / _LEASE_FILE).open("rb") as lease:
            fcntl.flock(lease, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def fill_scratch_log(data: Path, rows: Iterable[StoredRow]) -> None:
    """Copies another log into an empty store, each event at its own position. It is not durable."""
    columns = "rowid, originator_id, originator_version, topic, state"
    insert, rest = f"INSERT INTO {EVENTS_TABLE} ({columns}) VALUES (?,?,?,?,?)", iter(rows)
    with closing(connect(data / EVENTS_FILE, durable=False)) as connection:
        while batch := list(islice(rest, 5000)):
            connection.execute("BEGIN")
            connection.executemany(insert, batch)
            connection.execute("COMMIT")


def fill_scratch_texts(data: Path, texts: Iterable[KeptText]) -> None:
    with closing(connect(data / EVENTS_FILE, durable=False)) as connection:
        connection.execute("BEGIN")
        sqlite_texts.insert(connection.cursor(), texts)
        connection.execute("COMMIT")


class _DurablePool(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        connection = connect(self.db_name, durable=True)
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)


class _Recorder(SQLiteApplicationRecorder):
    def construct_create_table_statements(self) -> list[str]:
        return [*_SCHEMA, *sqlite_texts.SCHEMA]

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        with self.datastore.get_connection(commit=True) as connection:
            cursor = connection.cursor()
            cursor.execute("BEGIN IMMEDIATE")
            try:
                if heads := _stale(cursor, kwargs["expected"]):
                    raise Stale(heads)
                for chunk in _chunks(stored_events):
                    cursor.execute(*_insert(chunk))
                if texts := kwargs.get("texts"):
                    sqlite_texts.change(cursor.sqlite_cursor, texts)
                connection.commit()
            except BaseException:
                connection.rollback()
                raise


def _stale(cursor: SQLiteCursor, expected: Versions) -> Versions:
    cursor.execute(_STALE, [msgspec.json.encode(expected).decode()])
    return dict(cursor.fetchall())


def _chunks(events: Sequence[StoredEvent]) -> Iterator[Sequence[StoredEvent]]:
    """Splits events into a few large INSERTs of recurring sizes, which stay prepared.

    Python releases its interpreter lock for each statement, and a busy server is slow to regain it.
    """
    while events:
        size = len(events) if len(events) <= 32 else min(len(events) // 32 * 32, 1024)
        yield events[:size]
        events = events[size:]


def _insert(events: Sequence[StoredEvent]) -> tuple[str, list[object]]:
    values: list[object] = []
    for event in events:
        values += event.originator_id, event.originator_version, event.topic, event.state
    rows = ",".join(["(?,?,?,?,NULL)"] * len(events))
    return f"INSERT INTO {EVENTS_TABLE} VALUES {rows}", values


class SQLiteStore(Store, SQLiteFactory):
    def __init__(self, data: Path) -> None:
        # The library's own constructor would read the environment.
        super(SQLiteFactory, self).__init__({self.IS_SNAPSHOTTING_ENABLED: "y"})
        path = (data / EVENTS_FILE).absolute()
        self.description = str(path)
        self.datastore = SQLiteDatastore(str(path), originator_id_type="text")
        self.datastore.pool = _DurablePool(db_name=str(path), pool_size=8, max_overflow=32)
        self._lease = FileLease(data / _LEASE_FILE)
        self.texts = sqlite_texts.SQLiteTexts(self._select, lambda: connect(path, durable=True))

    def risks(self) -> list[str]:
        if not _has_wal_reset_bug(sqlite3.sqlite_version_info):
            return []
        return [
            f"SQLite {sqlite3.sqlite_version} has the rare WAL-reset bug, which can corrupt a file"
            " that two processes write: for real money use a Python with SQLite 3.51.3 or later"
            " (or 3.44.6 or 3.50.7), or PostgreSQL"
        ]

    def application_recorder(self) -> ApplicationRecorder:
        return self._with_tables(_Recorder(self.datastore, EVENTS_TABLE))

    def aggregate_recorder(self, purpose: str = "events") -> AggregateRecorder:
        return self._with_tables(SQLiteAggregateRecorder(self.datastore, SNAPSHOTS_TABLE))

    def stale(self, expected: Versions) -> Versions:
        with self.datastore.get_connection(commit=False) as connection:
            return _stale(connection.cursor(), expected)

    def read_rows(self, after: int, limit: int) -> Sequence[StoredRow]:
        return self._select(_ROWS, after, limit)

    def read_stream_rows(self, stream: str, first: int, last: int) -> Sequence[StreamRow]:
        return self._select(_STREAM_ROWS, stream, first, last)

    def positions(self, stream: str, first: int, last: int) -> list[int]:
        return [position for (position,) in self._select(_POSITIONS, stream, first, last)]

    def read_snapshots(self, after: StoredSnapshot | None, limit: int) -> list[StoredSnapshot]:
        later = "WHERE (originator_id, originator_version) > (?, ?)" if after else ""
        rows = self._select(_SNAPSHOTS.format(later), *(after or ())[:2], limit)
        return [StoredSnapshot(*row) for row in rows]

    def discard_snapshot(self, stream: str, version: int) -> None:
        with self.datastore.transaction(commit=True) as cursor:
            cursor.execute(_DISCARD, (stream, version))

    def hold_lease(self) -> bool:
        return self._lease.hold()

    def close(self) -> None:
        self._lease.close()
        super().close()

    def _select(self, query: str, *values: object) -> list[Any]:
        with self.datastore.get_connection(commit=False) as connection:
            cursor = connection.cursor().sqlite_cursor
            cursor.row_factory = None
            return cursor.execute(query, values).fetchall()

    def _with_tables(self, recorder: R) -> R:
        with self.datastore.get_connection(commit=True) as connection:
            script = ";".join(["BEGIN IMMEDIATE", *recorder.create_table_statements, "COMMIT"])
            connection.cursor().sqlite_cursor.executescript(script)
        return recorder
