"""What Pitledger needs of a database, beyond what the eventsourcing library asks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eventsourcing.persistence import InfrastructureFactory

from infra.stores.texts import TextTable
from infra.system.errors import Unavailable

EVENTS_TABLE = "events"
LOCK_TIMEOUT_SECONDS = 10
# A lease that is not renewed for this long goes to another server.
LEASE_SECONDS = 15.0
# A command that has waited this long behind one that the store failed is failed at once. Otherwise
# each waiting command would sit through its own timeout, one after another.
SHARED_FAILURE_SECONDS = 1.0

Versions = Mapping[str, int]
# An event as the database holds it: position, stream, version, topic and stored bytes.
StoredRow = tuple[int, str, int, str, bytes]
# The last three of those.
StreamRow = tuple[int, str, bytes]


class StoredSnapshot(NamedTuple):
    stream: str
    version: int
    topic: str
    state: bytes


class Stale(Exception):
    """Nothing was appended, because these streams are at other versions than expected."""

    def __init__(self, heads: Versions) -> None:
        self.heads = heads


class Reconnected(Unavailable):
    """Nothing was appended: the connection is new, and may lead to an older copy of the log.

    The pit tries again by itself. To anyone else it is one more failure of the store.
    """

    def __init__(self) -> None:
        super().__init__("store-unavailable", "the connection to the database was lost")


class Store(InfrastructureFactory, ABC):
    """A database that holds the log. Its recorder's append takes three extra arguments.

    `expected` has the version of every stream that the commands read or wrote. It is checked under
    the append's lock, which also rules out a gap. `epoch` is the store's epoch when they began. An
    empty append stores nothing, but fails if the log cannot be appended to. `texts`, if it is
    given, has the `TextChanges` that go into the same transaction.
    """

    description: str
    texts: TextTable
    # Rises whenever the database behind the store may have been swapped.
    epoch = 0

    def now_ms(self) -> int | None:
        """The database's clock in Unix milliseconds, or None if it has no clock of its own."""
        return None

    def risks(self) -> list[str]:
        """What a starting server should warn of."""
        return []

    @abstractmethod
    def stale(self, expected: Versions) -> Versions:
        """Returns the stored version of each stream that differs, all read at one instant."""

    @abstractmethod
    def read_rows(self, after: int, limit: int) -> Sequence[StoredRow]:
        """Reads raw rows after a position, skipping the library's overhead for each event."""

    @abstractmethod
    def read_stream_rows(self, stream: str, first: int, last: int) -> Sequence[StreamRow]:
        """Like `read_rows`, for one stream from one version to another."""

    def read_later_rows(self, after: Versions) -> Sequence[tuple[str, int, str, bytes]]:
        """Each stream's rows after its version, oldest first."""
        return [
            (stream, *row)
            for stream, version in after.items()
            for row in self.read_stream_rows(stream, version + 1, 2**31 - 1)
        ]

    @abstractmethod
    def positions(self, stream: str, first: int, last: int) -> list[int]:
        """Where in the log a stream's events are, from one version to another."""

    @abstractmethod
    def read_snapshots(self, after: StoredSnapshot | None, limit: int) -> list[StoredSnapshot]:
        """Reads a page of snapshots, ordered by stream and then by version."""

    @abstractmethod
    def discard_snapshot(self, stream: str, version: int) -> None: ...

    @abstractmethod
    def hold_lease(self) -> bool:
        """Takes or renews the one lease on background work.

        It ends with the process, or when another has waited `LEASE_SECONDS` for a renewal.
        """
