"""Reserves the plain form of a name, so that nobody can take a name that looks the same.

The claim's stream id is derived from the plain form, and the store creates a stream only once.
"""

from domain.events import BrokenStream, Event, Recorded


class NameClaimed(Event, frozen=True):
    """`holder` is the account or the payment that bears the name."""

    topic = "name.claimed"
    holder: str


def evolve(claim: NameClaimed | None, recorded: Recorded) -> NameClaimed:
    if claim is not None or not isinstance(recorded.event, NameClaimed):
        raise BrokenStream(f"name {recorded.stream} is claimed twice")
    return recorded.event
