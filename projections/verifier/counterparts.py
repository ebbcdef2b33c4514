"""Checks that a round, payment or table event has its account events in the same command."""

from msgspec.structs import replace

from domain.accounts.account import (
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentRedone,
    PaymentUndone,
    RoundUndone,
    Seated,
    Staked,
    Unseated,
)
from domain.events import Event
from domain.protection.events import RoundUncounted
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry, differences

# The account events that need a cause, and the kind of stream that causes each.
_CAUSES: dict[type[Event], str] = {
    **dict.fromkeys((Staked, Paid, RoundUndone, RoundUncounted), "round"),
    **dict.fromkeys((PaymentBegun, PaymentCompleted, PaymentDropped), "payment"),
    **dict.fromkeys((PaymentUndone, PaymentRedone), "payment"),
    **dict.fromkeys((Seated, Unseated), "table"),
}
# Fields that depend on the account's state. They are zeroed here, and checked in `accounts`.
_OWN_FIELDS = {
    kind: {name: 0 for name in ("balance", "debt", "recovered") if name in kind.__struct_fields__}
    for kind in _CAUSES
}


class Counterparts:
    def __init__(self, inquiry: CheckContext) -> None:
        self._context = inquiry
        self._due: dict[str, list[tuple[Entry, Event]]] = {}

    def expect(self, cause: Entry, player: str, event: Event) -> None:
        """Notes that `cause` requires this event on the account. Give 0 for balance and debt."""
        self._due.setdefault(player, []).append((cause, event))

    def meet(self, entry: Entry) -> None:
        kind = type(entry.event)
        if kind not in _CAUSES:
            return
        waiting = self._due.get(entry.stream, [])
        place = next((n for n, (_, due) in enumerate(waiting) if type(due) is kind), None)
        if place is None:
            self._context.fail(entry, f"no {_CAUSES[kind]} event of this command calls for it")
            return
        self._miss(entry.stream, waiting[:place])
        cause, due = waiting[place]
        del waiting[: place + 1]
        if (stated := replace(entry.event, **_OWN_FIELDS[kind])) != due:
            wrong = differences(stated, due)
            reason = f"it disagrees with {_CAUSES[kind]} {cause.stream}: {wrong}"
            self._context.fail(entry, reason)

    def end_command(self) -> None:
        unmet, self._due = self._due, {}
        for player, waiting in unmet.items():
            self._miss(player, waiting)

    def _miss(self, player: str, waiting: list[tuple[Entry, Event]]) -> None:
        for cause, due in waiting:
            self._context.fail(cause, f"account {player} lacks the {due.topic} that goes with it")
