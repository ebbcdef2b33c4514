"""Events as stored: the JSON text `[at_ms,[schema,field,…]]`, under a stable topic."""

from typing import Any

import msgspec
from eventsourcing.persistence import Mapper, StoredEvent, Transcoder

from domain import schemas
from domain.accounts.account import Account
from domain.accounts.session import Session
from domain.aggregates import State
from domain.events import BrokenStream, Event, LaterFormat, Recorded
from domain.house.alert_board import AlertBoard
from domain.house.days import Days
from domain.house.house import House
from domain.tables.table import Table
from infra.stores.snapshot_layout import SnapshotLayout

SNAPSHOTS_TABLE = "snapshots_1"


class Snapshot(Event, frozen=True):
    state: Any


# The streams that grow without end.
_LONG_LIVED: dict[str, type[State]] = {
    "snapshot.account": Account,
    "snapshot.alerts": AlertBoard,
    "snapshot.days": Days,
    "snapshot.house": House,
    "snapshot.session": Session,
    "snapshot.table": Table,
}
SNAPSHOT_LAYOUT = SnapshotLayout(_LONG_LIVED)


def _snapshot_class(topic: str, state: type[State]) -> Any:
    name, fields = f"{state.__name__}Snapshot", [("state", state)]
    return msgspec.defstruct(name, fields, bases=(Snapshot,), namespace={"topic": topic})


SNAPSHOTS: dict[type[State], type[Snapshot]] = {
    state: _snapshot_class(SNAPSHOT_LAYOUT.topics[topic], state)
    for topic, state in _LONG_LIVED.items()
}

_DECODERS = {
    snapshot.topic: msgspec.json.Decoder(tuple[int, snapshot])  # type: ignore[valid-type]
    for snapshot in SNAPSHOTS.values()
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
        state = self.transcoder.encode((recorded.at_ms, schemas.as_stored(recorded.event)))
        return StoredEvent(recorded.stream, recorded.version, recorded.event.topic, state)

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        stream, version = str(stored_event.originator_id), stored_event.originator_version
        return read_event(stream, version, stored_event.topic, stored_event.state)


def read_event(stream: str, version: int, topic: str, state: bytes) -> Recorded:
    try:
        if topic in _DECODERS:
            at_ms, event = _DECODERS[topic].decode(state)
        else:
            at_ms, event = schemas.READER.read(topic, state)
    except LaterFormat as later:
        raise LaterFormat(f"in event {version} of stream {stream}, {later.cause}") from None
    except (BrokenStream, *schemas.UNREADABLE) as error:
        cause = str(error).removeprefix("the event is unreadable: ")
        raise BrokenStream(
            f"event {version} of stream {stream} ({topic}) is unreadable: {cause}"
        ) from None
    return Recorded(stream, version, at_ms, event)
