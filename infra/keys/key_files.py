"""Secrets in the data folder. A key file has one key to a line, oldest first, and only grows."""

import math
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from infra.system.errors import SetupError, Unavailable
from infra.system.file_locks import lock_within
from infra.system.pipes import open_file_or_pipe
from infra.system.text_files import read_text

_KEY_BYTES = 32
_LARGEST_FILE_BYTES = 2**16


class KeyFile:
    def __init__(self, path: Path, what: str, if_missing: str) -> None:
        self.path = path
        self._what = what
        self._if_missing = if_missing

    def read(self) -> list[bytes]:
        try:
            with open_file_or_pipe(self.path) as file:
                keys = [bytes.fromhex(key) for key in read_text(file, _LARGEST_FILE_BYTES).split()]
        except FileNotFoundError:
            raise SetupError(
                f"the {self._what} {self.path} is missing: {self._if_missing}"
            ) from None
        except OSError as error:
            raise SetupError(
                f"cannot read the {self._what} {self.path}: {error.strerror}"
            ) from None
        except ValueError:
            keys = []
        if not keys or any(len(key) != _KEY_BYTES for key in keys):
            raise SetupError(
                f"the {self._what} {self.path} is damaged: each line should be 64 hex digits"
            )
        return keys

    def create(self) -> None:
        """Creates the file with one new key, unless it exists or another process creates it."""
        with locked(self.path.parent):
            if not self.path.exists():
                self._write([secrets.token_bytes(_KEY_BYTES)])

    def add(self) -> bytes:
        key = secrets.token_bytes(_KEY_BYTES)
        with locked(self.path.parent):
            self._write([*(self.read() if self.path.exists() else ()), key])
        return key

    def _write(self, keys: list[bytes]) -> None:
        write_durably(self.path, "".join(f"{key.hex()}\n" for key in keys).encode())


@contextmanager
def locked(path: Path, longest_wait_seconds: float = math.inf) -> Iterator[None]:
    """Keeps out every other thread and process that locks the same file or folder."""
    handle = os.open(path, os.O_RDONLY)
    try:
        if not lock_within(handle, longest_wait_seconds):
            raise Unavailable("store-unavailable", "another process has locked the data folder")
        yield
    finally:
        os.close(handle)


def write_durably(path: Path, content: bytes) -> None:
    """Replaces a file atomically and durably. Only its owner can read the new file."""
    handle, draft = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            if os.geteuid() == 0:
                # After a command run with sudo, the server must still be able to read it.
                owner = (path if path.exists() else path.parent).stat()
                with suppress(PermissionError):
                    os.fchown(handle, owner.st_uid, owner.st_gid)
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Flushes a folder to disk. Until then, a crash can undo a new file or a rename in it."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
