"""Checks who changed a status or a person, and that only staff's exclusions are withdrawn."""

from domain.accounts.person import AccountTied, AccountUntied
from domain.accounts.standing import StandingEvent
from domain.protection.events import (
    ExclusionAdded,
    ExclusionBegun,
    ExclusionEnded,
    ExclusionWithdrawn,
)
from projections.verifier.accounts import Accounts
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class Standings:
    def __init__(self, context: CheckContext, accounts: Accounts) -> None:
        self._context = context
        self._states = accounts.states
        # By account, whether each of the staff's exclusions is indefinite, and its end.
        self._by_staff = context.scratch.table(list[tuple[bool, int]])

    def follow(self, entry: Entry) -> None:
        context, event = self._context, entry.event
        if isinstance(event, StandingEvent | AccountTied | AccountUntied):
            context.require_protector(entry)
            if not self._states.get(getattr(event, "account", entry.stream)):
                context.fail(entry, "there is no such account")
        elif isinstance(event, ExclusionBegun | ExclusionAdded):
            party = event.origin if isinstance(event, ExclusionAdded) else event.requested_by
            if party == "operator":
                earlier = self._by_staff.get(entry.stream) or []
                self._by_staff.put(entry.stream, [*earlier, (event.indefinite, event.until_ms)])
        elif isinstance(event, ExclusionEnded):
            context.require_admin(entry)
        elif isinstance(event, ExclusionWithdrawn):
            context.require_admin(entry)
            terms, earlier = (
                (event.indefinite, event.until_ms),
                self._by_staff.get(entry.stream) or [],
            )
            if terms not in earlier:
                context.fail(entry, "staff put no such exclusion on this account")
            self._by_staff.put(entry.stream, [each for each in earlier if each != terms])
