"""Decodes stored bytes into events of the current schemas. Nothing else does.

The store, the verifier and receipts all read through `READER`. An old event is upcast ("lifted") in
memory only: the stored bytes, which the Merkle tree hashes, never change.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple

from domain.aggregates import EVENTS
from domain.command import CommandRecorded, Touched
from domain.events import BrokenStream, Event, LaterFormat
from domain.games.rule_set import FAMILIES
from domain.games.shuffle import SHUFFLE_VERSION
from domain.house.house import FORMAT_VERSION, HouseOpened, KeyCreated, RulesPublished
from domain.protection.events import ExclusionBegun, LimitSet
from domain.rounds.round import RoundOpened

Lift = Callable[[Any], Event]

_StaffRole1 = Literal["admin", "operator", "support", "auditor"]
_Party1 = Literal["player", "operator"]


class CommandRecorded1(Event, frozen=True, tag=1):
    """Schema 2 adds only the role `compliance`."""

    topic = CommandRecorded.topic
    name: str
    role: _StaffRole1 | Literal["player", "house", "console", "visitor"]
    actor: str | None
    on_behalf_of: str | None
    session: str | None
    request_id: str
    fingerprint: str | None
    streams: tuple[Touched, ...]


class KeyCreated1(Event, frozen=True, tag=1):
    """Schema 2 adds only the role `compliance`."""

    topic = KeyCreated.topic
    key_id: str
    key_hash: str
    role: _StaffRole1
    name: str


class LimitSet1(Event, frozen=True, tag=1):
    """Schema 2 adds `needs_confirmation`."""

    topic = LimitSet.topic
    kind: Literal["deposit", "stake", "loss"]
    period: Literal["day", "week", "month"]
    requested_by: _Party1
    before: int | None
    after: int | None
    waits_until_ms: int | None
    reason: str | None


class ExclusionBegun1(Event, frozen=True, tag=1):
    """Schema 2 adds `return_wait_ms`."""

    topic = ExclusionBegun.topic
    requested_by: _Party1
    indefinite: bool
    before_until_ms: int | None
    until_ms: int
    reason: str | None


# To change a released event, copy its class to this module, and give the class in use the next
# `tag`. Then enter the copy here, with a function that makes the next schema's event from it.
LIFTS: dict[type[Event], Lift] = {
    CommandRecorded1: lambda old: CommandRecorded(*astuple(old)),
    KeyCreated1: lambda old: KeyCreated(*astuple(old)),
    LimitSet1: lambda old: LimitSet(*astuple(old)),
    ExclusionBegun1: lambda old: ExclusionBegun(*astuple(old)),
}

UNREADABLE = (TypeError, ValueError, RecursionError, msgspec.DecodeError)


class _Schema(Struct, array_like=True):
    """The start of an event of any schema."""

    number: int


class _Family(Struct):
    family: str


class _AnyRuleSet(Struct):
    rules: _Family


def schema_of(event: type[Event]) -> int:
    return int(event.__struct_config__.tag or 0)


_WITH_AN_OLDER_SCHEMA = frozenset({CommandRecorded, KeyCreated, LimitSet, ExclusionBegun})


def as_stored(event: Event) -> Event:
    """Keeps to schema 1 where that can say it all, so that older readers go on working."""
    if type(event) not in _WITH_AN_OLDER_SCHEMA:
        return event
    if isinstance(event, CommandRecorded | KeyCreated) and event.role != "compliance":
        older = CommandRecorded1 if isinstance(event, CommandRecorded) else KeyCreated1
        return older(*astuple(event))
    if isinstance(event, LimitSet) and not event.needs_confirmation:
        return LimitSet1(*astuple(event)[:-1])
    if isinstance(event, ExclusionBegun) and event.return_wait_ms is None:
        return ExclusionBegun1(*astuple(event)[:-1])
    return event


class EventReader:
    def __init__(self, current: Iterable[type[Event]], lifts: Mapping[type[Event], Lift]) -> None:
        by_topic = defaultdict(list)
        for event in (*current, *lifts):
            by_topic[event.topic].append(event)
        self._lifts = lifts
        self._newest = {topic: max(map(schema_of, all_)) for topic, all_ in by_topic.items()}
        self._decoders = {
            topic: msgspec.json.Decoder(tuple[int, reduce(operator.or_, all_)])  # type: ignore[misc]
            for topic, all_ in by_topic.items()
        }

    def read(self, topic: str, state: bytes | Raw) -> tuple[int, Event]:
        """Returns an event's time and the event. Raises LaterFormat or BrokenStream."""
        try:
            at_ms, event = self._decoders[topic].decode(state)
        except (KeyError, *UNREADABLE) as error:
            raise self._error_for(topic, state, error) from None
        while (kind := type(event)) in self._lifts:
            event = self._lifts[kind](event)
        if kind in _NAMING_A_VERSION and (unknown := _unknown_version_in(event)):
            raise LaterFormat(f"{unknown} is unknown to this release")
        return at_ms, event

    def _error_for(self, topic: str, state: bytes | Raw, error: Exception) -> BrokenStream:
        try:
            _, schema = msgspec.json.decode(state, type=tuple[int, _Schema])
        except UNREADABLE as malformed:
            return BrokenStream(f"the event is unreadable: {malformed}")
        if topic not in self._newest:
            return LaterFormat(f"the topic {str(topic)[:64]!r} is unknown to this release")
        if schema.number > self._newest[topic]:
            return LaterFormat(f"schema {schema.number} of {topic} is unknown to this release")
        return BrokenStream(f"the event is unreadable: {error}")


_NAMING_A_VERSION = frozenset({HouseOpened, RoundOpened})


def _unknown_version_in(event: Event) -> str | None:
    match event:
        case HouseOpened() if event.format_version > FORMAT_VERSION:
            return f"the log's format version {event.format_version}"
        case RoundOpened() if event.shuffle_version > SHUFFLE_VERSION:
            return f"shuffle version {event.shuffle_version}"
    return None


def require_known_family(published: RulesPublished) -> None:
    """Raises LaterFormat for an unknown game family. Only a verifier must deal every game."""
    try:
        family = msgspec.json.decode(published.text, type=_AnyRuleSet).rules.family
    except UNREADABLE:
        return
    if family not in FAMILIES:
        raise LaterFormat(f"the family of games {family[:64]!r} is unknown to this release")


READER = EventReader(EVENTS.values(), LIFTS)
