"""Each payment moves money once, in steps that follow one another."""

from msgspec import Struct

from domain.account import Direction, PaymentBegun, PaymentCompleted, PaymentDropped, PaymentUndone
from domain.events import Event
from domain.money import LARGEST_AMOUNT
from domain.payment import PaymentCancelled, PaymentConfirmed, PaymentRequested, PaymentStatus
from projections.verifier.accounts import Accounts
from projections.verifier.counterparts import Counterparts
from projections.verifier.entries import Entry
from projections.verifier.inquiry import Inquiry


class _Payment(Struct, array_like=True):
    player: str
    direction: Direction
    amount: int
    status: PaymentStatus = "pending"


class Payments:
    def __init__(self, inquiry: Inquiry, accounts: Accounts, counterparts: Counterparts) -> None:
        self._inquiry = inquiry
        self._purses = accounts.purses
        self._counterparts = counterparts
        self._payments = inquiry.scratch.shelf(_Payment)

    def has(self, payment_id: str) -> bool:
        return self._payments.get(payment_id) is not None

    def follow(self, entry: Entry) -> None:
        event, payment = entry.event, self._payments.get(entry.stream)
        self._inquiry.require_staff(entry)
        if isinstance(event, PaymentRequested):
            self._request(entry, event)
            return
        if payment is None:
            self._inquiry.fail(entry, "the payment was never requested")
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
            self._inquiry.fail(entry, f"a payment that is {was} cannot be {payment.status}")
        self._counterparts.expect(entry, payment.player, step)

    def _request(self, entry: Entry, terms: PaymentRequested) -> None:
        fail, purse = self._inquiry.fail, self._purses.get(terms.player)
        is_new = self._inquiry.scratch.is_new(
            "payment", terms.player, terms.direction, terms.reference
        )
        if not is_new or self._payments.get(entry.stream):
            fail(entry, "this payment was requested before")
        if not 0 < terms.amount <= LARGEST_AMOUNT:
            fail(entry, f"no payment can be of {terms.amount}")
        if purse and (purse.is_play_money or purse.currency != terms.currency):
            fail(entry, f"a payment in {terms.currency} is made on an account in {purse.currency}")
        self._payments.put(entry.stream, _Payment(terms.player, terms.direction, terms.amount))
        begun = PaymentBegun(entry.stream, terms.direction, terms.amount, 0)
        self._counterparts.expect(entry, terms.player, begun)
