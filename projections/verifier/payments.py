"""Checks that each payment moves money once, and that its steps come in a valid order."""

from msgspec import Struct

from domain.accounts.account import (
    Direction,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentUndone,
)
from domain.accounts.payment import (
    PaymentCancelled,
    PaymentConfirmed,
    PaymentRequested,
    PaymentStatus,
)
from domain.events import Event
from domain.money import LARGEST_AMOUNT
from projections.verifier.accounts import Accounts
from projections.verifier.context import CheckContext
from projections.verifier.counterparts import Counterparts
from projections.verifier.entries import Entry


class _Payment(Struct, array_like=True):
    player: str
    direction: Direction
    amount: int
    status: PaymentStatus = "pending"


class Payments:
    def __init__(
        self, inquiry: CheckContext, accounts: Accounts, counterparts: Counterparts
    ) -> None:
        self._context = inquiry
        self._states = accounts.states
        self._counterparts = counterparts
        self._payments = self._context.scratch.table(_Payment)

    def has(self, payment_id: str) -> bool:
        return self._payments.get(payment_id) is not None

    def follow(self, entry: Entry) -> None:
        event, payment = entry.event, self._payments.get(entry.stream)
        self._context.require_staff(entry)
        if isinstance(event, PaymentRequested):
            self._request(entry, event)
            return
        if payment is None:
            self._context.fail(entry, "the payment was never requested")
            return
        terms, was = (entry.stream, payment.direction, payment.amount), payment.status
        step: Event
        if isinstance(event, PaymentConfirmed):
            needs, payment.status, step = "pending", "confirmed", PaymentCompleted(*terms, 0)
        elif isinstance(event, PaymentCancelled):
            needs, payment.status, step = "pending", "cancelled", PaymentDropped(*terms, 0)
        else:
            needs, payment.status, step = "confirmed", "reversed", PaymentUndone(*terms, 0, 0)
        if was != needs:
            self._context.fail(entry, f"a payment that is {was} cannot be {payment.status}")
        self._counterparts.expect(entry, payment.player, step)

    def _request(self, entry: Entry, terms: PaymentRequested) -> None:
        fail, state = self._context.fail, self._states.get(terms.player)
        is_new = self._context.scratch.is_new(
            "payment", terms.player, terms.direction, terms.reference
        )
        if not is_new or self._payments.get(entry.stream):
            fail(entry, "this payment was requested before")
        if not 0 < terms.amount <= LARGEST_AMOUNT:
            fail(entry, f"no payment can be of {terms.amount}")
        if state and (state.is_play_money or state.currency != terms.currency):
            fail(entry, f"a payment in {terms.currency} is made on an account in {state.currency}")
        self._payments.put(entry.stream, _Payment(terms.player, terms.direction, terms.amount))
        begun = PaymentBegun(entry.stream, terms.direction, terms.amount, 0)
        self._counterparts.expect(entry, terms.player, begun)
