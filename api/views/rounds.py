"""Rounds. These are drawn from stored events alone, so they cannot show a hidden card or seed."""

from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict
from pydantic import Field
from typing_extensions import TypedDict

from api.views.allowance import AllowanceView, allowance_view
from api.views.common import Money, Time, view_of
from api.views.felt import FeltView, felt_view
from api.views.outcome import OutcomeView, outcome_view
from domain.accounts.account import Account
from domain.events import Event, Recorded
from domain.rounds.layout import Layout
from domain.rounds.outcome import ORDINARY, Circumstances, outcome_of
from domain.rounds.round import Round, RoundStatus, SeatTaken, VoidExplained
from domain.times import rfc3339

_NO_SEAT = 0


class FairnessView(TypedDict):
    commitment: Annotated[str, Field(description="SHA-256 of the server seed.")]
    client_seed: str
    server_seed: Annotated[str | None, Field(description="Null until the round ends.")]
    next_commitment: Annotated[str, Field(description="For the next bet away from a shared table.")]
    provably_fair: Annotated[bool, Field(description="The bet echoed the commitment.")]


class _RoundHeading(TypedDict):
    id: str
    game: str
    player: str
    currency: str
    status: RoundStatus
    finished_by_house: Annotated[bool, Field(description="The house chose for an absent player.")]
    opened_at: Time
    played_at: Annotated[Time, Field(description="When the round last moved.")]


class RoundView(_RoundHeading, FeltView):
    """As one player sees it: `actions`, `staked` and `paid` are those of their `seat`."""

    table: Annotated[str | None, Field(description="The shared table, if any.")]
    seat: Annotated[int | None, Field(description="Null for someone who sat the round out.")]
    step: Annotated[int, Field(description="An action must echo this.")]
    rules_digest: str
    void_reason: Annotated[str | None, Field(description="Shown only to staff.")]
    balance: Money
    allowance: Annotated[AllowanceView | None, Field(description="Null except on their turn.")]
    fairness: FairnessView
    outcome: Annotated[OutcomeView | None, Field(description="Null while the round is open.")]


class RoundSummary(_RoundHeading):
    external_id: Annotated[str | None, Field(description="The player's; null for a guest.")]
    wallet: Annotated[str | None, Field(description="Null if Pitledger holds the money.")]
    real_money: Annotated[bool, Field(description="False for a guest or a test account.")]
    seat: int
    staked: Money
    paid: Money
    outcome_text: Annotated[
        str | None, Field(description="The round's `outcome` in one line; null while it is open.")
    ]


class EventView(TypedDict):
    version: int
    at: Time
    type: str
    data: dict[str, Any]


def round_view(
    round_: Round,
    account: Account,
    now_ms: int | None = None,
    *,
    for_staff: bool = False,
    circumstances: Circumstances = ORDINARY,
) -> RoundView:
    """Shows the round as of its last move by default, so that a retry gets the same answer."""
    opening, ending = round_.opening, round_.ending
    layout = Layout(round_.events())
    explained = round_.explanation() if for_staff else None
    taken = next((taken for taken in round_.seats() if taken.player == account.id), None)
    seat = taken.seat if taken else _NO_SEAT
    turn, at_ms = layout.turn, now_ms or round_.played_at_ms
    allowance = allowance_view(turn, account, at_ms) if turn and turn.seat == seat else None
    spare = allowance["amount"] if allowance else 0
    outcome = outcome_of(round_, layout, seat or None, account.currency, circumstances)
    return {
        "id": round_.id,
        "game": opening.game,
        "player": account.id,
        "currency": opening.currency,
        "status": round_.status,
        "table": opening.table,
        "seat": seat or None,
        "step": round_.step,
        **felt_view(layout, opening.family, spare, seat),
        "void_reason": explained.grounds.reason if explained else None,
        "balance": account.shown_balance,
        "allowance": allowance,
        "finished_by_house": seat in layout.house_chose_for,
        "opened_at": rfc3339(round_.history[0].at_ms),
        "played_at": rfc3339(round_.played_at_ms),
        "rules_digest": opening.rules,
        "outcome": outcome_view(outcome),
        "fairness": {
            "commitment": opening.seed.commitment,
            "client_seed": opening.client_seed,
            "server_seed": ending.server_seed if ending else None,
            "next_commitment": account.seed.commitment,
            "provably_fair": bool(taken and taken.echoed),
        },
    }


def round_summary(row: dict[str, Any]) -> RoundSummary:
    opened_at, played_at = rfc3339(row["opened_at_ms"]), rfc3339(row["played_at_ms"])
    told = {"outcome_text": row["void_text"] or row["play_text"], "real_money": row["real"]}
    return view_of(
        RoundSummary,
        row | told,
        wallet=row["wallet"] or None,
        external_id=None,
        opened_at=opened_at,
        played_at=played_at,
    )


def event_view(recorded: Recorded, viewer: str | None) -> EventView:
    return {
        "version": recorded.version,
        "at": rfc3339(recorded.at_ms),
        "type": recorded.event.topic,
        "data": event_data(recorded.event, viewer),
    }


def event_data(event: Event, viewer: str | None) -> dict[str, Any]:
    """A `viewer` who is a player is not told who else sat at the round, or why it was voided."""
    data = {
        name: asdict(value) if isinstance(value, Struct) else value
        for name, value in asdict(event).items()
    }
    if isinstance(event, SeatTaken) and viewer not in (None, event.player):
        data["player"] = None
    elif isinstance(event, VoidExplained) and viewer is not None:
        data["grounds"] = None
    return data
