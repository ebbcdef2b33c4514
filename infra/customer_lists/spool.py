"""A long list that is kept in a temporary file, so that memory does not grow with it."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")

BATCH_ROWS = 250


class Spool(Generic[T]):
    """Add everything first, and then read it in batches."""

    def __init__(self, file: IO[bytes]) -> None:
        self.count = 0
        self._file = file
        self._last: list[T] = []

    def add(self, item: T) -> None:
        self.count += 1
        self._last.append(item)
        if len(self._last) == BATCH_ROWS:
            pickle.dump(self._last, self._file)
            self._last = []

    def batches(self) -> Iterator[list[T]]:
        self._file.seek(0)
        for _ in range(self.count // BATCH_ROWS):
            # The file has no name, and holds only what this object wrote.
            yield pickle.load(self._file)
        if self._last:
            yield self._last


@contextmanager
def open_spool() -> Iterator[Spool[Any]]:
    with TemporaryFile() as file:
        yield Spool(file)
