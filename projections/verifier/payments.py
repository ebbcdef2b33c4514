"""Checks that each payment moves money once, and that its steps come in a valid order."""

from msgspec import Struct

from domain.accounts.account import (
    Direction,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentRedone,
    PaymentUndone,
)
from domain.accounts.payment import (
    PaymentCancelled,
    PaymentConfirmed,
    PaymentReinstated,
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
    reversed: int = 0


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
        if not isinstance(event, PaymentConfirmed | PaymentCancelled):
            self._reverse(entry, payment)
            return
        terms, was = (entry.stream, payment.direction, payment.amount), payment.status
        step: Event
        if isinstance(event, PaymentConfirmed):
            payment.status, step = "confirmed", PaymentCompleted(*terms, 0)
        else:
            payment.status, step = "cancelled", PaymentDropped(*terms, 0)
        if was != "pending":
            self._context.fail(entry, f"a payment that is {was} cannot be {payment.status}")
        self._counterparts.expect(entry, payment.player, step)

    def _reverse(self, entry: Entry, payment: _Payment) -> None:
        """Follows a reversal, or the winning back of one."""
        fail, event, was = self._context.fail, entry.event, payment.status
        amount, reference = (
            getattr(event, "amount", payment.amount),
            getattr(event, "reference", None),
        )
        is_won_back = isinstance(event, PaymentReinstated)
        most = payment.reversed if is_won_back else payment.amount - payment.reversed
        if was != "confirmed" and not is_won_back:
            fail(entry, f"a payment that is {was} cannot be reversed")
        elif not 0 < amount <= most:
            fail(entry, f"the amount is {amount}, but at most {most} of the payment can be moved")
        elif reference and not self._context.scratch.is_new(event.topic, entry.stream, reference):
            fail(entry, "a notice with this reference was carried out before")
        payment.reversed += -amount if is_won_back else amount
        payment.status = "reversed" if payment.reversed >= payment.amount else "confirmed"
        terms = (entry.stream, payment.direction, amount)
        step = PaymentRedone(*terms, 0, 0, 0) if is_won_back else PaymentUndone(*terms, 0, 0)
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
