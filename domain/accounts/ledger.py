"""Double entry: what each event of an account does to the books, in the account's currency."""

from typing import Literal, NamedTuple

from domain.accounts.account import (
    AccountImported,
    Adjusted,
    DebtSettled,
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentRedone,
    PaymentUndone,
    PlayMoneyGranted,
    RoundUndone,
    Staked,
)
from domain.accounts.transfers import (
    CreditOwed,
    DebitConfirmed,
    RollbackDecided,
    TransferDelivered,
    TransferSettled,
)
from domain.events import Event

Book = Literal[
    "balances",
    "in-play",
    "pending",
    "debts",
    "cash",
    "revenue",
    "adjustments",
    "owed",
    "wallets",
    "opening",
]


class Posting(NamedTuple):
    """One amount, above zero, debited to one book and credited to another: so it must balance."""

    kind: str
    debit: Book
    credit: Book
    amount: int
    game: str = ""

    def credited_to(self, book: Book) -> int:
        return self.amount * ((self.credit == book) - (self.debit == book))


# The reports' columns of money moved. Each sums the credits to a book by some kinds of posting,
# and has the sign that makes its usual direction positive.
FLOWS: dict[str, tuple[Book, int, tuple[str, ...]]] = {
    "deposits": ("cash", -1, ("deposit",)),
    "withdrawals": ("cash", 1, ("withdrawal",)),
    "withdrawals_requested": ("pending", 1, ("withdrawal-requested",)),
    "staked": ("balances", -1, ("stake",)),
    "paid": ("balances", 1, ("payout",)),
    "voids": ("balances", 1, ("void", "correction")),
    "adjustments": ("balances", 1, ("adjustment",)),
    "reversals": ("balances", 1, ("reversal", "reinstatement", "debt-collected")),
    "from_wallet": ("balances", 1, ("from-wallet",)),
    "to_wallet": ("balances", -1, ("to-wallet",)),
    "imported": ("balances", 1, ("opening-balance",)),
    "ggr": ("revenue", 1, ("revenue",)),
    "corrections": ("revenue", 1, ("correction",)),
}


def postings(event: Event) -> list[Posting]:
    return [
        posting
        if posting.amount > 0
        else Posting(posting.kind, posting.credit, posting.debit, -posting.amount, posting.game)
        for posting in _signed(event)
        if posting.amount
    ]


def _signed(event: Event) -> list[Posting]:
    match event:
        case Staked():
            return [Posting("stake", "balances", "in-play", event.amount)]
        case Paid(ending=None):
            return [Posting("payout", "in-play", "balances", event.amount)]
        case Paid(ending=ending) if ending:
            # A stake is a liability until its round ends. Only then is anything earned.
            return [
                Posting("payout", "in-play", "balances", event.amount),
                Posting("revenue", "in-play", "revenue", ending.staked - ending.paid, ending.game),
            ]
        case RoundUndone():
            kind = "void" if event.was_open else "correction"
            source: Book = "in-play" if event.was_open else "revenue"
            return [
                Posting(
                    kind, source, "balances", event.staked - event.paid + event.debt, event.game
                ),
                Posting(kind, "debts", source, event.debt, event.game),
            ]
        case DebitConfirmed():
            return [Posting("from-wallet", "wallets", "balances", event.amount)]
        case CreditOwed() | RollbackDecided():
            return [Posting("to-wallet", "balances", "owed", event.amount)]
        case TransferDelivered():
            return [Posting("delivered", "owed", "wallets", event.amount)]
        case TransferSettled():
            return [Posting("settled-by-hand", "owed", "wallets", event.amount)]
        case PaymentCompleted(direction="deposit"):
            return [Posting("deposit", "cash", "balances", event.amount)]
        case PaymentBegun(direction="withdrawal"):
            return [Posting("withdrawal-requested", "balances", "pending", event.amount)]
        case PaymentCompleted(direction="withdrawal"):
            return [Posting("withdrawal", "pending", "cash", event.amount)]
        case PaymentDropped(direction="withdrawal"):
            return [Posting("withdrawal-cancelled", "pending", "balances", event.amount)]
        case PaymentUndone(direction="deposit"):
            return [
                Posting("reversal", "balances", "cash", event.amount - event.debt),
                Posting("reversal", "debts", "cash", event.debt),
            ]
        case PaymentUndone():
            return [Posting("reversal", "cash", "balances", event.amount)]
        case PaymentRedone(direction="deposit"):
            credited = event.amount + event.debt - event.recovered
            return [
                Posting("reinstatement", "cash", "balances", credited),
                Posting("reinstatement", "cash", "debts", -event.debt),
                Posting("reinstatement", "cash", "adjustments", event.recovered),
            ]
        case PaymentRedone():
            return [
                Posting("reinstatement", "balances", "cash", event.amount - event.debt),
                Posting("reinstatement", "debts", "cash", event.debt),
            ]
        case AccountImported():
            return [
                Posting("opening-balance", "opening", "balances", event.amount),
                Posting("opening-balance", "debts", "opening", event.debt),
            ]
        case Adjusted() | PlayMoneyGranted():
            return [Posting("adjustment", "adjustments", "balances", event.amount)]
        case DebtSettled(how="collect"):
            return [Posting("debt-collected", "balances", "debts", event.amount)]
        case DebtSettled():
            return [Posting("debt-written-off", "adjustments", "debts", event.amount)]
    return []
