"""Checks the log's structure: readable leaves, whole commands, unbroken streams, known callers."""

import re
from collections import Counter

from msgspec import Struct
from msgspec.structs import astuple

from domain.accounts.session import SessionEnded, SessionOpened, SessionUsed
from domain.aggregates import EVENTS
from domain.command import CommandRecorded
from domain.events import BrokenStream, LaterFormat
from domain.house.alert_board import ALERT_BOARD
from domain.house.days import DAYS
from domain.house.house import HOUSE, RulesPublished
from domain.house.logbook import LOGBOOK
from domain.house.tax import TAX
from domain.proof.leaves import open_leaf, read_leaf
from domain.schemas import require_known_family
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry, safe_to_print
from projections.verifier.findings import Failure

# Times must lie between 1970 and about the year 5000, so that each converts to a date.
_LATEST_MS = 10**14
_MOST_VERSIONS = 2**53
_STREAM_ID = re.compile("[0-9a-f]{32}")
_ONLY_STREAM = {"house": HOUSE, "day": DAYS, "log": LOGBOOK, "alert": ALERT_BOARD, "tax": TAX}
_KINDS = {topic: topic.partition(".")[0] for topic in EVENTS}
_KEYLESS_ROLES = ("house", "console", "visitor")


class _Head(Struct, array_like=True, gc=False):
    kind: str
    version: int


class _Session(Struct, array_like=True):
    player: str
    idle_limit_ms: int
    used_at_ms: int
    ended: bool = False


class LaterEntry(Failure, frozen=True):
    """An entry of a later format. It is a failure only if the log is not as it was signed."""


def read_entry(index: int, leaf: bytes) -> Entry | Failure:
    try:
        recorded = read_leaf(leaf)
        if not 0 <= recorded.at_ms < _LATEST_MS:
            raise BrokenStream("the event's time is no possible time")
        if not 0 < recorded.version < _MOST_VERSIONS:
            raise BrokenStream("the event's version is no possible version")
        if type(recorded.event) is RulesPublished:
            require_known_family(recorded.event)
    except LaterFormat as later:
        return LaterEntry(*astuple(_unreadable(index, leaf, safe_to_print(later.cause))))
    except BrokenStream as error:
        return _unreadable(index, leaf, safe_to_print(str(error)))
    return Entry(index, leaf, recorded.stream, recorded.version, recorded.at_ms, recorded.event)


def _unreadable(index: int, leaf: bytes, reason: str) -> Failure:
    try:
        stream, version, topic, _ = open_leaf(leaf)
    except BrokenStream:
        return Failure(reason, index)
    stream, topic = safe_to_print(stream, 64), safe_to_print(topic, 64)
    round_id = stream if topic.startswith("round.") else None
    return Failure(
        reason, index, stream, version if 0 < version < _MOST_VERSIONS else None, topic, round_id
    )


def split_off_strays(entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Splits entries into a complete command and any later events that belong to no command."""
    record = entries[0].event
    if isinstance(record, CommandRecorded) and 0 < (end := 1 + record.event_count) < len(entries):
        listed = {stream: added for stream, _, added in record.streams if added}
        if Counter(entry.stream for entry in entries[1:end]) == listed:
            return entries[:end], entries[end:]
    return entries, []


class Commands:
    def __init__(self, inquiry: CheckContext) -> None:
        self._context = inquiry
        self._heads = self._context.scratch.table(_Head)
        self._sessions = self._context.scratch.table(_Session)
        for kind, stream in _ONLY_STREAM.items():
            self._heads.put(stream, _Head(kind, 0))

    def place(self, entries: list[Entry]) -> tuple[str, list[Entry]]:
        """Appends entries to their stream. Returns its kind and the entries that belong in it."""
        fail, placed = self._context.fail, []
        head = self._heads.get(entries[0].stream) or self._begin_stream(entries[0])
        for entry in entries:
            if _KINDS[entry.event.topic] != head.kind:
                fail(entry, f"this id belongs to a stream of {head.kind} events")
            elif head.kind == "command" and head.version:
                fail(entry, "this command was recorded before, so it has been carried out twice")
            else:
                if entry.version != head.version + 1:
                    fault = "a gap" if entry.version > head.version else "a repeat"
                    fail(entry, f"the stream has {fault}: version {head.version + 1} is due")
                head.version = entry.version
                placed.append(entry)
        return head.kind, placed

    def _begin_stream(self, entry: Entry) -> _Head:
        kind = _KINDS[entry.event.topic]
        if kind in _ONLY_STREAM:
            self._context.fail(entry, f"this is not the stream for {kind} events")
            return _Head(kind, 0)
        if not _STREAM_ID.fullmatch(entry.stream):
            self._context.fail(entry, "the stream's id is not 32 hex digits")
        self._heads.put(entry.stream, head := _Head(kind, 0))
        return head

    def check_caller(self, entry: Entry, command: CommandRecorded) -> None:
        context, role, actor = self._context, command.role, command.actor
        if role == "player":
            head = self._heads.get(actor or "")
            if head is None or head.kind != "account":
                context.fail_once(entry, f"the command's player {actor} has no account")
        elif role in _KEYLESS_ROLES:
            if actor is not None:
                context.fail(entry, f"a command of the {role} names no actor")
        else:
            key = context.house.keys.get(actor or "")
            if key is None or key.role != role or key.revoked_at_ms is not None:
                context.fail_once(entry, f"{actor} is not a valid key of the role {role}")
        if command.session is not None:
            session = self._sessions.get(command.session)
            if session is None or session.ended or session.player != actor:
                context.fail_once(entry, f"{command.session} is not a live session of the caller")

    def check_record(self, record: Entry, command: CommandRecorded, events: list[Entry]) -> None:
        """Checks a command's record against its events. Call it after `place` has added them."""
        fail = self._context.fail
        if stray := next((entry for entry in events if entry.at_ms != record.at_ms), None):
            fail(stray, "the event's time is not its command's")
        found = Counter(entry.stream for entry in events)
        for stream, version, added in command.streams:
            head, count = self._heads.get(stream), found.pop(stream, 0)
            round_id = stream if head and head.kind == "round" else None
            if count != added:
                reason = f"the command lists {added} events of stream {stream}, but {count} follow"
                return fail(record, reason, round_id)
            if head is None or head.version != version:
                reason = f"the command does not leave stream {stream} at version {version}"
                return fail(record, reason, round_id)
        if unlisted := next((entry for entry in events if entry.stream in found), None):
            fail(unlisted, "the event is not listed by the command before it")
        return None

    def follow_session(self, entry: Entry) -> None:
        event, session = entry.event, self._sessions.get(entry.stream)
        if isinstance(event, SessionOpened) and session is None:
            self._sessions.put(
                entry.stream, _Session(event.player, event.idle_limit_ms, entry.at_ms)
            )
            if self._heads.get(event.player) is None:
                self._context.fail(entry, "the session's player has no account")
        elif session is None or session.ended or isinstance(event, SessionOpened):
            self._context.fail_once(entry, f"session {entry.stream} has events out of order")
        elif isinstance(event, SessionEnded):
            session.ended = True
            if event.reason == "idle" and entry.at_ms < session.used_at_ms + session.idle_limit_ms:
                self._context.fail(entry, "the session is ended as idle before its time")
        elif isinstance(event, SessionUsed):
            session.used_at_ms = entry.at_ms
