"""Operators' wallets, and the transfers to and from them."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from domain.accounts.transfers import CreditPurpose, DebitPurpose, Kind, RollbackCause
from domain.times import rfc3339
from infra.config.wallets import WalletSettings
from projections.reading.transfers import LATE_AFTER_MS, Backlog, State, state_of


class TransferView(TypedDict):
    id: Annotated[str, Field(description="The wallet is given this id.")]
    wallet: str
    player: str
    external_id: str | None
    kind: Annotated[Kind, Field(description="A `finish` is listed only until it is delivered.")]
    purpose: DebitPurpose | CreditPurpose
    state: State
    currency: str
    amount: Money
    owed: Annotated[int, Field(description="What the player is still owed by this transfer.")]
    game: str
    round: Annotated[str | None, Field(description="Null for a table bet that was not dealt.")]
    wallet_round: Annotated[str, Field(description="The round's id as the wallet knows it.")]
    original: Annotated[str | None, Field(description="The debit that a rollback undoes.")]
    cause: Annotated[RollbackCause | None, Field(description="Why a rollback was decided.")]
    code: Annotated[str | None, Field(description="The wallet's last refusal.")]
    is_queued: Annotated[bool, Field(description="An admin can retry it, or settle it by hand.")]
    made_at: Time
    changed_at: Time


class OwedView(TypedDict):
    currency: str
    amount: Money


class WalletView(TypedDict):
    name: str
    protocol: Annotated[str | None, Field(description="Null if it has left the settings.")]
    url: str | None
    status: Literal["ok", "stuck", "unavailable", "not-configured"]
    last_failure: Annotated[
        str | None, Field(description="While this server's calls to it fail: why the last one did.")
    ]
    last_answer_at: Annotated[Time | None, Field(description="When it last took a transfer.")]
    pending: int
    pending_since: Time | None
    refused: int
    held: int
    owed: Annotated[list[OwedView], Field(description="Real money that its players are owed.")]


class RetriedView(TypedDict):
    released: Annotated[int, Field(description="Refused or held transfers that are queued again.")]
    more: Annotated[bool, Field(description="Others are left: call again.")]


def transfer_view(row: dict[str, Any], restores: int) -> TransferView:
    return view_of(
        TransferView,
        row,
        external_id=None,
        state=state_of(row, restores),
        is_queued=row["is_open"] and row["state"] != "secured" and row["deadline_ms"] is None,
        made_at=rfc3339(row["made_at_ms"]),
        changed_at=rfc3339(row["changed_at_ms"]),
    )


def wallet_view(
    name: str,
    settings: WalletSettings | None,
    backlog: Backlog | None,
    last_failure: str | None,
    last_answer_ms: int | None,
    now_ms: int,
) -> WalletView:
    backlog = backlog or Backlog()
    counts = backlog.counts
    view: WalletView = {
        "name": name,
        "protocol": settings.protocol if settings else None,
        "url": settings.url if settings else None,
        "status": "stuck" if counts["refused"] or counts["held"] else "ok",
        "last_failure": last_failure,
        "last_answer_at": rfc3339_or_none(last_answer_ms),
        "pending": counts["pending"],
        "pending_since": rfc3339_or_none(backlog.pending_since_ms),
        "refused": counts["refused"],
        "held": counts["held"],
        "owed": [{"currency": code, "amount": n} for code, n in sorted(backlog.owed.items())],
    }
    if settings is None:
        view["status"] = "not-configured"
    elif last_failure or backlog.lag_ms(now_ms) >= LATE_AFTER_MS:
        view["status"] = "unavailable"
    return view
