from functools import partial
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import and_, func, or_

from api.http.ask import Ask, answer
from api.http.external_ids import add_external_ids
from api.http.filters import check_currency, check_wallet
from api.http.inputs import Body, Label, Paging, Period, Reference, WalletFilter
from api.http.routing import MANAGERS, PLAYER, STAFF, STAFF_OR_PLAYER, Routes
from api.views.common import Listing
from api.views.players import (
    ListedPlayer,
    NewGuest,
    NewSession,
    PlayerView,
    SessionView,
    player_from_row,
    player_view,
    restrained_player,
    session_view,
)
from api.views.timeline import MomentView, moment_view
from domain.accounts.account import Account, Mode
from domain.accounts.session import Session
from domain.accounts.standing import Status
from domain.refusals import BadInput, Unauthenticated
from infra.commands import players
from infra.commands.wallet_balance import with_present_balance
from infra.config.proxies import read_address
from infra.runner.work import Work
from infra.system.ids import is_id
from projections.reading import timeline
from projections.reading.narrowing import near_names
from projections.reading.queries import equal
from projections.reading.wallet_filter import in_wallet, stored_wallet
from projections.storage import schema
from projections.storage.case_folding import case_folded

route = Routes("Players")

_WITH_STATUS = {
    "active": {"frozen": False, "closed": False},
    "frozen": {"frozen": True},
    "closed": {"closed": True},
}


class NewPlayerBody(Body):
    external_id: Reference = Field(description="Your own opaque id: no `@`, no spaces.")
    currency: Label = Field(description="An ISO 4217 code.", examples=["EUR"])
    test: bool = Field(False, description="Marks a test account, for good.")
    wallet: Label | None = Field(
        None, description="The wallet that keeps the money. `external_id` is its `account_id`."
    )
    person: Reference | None = Field(
        None, description="Your own opaque id for the human, which ties their accounts together."
    )


class NewSessionBody(Body):
    channel: Label | None = Field(None, examples=["mobile"])
    address: Label | None = Field(
        None,
        description="The player's IP address; else the caller's is kept. It can be erased.",
        examples=["192.0.2.7"],
    )


class PlayerSearch(Paging):
    external_id: Reference | None = None
    text: Reference | None = Field(
        None, alias="search", description="An id, or part of an `external_id`."
    )
    mode: Mode | None = None
    currency: Label | None = None
    wallet: WalletFilter = None
    person: Reference | None = None
    status: Status | None = None
    restraints: bool = Field(False, description="Adds `stopped` and `excluded` to each player.")


class TimelineQuery(Period):
    topic: timeline.Topic | None = None


@route(
    "POST",
    "/v1/players",
    who=MANAGERS,
    returns=PlayerView,
    status=201,
    idempotency_key="optional",
    refusals=["player-exists", "too-many-accounts"],
    repeat="This `external_id` was registered before.",
)
async def register_player(ask: Ask, body: NewPlayerBody) -> Response:
    """Opens an account for someone whom your own site has signed in and identified."""
    outcome = await players.register(
        ask.pit,
        ask.call,
        body.external_id,
        body.currency,
        test=body.test,
        wallet=body.wallet,
        person=body.person,
    )
    account = outcome.state_of(Account)
    ask.note(player_id=account.id)
    return answer(
        await _as_it_stands(ask, account), 201 if outcome.created(Account) else 200, outcome
    )


@route("GET", "/v1/players", who=STAFF, returns=Listing[ListedPlayer])
async def search_players(ask: Ask, query: Annotated[PlayerSearch, Query()]) -> Response:
    """Players with their balances, newest first."""
    await check_currency(ask, query.currency)
    table = schema.players
    wanted = equal(table, external_id=query.external_id, mode=query.mode, currency=query.currency)
    await check_wallet(ask, query.wallet)
    wanted.append(in_wallet(table, stored_wallet(query.wallet)))
    wanted += equal(table, person=query.person, **_WITH_STATUS.get(query.status or "", {}))
    if text := query.text:
        # Rows from an earlier release have no case-folded id until they have been rebuilt.
        reference = func.coalesce(table.c.external_id_folded, func.lower(table.c.external_id))
        in_reference = reference.contains(folded := case_folded(text), autoescape=True)
        in_reference = and_(in_reference, *await near_names(ask.services.queries, folded))
        wanted.append(or_(table.c.id == text, in_reference) if is_id(text) else in_reference)
    if not query.restraints:
        return answer(await query.search(ask, table, wanted, player_from_row))
    house = await ask.pit.read(ask.call, Work.house)
    view = partial(restrained_player, house=house, now_ms=ask.pit.clock())
    return answer(await query.search(ask, table, wanted, view))


