"""A server's start and stop, which regulators count among significant events."""

from msgspec import Struct

from domain.events import Event, Recorded


class ServerStarted(Event, frozen=True):
    topic = "server.started"
    software_version: str


class ServerStopped(Event, frozen=True):
    """A start without one was ended by a crash or a kill."""

    topic = "server.stopped"


class ServerRun(Struct, frozen=True):
    stopped: bool


def evolve(run: ServerRun | None, recorded: Recorded) -> ServerRun:
    return ServerRun(stopped=isinstance(recorded.event, ServerStopped))
