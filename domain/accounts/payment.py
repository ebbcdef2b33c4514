"""Deposits and withdrawals: pending, then confirmed or cancelled; a confirmed one may be reversed.

A payment's stream is named from its player, direction and reference, so it can exist only once.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from domain.accounts.account import (
    Account,
    Direction,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    check_funds,
    check_keeps_money,
)
from domain.accounts.limit_checks import check_deposit, check_may_pay_in
from domain.events import BrokenStream, Change, Event, Recorded
from domain.money import LARGEST_BALANCE, check_amount
from domain.protection.safeguards import Safeguards
from domain.refusals import NotNow
from domain.text import LONGEST_LABEL, LONGEST_REFERENCE, check_text

PaymentStatus = Literal["pending", "confirmed", "cancelled", "reversed"]


class PaymentOrder(Struct, frozen=True, omit_defaults=True):
    player: str
    direction: Direction
    amount: int
    reference: str
    method: str | None = None
    pending: bool = False

    def check(self) -> None:
        check_amount("amount", self.amount)
        check_text("reference", self.reference, LONGEST_REFERENCE)
        if self.method is not None:
            check_text("method", self.method, LONGEST_LABEL)


class PaymentRequested(Event, frozen=True):
    topic = "payment.requested"
    player: str
    direction: Direction
    amount: int
    currency: str
    reference: str
    method: str | None
    pending: bool


class PaymentConfirmed(Event, frozen=True):
    topic = "payment.confirmed"


class PaymentCancelled(Event, frozen=True):
    topic = "payment.cancelled"


class PaymentReversed(Event, frozen=True):
    topic = "payment.reversed"
    reason: str | None


class _ProviderNotice(Event, frozen=True):
    """`reference` is the provider's id for its notice, by which a repeat is known."""

    amount: int
    reference: str | None
    reason: str | None


class PaymentPartlyReversed(_ProviderNotice, frozen=True):
    topic = "payment.partly_reversed"


class PaymentReinstated(_ProviderNotice, frozen=True):
    topic = "payment.reinstated"


class Payment(Struct, frozen=True):
    id: str
    terms: PaymentRequested
    requested_at_ms: int
    status: PaymentStatus = "pending"
    ended_at_ms: int | None = None
    reversed: int = 0
    # The amount of each notice that had a reference.
    notices: dict[str, int] = {}


def evolve(payment: Payment | None, recorded: Recorded) -> Payment:
    match payment, recorded.event:
        case None, PaymentRequested() as terms:
            return Payment(recorded.stream, terms, recorded.at_ms)
        case Payment() as pending, PaymentConfirmed():
            return replace(pending, status="confirmed", ended_at_ms=recorded.at_ms)
        case Payment() as pending, PaymentCancelled():
            return replace(pending, status="cancelled", ended_at_ms=recorded.at_ms)
        case Payment() as confirmed, PaymentReversed():
            return replace(confirmed, status="reversed", reversed=confirmed.terms.amount)
        case Payment() as found, _ProviderNotice(amount, reference) as notice:
            verb, sign = (
                ("reinstate", -1) if isinstance(notice, PaymentReinstated) else ("reverse", 1)
            )
            reversed_ = found.reversed + sign * amount
            return replace(
                found,
                status="reversed" if reversed_ == found.terms.amount else "confirmed",
                reversed=reversed_,
                notices=found.notices | ({f"{verb} {reference}": amount} if reference else {}),
            )
    raise BrokenStream(f"payment {recorded.stream} cannot have {recorded.event.topic}")


def request(
    payment_id: str,
    existing: Payment | None,
    account: Account,
    order: PaymentOrder,
    safeguards: Safeguards,
    now_ms: int,
) -> list[Change]:
    terms = PaymentRequested(currency=account.currency.code, **asdict(order))
    if account.mode == "fun":
        raise NotNow("play-money", "a guest's play money can be neither bought nor withdrawn")
    check_keeps_money(account)
    if existing is not None:
        if existing.terms != terms:
            raise NotNow(
                "reference-used", f"this reference belongs to payment {existing.id}, on other terms"
            )
        return []

    balance = account.balance
    if terms.direction == "withdrawal":
        account.standing.check_not_frozen()
        _check_withdrawable(account, terms.amount)
        balance -= terms.amount
    elif (
        balance + account.pending_deposits + account.pending_withdrawals + terms.amount
        > LARGEST_BALANCE
    ):
        raise NotNow("limit-exceeded", f"deposits may not take a balance above {LARGEST_BALANCE}")
    else:
        check_deposit(account, terms.amount, safeguards, now_ms)

    changes = [
        Change(payment_id, [terms]),
        Change(account.id, [PaymentBegun(payment_id, terms.direction, terms.amount, balance)]),
    ]
    return changes if terms.pending else changes + _complete(payment_id, terms, balance)


def confirm(payment: Payment, account: Account, now_ms: int) -> list[Change]:
    """Completes a payment. Limits are not checked again: a pending deposit already counts."""
    _check_pending(payment)
    if payment.terms.direction == "deposit":
        check_may_pay_in(account, now_ms)
    else:
        account.standing.check_not_frozen()
    return _complete(payment.id, payment.terms, account.balance)


def cancel(payment: Payment, account: Account) -> list[Change]:
    _check_pending(payment)
    terms = payment.terms
    balance = account.balance + (terms.amount if terms.direction == "withdrawal" else 0)
    return [
        Change(payment.id, [PaymentCancelled()]),
        Change(account.id, [PaymentDropped(payment.id, terms.direction, terms.amount, balance)]),
    ]


def _check_withdrawable(account: Account, amount: int) -> None:
    """Refuses a withdrawal that would leave too little to cover the player's debt."""
    free = max(0, account.available - account.debt)
    if account.debt and amount > free:
        raise NotNow(
            "insufficient-funds",
            f"this needs {amount}, and {free} is available, since the player has a debt of"
            f" {account.debt} ({account.currency.format(account.debt)}) to the house",
        )
    check_funds(free, amount)


def _complete(payment_id: str, terms: PaymentRequested, balance: int) -> list[Change]:
    if terms.direction == "deposit":
        balance += terms.amount
    completed = PaymentCompleted(payment_id, terms.direction, terms.amount, balance)
    return [Change(payment_id, [PaymentConfirmed()]), Change(terms.player, [completed])]


def _check_pending(payment: Payment) -> None:
    if payment.status != "pending":
        raise NotNow("payment-ended", f"the payment is already {payment.status}")
