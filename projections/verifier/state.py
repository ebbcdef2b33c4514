"""The folder in which `verify --state` remembers how far it has got."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from domain.refusals import BadInput
from infra.keys.checkpoints import Checkpoint
from infra.system.program_files import digest_of, read_manifest
from projections.verifier.scratch import Scratch

STATE_FILE = "verified.db"

# The checks' memory is kept in the shape of their own classes, so it suits only the same code.
_CHECKING_CODE = ("domain/", "projections/verifier/")


class VerifiedState:
    """`note` is the checkpoint last verified, or None. Nothing is kept until `save`.

    `checks` is None if it must start from the first entry, as it must under another release.
    """

    def __init__(self, file: sqlite3.Connection) -> None:
        manifest = read_manifest()
        self._code = digest_of({n: d for n, d in manifest.items() if n.startswith(_CHECKING_CODE)})
        self._file = file
        file.execute("BEGIN EXCLUSIVE")
        file.execute("CREATE TABLE IF NOT EXISTS reached (code TEXT, note TEXT, checks BLOB)")
        code, note, checks = file.execute("SELECT * FROM reached").fetchone() or (None, None, None)
        self.note: str | None = note
        self.checks: bytes | None = checks
        self.scratch = Scratch(file)
        if code != self._code:
            self.start_over()

    @property
    def entries(self) -> int:
        """How many need no checking again."""
        return Checkpoint.read(self.note).size if self.note and self.checks else 0

    def start_over(self) -> None:
        self.checks = None
        self.scratch.clear()

    def save(self, note: str) -> None:
        self._file.execute("DELETE FROM reached")
        self._file.execute("INSERT INTO reached VALUES (?, ?, ?)", (self._code, note, self.checks))
        self._file.execute("COMMIT")


@contextmanager
def open_state(folder: Path | None) -> Iterator[VerifiedState | None]:
    if folder is None:
        yield None
        return
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(str(folder), f"cannot hold the state: {error.strerror}") from None
    with closing(sqlite3.connect(folder / STATE_FILE, timeout=1, isolation_level=None)) as file:
        try:
            state = VerifiedState(file)
        except sqlite3.DatabaseError as error:
            raise BadInput(str(folder), f"is in use, or is damaged: {error}") from None
        yield state
