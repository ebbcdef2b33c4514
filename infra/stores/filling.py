"""Restores a whole log into an empty store atomically, keeping each event's position."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from infra.config.settings import Config
from infra.stores import postgres_sql, sqlite, sqlite_texts
from infra.stores.codec import SNAPSHOTS_TABLE
from infra.stores.store import EVENTS_TABLE, StoredRow
from infra.stores.texts import TEXTS_TABLE, KeptText
from infra.system.errors import SetupError, first_line

_COLUMNS = "originator_id, originator_version, topic, state"
_ANY_EVENT = f"SELECT 1 FROM {EVENTS_TABLE} LIMIT 1"
# Leftover snapshots belong to an earlier log, and accounts would be loaded from them.
_NO_SNAPSHOTS = f"DELETE FROM {SNAPSHOTS_TABLE}"
_NO_TEXTS = f"DELETE FROM {TEXTS_TABLE}"


def require_no_log(config: Config) -> None:
    """Raises SetupError if the store may hold a log. It creates and changes nothing."""
    path = config.data / sqlite.EVENTS_FILE
    if (
        _postgres_holds_a_log(config.database_url)
        if config.database_url
        else _file_may_hold_a_log(path)
    ):
        raise _occupied(config)


def fill(config: Config, rows: Iterable[StoredRow], texts: Iterable[KeptText] = ()) -> None:
    """Inserts the rows in one durable transaction. The store's tables must already exist."""
    if config.database_url:
        was_empty = _fill_postgres(config.database_url, rows, texts)
    else:
        was_empty = _fill_sqlite(config.data / sqlite.EVENTS_FILE, rows, texts)
    if not was_empty:
        raise _occupied(config)


def _file_may_hold_a_log(path: Path) -> bool:
    """An unreadable file, or a write-ahead log alone, counts as a log: it may be recoverable."""
    if not (path.exists() and path.stat().st_size):
        journal = Path(f"{path}-wal")
        return journal.exists() and journal.stat().st_size > 0
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as file:
            has_tables = file.execute("SELECT 1 FROM sqlite_master").fetchone()
            return bool(has_tables and file.execute(_ANY_EVENT).fetchone())
    except sqlite3.Error:
        return True


def _fill_sqlite(path: Path, rows: Iterable[StoredRow], texts: Iterable[KeptText]) -> bool:
    insert = f"INSERT INTO {EVENTS_TABLE} (rowid, {_COLUMNS}) VALUES (?,?,?,?,?)"
    try:
        with closing(sqlite.connect(path, durable=True)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            if connection.execute(_ANY_EVENT).fetchone():
                return False
            connection.execute(_NO_SNAPSHOTS)
            connection.executemany(insert, rows)
            connection.execute(_NO_TEXTS)
            sqlite_texts.insert(connection.cursor(), texts)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise SetupError(f"cannot write the log to {path}: {first_line(error)}") from None
    return True


def _postgres_holds_a_log(url: str) -> bool:
    from infra.stores.postgres_admin import session

    with session(url) as connection:
        found = connection.execute(f"SELECT pg_catalog.to_regclass('{EVENTS_TABLE}')")
        table = found.fetchall()[0][0]
        return bool(table and connection.execute(_ANY_EVENT).fetchone())


def _fill_postgres(url: str, rows: Iterable[StoredRow], texts: Iterable[KeptText]) -> bool:
    from infra.stores import postgres_texts
    from infra.stores.postgres_admin import session

    with session(url) as connection:
        connection.execute(f"SET LOCAL application_name = '{postgres_sql.RESTORING}'")
        connection.execute(f"LOCK TABLE {EVENTS_TABLE} IN ROW EXCLUSIVE MODE")
        connection.execute(f"SELECT pg_catalog.pg_advisory_xact_lock({postgres_sql.APPEND_KEY})")
        if connection.execute(_ANY_EVENT).fetchone():
            return False
        connection.execute(_NO_SNAPSHOTS)
        statement = f"COPY {EVENTS_TABLE} (notification_id, {_COLUMNS}) FROM STDIN"
        with connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
        connection.execute(_NO_TEXTS)
        postgres_texts.insert(connection, texts)
        counter = f"pg_catalog.pg_get_serial_sequence('{EVENTS_TABLE}', 'notification_id')"
        last = f"(SELECT pg_catalog.max(notification_id) FROM {EVENTS_TABLE})"
        connection.execute(f"SELECT pg_catalog.setval({counter}::regclass, {last})")
    return True


def _occupied(config: Config) -> SetupError:
    if config.database_url:
        place, advice = "the database", "point PITLEDGER_DATABASE_URL at a new, empty one"
    else:
        place, advice = str(config.data), f"move {sqlite.EVENTS_FILE}* to another folder"
    return SetupError(
        f"{place} holds a log already, and a restore never overwrites one:"
        f" stop every server, {advice}, and run this again"
    )
