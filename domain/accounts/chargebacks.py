"""Reversing a confirmed payment, in whole or in part, and winning a reversal back."""

from domain.accounts.account import Account, PaymentRedone, PaymentUndone
from domain.accounts.payment import (
    Payment,
    PaymentPartlyReversed,
    PaymentReinstated,
    PaymentReversed,
)
from domain.events import Change, Event
from domain.money import check_amount
from domain.refusals import NotNow

MOST_NOTICES = 100


def reverse(
    payment: Payment,
    account: Account,
    reason: str | None,
    amount: int | None = None,
    reference: str | None = None,
) -> list[Change]:
    """With no amount, it reverses all that still stands."""
    if _is_repeat(payment, f"reverse {reference}" if reference else None, amount):
        return []
    if payment.status != "confirmed":
        raise NotNow("payment-not-confirmed", f"the payment is {payment.status}")
    terms = payment.terms
    amount = _within(amount, terms.amount - payment.reversed, "can still be reversed")
    step: Event = PaymentPartlyReversed(amount, reference, reason)
    if amount == terms.amount and reference is None:
        step = PaymentReversed(reason)
    change = -amount if terms.direction == "deposit" else amount
    debt, balance = account.after_moving(change, account.available)
    undone = PaymentUndone(payment.id, terms.direction, amount, debt, balance)
    return [Change(payment.id, [step]), Change(account.id, [undone])]


def reinstate(
    payment: Payment,
    account: Account,
    reason: str | None,
    amount: int | None = None,
    reference: str | None = None,
) -> list[Change]:
    """A deposit that is won back first clears the debt that its chargeback left.

    If that debt was written off, the house recovers it: the player has spent that money already.
    """
    if _is_repeat(payment, f"reinstate {reference}" if reference else None, amount):
        return []
    if not payment.reversed:
        raise NotNow("payment-not-reversed", "no part of the payment is reversed")
    amount, direction = _within(amount, payment.reversed, "is reversed"), payment.terms.direction
    if direction == "deposit":
        left = account.chargeback_debts
        debt = -min(amount, left.owed.get(payment.id, 0))
        recovered = min(amount + debt, left.written_off.get(payment.id, 0))
        balance = account.balance + amount + debt - recovered
    else:
        (debt, balance), recovered = account.after_moving(-amount, account.available), 0
    redone = PaymentRedone(payment.id, direction, amount, debt, recovered, balance)
    return [
        Change(payment.id, [PaymentReinstated(amount, reference, reason)]),
        Change(account.id, [redone]),
    ]


def _is_repeat(payment: Payment, notice: str | None, amount: int | None) -> bool:
    if notice is None:
        return False
    if notice in payment.notices:
        if amount not in (None, earlier := payment.notices[notice]):
            raise NotNow("reference-used", f"this reference was used for an amount of {earlier}")
        return True
    if len(payment.notices) >= MOST_NOTICES:
        raise NotNow("limit-exceeded", f"a payment takes at most {MOST_NOTICES} references")
    return False


def _within(amount: int | None, most: int, words: str) -> int:
    if amount is None:
        return most
    check_amount("amount", amount)
    if amount > most:
        raise NotNow("amount-too-large", f"only {most} of the payment {words}")
    return amount
