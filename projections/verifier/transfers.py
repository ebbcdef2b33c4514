"""Checks the transfers of accounts whose money is in an operator's wallet.

Each stake must be covered by a debit that was confirmed before its cards. Each win must leave the
account as a credit in the command that pays it, and is then delivered, settled by hand or owed.
"""

from collections import Counter

from msgspec import Struct

from domain.accounts.account import (
    AccountOpened,
    Adjusted,
    DebtSettled,
    Paid,
    PaymentBegun,
    RoundUndone,
    Staked,
)
from domain.accounts.debits import LONGEST_DEADLINE_MS
from domain.accounts.transfers import (
    CreditOwed,
    DebitConfirmed,
    DebitIntended,
    DebitStaked,
    RollbackDecided,
    TransferDelivered,
    TransferEvent,
    TransferRefused,
    TransferReleased,
    TransferSettled,
    WalletLinked,
    rollback_id,
)
from domain.money import LARGEST_BALANCE, Currency
from projections.verifier.accounts import Accounts, AccountState
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry, safe_to_print

_MOST_WALLETS_NAMED = 20


class _Open(Struct, array_like=True):
    """An open transfer, made by the command at `command_index`. An `outgoing` one owes `amount`."""

    stage: str
    amount: int
    command_index: int
    moves_money: bool = True
    deadline_ms: int | None = None

    def is_overdue(self, now_ms: int) -> bool:
        """A deadline that is further off than any can be was set by a clock that ran ahead."""
        due_ms = self.deadline_ms
        return due_ms is not None and not 0 < due_ms - now_ms <= LONGEST_DEADLINE_MS


class _Command(Struct):
    """What one command has done to one account so far."""

    last: Entry
    unstaked: int = 0
    unpaid: int = 0


class Transfers:
    def __init__(self, context: CheckContext, accounts: Accounts) -> None:
        self._context = context
        self._states = accounts.states
        self._open = context.scratch.table(dict[str, _Open])
        self._commands: dict[str, _Command] = {}
        self._opened: dict[str, tuple[Entry, AccountOpened]] = {}
        self._has_dealt = False
        self._owed = Counter[tuple[str, Currency]]()
        self._exponents: dict[str, int] = {}

    @property
    def notes(self) -> list[str]:
        owed = sorted((key, amount) for key, amount in self._owed.items() if amount > 0)
        return [
            f"{currency.format(min(amount, LARGEST_BALANCE))} is still owed to players of the"
            f" wallet {safe_to_print(wallet, 64)}."
            for (wallet, currency), amount in owed[:_MOST_WALLETS_NAMED]
        ]

    def note_round_event(self) -> None:
        self._has_dealt = True

    def follow(self, entry: Entry) -> None:
        event, state = entry.event, self._states.get(entry.stream)
        if isinstance(event, AccountOpened):
            self._opened[entry.stream] = entry, event
            self._exponents[event.currency] = max(0, min(event.exponent, 18))
        elif state is None:
            return
        elif isinstance(event, WalletLinked):
            if entry.version != 2 or entry.stream not in self._opened or state.is_play_money:
                self._context.fail(entry, "only an account of money that is just opened is linked")
            state.wallet = event.wallet
        elif state.wallet is not None:
            self._follow_money(entry, state)
        elif isinstance(event, TransferEvent):
            self._context.fail(entry, "the account has no wallet")

    def end_command(self) -> None:
        fail, scratch = self._context.fail, self._context.scratch
        for player, (entry, opened) in self._opened.items():
            state = self._states.get(player)
            scope = (state.wallet, state.currency) if state and state.wallet else ()
            if opened.external_id and not scratch.is_new("player", *scope, opened.external_id):
                fail(entry, "this external id has an account already")
        for command in self._commands.values():
            if command.unstaked:
                fail(command.last, "what was debited from the wallet is not what was staked")
            elif command.unpaid:
                fail(command.last, "what is owed to the wallet is not what was won or refunded")
        self._opened, self._commands, self._has_dealt = {}, {}, False

    def _follow_money(self, entry: Entry, state: AccountState) -> None:
        event = entry.event
        command = self._commands.setdefault(entry.stream, _Command(entry))
        command.last = entry
        match event:
            case Staked(amount=amount) | DebtSettled(how="collect", amount=amount):
                command.unstaked -= amount
            case Paid():
                command.unpaid += event.amount
            case RoundUndone():
                command.unpaid += event.staked - event.paid + event.debt
            case PaymentBegun() | Adjusted():
                self._context.fail(entry, "this account's money is in a wallet, not in Pitledger")
            case TransferEvent():
                if (transfers := self._open.get(entry.stream)) is None:
                    self._open.put(entry.stream, transfers := {})
                before = _owed_by(transfers)
                if fault := self._advance(entry, event, transfers, command):
                    self._context.fail(entry, fault)
                currency = Currency(
                    safe_to_print(state.currency, 8), self._exponents[state.currency]
                )
                self._owed[state.wallet or "", currency] += _owed_by(transfers) - before

    def _advance(
        self, entry: Entry, event: TransferEvent, transfers: dict[str, _Open], command: _Command
    ) -> str | None:
        """Moves a transfer on to its next stage, and returns what is wrong with that, if any."""
        context, now = self._context, self._context.command_index
        if isinstance(event, DebitIntended | CreditOwed):
            is_credit = isinstance(event, CreditOwed)
            stage = "outgoing" if is_credit else "intended"
            deadline_ms = getattr(event, "deadline_ms", None)
            transfers[event.transfer] = _Open(
                stage, event.amount, now, event.amount > 0, deadline_ms
            )
            command.unpaid -= event.amount * is_credit
            if event.amount < (0 if is_credit else 1):
                return f"no transfer can be of {event.amount}"
            is_new = context.scratch.is_new("transfer", event.transfer)
            return None if is_new else "this transfer's id was used before"
        if (transfer := transfers.pop(event.transfer, None)) is None:
            return "no transfer with this id is open"
        match event, transfer.stage:
            case DebitConfirmed(), "intended":
                if event.kept:
                    transfers[event.transfer] = _Open("secured", event.amount, now)
                else:
                    command.unstaked += event.amount
                if transfer.command_index == now:
                    return "the debit is confirmed by the command that intended it"
                if self._has_dealt:
                    return "the debit is confirmed after the cards that it pays for"
                due = transfer.amount
            case DebitStaked(), "secured":
                command.unstaked += transfer.amount
                return None
            case RollbackDecided(), "intended" | "secured":
                transfers[rollback_id(event.transfer)] = _Open("outgoing", event.amount, now)
                if event.cause == "deadline" and not transfer.is_overdue(entry.at_ms):
                    return "the debit is rolled back as overdue before its deadline"
                due = transfer.amount if transfer.stage == "secured" else 0
            case TransferDelivered(), "outgoing":
                due = transfer.amount
            case TransferSettled(), "outgoing" | "intended":
                context.require_admin(entry)
                due = transfer.amount if transfer.stage == "outgoing" else 0
            case TransferRefused(), "outgoing" | "intended":
                if transfer.stage == "outgoing" and transfer.moves_money:
                    transfers[event.transfer] = transfer
                return None
            case TransferReleased(), "outgoing" | "intended":
                context.require_admin(entry)
                transfers[event.transfer] = transfer
                return None
            case _:
                return f"this cannot happen to a transfer that is {transfer.stage}"
        stated = getattr(event, "amount", 0)
        return None if stated == due else f"the amount is stated as {stated}, but must be {due}"


def _owed_by(transfers: dict[str, _Open]) -> int:
    return sum(each.amount for each in transfers.values() if each.stage == "outgoing")
