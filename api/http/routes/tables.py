from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Annotated

import msgspec
from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, EventStream, answer
from api.http.filters import check_currency, check_game
from api.http.inputs import Amount, Body, ClientSeed, Commitment, Label, Paging
from api.http.routes.rounds import BET_REFUSALS
from api.http.routing import PLAYER, STAFF_OR_PLAYER, Routes
from api.http.table_watch import TableWatch
from api.views.common import Listing
from api.views.shared_tables import (
    Invitation,
    NewTable,
    TableSummary,
    TableView,
    table_summary,
    table_view,
)
from domain.accounts.account import Account
from domain.refusals import NotNow, Refusal
from domain.rounds.round import Round
from domain.tables.table import Table, TableKind
from infra.commands import tables
from infra.runner.callers import Caller
from infra.runner.work import Outcome, Work
from projections.models.open_tables import table_in
from projections.reading.queries import equal, within
from projections.storage.schema import shared_tables

route = Routes("Shared tables")
seat_command = partial(route, "POST", who=PLAYER, returns=TableView, idempotency_key="required")

# Short, so that a client can tell a dead connection well within one turn.
HEARTBEAT_SECONDS = 5

_JOINING = ["seated-elsewhere", "table-closed", "table-full", "wrong-currency", "game-disabled"]
_BETTING = ["not-seated", *BET_REFUSALS]


class NewTableBody(Body):
    game: Label = Field(
        default="blackjack-four-deck", description="One whose `shared_tables` is true."
    )
    kind: TableKind = "public"


class InvitationBody(Body):
    invite_code: Label


class RepeatBody(Body):
    client_seed: ClientSeed
    commitment: Commitment | None = None


class TableBetBody(RepeatBody):
    amount: Amount


class TableSearch(Paging):
    game: Label | None = None
    currency: Label | None = None
    min_free_seats: int | None = Field(None, ge=0, le=5)


@route(
    "POST",
    "/v1/tables",
    who=PLAYER,
    returns=NewTable,
    status=201,
    idempotency_key="optional",
    refusals=["seated-elsewhere", "game-disabled"],
)
async def open_table(ask: Ask, body: NewTableBody | None = None) -> Response:
    """Opens a table in the player's currency, and seats them. It closes once it is empty."""
    body = body or NewTableBody()
    outcome, invite_code = await tables.open_table(ask.pit, ask.call, body.game, body.kind)
    return answer({**_view(ask, outcome), "invite_code": invite_code}, 201, outcome)


@route("GET", "/v1/tables", who=STAFF_OR_PLAYER, returns=Listing[TableSummary])
async def search_tables(ask: Ask, query: Annotated[TableSearch, Query()]) -> Response:
    """Open tables, newest first. A player finds the public ones in their own currency."""
    await check_game(ask, query.game)
    await check_currency(ask, query.currency)
    conditions = [
        *equal(shared_tables, game=query.game, currency=query.currency),
        *within(shared_tables.c.free_seats, query.min_free_seats, None),
    ]
    if player := ask.call.caller.player:
        account = await ask.pit.read_unconfirmed(lambda work: work.get(Account, player))
        conditions += equal(shared_tables, kind="public", currency=account.currency.code)
    found = await query.search(
        ask, shared_tables, conditions, lambda row: table_summary(table_in(row), player)
    )
    return answer(found)


@route("POST", "/v1/tables/join", who=PLAYER, returns=TableView, refusals=_JOINING)
async def join_group_table(ask: Ask, body: InvitationBody) -> Response:
    """Takes a seat at the group table that the invite code is for."""
    return _answer(ask, await tables.join_group(ask.pit, ask.call, body.invite_code))


@route("GET", "/v1/tables/{table_id}", who=STAFF_OR_PLAYER, returns=TableView)
async def get_table(ask: Ask, table_id: str) -> Response:
    """The table as it stands. A group or private table is hidden from other players."""
    return answer(await ask.pit.read(ask.call, lambda work: _look(work, ask.call.caller, table_id)))


@route("GET", "/v1/tables/{table_id}/invitation", who=PLAYER, returns=Invitation)
async def get_invitation(ask: Ask, table_id: str) -> Response:
    """Gives a group table's invite code again, to the player who opened it and sits there."""
    return answer({"invite_code": await tables.find_invite_code(ask.pit, ask.call, table_id)})


@route("POST", "/v1/tables/{table_id}/join", who=PLAYER, returns=TableView, refusals=_JOINING)
async def join_public_table(ask: Ask, table_id: str) -> Response:
    """Takes the first free seat. Joining again changes nothing."""
    return _answer(ask, await tables.join(ask.pit, ask.call, table_id))


