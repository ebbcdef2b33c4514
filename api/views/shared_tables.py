"""Shared tables. Players see one another's seats and bets, but not who sits there."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none
from api.views.rounds import RoundView, round_view
from domain.accounts.account import Account
from domain.rounds.round import Round
from domain.tables.absence import circumstances_at
from domain.tables.table import Table, TableKind, TableStatus


class SeatView(TypedDict):
    seat: int
    player: Annotated[str | None, Field(description="Shown to that player, and to staff.")]
    bet: Money | None
    ready: Annotated[bool, Field(description="Has pressed Deal.")]
    last_bet: Annotated[int | None, Field(description="What `repeat` would bet.")]
    sat_out: Annotated[str | None, Field(description="Why your bet was refused at the deal.")]
    kept_until: Annotated[Time | None, Field(description="Without a bet, it is given up then.")]


class TableSummary(TypedDict):
    id: str
    version: Annotated[int, Field(description="Rises with every change.")]
    game: str
    kind: TableKind
    currency: str
    status: TableStatus
    commitment: Annotated[str, Field(description="For the round being bet on or played.")]
    deadline: Annotated[Time | None, Field(description="The end of betting, or of the turn.")]
    deals_at: Annotated[
        Time | None, Field(description="When the clock deals. A late bet puts it past `deadline`.")
    ]
    free_seats: int
    seat: Annotated[int | None, Field(description="The caller's own.")]
    seats: list[SeatView]


class TableView(TableSummary):
    round: Annotated[RoundView | None, Field(description="Being played, or else the last.")]


class Invitation(TypedDict):
    invite_code: Annotated[str | None, Field(description="A group's, shown only to its host.")]


class NewTable(TableView, Invitation):
    pass


def table_summary(table: Table, viewer: str | None) -> TableSummary:
    """`viewer` is the player who asks, or None for staff."""
    opening, idle_deadlines = table.opening, table.idle_deadlines()
    return {
        "id": table.id,
        "version": table.changes,
        "game": opening.game,
        "kind": opening.kind,
        "currency": opening.currency,
        "status": table.status,
        "commitment": table.seed.commitment,
        "deadline": rfc3339_or_none(table.deadline_ms),
        "deals_at": rfc3339_or_none(table.deals_at_ms()),
        "free_seats": opening.seats - len(table.seats),
        "seat": table.seat_of(viewer),
        "seats": [
            {
                "seat": number,
                "player": seat.player if viewer in (None, seat.player) else None,
                "bet": seat.bet.amount if seat.bet else None,
                "ready": seat.ready,
                "last_bet": seat.last_amount,
                "sat_out": seat.sat_out if viewer in (None, seat.player) else None,
                "kept_until": rfc3339_or_none(idle_deadlines.get(number)),
            }
            for number, seat in sorted(table.seats.items())
        ],
    }


def table_view(
    table: Table,
    viewer: str | None,
    round_: Round | None,
    account: Account | None,
    now_ms: int | None = None,
) -> TableView:
    """The round is shown from the seat of `account`."""
    shown = None
    if round_ and account:
        shown = round_view(round_, account, now_ms, circumstances=circumstances_at(table, round_))
    return {**table_summary(table, viewer), "round": shown}
