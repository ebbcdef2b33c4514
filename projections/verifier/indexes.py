"""Checks that each claimed name has a holder, and that a currency's exponent never changes."""

from domain.accounts.account import AccountOpened
from domain.accounts.name_claims import NameClaimed
from domain.house.currencies import CURRENCIES, CurrencyAdopted
from projections.verifier.accounts import Accounts
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry
from projections.verifier.payments import Payments


class Indexes:
    def __init__(self, context: CheckContext, accounts: Accounts, payments: Payments) -> None:
        self._context = context
        self._states = accounts.states
        self._payments = payments
        self._exponents: dict[str, int] = {}
        self._adopted: set[str] = set()

    def follow(self, entry: Entry) -> None:
        fail, event = self._context.fail, entry.event
        if isinstance(event, AccountOpened):
            if event.currency not in self._adopted:
                self._exponents[event.currency] = event.exponent
            elif event.exponent != self._exponents[event.currency]:
                fail(entry, "the account's exponent is not that of its currency in this log")
        elif isinstance(event, CurrencyAdopted):
            self._context.require_staff(entry)
            if entry.stream != CURRENCIES or event.code in self._adopted:
                fail(entry, "a currency is adopted once, in the stream of the currencies")
            elif event.exponent != self._exponents.get(event.code):
                fail(entry, "the currency's exponent is not that of its newest account")
            else:
                self._adopted.add(event.code)
        elif isinstance(event, NameClaimed):
            self._context.require_staff(entry)
            if entry.version != 1:
                fail(entry, "this name was claimed before")
            elif not (self._states.get(event.holder) or self._payments.has(event.holder)):
                fail(entry, "the name is claimed for neither an account nor a payment")
