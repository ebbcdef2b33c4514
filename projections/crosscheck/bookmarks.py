"""How far the checks of a store have got, so that the next one can read only a part."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct

from domain.refusals import BadInput
from infra.stores.store import StoredSnapshot

BOOKMARKS_FILE = "bookmarks.db"


class Lap(Struct):
    """One pass over old keys, a slice at a time.

    It ends at the key that was newest when it began, or a growing table would outrun it.
    """

    after: Any = None
    until: Any = None

    def move(self, reached: Any, newest: Any) -> None:
        """`reached` is the slice's last key, or None if the keys ran out."""
        self.until = newest if self.after is None else self.until
        self.after = None if reached is None or reached >= self.until else reached


class Bookmarks(Struct):
    """`is_resumed` is false until a whole check has passed."""

    is_resumed: bool = False
    sections: Lap = msgspec.field(default_factory=Lap)
    rows: dict[str, Lap] = {}
    newest_rows: dict[str, Any] = {}
    snapshot: StoredSnapshot | None = None
    text_digest: str = ""
    texts_position: int = 0


class Memory:
    """A folder with the bookmarks, the digests of the texts, and rows rebuilt from the log."""

    def __init__(self, folder: Path, file: sqlite3.Connection) -> None:
        self.folder, self.file = folder, file
        file.execute("BEGIN EXCLUSIVE")
        file.execute("CREATE TABLE IF NOT EXISTS bookmarks (value BLOB)")
        saved = file.execute("SELECT value FROM bookmarks").fetchone()
        self.marks = msgspec.msgpack.decode(saved[0], type=Bookmarks) if saved else Bookmarks()

    def forget(self) -> None:
        self.marks = Bookmarks()
        self.file.execute("DELETE FROM bookmarks")
        self.file.execute("COMMIT")
        self.file.execute("BEGIN EXCLUSIVE")

    def save(self) -> None:
        self.marks.is_resumed = True
        self.file.execute("DELETE FROM bookmarks")
        self.file.execute("INSERT INTO bookmarks VALUES (?)", [msgspec.msgpack.encode(self.marks)])
        self.file.execute("COMMIT")


@contextmanager
def open_memory(folder: Path | None) -> Iterator[Memory]:
    """Without a folder it is temporary, and everything is checked."""
    with nullcontext(folder) if folder else TemporaryDirectory(prefix="pitledger-") as place:
        path = Path(place) / BOOKMARKS_FILE
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as file:
            try:
                memory = Memory(Path(place), file)
            except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
                raise BadInput(str(place), f"is in use, or is damaged: {error}") from None
            yield memory


def given_or_temporary(memory: Memory | None) -> AbstractContextManager[Memory]:
    return nullcontext(memory) if memory else open_memory(None)
