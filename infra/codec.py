"""Events as stored: the JSON text `[at_ms,[schema,field,…]]`, under a stable topic."""

from typing import Any

import msgspec
from eventsourcing.persistence import Mapper, StoredEvent, Transcoder

from domain.account import Account
from domain.aggregates import EVENTS, State
from domain.days import Days
from domain.events import BrokenStream, Event, Recorded
from domain.house import House
from domain.session import Session
from domain.table import Table

# Snapshots are only a short cut. When a state below changes shape, rename the table: the old
# one is then ignored, and states are folded from their events again.
SNAPSHOTS_TABLE = "snapshots_1"


class Snapshot(Event, frozen=True):
    state: Any


class _AccountSnapshot(Snapshot, frozen=True):
    topic = "snapshot.account"
    state: Account


class _DaysSnapshot(Snapshot, frozen=True):
    topic = "snapshot.days"
    state: Days


class _HouseSnapshot(Snapshot, frozen=True):
    topic = "snapshot.house"
    state: House


class _SessionSnapshot(Snapshot, frozen=True):
    topic = "snapshot.session"
    state: Session


class _TableSnapshot(Snapshot, frozen=True):
    topic = "snapshot.table"
    state: Table


# The streams that grow without end.
SNAPSHOTS: dict[type[State], type[Snapshot]] = {
    Account: _AccountSnapshot,
    Days: _DaysSnapshot,
    House: _HouseSnapshot,
    Session: _SessionSnapshot,
    Table: _TableSnapshot,
}

_DECODERS = {
    event.topic: msgspec.json.Decoder(tuple[int, event])  # type: ignore[valid-type]
    for event in (*EVENTS.values(), *SNAPSHOTS.values())
}


class _Json(Transcoder):
    def encode(self, obj: Any) -> bytes:
        return msgspec.json.encode(obj)

    def decode(self, data: bytes) -> Any:
        return msgspec.json.decode(data)


class EventMapper(Mapper[str]):
    def __init__(self) -> None:
        super().__init__(_Json())

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        recorded: Recorded = domain_event
        state = self.transcoder.encode((recorded.at_ms, recorded.event))
        return StoredEvent(recorded.stream, recorded.version, recorded.event.topic, state)

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        stream, version = str(stored_event.originator_id), stored_event.originator_version
        return read_event(stream, version, stored_event.topic, stored_event.state)


def read_event(stream: str, version: int, topic: str, state: bytes) -> Recorded:
    try:
        at_ms, event = _DECODERS[topic].decode(state)
    except (KeyError, TypeError, ValueError, msgspec.DecodeError) as error:
        raise BrokenStream(
            f"event {version} of stream {stream} ({topic}) is unreadable: {error}"
        ) from None
    return Recorded(stream, version, at_ms, event)
