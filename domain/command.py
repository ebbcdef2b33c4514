"""The record that opens every transaction in the log: who asked for what, and what it touched.

Each record is a stream of its own. With an idempotency key, the stream's id is derived from the
caller and the key, so the store itself refuses a second copy.
"""

from typing import Literal, NamedTuple

from domain.events import BrokenStream, Event, Recorded
from domain.house.house import StaffRole

# `house` is Pitledger's own timers and start-up, `console` someone at the command line, and
# `visitor` whoever asks for a guest account where that is open to all.
Role = StaffRole | Literal["player", "house", "console", "visitor"]


class Touched(NamedTuple):
    """A stream as the command left it. Its last `added` events are the command's own."""

    stream: str
    version: int
    added: int


class CommandRecorded(Event, frozen=True, tag=2):
    """Records a command. Its events follow this one in the log, with nothing in between.

    `actor` is a player's or a staff key's id. `on_behalf_of` is the player whom someone else acted
    for. `streams` holds the versions from which a repeated request's answer is rebuilt.
    """

    topic = "command.recorded"
    name: str
    role: Role
    actor: str | None
    on_behalf_of: str | None
    session: str | None
    request_id: str
    fingerprint: str | None
    streams: tuple[Touched, ...]

    @property
    def event_count(self) -> int:
        return sum(touched.added for touched in self.streams)


def evolve(earlier: CommandRecorded | None, recorded: Recorded) -> CommandRecorded:
    if earlier is not None or not isinstance(recorded.event, CommandRecorded):
        raise BrokenStream(f"command {recorded.stream} has more than its record")
    return recorded.event
