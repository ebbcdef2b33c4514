"""Checks each account's arithmetic and its commitments.

What an event moves, and whose money is real, are stated here again on purpose: a check that used
the ledger's own rules could not find a mistake in them.
"""

from msgspec import Struct

from domain.accounts.account import (
    AccountImported,
    AccountOpened,
    Adjusted,
    CommitmentIssued,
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
from domain.accounts.transfers import CreditOwed, DebitConfirmed, RollbackDecided
from domain.events import Event
from domain.games.shuffle import SealedSeed
from domain.money import LARGEST_AMOUNT, PLAY_MONEY
from projections.verifier.context import CheckContext
from projections.verifier.day_totals import DayBooks
from projections.verifier.entries import Entry

_MoneyEvent = (
    Staked
    | Paid
    | RoundUndone
    | PaymentBegun
    | PaymentCompleted
    | PaymentDropped
    | PaymentUndone
    | Adjusted
    | DebtSettled
    | PlayMoneyGranted
    | DebitConfirmed
    | CreditOwed
    | RollbackDecided
    | AccountImported
    | PaymentRedone
)


class AccountState(Struct, array_like=True):
    """An account so far. `seed` is its unused commitment, issued by the entry at `seed_index`."""

    currency: str
    is_play_money: bool
    is_real: bool
    balance: int = 0
    reserved: int = 0
    debt: int = 0
    open_round: str | None = None
    seed: SealedSeed | None = None
    seed_index: int = 0
    wallet: str | None = None
    written_off: int = 0


class Accounts:
    def __init__(self, inquiry: CheckContext, books: DayBooks) -> None:
        self.states = inquiry.scratch.table(AccountState)
        self._context = inquiry
        self._books = books

    def follow(self, entry: Entry) -> None:
        event, state = entry.event, self.states.get(entry.stream)
        if state is None:
            self._open(entry)
        elif isinstance(event, CommitmentIssued):
            self._context.check_commitment(entry, event.seed, unused=state.seed)
            state.seed, state.seed_index = event.seed, entry.index
        elif isinstance(event, _MoneyEvent):
            self._move_money(entry, event, state)
        elif isinstance(event, AccountOpened):
            self._context.fail(entry, "the account is opened a second time")

    def _open(self, entry: Entry) -> None:
        context, event = self._context, entry.event
        if not isinstance(event, AccountOpened):
            context.fail_once(entry, f"account {entry.stream} was never opened")
            return
        is_play_money = event.mode == "fun"
        if is_play_money != (event.currency == PLAY_MONEY.code):
            context.fail(entry, f"an account in {event.currency} cannot have mode {event.mode}")
        is_real = not is_play_money and not event.test
        self.states.put(entry.stream, AccountState(event.currency, is_play_money, is_real))

    def _move_money(self, entry: Entry, event: _MoneyEvent, state: AccountState) -> None:
        fail, moved = self._context.fail, _movements(event)
        change = moved.get("balances", 0)
        if isinstance(event, Staked):
            state.reserved = event.reserved
        elif isinstance(event, Paid):
            state.reserved = 0 if event.ending else state.reserved
        else:
            self._check_correction(entry, event, state, change)

        if event.balance != state.balance + change:
            fail(
                entry,
                f"the balance is stated as {event.balance}, but {state.balance} and a movement"
                f" of {change} make {state.balance + change}",
            )
        elif change < 0 and event.balance < max(0, state.reserved):
            floor = "zero" if event.balance < 0 else f"the {state.reserved} that a round holds"
            fail(entry, f"the balance falls to {event.balance}, below {floor}")
        state.balance = event.balance
        state.debt = max(0, state.debt + moved.get("debts", 0))
        if state.is_real:
            figures = self._books.figures(state.currency)
            for name, amount in moved.items():
                figures[name] += amount

    def _check_correction(
        self, entry: Entry, event: Event, state: AccountState, change: int
    ) -> None:
        fail = self._context.fail
        if isinstance(event, PaymentRedone) and event.direction == "deposit":
            is_owed = -state.debt <= event.debt <= 0 <= event.recovered <= state.written_off
            if change < 0 or not is_owed:
                fail(entry, "this clears more than the player owed, or than was written off")
            state.written_off -= event.recovered
        elif isinstance(event, AccountImported):
            self._context.require_admin(entry)
            if (
                min(event.amount, event.debt) < 0
                or state.is_play_money
                or (state.wallet and change)
            ):
                fail(entry, "this account cannot have such an opening balance")
            elif not self._context.scratch.is_new("imported", entry.stream):
                fail(entry, "this account was imported before")
        elif isinstance(event, RoundUndone | PaymentUndone | PaymentRedone):
            if isinstance(event, RoundUndone) and event.was_open:
                state.reserved = 0
            # A wallet's account has nothing to spare: its balance is for stakes yet to be made.
            spare = 0 if state.wallet else state.balance - state.reserved
            lacking = max(0, event.debt - change - spare)
            if event.debt != lacking:
                fail(entry, f"the debt is stated as {event.debt}, but the balance lacked {lacking}")
        elif isinstance(event, DebtSettled):
            self._context.require_corrector(entry)
            state.written_off += event.amount * (event.how == "write-off")
            if not 0 < event.amount <= state.debt:
                fail(entry, f"{event.amount} is settled of a debt of {state.debt}")
        elif isinstance(event, Adjusted):
            self._context.require_corrector(entry)
            if not 0 < abs(event.amount) <= LARGEST_AMOUNT:
                fail(entry, f"no adjustment can be of {event.amount}")
        elif isinstance(event, PlayMoneyGranted) and not state.is_play_money:
            fail(entry, "play money is granted to an account of real money")


def _movements(event: _MoneyEvent) -> dict[str, int]:
    """What the event adds to a day's figures, by their names in `DayTotals`."""
    match event:
        case Staked(amount=amount):
            return {"balances": -amount, "in_play": amount}
        case Paid(amount=amount, ending=ending):
            if ending is None:
                return {"balances": amount, "in_play": -amount}
            # The house's winnings leave `in_play` only when the round ends.
            moved = {"balances": amount, "in_play": ending.paid - ending.staked - amount}
            return moved | {"rounds": 1, "staked": ending.staked, "paid": ending.paid}
        case RoundUndone(staked=staked, paid=paid, debt=debt):
            source = "in_play" if event.was_open else "corrections"
            return {"balances": staked - paid + debt, "debts": debt, source: paid - staked}
        case PaymentBegun(direction="withdrawal", amount=amount):
            return {"balances": -amount, "pending_withdrawals": amount}
        case PaymentDropped(direction="withdrawal", amount=amount):
            return {"balances": amount, "pending_withdrawals": -amount}
        case PaymentCompleted(direction="withdrawal", amount=amount):
            return {"withdrawals": amount, "pending_withdrawals": -amount}
        case PaymentCompleted(amount=amount):
            return {"balances": amount, "deposits": amount}
        case PaymentUndone(amount=amount, debt=debt):
            returned = -amount if event.direction == "deposit" else amount
            return {"balances": returned + debt, "debts": debt}
        case PaymentRedone(direction="deposit", amount=amount, debt=debt):
            return {"balances": amount + debt - event.recovered, "debts": debt}
        case PaymentRedone(amount=amount, debt=debt):
            return {"balances": debt - amount, "debts": debt}
        case AccountImported(amount=amount, debt=debt):
            return {"balances": amount, "debts": debt}
        case DebtSettled(amount=amount):
            return {"balances": -amount if event.how == "collect" else 0, "debts": -amount}
        case Adjusted() | PlayMoneyGranted() | DebitConfirmed():
            return {"balances": event.amount}
        case CreditOwed() | RollbackDecided():
            return {"balances": -event.amount}
    return {}
