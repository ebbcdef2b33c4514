"""Securing a stake from an operator's wallet: the intent, and what follows each kind of answer."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from domain.accounts.account import Account
from domain.accounts.transfers import (
    SECURED_AHEAD,
    DebitConfirmed,
    DebitIntended,
    DebitPurpose,
    RollbackCause,
    RollbackDecided,
    Transfer,
    WalletLink,
    WalletRound,
)
from domain.events import BrokenStream, Event
from domain.refusals import NotNow

# No debit is given this long, so a later deadline was set by a clock that ran ahead.
LONGEST_DEADLINE_MS = 120_000


class Charge(NamedTuple):
    """What a command needs from the wallet first. Each amount above zero is a debit of its own."""

    amounts: Mapping[DebitPurpose, int]
    round: str | None
    wallet_round: WalletRound


def link_of(account: Account) -> WalletLink:
    if account.wallet is None:
        raise NotNow("no-wallet", "Pitledger keeps this player's money itself")
    return account.wallet


def round_in_play(account: Account) -> WalletRound:
    if (wallet_round := link_of(account).round) is None:
        raise BrokenStream(f"account {account.id} plays with no debit from its wallet")
    return wallet_round


def intend(charge: Charge, deadline_ms: int, new_id: Callable[[], str]) -> list[DebitIntended]:
    return [
        DebitIntended(new_id(), purpose, amount, charge.round, charge.wallet_round, deadline_ms)
        for purpose, amount in charge.amounts.items()
        if amount
    ]


def unanswered(account: Account, ids: Iterable[str]) -> list[Transfer]:
    """Those of the debits that are still open. Another server may have rolled them back."""
    found = map(link_of(account).transfers.get, ids)
    return [each for each in found if each and each.state == "pending"]


def overdue(account: Account, now_ms: int) -> list[Transfer]:
    return [
        each
        for each in link_of(account).transfers.values()
        if each.state == "pending" and each.deadline_ms is not None
        if not now_ms < each.deadline_ms <= now_ms + LONGEST_DEADLINE_MS
    ]


def confirm(
    account: Account, debits: Iterable[Transfer], wallet_balance: int | None, *, keep: bool = False
) -> list[Event]:
    events: list[Event] = []
    balance = account.balance
    for debit in debits:
        balance += debit.amount
        kept = keep or debit.purpose in SECURED_AHEAD
        events.append(DebitConfirmed(debit.id, debit.amount, kept, wallet_balance, balance))
    return events


def roll_back(account: Account, debit: Transfer, cause: RollbackCause) -> RollbackDecided:
    """The rollback finishes the wallet's round, unless something else in it is still to come."""
    link = link_of(account)
    is_being_played = account.open_round is not None and link.round == debit.wallet_round
    has_other_debits = any(
        each.kind == "debit" and each.id != debit.id and each.wallet_round == debit.wallet_round
        for each in link.transfers.values()
    )
    # An unused raise is followed by its round's own ending.
    is_unused_raise = (debit.purpose, cause) == ("raise", "not-staked")
    finishes = not (is_being_played or has_other_debits or is_unused_raise)
    owed = debit.amount if debit.state == "secured" else 0
    return RollbackDecided(debit.id, cause, finishes, owed, account.balance - owed)


def roll_back_all(
    account: Account, debits: Iterable[Transfer], cause: RollbackCause
) -> list[Event]:
    events: list[Event] = []
    for debit in debits:
        events.append(rollback := roll_back(account, debit, cause))
        account = account.after_transfer(rollback)
    return events


def fitting(debits: Iterable[Transfer], amount: int) -> list[Transfer]:
    """The secured debits that go towards an amount, oldest first. A debit is never split."""
    kept = []
    for debit in debits:
        if debit.amount <= amount:
            kept.append(debit)
            amount -= debit.amount
    return kept


def total(transfers: Iterable[Transfer]) -> int:
    return sum(each.amount for each in transfers)
