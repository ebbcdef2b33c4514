"""Checks each snapshot against its events, since snapshots are unsigned but accounts use them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from domain.events import BrokenStream
from infra.stores.casino import Casino, Stream, fold
from infra.stores.codec import SNAPSHOT_LAYOUT, SNAPSHOTS_TABLE, Snapshot, read_event
from infra.stores.store import StoredSnapshot
from infra.system.errors import Unavailable
from infra.system.ids import is_id
from projections.crosscheck.bookmarks import Bookmarks
from projections.crosscheck.differences import contrast, shown
from projections.verifier.findings import Failure

SNAPSHOTS_IN_A_SLICE = 256
_EVENTS_AT_A_TIME = 1000


def wrong_snapshots(
    casino: Casino, marks: Bookmarks | None = None
) -> Iterator[tuple[StoredSnapshot, Failure]]:
    """With resumed bookmarks, it checks only the next slice."""
    stream, snapshots = Stream(""), casino.read_snapshots()
    if marks and marks.is_resumed:
        last = marks.snapshot
        some = list(islice(casino.read_snapshots(last), SNAPSHOTS_IN_A_SLICE))
        marks.snapshot = some[-1] if len(some) == SNAPSHOTS_IN_A_SLICE else None
        snapshots = iter(some)
        if last and last.topic in SNAPSHOT_LAYOUT.topics.values():
            # It passed last time, so its stream need not be folded from the beginning.
            stream_id = SNAPSHOT_LAYOUT.key(last.stream, last.topic)
            stream = fold(Stream(stream_id), [read_event(stream_id, *last[1:])])
    for snapshot in snapshots:
        if SNAPSHOT_LAYOUT.is_of_another_release(snapshot.topic):
            continue
        stream_id, version = snapshot.stream, snapshot.version
        # SQLite lets a column hold a value of any type.
        if not (isinstance(stream_id, str) and is_id(stream_id) and isinstance(version, int)):
            place = f"{shown(stream_id)} at {shown(version)}"
            yield snapshot, Failure(f"{SNAPSHOTS_TABLE}: the snapshot of {place} is of no stream")
            continue
        if snapshot.topic in SNAPSHOT_LAYOUT.topics.values():
            stream_id = SNAPSHOT_LAYOUT.key(stream_id, snapshot.topic)
        stream = _fold_to(casino, stream if stream.id == stream_id else Stream(stream_id), version)
        if fault := _fault(snapshot, stream):
            reason = f"{SNAPSHOTS_TABLE}: the snapshot {fault}"
            yield snapshot, Failure(reason, stream=stream_id, version=version)


def discard_wrong_snapshots(casino: Casino) -> int:
    """Deletes the wrong snapshots and returns their count. Those streams then load from events."""
    discarded = 0
    for snapshot, _ in wrong_snapshots(casino):
        casino.discard_snapshot(snapshot)
        discarded += 1
    return discarded


def _fold_to(casino: Casino, stream: Stream, version: int) -> Stream:
    """Applies the stream's events up to `version`, or to its end if that comes first."""
    while stream.version < version:
        last = min(version, stream.version + _EVENTS_AT_A_TIME)
        try:
            stream = fold(stream, casino.read_stream(stream.id, stream.version + 1, last))
        except (BrokenStream, Unavailable):
            raise
        except Exception as error:
            raise BrokenStream(f"stream {stream.id} cannot be folded: {shown(error)}") from error
        if stream.version < last:
            break
    return stream


def _fault(snapshot: StoredSnapshot, stream: Stream) -> str | None:
    if stream.version != snapshot.version or stream.state is None:
        return f"is of a version that its stream does not have: the log gives {stream.version}"
    try:
        stored = read_event(*snapshot).event
    except BrokenStream:
        return "is unreadable"
    state = stored.state if isinstance(stored, Snapshot) else stored
    if isinstance(stored, Snapshot) and state == stream.state:
        return None
    if type(state) is not type(stream.state):
        return f"has {contrast('kind', type(state).__name__, type(stream.state).__name__)}"
    return f"has {_first_difference('state', *map(msgspec.to_builtins, (state, stream.state)))}"


def _first_difference(path: str, found: Any, right: Any) -> str:
    if isinstance(found, dict) and isinstance(right, dict):
        for name, value in right.items():
            if found.get(name) != value:
                return _first_difference(f"{path}.{name}", found.get(name), value)
    return contrast(path, found, right)
