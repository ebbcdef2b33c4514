"""The event store's interface, built on the eventsourcing library's `Application`."""

import os
import sqlite3
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple, Self

from eventsourcing.application import Application
from eventsourcing.persistence import (
    EventStore,
    InfrastructureFactory,
    IntegrityError,
    Mapper,
    PersistenceError,
)
from eventsourcing.utils import Environment, EnvType
from msgspec import Struct

from domain.aggregates import State, evolve
from domain.events import BrokenStream, Recorded
from domain.proof.leaves import leaf_of
from infra.config.settings import Config
from infra.stores.codec import SNAPSHOT_LAYOUT, SNAPSHOTS, EventMapper, Snapshot, read_event
from infra.stores.sqlite import EVENTS_FILE, SQLiteStore
from infra.stores.store import Store, StoredRow, StoredSnapshot, StreamRow, Versions
from infra.stores.texts import TextChanges, TextsAt
from infra.system.errors import SetupError, Unavailable, first_line
from infra.system.ids import is_id

_PAGE = 1000
_PAGE_OF_SNAPSHOTS = 100
# A load that replays more events than this lacked a recent usable snapshot, so one is queued.
_LONG_FOLD = 300
_MOST_OVERDUE = 100


class Stream(Struct, frozen=True):
    """An aggregate at a version. A stream that does not exist is at version 0, with no state."""

    id: str
    version: int = 0
    state: State | None = None


class Entry(NamedTuple):
    """An event at its position in the whole log. Positions rise, but may have gaps."""

    position: int
    recorded: Recorded


class _Batch(NamedTuple):
    """Poses as an aggregate, so that `save()` skips its slow type check on each event."""

    events: Sequence[Recorded]
    id: str = "batch"

    def collect_events(self) -> Sequence[Recorded]:
        return self.events


def fold(stream: Stream, events: Iterable[Recorded]) -> Stream:
    version, state = stream.version, stream.state
    for recorded in events:
        if isinstance(recorded.event, Snapshot):
            state = recorded.event.state
        elif recorded.version == version + 1:
            state = evolve(state, recorded)
        else:
            raise BrokenStream(f"stream {stream.id} has no event {version + 1}")
        version = recorded.version
    return Stream(stream.id, version, state)


@contextmanager
def _store_errors() -> Iterator[None]:
    try:
        yield
    except (PersistenceError, sqlite3.Error) as error:
        raise Unavailable("store-unavailable", "the database failed to answer") from error


def _unwritable(config: Config) -> str | None:
    """Explains an unwritable data folder, since SQLite's errors name neither file nor remedy."""
    if config.database_url:
        return None
    for path in (config.data, *sorted(config.data.glob(f"{EVENTS_FILE}*"))):
        if os.access(path, os.F_OK) and not os.access(path, os.W_OK):
            return (
                f"cannot write to {path}, and SQLite keeps its locks there even to read:"
                " run this as the data folder's owner, on a disk that is not read-only"
            )
    return None


class _Snapshots(EventStore[str]):
    """Gives the repository only snapshots of today's shape, whichever key they are under."""

    def get(self, originator_id: str, **which: Any) -> Iterator[Any]:
        for key in SNAPSHOT_LAYOUT.keys(originator_id) if is_id(originator_id) else ():
            for row in self.recorder.select_events(key, **which):
                if SNAPSHOT_LAYOUT.is_usable(originator_id, key, row.topic):
                    yield read_event(originator_id, row.originator_version, row.topic, row.state)
                    return


