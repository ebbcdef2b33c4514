"""Follows which accounts are one person's, and checks that they share exclusions and a freeze.

A stake can then be judged by its own account alone.
"""

from domain.accounts.person import MOST_ACCOUNTS, AccountTied, AccountUntied
from domain.accounts.standing import StatusChanged
from domain.protection.events import ExclusionAdded, ExclusionBegun
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry
from projections.verifier.protection import Protection

_SHARED = frozenset({ExclusionBegun, ExclusionAdded, StatusChanged})


class People:
    def __init__(self, context: CheckContext, protection: Protection) -> None:
        self._context = context
        self._accounts = protection.accounts
        # A person's accounts, and an account's persons: a wallet's customer can have two.
        self._ties = context.scratch.table(list[str])
        # By account, the event of this command that tied or restrained it.
        self._changed: dict[str, Entry] = {}

    def accounts_with(self, player: str) -> list[str]:
        """The account, and every other of the same person."""
        found = [player]
        for account in found:
            for person in self._ties.get(account) or ():
                found += [each for each in self._ties.get(person) or () if each not in found]
            if len(found) > MOST_ACCOUNTS:
                break
        return found

    def follow_account(self, entry: Entry) -> None:
        if type(entry.event) in _SHARED:
            self._changed.setdefault(entry.stream, entry)

    def follow_person(self, entry: Entry) -> None:
        event = entry.event
        if not isinstance(event, AccountTied | AccountUntied):
            return
        if (account := self._accounts.get(event.account)) is None:
            return
        is_tied = isinstance(event, AccountTied)
        for one, other in ((entry.stream, event.account), (event.account, entry.stream)):
            others = [each for each in self._ties.get(one) or () if each != other]
            self._ties.put(one, [*others[-MOST_ACCOUNTS:], other] if is_tied else others)
        if is_tied:
            self._changed.setdefault(event.account, entry)
        elif account.exclusion_at(entry.at_ms):
            self._context.fail(entry, "an excluded account is unlinked from its person")

    def end_command(self) -> None:
        while self._changed:
            player = next(iter(self._changed))
            entry = self._changed.pop(player)
            for other in self.accounts_with(player)[1:]:
                self._changed.pop(other, None)
                self._check_alike(entry, player, other)

    def _check_alike(self, entry: Entry, player: str, other: str) -> None:
        one, two = self._accounts.get(player), self._accounts.get(other)
        if one is None or two is None:
            return
        if one.frozen != two.frozen:
            self._context.fail(entry, f"the same person's account {other} differs in its freeze")
        elif one.exclusion_at(entry.at_ms) != two.exclusion_at(entry.at_ms):
            self._context.fail(entry, f"the same person's account {other} differs in its exclusion")
