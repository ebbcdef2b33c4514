"""Bets and deposits that protection refused. Each record is a stream of one event."""

from typing import Literal

from domain.events import BrokenStream, Event, Recorded

Attempt = Literal["bet", "deposit"]

# By a refusal's code, what stood in the way.
PROTECTIVE_REFUSALS = {
    "limit-exceeded": "a limit",
    "excluded": "an exclusion",
    "account-frozen": "a freeze",
    "account-closed": "the account's closure",
}


class RefusalsCounted(Event, frozen=True):
    """`count` attempts were refused from `since_ms` on. `amount` is the last one's, if known."""

    topic = "refusal.counted"
    player: str
    attempt: Attempt
    code: str
    count: int
    amount: int | None
    since_ms: int


def evolve(earlier: RefusalsCounted | None, recorded: Recorded) -> RefusalsCounted:
    if earlier is not None or not isinstance(recorded.event, RefusalsCounted):
        raise BrokenStream(f"refusal {recorded.stream} has more than its count")
    return recorded.event
