"""The account guards a player's money and holds the commitment for their next round.

Every event that moves money states the balance after it, so a reader can check the arithmetic.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.accounts.chargeback_debts import ChargebackDebts
from domain.accounts.standing import Standing, StandingEvent
from domain.accounts.texts import AccountTextKept, AccountTexts, AccountTextsErased
from domain.accounts.transfers import (
    CreditOwed,
    DebitIntended,
    TransferEvent,
    WalletLink,
    WalletLinked,
)
from domain.events import BrokenStream, Event, Recorded
from domain.games.shuffle import SealedSeed
from domain.money import PLAY_MONEY, Currency
from domain.protection.activity import Activity, Visit
from domain.protection.events import ActivityEvent, RestraintEvent
from domain.protection.restraints import Restraints
from domain.refusals import NotNow
from domain.text import Grounds

Mode = Literal["money", "fun"]
Direction = Literal["deposit", "withdrawal"]


class AccountOpened(Event, frozen=True):
    """The exponent is recorded so that a change to ISO 4217 cannot alter what old amounts mean."""

    topic = "account.opened"
    external_id: str | None
    currency: str
    exponent: int
    mode: Mode
    test: bool


class CommitmentIssued(Event, frozen=True):
    topic = "account.commitment_issued"
    seed: SealedSeed


class AccountImported(Event, frozen=True):
    """What the customer had in an earlier system: a balance of `amount`, or a `debt`.

    `used` counts towards limits. Each is a time, and what was deposited, staked and paid then.
    """

    topic = "account.imported"
    amount: int
    debt: int
    used: tuple[tuple[int, int, int, int], ...]
    balance: int


class PlayMoneyGranted(Event, frozen=True):
    topic = "account.play_money_granted"
    amount: int
    balance: int


class Staked(Event, frozen=True):
    """`reserved` is the part of the remaining balance that the round holds."""

    topic = "account.staked"
    round: str
    amount: int
    reserved: int
    balance: int


class RoundTotals(Struct, frozen=True, array_like=True):
    game: str
    staked: int
    paid: int


class Paid(Event, frozen=True):
    """Wagers worth `staked` were settled for `amount`. The round's last payment has its totals."""

    topic = "account.paid"
    round: str
    staked: int
    amount: int
    ending: RoundTotals | None
    balance: int


class RoundUndone(Event, frozen=True):
    """A void: the player regains `staked` and returns `paid`. Any shortfall becomes `debt`."""

    topic = "account.round_undone"
    round: str
    game: str
    was_open: bool
    staked: int
    paid: int
    debt: int
    balance: int


class Adjusted(Event, frozen=True):
    topic = "account.adjusted"
    amount: int
    grounds: Grounds
    corrects: str | None
    balance: int


class DebtSettled(Event, frozen=True):
    topic = "account.debt_settled"
    how: Literal["collect", "write-off"]
    amount: int
    grounds: Grounds
    balance: int


class Seated(Event, frozen=True):
    """A player sits at one shared table at a time."""

    topic = "account.seated"
    table: str


class Unseated(Event, frozen=True):
    topic = "account.unseated"
    table: str


class _PaymentStep(Event, frozen=True):
    payment: str
    direction: Direction
    amount: int
    balance: int


class PaymentBegun(_PaymentStep, frozen=True):
    """A withdrawal leaves the balance now; a deposit only once it is completed."""

    topic = "account.payment_begun"


class PaymentCompleted(_PaymentStep, frozen=True):
    topic = "account.payment_completed"


class PaymentDropped(_PaymentStep, frozen=True):
    topic = "account.payment_dropped"


class PaymentUndone(Event, frozen=True):
    topic = "account.payment_undone"
    payment: str
    direction: Direction
    amount: int
    debt: int
    balance: int


class PaymentRedone(Event, frozen=True):
    """A reversal is won back. `debt` is the debt's change; `recovered` had been written off."""

    topic = "account.payment_redone"
    payment: str
    direction: Direction
    amount: int
    debt: int
    recovered: int
    balance: int


class Account(Struct, frozen=True):
    id: str
    external_id: str | None
    currency: Currency
    mode: Mode
    test: bool
    opened_at_ms: int
    activity: Activity
    restraints: Restraints = Restraints()
    seed: SealedSeed = SealedSeed("", "", "")
    balance: int = 0
    reserved: int = 0
    in_play: int = 0
    pending_deposits: int = 0
    pending_withdrawals: int = 0
    debt: int = 0
    open_round: str | None = None
    table: str | None = None
    # Set if an operator's own wallet keeps the player's money.
    wallet: WalletLink | None = None
    standing: Standing = Standing()
    # The balance and the debt that were imported. That happens at most once.
    imported: tuple[int, int] | None = None
    chargeback_debts: ChargebackDebts = ChargebackDebts()
    texts: AccountTexts = AccountTexts()

    @property
    def available(self) -> int:
        return self.balance - self.reserved

    @property
    def shown_balance(self) -> int:
        """What the player thinks of as their balance: a wallet's is the last that it stated."""
        return (self.wallet.balance or 0) if self.wallet else self.balance

    @property
    def spendable(self) -> int:
        return max(0, self.shown_balance) if self.wallet else self.available

    def after_moving(self, change: int, spare: int) -> tuple[int, int]:
        """The new debt and the balance after a change. A loss beyond `spare` becomes debt."""
        debt = max(0, -change - spare)
        return debt, self.balance + change + debt

    def after_transfer(self, event: TransferEvent) -> "Account":
        begins = isinstance(event, DebitIntended | CreditOwed)
        if self.wallet is None or begins == (event.transfer in self.wallet.transfers):
            raise BrokenStream(f"account {self.id} cannot have this {event.topic}")
        balance = getattr(event, "balance", self.balance)
        return replace(self, balance=balance, wallet=self.wallet.after(event))

    def with_wallet_balance(self, balance: int) -> "Account":
        return replace(self, wallet=self.wallet and replace(self.wallet, balance=balance))


