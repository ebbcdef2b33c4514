"""Transfers between an account and an operator's own wallet: their events, and those still open.

Money only passes through such an account. Between commands its balance is what has been debited
for a stake that is not on the felt yet: a bet offered at a shared table, or a poker raise.
"""

import hashlib
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event
from domain.text import Grounds

# In a filter, this stands for the accounts whose money Pitledger holds. No wallet has this name.
OWN_WALLET = "own"

Kind = Literal["debit", "credit", "rollback", "finish"]
DebitPurpose = Literal["stake", "raise", "table-bet", "debt"]
CreditPurpose = Literal["win", "refund"]
RollbackCause = Literal["no-answer", "deadline", "refused", "not-dealt", "not-staked"]
# These debits wait in the account's balance, until they are staked or rolled back.
SECURED_AHEAD: tuple[DebitPurpose, ...] = ("raise", "table-bet")


class WalletRound(Struct, frozen=True, array_like=True):
    """A round as the wallet knows it. At a shared table each seat has one, with an id of its own.

    `session` is the operator's id for the launch. `restores` counts the log's restores before the
    round began: after one more, its transfers are held.
    """

    id: str
    game: str
    session: str | None
    restores: int


class WalletLinked(Event, frozen=True):
    """Follows the opening of an account whose money the named wallet keeps."""

    topic = "account.wallet_linked"
    wallet: str


class TransferEvent(Event, frozen=True):
    """`transfer` is the id that the wallet is given. A `wallet_balance` is what it answered."""

    transfer: str


class DebitIntended(TransferEvent, frozen=True):
    """Stored before the wallet is asked. If it is still open at its deadline, it is rolled back.

    A void's debit has no deadline: no card waits for it, so it is sent until it is answered.
    """

    topic = "account.debit_intended"
    purpose: DebitPurpose
    amount: int
    round: str | None
    wallet_round: WalletRound
    deadline_ms: int | None


class DebitConfirmed(TransferEvent, frozen=True):
    """A debit that is `kept` waits in the balance. Any other is spent by the same command."""

    topic = "account.debit_confirmed"
    amount: int
    kept: bool
    wallet_balance: int | None
    balance: int


class DebitStaked(TransferEvent, frozen=True):
    """A debit that was secured ahead is now on the felt, and can no longer be rolled back."""

    topic = "account.debit_staked"
    round: str


class RollbackDecided(TransferEvent, frozen=True):
    """`transfer` is the debit, which is never sent again.

    `amount` is owed from now. It is zero if the wallet never said that it booked the debit.
    """

    topic = "account.rollback_decided"
    cause: RollbackCause
    finishes: bool
    amount: int
    balance: int


class CreditOwed(TransferEvent, frozen=True):
    """With an amount of zero, the wallet is only owed the news that the round is over."""

    topic = "account.credit_owed"
    purpose: CreditPurpose
    round: str
    wallet_round: WalletRound
    finishes: bool
    amount: int
    balance: int


class TransferDelivered(TransferEvent, frozen=True):
    """The wallet took a credit, a rollback or a finish. `amount` is no longer owed."""

    topic = "account.transfer_delivered"
    amount: int
    wallet_balance: int | None


class TransferRefused(TransferEvent, frozen=True):
    """The wallet's final no. A refused credit or rollback stays open, for an admin."""

    topic = "account.transfer_refused"
    code: str
    wallet_balance: int | None


class TransferReleased(TransferEvent, frozen=True):
    """A refused or held transfer is to be sent again. `restores` counts the log's so far."""

    topic = "account.transfer_released"
    restores: int
    grounds: Grounds


class TransferSettled(TransferEvent, frozen=True):
    """An admin has dealt with it by other means. It is not sent again, and `amount` is not owed."""

    topic = "account.transfer_settled"
    amount: int
    grounds: Grounds


class Transfer(Struct, frozen=True):
    """An open transfer. A rollback names the debit that it undoes as `original`."""

    id: str
    kind: Kind
    purpose: DebitPurpose | CreditPurpose
    amount: int
    round: str | None
    wallet_round: WalletRound
    state: Literal["pending", "secured", "refused"] = "pending"
    deadline_ms: int | None = None
    finishes: bool = False
    owed: int = 0
    original: str | None = None

    @property
    def subject(self) -> str:
        """Transfers with the same subject reach the wallet in the order that they were made."""
        return self.round or self.wallet_round.id

    @property
    def is_queued(self) -> bool:
        """Whether any server may send it. A stake's debit is sent once, by its own request."""
        return self.state != "secured" and self.deadline_ms is None

    def is_held(self, restores: int) -> bool:
        return self.wallet_round.restores < restores


class WalletLink(Struct, frozen=True):
    """`balance` is the last that the wallet stated, and `round` the last that was staked on."""

    name: str
    balance: int | None = None
    round: WalletRound | None = None
    transfers: dict[str, Transfer] = {}

    @property
    def owed(self) -> int:
        return sum(each.owed for each in self.transfers.values())

    def secured(self, *purposes: DebitPurpose) -> list[Transfer]:
        return [
            each
            for each in self.transfers.values()
            if each.state == "secured" and each.purpose in purposes
        ]

    def after(self, event: TransferEvent) -> "WalletLink":
        transfers, round_ = dict(self.transfers), self.round
        match event:
            case DebitIntended(id_, purpose, amount, of_round, wallet_round, deadline_ms):
                transfers[id_] = Transfer(
                    id_, "debit", purpose, amount, of_round, wallet_round, deadline_ms=deadline_ms
                )
            case CreditOwed(id_, purpose, of_round, wallet_round, finishes, amount):
                kind: Kind = "credit" if amount else "finish"
                credit = Transfer(id_, kind, purpose, amount, of_round, wallet_round)
                transfers[id_] = replace(credit, finishes=finishes, owed=amount)
            case DebitConfirmed(id_, kept=True):
                transfers[id_] = replace(transfers[id_], state="secured")
            case DebitConfirmed(id_) | DebitStaked(id_):
                debit = transfers.pop(id_)
                round_ = round_ if debit.purpose == "debt" else debit.wallet_round
            case RollbackDecided(id_):
                rollback = _rollback_of(transfers.pop(id_), event)
                transfers[rollback.id] = rollback
            case TransferRefused(id_) if transfers[id_].kind in ("credit", "rollback"):
                transfers[id_] = replace(transfers[id_], state="refused")
            case TransferReleased(id_, restores):
                cleared = replace(transfers[id_].wallet_round, restores=restores)
                transfers[id_] = replace(transfers[id_], state="pending", wallet_round=cleared)
            case _:
                del transfers[event.transfer]
        stated = getattr(event, "wallet_balance", None)
        return WalletLink(self.name, self.balance if stated is None else stated, round_, transfers)


def rollback_id(debit_id: str) -> str:
    """A debit has one possible rollback, because a wallet may refund it once for each id."""
    return hashlib.sha256(f"rollback {debit_id}".encode()).hexdigest()[:32]


def _rollback_of(debit: Transfer, decided: RollbackDecided) -> Transfer:
    return replace(
        debit,
        id=rollback_id(debit.id),
        kind="rollback",
        state="pending",
        deadline_ms=None,
        finishes=decided.finishes,
        owed=decided.amount,
        original=debit.id,
    )