@route("GET", "/v1/players/{player_id}", who=STAFF_OR_PLAYER, returns=PlayerView)
async def get_player(ask: Ask, player_id: str) -> Response:
    """The balance, the commitment for the next bet, and the open round if there is one."""
    account = await ask.pit.read(
        ask.call, lambda work: players.visible_account(work, ask.call.caller, player_id)
    )
    return answer(await _as_it_stands(ask, account))


async def _as_it_stands(ask: Ask, account: Account) -> PlayerView:
    account, is_current = await with_present_balance(ask.pit, ask.call.caller, account)
    return player_view(account, is_current=is_current)


@route("GET", "/v1/players/{player_id}/timeline", who=STAFF, returns=Listing[MomentView])
async def get_timeline(
    ask: Ask, player_id: str, query: Annotated[TimelineQuery, Query()]
) -> Response:
    """All that happened on the account, newest first, with staff's reasons."""
    await ask.pit.read(ask.call, lambda work: work.get(Account, player_id))
    wanted = timeline.conditions(player_id, query.topic)
    wanted += await query.in_period(ask, schema.audit, "at_ms")
    page = await query.search(ask, schema.audit, wanted, lambda row: row)
    moments = await timeline.timeline_entries(ask.services.queries, player_id, page["items"])
    items = [moment_view(moment) for moment in moments]
    inner = [part for item in items for part in (item["round"], item["significant"]) if part]
    await add_external_ids(ask, [*items, *inner])
    return answer({"items": items, "next": page["next"]})


@route(
    "POST",
    "/v1/players/{player_id}/sessions",
    who=MANAGERS,
    returns=NewSession,
    status=201,
    refusals=["account-closed"],
)
async def open_session(ask: Ask, player_id: str, body: NewSessionBody | None = None) -> Response:
    """Issues the token with which a player plays."""
    channel, address = body.channel if body else None, ask.address
    if body and body.address is not None:
        if (given := read_address(body.address)) is None:
            raise BadInput("address", "must be an IPv4 or IPv6 address")
        address = str(given)
    session, token = await players.open_session(
        ask.pit, ask.call, player_id, channel, address=address
    )
    return answer({**session_view(session), "token": token}, 201)


@route(
    "DELETE",
    "/v1/players/{player_id}/sessions/{session_id}",
    who=MANAGERS + PLAYER,
    returns=SessionView,
)
async def end_session(ask: Ask, player_id: str, session_id: str) -> Response:
    """Signs out. An open round stays open for the next session."""
    return answer(session_view(await players.end_session(ask.pit, ask.call, player_id, session_id)))


@route("POST", "/v1/guests", who=(*MANAGERS, "visitor"), returns=NewGuest, status=201)
async def admit_guest(ask: Ask) -> Response:
    """Opens a play-money account. It needs a key unless the `guests` setting opens it to all."""
    if ask.call.caller.role == "visitor":
        if not ask.pit.settings.guests:
            raise Unauthenticated("unauthenticated", "guests are admitted only with a staff key")
        ask.app.state.guest_limit.admit_one(ask.pit.clock())
    outcome, token = await players.admit_guest(ask.pit, ask.call, address=ask.address)
    account = outcome.state_of(Account)
    ask.note(player_id=account.id)
    guest = {
        "player": player_view(account),
        "token": token,
        "session": outcome.state_of(Session).id,
    }
    return answer(guest, 201)
