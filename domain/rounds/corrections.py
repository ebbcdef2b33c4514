"""Corrections: voids, reversed payments, adjustments and debts. They add events and erase none."""

from collections.abc import Mapping
from typing import Literal

from domain.accounts import chargebacks
from domain.accounts.account import (
    Account,
    Adjusted,
    DebtSettled,
    RoundUndone,
    check_funds,
    check_keeps_money,
)
from domain.accounts.payment import Payment
from domain.events import Change, Event
from domain.games.rule_set import RuleSet
from domain.money import LARGEST_AMOUNT, LARGEST_BALANCE, check_amount
from domain.protection.events import RoundUncounted
from domain.refusals import BadInput, NotNow
from domain.rounds.outcome import stake_and_payout
from domain.rounds.play import resume
from domain.rounds.round import Round, RoundReversed, RoundVoided, VoidExplained
from domain.text import Grounds


def void_round(
    round_: Round,
    accounts: Mapping[int, Account],
    rule_set: RuleSet,
    server_seed: bytes,
    grounds: Grounds,
) -> list[Change]:
    """Leaves each player as if the round had never been: stakes return, and payouts go back."""
    check_not_voided(round_)
    was_open = round_.status == "open"
    events: list[Event] = [VoidExplained(grounds), RoundReversed()]
    if was_open:
        game = resume(round_, rule_set, server_seed)
        since = len(game.events)
        game.dealer.turn_over()
        events = [VoidExplained(grounds), *game.events[since:], RoundVoided(server_seed.hex())]

    changes = [Change(round_.id, events)]
    for seat, account in accounts.items():
        undone = undoing(round_, seat, account)
        uncounted = RoundUncounted(round_.id, round_.played_at_ms, undone.staked, undone.paid)
        changes.append(Change(account.id, [undone] if was_open else [undone, uncounted]))
    return changes


def check_not_voided(round_: Round) -> None:
    if round_.status == "voided":
        raise NotNow("round-voided", "the round is already voided")


def undoing(round_: Round, seat: int, account: Account) -> RoundUndone:
    """What voiding the round now would do to the account of the player at this seat."""
    was_open, (staked, paid) = round_.status == "open", stake_and_payout(round_, seat)
    # Voiding an open round frees the money that it holds. Money held by another round is kept.
    spare = account.balance if was_open else account.available
    # What a wallet's player must return is a debt until the wallet has paid it.
    debt, balance = account.after_moving(staked - paid, 0 if account.wallet else spare)
    return RoundUndone(round_.id, round_.opening.game, was_open, staked, paid, debt, balance)


def reverse_payment(payment: Payment, account: Account, reason: str | None) -> list[Change]:
    """A whole chargeback, or a payout that failed."""
    return chargebacks.reverse(payment, account, reason)


def adjust(account: Account, amount: int, grounds: Grounds, corrects: str | None) -> list[Change]:
    if not 0 < abs(amount) <= LARGEST_AMOUNT:
        raise BadInput("amount", f"must be from 1 to {LARGEST_AMOUNT}, or that much below zero")
    check_keeps_money(account)
    check_funds(account.available, -amount)
    if account.balance + amount > LARGEST_BALANCE and amount > 0:
        raise NotNow("limit-exceeded", f"a balance may not be adjusted above {LARGEST_BALANCE}")
    return [Change(account.id, [Adjusted(amount, grounds, corrects, account.balance + amount)])]


def settle_debt(
    account: Account, how: Literal["collect", "write-off"], amount: int, grounds: Grounds
) -> list[Change]:
    check_debt(account, amount)
    collected = amount if how == "collect" else 0
    check_funds(account.available, collected)
    return [Change(account.id, [DebtSettled(how, amount, grounds, account.balance - collected)])]


def check_debt(account: Account, amount: int) -> None:
    check_amount("amount", amount)
    if amount > account.debt:
        raise NotNow("no-such-debt", f"the player owes {account.debt}")
    transfers = account.wallet.transfers.values() if account.wallet else ()
    asked = sum(each.amount for each in transfers if each.kind == "debit" and each.is_queued)
    if amount > account.debt - asked:
        raise NotNow(
            "no-such-debt",
            f"the player owes {account.debt}, and their wallet is still being asked for {asked}",
        )