def evolve(account: Account | None, recorded: Recorded) -> Account:
    event, at_ms = recorded.event, recorded.at_ms
    if account is None:
        if not isinstance(event, AccountOpened):
            raise BrokenStream(f"account {recorded.stream} begins with {event.topic}")
        currency = Currency(event.currency, event.exponent)
        activity = Activity(Visit(at_ms, at_ms))
        return Account(
            recorded.stream, event.external_id, currency, event.mode, event.test, at_ms, activity
        )
    match event:
        case Staked():
            return replace(
                account,
                balance=event.balance,
                reserved=event.reserved,
                in_play=account.in_play + event.amount,
                open_round=event.round,
                activity=account.activity.after_stake(event.amount, at_ms),
            )
        case Paid():
            return replace(
                account,
                balance=event.balance,
                reserved=0 if event.ending else account.reserved,
                in_play=account.in_play - event.staked,
                open_round=None if event.ending else event.round,
                activity=account.activity.after_payout(
                    event.amount, at_ms, ends_round=event.ending is not None
                ),
            )
        case CommitmentIssued():
            return replace(account, seed=event.seed)
        case TransferEvent():
            return account.after_transfer(event)
        case WalletLinked():
            return replace(account, wallet=WalletLink(event.wallet))
        case PlayMoneyGranted() | Adjusted():
            return replace(account, balance=event.balance)
        case RoundUndone() | PaymentUndone():
            if isinstance(event, RoundUndone) and event.was_open:
                activity = account.activity.without_open_round()
                account = replace(
                    account, reserved=0, in_play=0, open_round=None, activity=activity
                )
            elif isinstance(event, PaymentUndone):
                left = account.chargeback_debts.after_reversal(event.payment, event.debt)
                account = replace(account, chargeback_debts=left)
            return replace(account, balance=event.balance, debt=account.debt + event.debt)
        case PaymentRedone():
            debt, cleared = account.debt + event.debt, max(0, -event.debt)
            left = account.chargeback_debts.after_winning(event.payment, cleared, event.recovered)
            return replace(account, balance=event.balance, debt=debt, chargeback_debts=left)
        case DebtSettled():
            debt = account.debt - event.amount
            left = account.chargeback_debts.after_settling(debt, event.how == "write-off")
            return replace(account, balance=event.balance, debt=debt, chargeback_debts=left)
        case AccountImported():
            return replace(
                account,
                balance=event.balance,
                debt=account.debt + event.debt,
                activity=account.activity.after_import(event.used),
                imported=(event.amount, event.debt),
            )
        case StandingEvent():
            return replace(account, standing=account.standing.after(event))
        case Seated():
            return replace(account, table=event.table)
        case Unseated():
            return replace(account, table=None)
        case _PaymentStep():
            change = event.amount if isinstance(event, PaymentBegun) else -event.amount
            account = replace(account, balance=event.balance)
            if event.direction == "deposit":
                if isinstance(event, PaymentCompleted):
                    activity = account.activity.after_deposit(event.amount, at_ms)
                    account = replace(account, activity=activity)
                return replace(account, pending_deposits=account.pending_deposits + change)
            return replace(account, pending_withdrawals=account.pending_withdrawals + change)
        case RestraintEvent():
            restraints = account.restraints.after(event, at_ms)
            texts = account.texts.after_restraint(event)
            return replace(account, restraints=restraints, texts=texts)
        case AccountTextKept() | AccountTextsErased():
            return replace(account, texts=account.texts.after(event))
        case ActivityEvent():
            return replace(account, activity=account.activity.after(event, at_ms))
    raise BrokenStream(f"account {account.id} cannot have {event.topic}")


def register(
    existing: Account | None,
    external_id: str,
    currency: Currency,
    test: bool,
    seed: SealedSeed,
    wallet: str | None = None,
) -> list[Event]:
    """Opens an account. Registering again changes nothing, even with another value of `test`."""
    if existing is None:
        opened = AccountOpened(external_id, *currency, "money", test)
        return [opened, *([WalletLinked(wallet)] if wallet else []), CommitmentIssued(seed)]
    if existing.currency.code != currency.code:
        raise NotNow(
            "player-exists", f"this external_id already has an account in {existing.currency.code}"
        )
    return []


def admit_guest(play_money: int, seed: SealedSeed) -> list[Event]:
    return [
        AccountOpened(None, *PLAY_MONEY, "fun", False),
        CommitmentIssued(seed),
        PlayMoneyGranted(play_money, play_money),
    ]


def check_funds(available: int, needed: int) -> None:
    if needed > available:
        raise NotNow("insufficient-funds", f"this needs {needed}, and {available} is available")


def check_affordable(account: Account, needed: int) -> None:
    """Checks the funds, unless a wallet keeps them. It says no itself, when it is asked to pay."""
    if account.wallet is None:
        check_funds(account.available, needed)


def check_keeps_money(account: Account) -> None:
    if account.wallet:
        raise NotNow(
            "wallet-account",
            f"the wallet {account.wallet.name} keeps this player's money, so make the change there",
        )