@seat_command("/v1/tables/{table_id}/leave", idempotency_key="optional", refusals=["not-seated"])
async def leave_table(ask: Ask, table_id: str) -> Response:
    """Gives up the seat. The house plays out a hand that was dealt, and pays it as usual."""
    return _answer(ask, await tables.leave(ask.pit, ask.call, table_id))


@seat_command("/v1/tables/{table_id}/bet", refusals=_BETTING)
async def bet_at_table(ask: Ask, table_id: str, body: TableBetBody) -> Response:
    """Places or changes the seat's bet. The money is taken when the cards are dealt.

    An operator's wallet is debited now, and gets the money back if the bet is not dealt.
    """
    return await _offer(ask, table_id, body.amount, body.client_seed, body.commitment)


@seat_command("/v1/tables/{table_id}/repeat", refusals=[*_BETTING, "no-bet"])
async def repeat_last_bet(ask: Ask, table_id: str, body: RepeatBody) -> Response:
    """Bets what the seat bet in the last round that it was dealt, under a new client seed."""
    return await _offer(ask, table_id, None, body.client_seed, body.commitment)


@seat_command("/v1/tables/{table_id}/clear", refusals=["not-seated", "round-open"])
async def clear_bet(ask: Ask, table_id: str) -> Response:
    """Takes the seat's bet back."""
    return _answer(ask, await tables.clear_bet(ask.pit, ask.call, table_id))


@seat_command("/v1/tables/{table_id}/deal", refusals=["not-seated", "round-open", "no-bet"])
async def press_deal(ask: Ask, table_id: str) -> Response:
    """Says that the seat is ready. Hands are then played through the round's own actions."""
    return _answer(ask, await tables.press_deal(ask.pit, ask.call, table_id))


@route(
    "GET",
    "/v1/tables/{table_id}/stream",
    who=STAFF_OR_PLAYER,
    returns=TableView,
    refusals=["not-seated"],
    streams=True,
)
async def watch_table(ask: Ask, table_id: str) -> Response:
    """Server-sent events named `table`: the whole table at once, and again when it has changed.

    The stream ends with the seat, the session or the table. Opening it again misses nothing.
    """
    caller, watch = ask.call.caller, ask.app.state.table_watch
    first = await ask.pit.read(ask.call, lambda work: _look(work, caller, table_id))
    if caller.player and first["seat"] is None:
        raise NotNow("not-seated", "only the table's own players may watch it")
    watch.streams.enter(caller.id)
    return EventStream(_changes(ask, watch, first), on_end=lambda: watch.streams.leave(caller.id))


async def _changes(ask: Ask, watch: TableWatch, view: TableView) -> AsyncIterator[bytes]:
    caller, table_id, sent = ask.call.caller, view["id"], None
    with suppress(Refusal):
        while not watch.closed:
            # A void of the last round, or a deposit, changes the view but not the table's version.
            if view == sent:
                yield b": still here\n\n"
            else:
                sent, data = view, msgspec.json.encode(view)
                yield b"event: table\nid: %d\ndata: %b\n\n" % (view["version"], data)
            if view["status"] == "closed" or (caller.player and view["seat"] is None):
                return
            await watch.changed(table_id, view["version"], HEARTBEAT_SECONDS)
            view = await ask.pit.read_passively(caller, lambda work: _look(work, caller, table_id))


async def _look(work: Work, caller: Caller, table_id: str) -> TableView:
    table = await tables.visible_table(work, caller, table_id)
    if table.round is None:
        return table_view(table, caller.player, None, None)
    round_ = await work.get(Round, table.round)
    account = await work.get(Account, caller.player or round_.seats()[0].player)
    return table_view(table, caller.player, round_, account, work.now_ms)


def _view(ask: Ask, outcome: Outcome) -> TableView:
    table, player = outcome.state_of(Table), ask.call.caller.player
    ask.note(table_id=table.id, round_id=table.round)
    round_ = outcome.state_of(Round, table.round) if table.round else None
    return table_view(table, player, round_, outcome.state_of(Account, player))


async def _offer(
    ask: Ask, table_id: str, amount: int | None, client_seed: str, commitment: str | None
) -> Response:
    offering = tables.offer_bet(ask.pit, ask.call, table_id, amount, client_seed, commitment)
    return _answer(
        ask, await ask.noting_refusal(offering, ask.call.caller.as_player(), "bet", amount)
    )


def _answer(ask: Ask, outcome: Outcome) -> Response:
    return answer(_view(ask, outcome), 200, outcome)
