"""Players, their sessions and their payments."""

from typing import Annotated, Any, NotRequired

from msgspec.structs import asdict
from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from domain.accounts.account import Account, Direction, Mode
from domain.accounts.payment import Payment, PaymentStatus
from domain.accounts.session import Session
from domain.accounts.standing import Status, status_of
from domain.house.house import House
from domain.times import rfc3339
from infra.commands.erasure import Erasure


class PlayerView(TypedDict):
    id: str
    external_id: Annotated[str | None, Field(description="Null for a guest.")]
    mode: Mode
    test: bool
    currency: str
    exponent: Annotated[int, Field(description="Decimal places in the currency: 2 for EUR.")]
    balance: Money
    reserved: Annotated[int, Field(description="The part of the balance that a round holds.")]
    in_play: Annotated[int, Field(description="Staked, and not yet settled.")]
    pending_deposits: Annotated[int, Field(description="Not yet in the balance.")]
    pending_withdrawals: Annotated[int, Field(description="Already out of the balance.")]
    debt: Annotated[int, Field(description="What a reversal could not take from the balance.")]
    commitment: Annotated[str, Field(description="SHA-256 of the next round's server seed.")]
    open_round: str | None
    table: Annotated[str | None, Field(description="The shared table that the player sits at.")]
    opened_at: Time
    wallet: Annotated[str | None, Field(description="Null if Pitledger holds the money.")]
    balance_is_current: Annotated[
        bool, Field(description="If false, `balance` is the last that the wallet stated.")
    ]
    secured: Annotated[
        int, Field(description="Taken from the wallet for a table bet or a raise, and not staked.")
    ]
    owed: Annotated[int, Field(description="Wins and refunds that the wallet has not taken yet.")]
    status: Annotated[Status, Field(description="A closed account shows as `frozen` while it is.")]
    closed: bool
    person: Annotated[str | None, Field(description="Ties the account to that person's others.")]


class ListedPlayer(PlayerView):
    stopped: NotRequired[Annotated[bool, Field(description="By the player's own switch.")]]
    excluded: NotRequired[bool]


class SessionView(TypedDict):
    id: str
    player: str
    channel: str | None
    opened_at: Time
    idle_seconds: Annotated[int, Field(description="This long without a request ends it.")]
    ended: bool


class LiveSession(SessionView):
    used_at: Annotated[Time, Field(description="It may be a thirtieth of the idle limit early.")]
    address: Annotated[str | None, Field(description="Null if it is erased, or was not kept.")]


class AccountWithTexts(TypedDict):
    player: str
    texts: Annotated[int, Field(description="How many reasons and addresses it still has.")]


class ErasureView(TypedDict):
    player: str
    erased: Annotated[int, Field(description="How many reasons, addresses and notes were erased.")]
    left_in_log: Annotated[
        int, Field(description="Reasons that format 1 put into the log, which cannot be erased.")
    ]
    other_accounts: Annotated[
        list[AccountWithTexts], Field(description="The same person's. Each is erased by itself.")
    ]
    overwritten: Annotated[
        bool,
        Field(description="The database's files hold no trace. On PostgreSQL it is never true."),
    ]
    open_cases: Annotated[
        int, Field(description="Cases that keep their text until they are closed.")
    ]


class SessionsEnded(TypedDict):
    ended: int
    more: Annotated[bool, Field(description="Others are left: call again.")]


class NewSession(SessionView):
    token: Annotated[str, Field(description="Shown only this once.")]


class NewGuest(TypedDict):
    player: PlayerView
    token: Annotated[str, Field(description="Shown only this once.")]
    session: str


class PaymentSummary(TypedDict):
    id: str
    player: str
    direction: Direction
    status: PaymentStatus
    amount: Money
    reversed: Annotated[int, Field(description="How much is reversed, and not won back.")]
    currency: str
    reference: str
    method: str | None
    requested_at: Time
    ended_at: Time | None


class PaymentView(PaymentSummary):
    balance: Money


class AdjustmentView(TypedDict):
    player: str
    amount: Money
    currency: str
    reason: str
    approval_reference: str | None
    corrects: str | None
    balance: Money


def player_view(account: Account, *, is_current: bool = False) -> PlayerView:
    """`is_current` says that the account's wallet, if it has one, has just stated the balance."""
    (code, exponent), link = account.currency, account.wallet
    row = asdict(account) | asdict(account.standing) | {"currency": code, "exponent": exponent}
    row |= {"commitment": account.seed.commitment, "wallet_balance": account.shown_balance}
    row |= {"wallet": link.name if link else "", "owed": link.owed if link else 0}
    return {**player_from_row(row), "balance_is_current": is_current or link is None}


def player_from_row(row: dict[str, Any]) -> PlayerView:
    money = {"wallet": None, "secured": 0}
    if row["wallet"]:
        money = {"balance": row["wallet_balance"], "secured": row["balance"], "reserved": 0}
    return view_of(
        PlayerView,
        row | money,
        opened_at=rfc3339(row["opened_at_ms"]),
        balance_is_current=not row["wallet"],
        status=status_of(row["frozen"], row["closed"]),
    )


def restrained_player(row: dict[str, Any], house: House, now_ms: int) -> ListedPlayer:
    return {
        **player_from_row(row),
        "stopped": f"player {row['id']}" in house.stops,
        "excluded": now_ms < (row["excluded_until_ms"] or 0),
    }


def session_view(session: Session) -> SessionView:
    return {
        "id": session.id,
        "player": session.player,
        "channel": session.channel,
        "opened_at": rfc3339(session.opened_at_ms),
        "idle_seconds": session.idle_limit_ms // 1000,
        "ended": session.ended is not None,
    }


def live_session(row: dict[str, Any], address: str | None = None) -> LiveSession:
    return view_of(
        LiveSession,
        row,
        opened_at=rfc3339(row["opened_at_ms"]),
        used_at=rfc3339(row["idle_at_ms"] - row["idle_limit_ms"]),
        idle_seconds=row["idle_limit_ms"] // 1000,
        ended=False,
        address=address,
    )


def erasure_view(erasure: Erasure) -> ErasureView:
    return {
        "player": erasure.account.id,
        "erased": erasure.erased,
        "left_in_log": erasure.account.texts.in_log,
        "other_accounts": [
            {"player": each.id, "texts": each.texts.count} for each in erasure.others
        ],
        "overwritten": erasure.overwritten,
        "open_cases": erasure.open_cases,
    }


def payment_view(payment: Payment, account: Account) -> PaymentView:
    row = asdict(payment) | asdict(payment.terms)
    return {**payment_summary(row), "balance": account.balance}


def payment_summary(row: dict[str, Any]) -> PaymentSummary:
    requested_at, ended_at = rfc3339(row["requested_at_ms"]), rfc3339_or_none(row["ended_at_ms"])
    return view_of(PaymentSummary, row, requested_at=requested_at, ended_at=ended_at)
