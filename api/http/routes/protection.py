from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.inputs import Body, Id, Paging, Reason
from api.http.routes.corrections import GroundsBody
from api.http.routing import ADMIN, PLAYER, PROTECTORS, STAFF_OR_PLAYER, Routes
from api.views.common import Listing
from api.views.players import PlayerView, player_view
from api.views.protection import (
    ExclusionView,
    LimitView,
    StopView,
    VisitView,
    exclusion_view,
    limit_view,
    limit_views,
    stop_views,
    visit_view,
)
from domain.accounts.account import Account
from domain.events import BrokenStream
from domain.money import LARGEST_BALANCE
from domain.protection.events import Party
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import LONGEST_EXCLUSION_DAYS, Kind, Period, Safeguards
from domain.refusals import BadInput, Forbidden
from infra.commands import protection
from infra.commands.players import visible_account
from infra.runner.callers import Caller
from infra.runner.work import Work

route = Routes("Player protection")


class WishBody(Body):
    requested_by: Party | None = Field(
        None, description="By default the caller. Staff say `player` to pass on the player's wish."
    )
    reason: Reason | None = None

    def party(self, caller: Caller) -> Party:
        if caller.player and self.requested_by == "operator":
            raise Forbidden("a player cannot speak for the operator")
        return self.requested_by or ("player" if caller.player else "operator")


class LimitBody(WishBody):
    kind: Kind
    period: Period
    amount: int | None = Field(
        ge=0, le=LARGEST_BALANCE, description="In minor units. Null removes the limit."
    )


class ExclusionBody(WishBody):
    days: int | None = Field(None, ge=1, le=LONGEST_EXCLUSION_DAYS)
    indefinite: bool = False


class StopSearch(Paging):
    player: Id | None = Field(None, description="Adds this player's own stop, if there is one.")


@route("PUT", "/v1/players/{player_id}/limits", who=PROTECTORS + PLAYER, returns=LimitView)
async def set_limit(ask: Ask, player_id: str, body: LimitBody) -> Response:
    """Sets the player's limit, or the operator's for them. A looser one waits 24 hours."""
    request = LimitRequest(
        body.kind, body.period, body.amount, body.party(ask.call.caller), body.reason
    )
    outcome = await protection.set_limit(ask.pit, ask.call, player_id, request)
    account, safeguards = outcome.state_of(Account, player_id), await _safeguards(ask)
    return answer(limit_view(account, body.kind, body.period, safeguards, ask.pit.clock()))


@route("GET", "/v1/players/{player_id}/limits", who=STAFF_OR_PLAYER, returns=Listing[LimitView])
async def list_limits(ask: Ask, player_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The limits in force, how much of each is used, and the changes that are waiting."""
    return answer(query.slice(limit_views(*await _read(ask, player_id))))


@route(
    "POST",
    "/v1/players/{player_id}/exclusions",
    who=PROTECTORS + PLAYER,
    returns=ExclusionView,
    status=201,
    idempotency_key="optional",
    refusals=["excluded"],
)
async def exclude_player(ask: Ask, player_id: str, body: ExclusionBody) -> Response:
    """Stops deposits and new rounds at once. It can be lengthened, and never shortened."""
    if body.indefinite == (body.days is not None):
        raise BadInput("days", "give either this or `indefinite: true`")
    request = ExclusionRequest(body.days, body.party(ask.call.caller), body.reason)
    outcome = await protection.exclude(ask.pit, ask.call, player_id, request)
    restraints = outcome.state_of(Account, player_id).restraints
    if (exclusion := restraints.exclusion) is None:
        raise BrokenStream(f"account {player_id} did not take its exclusion")
    withdrawable = bool(restraints.withdrawable_at(ask.pit.clock()))
    return answer(exclusion_view(player_id, exclusion, withdrawable=withdrawable), 201, outcome)


@route(
    "GET", "/v1/players/{player_id}/exclusions", who=STAFF_OR_PLAYER, returns=Listing[ExclusionView]
)
async def list_exclusions(ask: Ask, player_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The exclusion in force, if there is one."""
    account, _, now_ms = await _read(ask, player_id)
    exclusion = account.restraints.exclusion_at(now_ms)
    withdrawable = bool(account.restraints.withdrawable_at(now_ms))
    found = [exclusion_view(player_id, exclusion, withdrawable=withdrawable)] if exclusion else []
    return answer(query.slice(found))


@route(
    "POST",
    "/v1/players/{player_id}/exclusions/end",
    who=ADMIN,
    returns=PlayerView,
    idempotency_key="optional",
    refusals=["excluded", "not-excluded"],
    may_wait=True,
)
async def end_exclusion(ask: Ask, player_id: str, body: GroundsBody) -> Response:
    """Ends an indefinite exclusion that has run its minimum term."""
    outcome = await protection.end_exclusion(ask.pit, ask.call, player_id, body.grounds())
    return answer(player_view(outcome.state_of(Account, player_id)), 200, outcome)


@route(
    "POST",
    "/v1/players/{player_id}/exclusions/withdraw",
    who=ADMIN,
    returns=PlayerView,
    idempotency_key="required",
    refusals=["excluded", "not-excluded"],
    may_wait=True,
)
async def withdraw_exclusion(ask: Ask, player_id: str, body: GroundsBody) -> Response:
    """Takes back an exclusion that staff put on the wrong customer. Any beneath it holds again.

    One that the player asked for, or that was imported, can never be withdrawn.
    """
    outcome = await protection.withdraw_exclusion(ask.pit, ask.call, player_id, body.grounds())
    return answer(player_view(outcome.state_of(Account, player_id)), 200, outcome)


@route("GET", "/v1/stops", who=STAFF_OR_PLAYER, returns=Listing[StopView])
async def list_stops(ask: Ask, query: Annotated[StopSearch, Query()]) -> Response:
    """What is stopping play now: the switch for all play, those of games, and one player's.

    A player is told only of their own stop, and is given no reasons.
    """
    house = await ask.pit.read(ask.call, Work.house)
    caller = ask.call.caller
    return answer(query.slice(stop_views(house, caller.player or query.player, caller.role)))


@route("GET", "/v1/players/{player_id}/visit", who=STAFF_OR_PLAYER, returns=VisitView)
async def get_visit(ask: Ask, player_id: str) -> Response:
    """Session time and net position, and when a reality check or the next round is due."""
    return answer(visit_view(*await _read(ask, player_id)))


@route("POST", "/v1/players/{player_id}/reality-check", who=PLAYER, returns=VisitView)
async def acknowledge_reality_check(ask: Ask, player_id: str) -> Response:
    """The player has seen their time and net position. Before a check is due, it does nothing."""
    outcome = await protection.acknowledge_reality_check(ask.pit, ask.call, player_id)
    account = outcome.state_of(Account, player_id)
    return answer(visit_view(account, await _safeguards(ask), ask.pit.clock()))


async def _safeguards(ask: Ask) -> Safeguards:
    return (await ask.pit.read_unconfirmed(Work.house)).policy.protection


async def _read(ask: Ask, player_id: str) -> tuple[Account, Safeguards, int]:
    async def look(work: Work) -> tuple[Account, Safeguards, int]:
        account = await visible_account(work, ask.call.caller, player_id)
        return account, (await work.house()).policy.protection, work.now_ms

    return await ask.pit.read(ask.call, look)
