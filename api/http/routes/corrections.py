import asyncio
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.circumstances import circumstances_of
from api.http.filters import check_game
from api.http.inputs import Amount, Body, Id, Label, Paging, Reason, Reference
from api.http.routing import ADMIN, OVERSEERS, Routes
from api.views.common import Listing
from api.views.house import SwitchView, switch_view
from api.views.players import AdjustmentView, PlayerView, player_view
from api.views.protection import SwitchChange
from api.views.rounds import RoundView, round_view
from api.views.voids import VoidPreview, void_preview
from domain.accounts.account import Account
from domain.house.house import SwitchScope, SwitchSet
from domain.money import LARGEST_AMOUNT
from domain.rounds.corrections import check_not_voided
from domain.rounds.round import Round
from domain.text import Grounds
from infra.commands import corrections, house
from infra.commands.rounds import visible_round
from infra.commands.wallet_balance import with_present_balance
from infra.runner.work import Work
from infra.system.ids import is_id

route = Routes("Corrections and switches")
correction = partial(route, "POST", who=ADMIN, idempotency_key="required", may_wait=True)


class GroundsBody(Body):
    reason: Reason
    approval_reference: Reference | None = Field(None, description="Your ticket or sign-off.")

    def grounds(self) -> Grounds:
        return Grounds(self.reason, self.approval_reference)


class AdjustmentBody(GroundsBody):
    amount: int = Field(
        ge=-LARGEST_AMOUNT, le=LARGEST_AMOUNT, description="Below zero takes money."
    )
    corrects: Id | None = Field(None, description="The player's round or payment that it is for.")


class DebtBody(GroundsBody):
    how: Literal["collect", "write-off"]
    amount: Amount


class SwitchBody(Body):
    scope: SwitchScope
    target: Label | None = Field(None, description="The game's or player's id; none for `all`.")
    enabled: bool
    reason: Reason


class SwitchSearch(Paging):
    target: Label | None = Field(None, description="Only this game's or player's own switch.")


@route(
    "GET", "/v1/rounds/{round_id}/void", who=ADMIN, returns=VoidPreview, refusals=["round-voided"]
)
async def preview_void(ask: Ask, round_id: str) -> Response:
    """What voiding the round would do to each player as their balances stand. It moves nothing."""

    async def look(work: Work) -> tuple[Round, dict[int, Account]]:
        round_ = await visible_round(work, ask.call.caller, round_id)
        check_not_voided(round_)
        accounts = {taken.seat: await work.get(Account, taken.player) for taken in round_.seats()}
        return round_, accounts

    round_, accounts = await ask.pit.read(ask.call, look)
    asking = (with_present_balance(ask.pit, ask.call.caller, each) for each in accounts.values())
    present = [account for account, _ in await asyncio.gather(*asking)]
    return answer(void_preview(round_, dict(zip(accounts, present, strict=True))))


@correction("/v1/rounds/{round_id}/void", returns=RoundView, refusals=["round-voided"])
async def void_round(ask: Ask, round_id: str, body: GroundsBody) -> Response:
    """Ends an open round and returns its stakes, or reverses a settled one."""
    outcome = await corrections.void_round(ask.pit, ask.call, round_id, body.grounds())
    round_ = outcome.state_of(Round, round_id)
    account = outcome.state_of(Account, round_.seats()[0].player)
    found = await circumstances_of(ask, round_)
    return answer(round_view(round_, account, for_staff=True, circumstances=found), 200, outcome)


@correction(
    "/v1/players/{player_id}/adjustments",
    returns=AdjustmentView,
    status=201,
    refusals=["insufficient-funds", "limit-exceeded", "wallet-account"],
)
async def adjust_balance(ask: Ask, player_id: str, body: AdjustmentBody) -> Response:
    """Gives or takes money by hand. It is reported apart from play."""
    outcome = await corrections.adjust(
        ask.pit, ask.call, player_id, body.amount, body.grounds(), body.corrects
    )
    account = outcome.state_of(Account, player_id)
    made = {"player": player_id, "currency": account.currency.code, "balance": account.balance}
    return answer(made | body.model_dump(), 201, outcome)


@correction(
    "/v1/players/{player_id}/debt",
    returns=PlayerView,
    refusals=["no-such-debt", "insufficient-funds", "wallet-refused"],
)
async def settle_debt(ask: Ask, player_id: str, body: DebtBody) -> Response:
    """Collects some of a player's debt from their balance, or writes it off."""
    outcome = await corrections.settle_debt(
        ask.pit, ask.call, player_id, body.how, body.amount, body.grounds()
    )
    return answer(
        player_view(outcome.state_of(Account), is_current=body.how == "collect"), 200, outcome
    )


@route("PUT", "/v1/switches", who=ADMIN, returns=SwitchChange)
async def set_switch(ask: Ask, body: SwitchBody) -> Response:
    """Stops or allows new rounds: all of them, one game's or one player's. Open ones may finish."""
    switch = SwitchSet(body.scope, body.target, body.enabled, body.reason)
    was_enabled = await house.set_switch(ask.pit, ask.call, switch)
    return answer({**switch_view(switch), "was_enabled": was_enabled})


@route("GET", "/v1/switches", who=OVERSEERS, returns=Listing[SwitchView])
async def list_switches(ask: Ask, query: Annotated[SwitchSearch, Query()]) -> Response:
    """The switches that are stopping play now."""
    if query.target and not is_id(query.target):
        await check_game(ask, query.target, "target")
    stops = (await ask.pit.read(ask.call, Work.house)).stops
    found = [switch for switch in stops.values() if query.target in (None, switch.target)]
    return answer(query.slice([switch_view(switch) for switch in found]))
