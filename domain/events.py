"""What all events share."""

from typing import ClassVar, NamedTuple

from msgspec import Struct


class Event(
    Struct,
    frozen=True,
    array_like=True,
    forbid_unknown_fields=True,
    tag=1,
    tag_field="schema",
    gc=False,
):
    """An immutable fact.

    It is stored as an array: the schema version (`tag`), then the fields in the order declared.
    Stored bytes are never rewritten, so a released event keeps its topic and its fields;
    a change is a new class with a higher tag, to which `domain.schemas` lifts the old one.
    """

    topic: ClassVar[str]


class Recorded(Struct, frozen=True):
    """An event at its place in a stream. Versions count from 1; times are Unix milliseconds."""

    stream: str
    version: int
    at_ms: int
    event: Event

    @property
    def originator_version(self) -> int:
        """The version, under the name by which an event store asks for it."""
        return self.version


class Change(NamedTuple):
    """The events that a command adds to one stream."""

    stream: str
    events: list[Event]


class BrokenStream(Exception):
    """Stored events that cannot be read, or that no command could have written."""


class LaterFormat(BrokenStream):
    """A well-formed event that this release does not know. Only a signature shows it honest."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        # The cause may quote the log, and a terminal would obey some of that.
        cause = "".join(each if each.isprintable() else "?" for each in self.cause[:400])
        return f"{cause}, so it was written by a later release; use a newer Pitledger"
