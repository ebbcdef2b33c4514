"""The texts beside the log, in SQLite.

Erasing overwrites a row with zeros of the same length, and no row is ever deleted. After a delete
SQLite would move the neighbouring rows, and could leave copies that no later erasure reaches.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import msgspec

from infra.stores.store import EVENTS_TABLE
from infra.stores.texts import SALT_BYTES, TEXTS_TABLE, KeptText, TextChanges, TextsAt, TextTable

OVERWRITE_SECONDS = 3.0
# Appends wait while a checkpoint waits for readers, so each try is short.
_CHECKPOINT_WAIT_MS = 50

SCHEMA = [
    f"""CREATE TABLE IF NOT EXISTS {TEXTS_TABLE} (
        digest TEXT NOT NULL UNIQUE,
        stream TEXT NOT NULL,
        salt BLOB NOT NULL,
        text BLOB NOT NULL,
        rowid INTEGER PRIMARY KEY)""",
    f"CREATE INDEX IF NOT EXISTS {TEXTS_TABLE}_by_stream ON {TEXTS_TABLE} (stream)",
]

_NOT_ERASED = f"salt != zeroblob({SALT_BYTES})"
_INSERT = f"INSERT OR IGNORE INTO {TEXTS_TABLE} (digest, stream, salt, text) VALUES (?,?,?,?)"
_ERASE = f"""
    UPDATE {TEXTS_TABLE} SET salt = zeroblob({SALT_BYTES}), text = zeroblob(length(text))
    WHERE stream = ? AND {_NOT_ERASED}"""
# With the casts, a forged value of the wrong type reaches the verifier instead of raising.
_ALL = f"""
    SELECT CAST(digest AS TEXT), CAST(stream AS TEXT), CAST(salt AS BLOB), CAST(text AS BLOB)
    FROM {TEXTS_TABLE} WHERE {_NOT_ERASED}"""
_AFTER = f"{_ALL} AND digest > ? ORDER BY digest"
_FIND = f"{_ALL} AND digest IN (SELECT value FROM json_each(?))"
_HEAD = f"SELECT coalesce(max(rowid), 0) FROM {EVENTS_TABLE}"


def change(cursor: sqlite3.Cursor, changes: TextChanges) -> None:
    for stream in changes.erased:
        cursor.execute(_ERASE, [stream])
    insert(cursor, changes.kept)


def insert(cursor: sqlite3.Cursor, texts: Iterable[KeptText]) -> None:
    cursor.executemany(_INSERT, ((*each[:3], each.text.encode()) for each in texts))


def _from_row(row: Sequence[Any]) -> KeptText:
    return KeptText(row[0], row[1], row[2], row[3].decode(errors="replace"))


class SQLiteTexts(TextTable):
    def __init__(
        self, select: Callable[..., list[Any]], connect: Callable[[], sqlite3.Connection]
    ) -> None:
        self._select, self._connect = select, connect

    def find(self, digests: Sequence[str]) -> list[KeptText]:
        return [*map(_from_row, self._select(_FIND, msgspec.json.encode(digests).decode()))]

    @contextmanager
    def snapshot(self, after: str = "") -> Iterator[TextsAt]:
        with closing(self._connect()) as connection:
            connection.execute("BEGIN")
            ((head,),) = connection.execute(_HEAD).fetchall()
            with closing(connection.execute(_AFTER, [after])) as rows:
                yield TextsAt(head, map(_from_row, rows))

    def overwrite_erased(self) -> bool:
        """Copies the zeros into the main file, and empties the write-ahead log of older pages."""
        give_up_at = time.monotonic() + OVERWRITE_SECONDS
        with closing(self._connect()) as connection:
            connection.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                if time.monotonic() > give_up_at:
                    return False
                time.sleep(0.1)
        return True
