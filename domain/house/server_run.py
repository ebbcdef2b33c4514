"""A server's start and stop, which regulators count among significant events."""

from msgspec import Struct

from domain.events import Event, Recorded


class ServerStarted(Event, frozen=True):
    topic = "server.started"
    software_version: str


class ServerStopped(Event, frozen=True):
    """A clean stop. A run without this event is still going, or has crashed or been killed."""

    topic = "server.stopped"


class ServerRun(Struct, frozen=True):
    stopped: bool


def evolve(run: ServerRun | None, recorded: Recorded) -> ServerRun:
    return ServerRun(stopped=isinstance(recorded.event, ServerStopped))
