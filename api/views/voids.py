"""What a void would do to each player, shown before it is asked for."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money
from domain.accounts.account import Account
from domain.rounds.corrections import undoing
from domain.rounds.round import Round


class VoidEffect(TypedDict):
    seat: int
    player: str
    external_id: str | None
    returned: Annotated[Money, Field(description="The stakes that would go back to the player.")]
    taken_back: Annotated[Money, Field(description="What the round has paid them so far.")]
    debt: Annotated[Money, Field(description="The part of that which their balance cannot cover.")]
    balance: Annotated[Money, Field(description="Afterwards.")]
    wallet: Annotated[
        str | None,
        Field(description="It is asked for the net, which is a debt only if it refuses."),
    ]


class VoidPreview(TypedDict):
    round: str
    currency: str
    was_open: Annotated[bool, Field(description="The round has not ended yet.")]
    players: list[VoidEffect]


def void_preview(round_: Round, accounts: dict[int, Account]) -> VoidPreview:
    return {
        "round": round_.id,
        "currency": round_.opening.currency,
        "was_open": round_.status == "open",
        "players": [_effect(round_, seat, account) for seat, account in accounts.items()],
    }


def _effect(round_: Round, seat: int, account: Account) -> VoidEffect:
    undone = undoing(round_, seat, account)
    debt, balance = undone.debt, undone.balance
    if account.wallet:
        held = account.reserved if undone.was_open else 0
        before, net = account.shown_balance + held, undone.staked - undone.paid
        # A wallet pays a debit whole or not at all.
        debt, balance = (0, before + net) if before + net >= 0 else (undone.debt, before)
    return {
        "seat": seat,
        "player": account.id,
        "external_id": account.external_id,
        "returned": undone.staked,
        "taken_back": undone.paid,
        "debt": debt,
        "balance": balance,
        "wallet": account.wallet.name if account.wallet else None,
    }
