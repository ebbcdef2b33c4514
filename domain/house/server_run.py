"""A server's start, stop and outages, which regulators count among significant events."""

from typing import Literal

from msgspec import Struct

from domain.events import Event, Recorded

OutageCause = Literal["crash", "stop", "store", "stall"]


class ServerStarted(Event, frozen=True):
    topic = "server.started"
    software_version: str


class ServerStopped(Event, frozen=True):
    """A clean stop. A run without this event is still going, or has crashed or been killed."""

    topic = "server.stopped"


class OutageEnded(Event, frozen=True):
    """A server's `run` was last seen able to take a bet at `since_ms`. Each is its own stream."""

    topic = "server.outage_ended"
    run: str
    cause: OutageCause
    since_ms: int
    seconds: int


class ServerRun(Struct, frozen=True):
    stopped: bool


def evolve(run: ServerRun | None, recorded: Recorded) -> ServerRun:
    return ServerRun(stopped=isinstance(recorded.event, ServerStopped))
