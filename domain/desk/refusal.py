"""Bets and deposits that protection refused. Each record is a stream of one event."""

from collections.abc import Iterator, Sequence
from typing import Literal

from domain.events import BrokenStream, Change, Event, Recorded
from domain.tables.table import BetCleared, Table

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


def refused_at_the_deal(
    table: Table, move: Sequence[Change], now_ms: int
) -> Iterator[RefusalsCounted]:
    """The bets that protection turns away in the house's next move. No request fails for them."""
    for event in (event for _, events in move for event in events):
        if isinstance(event, BetCleared) and event.reason in PROTECTIVE_REFUSALS:
            seat = table.seats[event.seat]
            amount = seat.bet.amount if seat.bet else None
            yield RefusalsCounted(seat.player, "bet", event.reason, 1, amount, now_ms)
