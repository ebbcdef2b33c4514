import asyncio
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.circumstances import circumstances_of
from api.http.external_ids import add_external_ids
from api.http.filters import check_currency, check_game, check_wallet
from api.http.gaming_period import GamingPeriod
from api.http.inputs import (
    Amount,
    Body,
    ClientSeed,
    Commitment,
    Id,
    Label,
    Paging,
    Threshold,
    WalletFilter,
)
from api.http.routing import PLAYER, STAFF_OR_PLAYER, Routes
from api.views.common import Listing
from api.views.house import GameView, game_view
from api.views.replay import ReplayView, replay_view
from api.views.rounds import (
    EventView,
    RoundSummary,
    RoundView,
    event_view,
    round_summary,
    round_view,
)
from api.views.story import StoryView, story_view
from domain.accounts.account import Account
from domain.games.cards import read_cards
from domain.games.engine import Bet, Choice
from domain.games.rule_set import ACTIONS
from domain.house.house import RulesPublished
from domain.refusals import NotFound
from domain.rounds.play import BetSlip
from domain.rounds.replay import replay
from domain.rounds.round import Round, RoundStatus
from infra.commands import rounds
from infra.commands.wallet_balance import with_present_balance
from infra.runner.work import Work
from infra.stores.round_rules import rules_of_round
from projections.reading.queries import equal, within
from projections.reading.round_money import movements_of
from projections.reading.wallet_filter import in_wallet, stored_wallet
from projections.storage import schema

route = Routes("Rounds")

BET_REFUSALS = [
    "insufficient-funds",
    "round-open",
    "stale-commitment",
    "game-disabled",
    "limit-exceeded",
    "excluded",
    "reality-check-due",
    "too-soon",
    "account-frozen",
    "wallet-refused",
]

_WhoseSeat = Annotated[Id | None, Query(description="For staff: whose seat to show.")]


class BetBody(Body):
    spot: str = Field(max_length=64, examples=["1"])
    amount: Amount


class NewRoundBody(Body):
    game: str = Field(max_length=64, examples=["blackjack-six-deck"])
    bets: list[BetBody] = Field(min_length=1, max_length=16)
    client_seed: ClientSeed
    commitment: Commitment | None = None


class ActionBody(Body):
    action: str = Field(max_length=64, json_schema_extra={"enum": list(ACTIONS)})
    step: int = Field(ge=0, le=10**9, description="The round's `step`, as last seen.")
    cards: list[Label] | None = Field(
        None, max_length=5, description="Where the action names some."
    )
    amount: Amount | None = None


class RoundSearch(GamingPeriod):
    player: Id | None = None
    game: Label | None = None
    status: RoundStatus | None = None
    currency: Label | None = None
    min_win: Threshold | None = Field(None, description="Paid minus staked is at least this.")
    max_win: Threshold | None = Field(None, description="Paid minus staked is at most this.")
    min_paid: Threshold | None = None
    wallet: WalletFilter = None


@route(
    "POST",
    "/v1/rounds",
    who=PLAYER,
    returns=RoundView,
    status=201,
    idempotency_key="required",
    refusals=BET_REFUSALS,
    direct=True,
)
async def place_bet(ask: Ask, body: NewRoundBody) -> Response:
    """Takes the bets and deals. The round may be over at once."""
    bets = tuple(Bet(bet.spot, bet.amount) for bet in body.bets)
    slip = BetSlip(body.game, bets, body.client_seed, body.commitment)
    betting, staked = rounds.place_bet(ask.pit, ask.call, slip), sum(bet.amount for bet in bets)
    outcome = await ask.noting_refusal(betting, ask.call.caller.as_player(), "bet", staked)
    round_ = outcome.state_of(Round)
    ask.note(round_id=round_.id)
    return answer(round_view(round_, outcome.state_of(Account)), 201, outcome)


@route(
    "POST",
    "/v1/rounds/{round_id}/actions",
    who=PLAYER,
    returns=RoundView,
    idempotency_key="required",
    refusals=[
        "illegal-action",
        "insufficient-funds",
        "stale-step",
        "limit-exceeded",
        "excluded",
        "account-frozen",
        "wallet-refused",
    ],
    direct=True,
)
async def act(ask: Ask, round_id: str, body: ActionBody) -> Response:
    """Makes one of the round's `actions`."""
    cards = tuple(read_cards(" ".join(body.cards))) if body.cards else ()
    choice = Choice(body.action, cards, body.amount)
    acting = rounds.act(ask.pit, ask.call, round_id, choice, body.step)
    outcome = await ask.noting_refusal(acting, ask.call.caller.as_player(), "bet", body.amount)
    account = outcome.state_of(Account, ask.call.caller.player)
    round_ = outcome.state_of(Round, round_id)
    circumstances = await circumstances_of(ask, round_)
    return answer(round_view(round_, account, circumstances=circumstances), 200, outcome)


