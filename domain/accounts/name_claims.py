"""A name that is not in its plainest form reserves that form, so no look-alike can be taken.

The claim's stream is named from the plain form, and the store lets a stream begin only once.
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