class Casino(Application[str]):
    """The event store: it loads streams, appends batches of events and reads the log.

    Its methods block, and may be called from any thread. Commands reach it through `Pit`.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._overdue: deque[tuple[Stream, int]] = deque(maxlen=_MOST_OVERDUE)
        super().__init__()

    @classmethod
    def open(cls, config: Config, *, create: bool) -> Self:
        try:
            if create:
                config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            if config.database_url:
                # Imported here because psycopg is slow to load, and SQLite users never need it.
                from infra.stores.postgres import PostgresStore

                store = PostgresStore(config.database_url)
                if create and store.texts.fault:
                    store.close()
                    raise SetupError(store.texts.fault)
                return cls(store)
            if not create and not (config.data / EVENTS_FILE).exists():
                raise SetupError(f"there is no casino in {config.data}: check --data")
            return cls(SQLiteStore(config.data))
        except OSError as error:
            cause = f"cannot use {config.data}: {error.strerror}"
            raise SetupError(_unwritable(config) or cause) from None
        except (PersistenceError, sqlite3.Error) as error:
            cause = f"cannot open the database: {first_line(error)}"
            raise SetupError(_unwritable(config) or cause) from None

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        # Ignore the library's environment variables, which could switch off safety settings.
        return Environment(name, {})

    def construct_factory(self, env: Environment) -> InfrastructureFactory:
        return self.store

    def construct_mapper(self) -> Mapper[str]:
        return EventMapper()

    def construct_snapshot_store(self) -> EventStore[str]:
        return _Snapshots(self.mapper, self.store.aggregate_recorder("snapshots"))

    def load(self, stream_id: str, version: int | None = None) -> Stream:
        epoch = self.store.epoch

        def project(_: object, events: Iterator[Recorded]) -> Stream:
            """The first event is the latest snapshot, if there is one."""
            start = fold(Stream(stream_id), islice(events, 1))
            stream = fold(start, events)
            was_slow = stream.version - start.version > _LONG_FOLD
            if was_slow and version is None and type(stream.state) in SNAPSHOTS:
                self._overdue.append((stream, epoch))
            return stream

        repository: Any = self.repository
        with _store_errors():
            loaded: Stream = repository.get(stream_id, version=version, projector_func=project)
        return loaded

    def catch_up(self, stream: Stream) -> Stream:
        with _store_errors():
            later: Any = self.events.get(stream.id, gt=stream.version)
            return fold(stream, later)

    def catch_up_all(self, streams: Sequence[Stream]) -> dict[str, Stream | None]:
        """The streams that have grown, by id. None is for one that must be loaded afresh."""
        later = defaultdict[str, list[StreamRow]](list)
        with _store_errors():
            rows = self.store.read_later_rows({each.id: each.version for each in streams})
        for stream_id, version, topic, state in rows:
            later[stream_id].append((version, topic, state))
        grown: dict[str, Stream | None] = dict.fromkeys(later)
        for stream in streams:
            if stream.id in later:
                # After a failover they may be another history's. A load meets any lasting fault.
                with suppress(Exception):
                    events = [read_event(stream.id, *row) for row in later[stream.id]]
                    grown[stream.id] = fold(stream, events)
        return grown

    def read_stream(self, stream_id: str, first: int, last: int) -> Iterator[Recorded]:
        """The events from one version to another, fetched a page at a time."""
        for after in range(first - 1, last, _PAGE):
            with _store_errors():
                rows = self.store.read_stream_rows(stream_id, after + 1, min(after + _PAGE, last))
            yield from [read_event(stream_id, *row) for row in rows]

    def stale(self, expected: Versions) -> Versions:
        with _store_errors():
            return self.store.stale(expected)

    def append(
        self,
        events: Sequence[Recorded],
        expected: Versions,
        epoch: int,
        texts: TextChanges | None = None,
    ) -> None:
        """Appends atomically and durably, or raises Stale, Reconnected or Unavailable."""
        batch: Any = _Batch(events)
        with _store_errors():
            self.save(batch, expected=expected, epoch=epoch, texts=texts)

    def read_texts(self, digests: Sequence[str]) -> dict[str, str]:
        """The texts beside the log, by digest. One that is erased, or altered, is left out."""
        with _store_errors():
            found = self.store.texts.find(digests) if digests else []
        return {each.digest: each.text for each in found if each.is_intact}

    @contextmanager
    def texts_snapshot(self, after: str = "") -> Iterator[TextsAt]:
        with _store_errors(), self.store.texts.snapshot(after) as snapshot:
            yield snapshot

    def overwrite_erased_texts(self) -> bool:
        """Returns whether the database's files are now known to hold nothing of an erased text."""
        with _store_errors():
            return self.store.texts.overwrite_erased()

    def keep_snapshots(self, streams: Sequence[Stream]) -> None:
        snapshots: Any = []
        for stream in streams:
            if stream.state is not None:
                snapshot = SNAPSHOTS[type(stream.state)](stream.state)
                key = SNAPSHOT_LAYOUT.key(stream.id, snapshot.topic)
                snapshots.append(Recorded(key, stream.version, 0, snapshot))
        if self.snapshots is not None:
            with _store_errors():
                try:
                    self.snapshots.put(snapshots)
                except IntegrityError:
                    # Another process has already saved one of them, so save the rest one by one.
                    for each in snapshots:
                        with suppress(IntegrityError):
                            self.snapshots.put([each])

    def take_overdue_snapshots(self) -> list[Stream]:
        """Returns streams that were slow to load, for the writer to snapshot. Loads never write."""
        taken = [self._overdue.popleft() for _ in range(len(self._overdue))]
        return [stream for stream, epoch in taken if epoch == self.store.epoch]

    def read_snapshots(self, after: StoredSnapshot | None = None) -> Iterator[StoredSnapshot]:
        """Yields every snapshot as it is stored, stream by stream and oldest first."""
        while True:
            with _store_errors():
                page = self.store.read_snapshots(after, _PAGE_OF_SNAPSHOTS)
            if not page:
                return
            yield from page
            after = page[-1]

    def discard_snapshot(self, snapshot: StoredSnapshot) -> None:
        with _store_errors():
            self.store.discard_snapshot(snapshot.stream, snapshot.version)

    def database_clock_ms(self) -> int | None:
        """None on SQLite, which has no clock of its own."""
        with _store_errors():
            return self.store.now_ms()

    def head(self) -> int:
        with _store_errors():
            return self.recorder.max_notification_id() or 0

    def read_rows(self, after: int, limit: int) -> Sequence[StoredRow]:
        with _store_errors():
            return self.store.read_rows(after, limit)

    def read_log(self, after: int, limit: int) -> list[Entry]:
        rows = self.read_rows(after, limit)
        # `Entry(…)` would run Python code for each event.
        return [
            tuple.__new__(Entry, (position, read_event(stream, version, topic, state)))
            for position, stream, version, topic, state in rows
        ]

    def pages(self, after: int, until: float, size: int = 5000) -> Iterator[Sequence[StoredRow]]:
        """The log between two positions, a page at a time. The last page may go past `until`."""
        while after < until and (rows := self.read_rows(after, size)):
            yield rows
            after = rows[-1][0]

    def scan(self, after: int, until: int) -> Iterator[Entry]:
        """The events of `pages`, one by one."""
        for rows in self.pages(after, until):
            yield from (Entry(row[0], read_event(*row[1:])) for row in rows)

    def read_leaves(self, after: int, limit: int) -> list[tuple[int, bytes]]:
        """Each event's position, and the bytes that the Merkle tree hashes for it."""
        rows = self.read_rows(after, limit)
        return [
            (position, leaf_of(stream, version, topic, state))
            for position, stream, version, topic, state in rows
        ]

    def positions(self, stream_id: str, first: int, last: int) -> list[int]:
        with _store_errors():
            return self.store.positions(stream_id, first, last)