@route("GET", "/v1/rounds", who=STAFF_OR_PLAYER, returns=Listing[RoundSummary])
async def search_rounds(ask: Ask, query: Annotated[RoundSearch, Query()]) -> Response:
    """Newest first; the period applies to when a round opened. A player finds only their own."""
    await check_game(ask, query.game)
    await check_currency(ask, query.currency)
    await check_wallet(ask, query.wallet)
    table = schema.rounds
    conditions = [
        in_wallet(table, stored_wallet(query.wallet)),
        *equal(table, player=ask.call.caller.player),
        *equal(table, player=query.player, game=query.game, status=query.status),
        *equal(table, currency=query.currency),
        *await query.in_period(ask, table, "opened_at_ms"),
        *within(table.c.paid - table.c.staked, query.min_win, query.max_win),
        *within(table.c.paid, query.min_paid, None),
    ]
    if query.status not in (None, "settled"):
        conditions.append(schema.round_is_not_settled)
    found = await query.search(ask, table, conditions, round_summary)
    await add_external_ids(ask, found["items"])
    return answer(found)


@route("GET", "/v1/rounds/{round_id}", who=STAFF_OR_PLAYER, returns=RoundView)
async def get_round(ask: Ask, round_id: str, player: _WhoseSeat = None) -> Response:
    """The round as it stands, with the player's present balance."""
    round_, account, _ = await _read(ask, round_id, player)
    account, _ = await with_present_balance(ask.pit, ask.call.caller, account)
    for_staff = ask.call.caller.player is None
    now_ms, found = ask.pit.clock(), await circumstances_of(ask, round_)
    return answer(round_view(round_, account, now_ms, for_staff=for_staff, circumstances=found))


@route("GET", "/v1/rounds/{round_id}/events", who=STAFF_OR_PLAYER, returns=Listing[EventView])
async def list_round_events(ask: Ask, round_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The round's stored events, oldest first."""
    round_, _, _ = await _read(ask, round_id)
    return answer(
        query.slice([event_view(recorded, ask.call.caller.player) for recorded in round_.history])
    )


@route(
    "GET",
    "/v1/rounds/{round_id}/replay",
    who=STAFF_OR_PLAYER,
    returns=ReplayView,
    refusals=["round-open"],
)
async def replay_round(ask: Ask, round_id: str) -> Response:
    """Deals an ended round again from its seed, rules and choices, and compares every event."""
    ask.pit.evict(round_id)
    round_, account, rules_text = await _read(ask, round_id)
    return answer(replay_view(replay(round_, rules_text), account.currency, ask.call.caller.player))


@route("GET", "/v1/rounds/{round_id}/rules", who=STAFF_OR_PLAYER, returns=GameView)
async def get_round_rules(ask: Ask, round_id: str) -> Response:
    """The game as the round was dealt, even if it has since been changed or withdrawn."""
    round_, _, _ = await _read(ask, round_id)
    return answer(game_view(await _rules_of(ask, round_)))


@route("GET", "/v1/rounds/{round_id}/story", who=STAFF_OR_PLAYER, returns=StoryView)
async def tell_round(ask: Ask, round_id: str, player: _WhoseSeat = None) -> Response:
    """The stored events of a round, open or ended, each with the table and the money after it."""
    round_, account, _ = await _read(ask, round_id, player)
    viewer = ask.call.caller.player

    async def look(work: Work) -> dict[str, Account]:
        known = [viewer] if viewer else [taken.player for taken in round_.seats()]
        return {each: await work.get(Account, each) for each in known}

    published, accounts = await _rules_of(ask, round_), await ask.pit.read_unconfirmed(look)
    movements = await asyncio.to_thread(list, movements_of(ask.pit.casino, round_, account.id))
    found = await circumstances_of(ask, round_)
    return answer(story_view(round_, published, accounts, account.id, movements, viewer, found))


async def _rules_of(ask: Ask, round_: Round) -> RulesPublished:
    async def look(work: Work) -> RulesPublished:
        return await asyncio.to_thread(rules_of_round, ask.pit.casino, await work.house(), round_)

    return await ask.pit.read_unconfirmed(look)


async def _read(ask: Ask, round_id: str, player: str | None = None) -> tuple[Round, Account, str]:
    caller = ask.call.caller

    async def look(work: Work) -> tuple[Round, Account, str]:
        round_ = await rounds.visible_round(work, caller, round_id)
        shown = caller.player or player or round_.seats()[0].player
        if round_.seat_of(shown) is None:
            raise NotFound("player at this round")
        account = await work.get(Account, shown)
        ask.note(player_id=account.id)
        return round_, account, (await work.house()).rules_named(round_.opening.rules).text

    return await ask.pit.read(ask.call, look)
