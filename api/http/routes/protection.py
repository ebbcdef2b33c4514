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
    TermsView,
    VisitView,
    exclusion_view_at,
    limit_view,
    limit_views,
    stop_views,
    terms_view,
    visit_view,
)
from domain.accounts.account import Account
from domain.events import BrokenStream
from domain.money import LARGEST_BALANCE
from domain.protection.events import Party
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import (
    LONGEST_CHECK_MINUTES,
    LONGEST_EXCLUSION_DAYS,
    Kind,
    Period,
    Safeguards,
)
from domain.refusals import BadInput, Forbidden
from infra.commands import protection
from infra.commands.players import visible_account
from infra.commands.protection import PLAYERS_VOICES
from infra.runner.callers import Caller
from infra.runner.work import Outcome, Work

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


class ConfirmationBody(Body):
    kind: Kind
    period: Period
    amount: int | None = Field(ge=0, le=LARGEST_BALANCE, description="The amount that is waiting.")


class EndingBody(GroundsBody):
    requested_by: Party | None = Field(
        None, description="`player` passes on a self-excluded player's request to return."
    )


class RealityCheckBody(Body):
    minutes: int | None = Field(
        ge=1, le=LONGEST_CHECK_MINUTES, description="Null goes back to the house's interval."
    )


class StopSearch(Paging):
    player: Id | None = Field(None, description="Adds this player's own stop, if there is one.")


@route("GET", "/v1/protection-terms", who=STAFF_OR_PLAYER, returns=TermsView)
async def get_protection_terms(ask: Ask) -> Response:
    """What the jurisdiction leaves to the player's own word, for requests made from now on."""
    return answer(terms_view((await ask.pit.read(ask.call, Work.house)).terms))


@route("PUT", "/v1/players/{player_id}/limits", who=PROTECTORS + PLAYER, returns=LimitView)
async def set_limit(ask: Ask, player_id: str, body: LimitBody) -> Response:
    """Sets the player's limit, or the operator's for them. A looser one waits 24 hours.

    If it needs confirmation, the same request after that wait confirms it, when it comes from the
    player or from the site's key.
    """
    request = LimitRequest(
        body.kind, body.period, body.amount, body.party(ask.call.caller), body.reason
    )
    outcome = await protection.set_limit(ask.pit, ask.call, player_id, request)
    return answer(await _limit_after(ask, outcome, player_id, request))


@route(
    "POST",
    "/v1/players/{player_id}/limits/confirm",
    who=PLAYERS_VOICES,
    returns=LimitView,
    refusals=["too-soon", "nothing-to-confirm"],
)
async def confirm_limit(ask: Ask, player_id: str, body: ConfirmationBody) -> Response:
    """The player still wants the looser limit that has had its 24 hours. It applies at once."""
    request = LimitRequest(body.kind, body.period, body.amount, "player")
    outcome = await protection.confirm_limit(ask.pit, ask.call, player_id, request)
    return answer(await _limit_after(ask, outcome, player_id, request))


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
    """Stops deposits and new rounds at once. It can be lengthened, and never shortened.

    In Great Britain, a player's own of six months or more lasts until they ask to return.
    """
    if body.indefinite == (body.days is not None):
        raise BadInput("days", "give either this or `indefinite: true`")
    request = ExclusionRequest(body.days, body.party(ask.call.caller), body.reason)
    outcome = await protection.exclude(ask.pit, ask.call, player_id, request)
    return answer(_exclusion_after(ask, outcome, player_id), 201, outcome)


@route(
    "POST",
    "/v1/players/{player_id}/exclusions/return",
    who=PLAYERS_VOICES,
    returns=ExclusionView,
    idempotency_key="optional",
    refusals=["excluded", "not-excluded"],
)
async def ask_to_return(ask: Ask, player_id: str) -> Response:
    """The player asks to return from a self-exclusion whose term is over. It ends a day later."""
    outcome = await protection.ask_to_return(ask.pit, ask.call, player_id)
    return answer(_exclusion_after(ask, outcome, player_id), 200, outcome)


@route(
    "GET", "/v1/players/{player_id}/exclusions", who=STAFF_OR_PLAYER, returns=Listing[ExclusionView]
)
async def list_exclusions(ask: Ask, player_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The exclusion in force, if there is one."""
    account, _, now_ms = await _read(ask, player_id)
    exclusion = account.restraints.exclusion_at(now_ms)
    found = (
        [exclusion_view_at(player_id, exclusion, account.restraints, now_ms)] if exclusion else []
    )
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
async def end_exclusion(ask: Ask, player_id: str, body: EndingBody) -> Response:
    """Ends an indefinite exclusion that has run its minimum term.

    For a self-exclusion it can only pass on the player's request, which starts the day's wait.
    """
    outcome = await protection.end_exclusion(
        ask.pit, ask.call, player_id, body.grounds(), player_asked=body.requested_by == "player"
    )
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
    account, _, now_ms = await _read(ask, player_id)
    return answer(await _visit(ask, account, now_ms))


@route("POST", "/v1/players/{player_id}/reality-check", who=PLAYER, returns=VisitView)
async def acknowledge_reality_check(ask: Ask, player_id: str) -> Response:
    """The player has seen their time and net position. Before a check is due, it does nothing."""
    outcome = await protection.acknowledge_reality_check(ask.pit, ask.call, player_id)
    return answer(await _visit(ask, outcome.state_of(Account, player_id), ask.pit.clock()))


@route(
    "PUT",
    "/v1/players/{player_id}/reality-check",
    who=PLAYERS_VOICES,
    returns=VisitView,
    refusals=["not-offered", "reality-check-due"],
)
async def choose_reality_check(ask: Ask, player_id: str, body: RealityCheckBody) -> Response:
    """The player chooses the time between their reality checks, counted from the last one."""
    outcome = await protection.choose_reality_check(ask.pit, ask.call, player_id, body.minutes)
    return answer(await _visit(ask, outcome.state_of(Account, player_id), ask.pit.clock()))


async def _visit(ask: Ask, account: Account, now_ms: int) -> VisitView:
    house = await ask.pit.read_unconfirmed(Work.house)
    return visit_view(account, house.policy.protection, now_ms, house.terms)


async def _limit_after(ask: Ask, outcome: Outcome, player_id: str, wish: LimitRequest) -> LimitView:
    safeguards = (await ask.pit.read_unconfirmed(Work.house)).policy.protection
    account = outcome.state_of(Account, player_id)
    return limit_view(account, wish.kind, wish.period, safeguards, ask.pit.clock())


def _exclusion_after(ask: Ask, outcome: Outcome, player_id: str) -> ExclusionView:
    restraints = outcome.state_of(Account, player_id).restraints
    if (exclusion := restraints.exclusion) is None:
        raise BrokenStream(f"account {player_id} did not take its exclusion")
    return exclusion_view_at(player_id, exclusion, restraints, ask.pit.clock())


async def _read(ask: Ask, player_id: str) -> tuple[Account, Safeguards, int]:
    async def look(work: Work) -> tuple[Account, Safeguards, int]:
        account = await visible_account(work, ask.call.caller, player_id)
        return account, (await work.house()).policy.protection, work.now_ms

    return await ask.pit.read(ask.call, look)
