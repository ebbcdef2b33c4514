"""The lease on background work in a data folder: a lock on a file that its holder keeps touching.

A lock cannot be taken from a frozen process. So a process that finds the file untouched for too
long removes it and locks a new one. The old holder notices the new file when it wakes.
"""

import fcntl
import os
import time
from pathlib import Path
from typing import BinaryIO

import structlog

from infra.stores import store

log = structlog.get_logger()


class FileLease:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._renewal_seen: tuple[int, int] | None = None
        self._seen_at = 0.0

    def hold(self) -> bool:
        if self._file and not self._is_still_at_path(self._file):
            self.close()
        self._file = self._file or self._path.open("ab")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._remove_if_abandoned(self._file)
            return False
        # Unlike a write, this needs no room on the disk.
        os.utime(self._file.fileno())
        return True

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _is_still_at_path(self, file: BinaryIO) -> bool:
        try:
            return os.path.samestat(os.fstat(file.fileno()), self._path.stat())
        except FileNotFoundError:
            return False

    def _remove_if_abandoned(self, file: BinaryIO) -> None:
        """Removes a file whose mtime has stopped changing. A wrong clock cannot trigger this."""
        status = os.fstat(file.fileno())
        if (renewal := (status.st_ino, status.st_mtime_ns)) != self._renewal_seen:
            self._renewal_seen, self._seen_at = renewal, time.monotonic()
        elif time.monotonic() - self._seen_at > store.LEASE_SECONDS:
            log.warning("ended a lease that was not renewed", path=str(self._path))
            self._path.unlink(missing_ok=True)
