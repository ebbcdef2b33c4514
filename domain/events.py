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
    """An immutable fact, stored as an array: the schema version (`tag`), then the fields in order.

    Stored bytes are never rewritten, so a released event keeps its topic and its fields. To change
    one, add a class with a higher tag, and convert the old one to it in `domain.schemas`.

    A class with a topic has no subclasses. So the busiest loops test `type(event) is …`, which is
    several times faster than `isinstance`.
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
        """The version, under the name that the eventsourcing library expects."""
        return self.version


class Change(NamedTuple):
    """The events that a command adds to one stream."""

    stream: str
    events: list[Event]


class BrokenStream(Exception):
    """Stored events that cannot be read, or that no command could have written."""


class LaterFormat(BrokenStream):
    """A well-formed event that this release does not know: from a later one, or else forged."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        # The cause may quote the log, so remove control characters that a terminal would act on.
        cause = "".join(each if each.isprintable() else "?" for each in self.cause[:400])
        return f"{cause}, so it was written by a later release; use a newer Pitledger"
