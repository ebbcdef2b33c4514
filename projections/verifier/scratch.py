"""A file for the verifier's state, so that memory use does not grow with the log."""

import io
import pickle
import sqlite3
from hashlib import blake2b
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")

MOST_IN_MEMORY = 5000
_CACHE_KIB = 64 * 1024


class ScratchTable(Generic[T]):
    """A dictionary by stream id. A value may be changed in place until the next `spill_if_full`."""

    def __init__(self, file: sqlite3.Connection, name: str, kind: type[T]) -> None:
        columns = "id TEXT PRIMARY KEY, value BLOB"
        file.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns}) WITHOUT ROWID")
        self.kind, self._file = kind, file
        self._select = f"SELECT value FROM {name} WHERE id = ?"
        self._replace = f"REPLACE INTO {name} VALUES (?, ?)"
        self._decoder = msgspec.json.Decoder(kind)
        self._in_memory: dict[str, T] = {}

    def get(self, stream: str) -> T | None:
        value = self._in_memory.get(stream)
        if value is None and (row := self._file.execute(self._select, (stream,)).fetchone()):
            value = self._in_memory[stream] = self._decoder.decode(row[0])
        return value

    def put(self, stream: str, value: T) -> None:
        self._in_memory[stream] = value

    def spill_if_full(self) -> None:
        if len(self._in_memory) > MOST_IN_MEMORY:
            self.spill()

    def spill(self) -> None:
        leaving, self._in_memory = self._in_memory, {}
        rows = ((stream, msgspec.json.encode(leaving[stream])) for stream in sorted(leaving))
        self._file.executemany(self._replace, rows)


class Scratch:
    def __init__(self, file: sqlite3.Connection | None = None) -> None:
        # SQLite deletes a nameless database's file on creation, so nothing outlives the process.
        self._file = file or sqlite3.connect("")
        if file is None:
            self._file.execute("PRAGMA journal_mode = OFF")
        self._file.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self._file.execute(
            "CREATE TABLE IF NOT EXISTS sighted (digest BLOB PRIMARY KEY) WITHOUT ROWID"
        )
        self._tables: list[ScratchTable[Any]] = []

    def table(self, kind: type[T]) -> ScratchTable[T]:
        table = ScratchTable(self._file, f"shelf_{len(self._tables)}", kind)
        self._tables.append(table)
        return table

    def clear(self) -> None:
        """Empties a file that earlier checks used, before any table is asked for."""
        shelves = self._file.execute("SELECT name FROM sqlite_master WHERE name GLOB 'shelf_*'")
        for (name,) in shelves.fetchall():
            self._file.execute(f"DROP TABLE {name}")
        self._file.execute("DELETE FROM sighted")

    def is_new(self, *words: str) -> bool:
        """True only the first time that it is asked about these words."""
        digest = blake2b(msgspec.json.encode(words), digest_size=16).digest()
        return bool(
            self._file.execute("INSERT OR IGNORE INTO sighted VALUES (?)", (digest,)).rowcount
        )

    def spill_if_full(self) -> None:
        for table in self._tables:
            table.spill_if_full()

    def freeze(self, checks: object) -> bytes:
        """Writes out the tables, and returns all else that `checks` holds, for `thaw`."""
        for table in self._tables:
            table.spill()
        places = {id(each): at for at, each in enumerate([self, *self._tables])}

        class Freezer(pickle.Pickler):
            def persistent_id(self, held: object) -> int | None:
                return places.get(id(held))

        pickle.dump([table.kind for table in self._tables], frozen := io.BytesIO())
        Freezer(frozen).dump(checks)
        return frozen.getvalue()

    def thaw(self, frozen: bytes) -> Any:
        """Unpickling can run code, so `frozen` must be the user's own."""
        file = io.BytesIO(frozen)
        held = [self, *map(self.table, pickle.load(file))]

        class Thawer(pickle.Unpickler):
            def persistent_load(self, place: int) -> object:
                return held[place]

        return Thawer(file).load()

    def close(self) -> None:
        self._file.close()
