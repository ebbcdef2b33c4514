from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.inputs import Body, Paging, Reason, Reference
from api.http.routing import MANAGERS, PROTECTORS, STAFF, Routes
from api.views.common import Listing
from api.views.players import (
    ErasureView,
    LiveSession,
    PlayerView,
    SessionsEnded,
    erasure_view,
    live_session,
    player_view,
)
from domain.accounts.account import Account
from domain.accounts.standing import Status
from infra.commands import erasure, people, status
from infra.runner.work import Work
from infra.system.errors import Unavailable
from projections.reading.kept_texts import session_addresses
from projections.reading.queries import Condition, equal
from projections.storage.schema import open_sessions

route = Routes("Players")

MOST_SESSIONS_ENDED_AT_ONCE = 1000


class StatusBody(Body):
    status: Status
    reason: Reason
    frozen: bool | None = Field(
        None, description="With `closed` or `active`: lifts or keeps the person's freeze."
    )


class ErasureBody(Body):
    reason: Reason = Field(description="It stays in the log for good, so name no one.")


class PersonBody(Body):
    person: Reference | None = Field(description="Your own opaque id. Null unlinks the account.")


@route("PUT", "/v1/players/{player_id}/status", who=PROTECTORS, returns=PlayerView)
async def set_status(ask: Ask, player_id: str, body: StatusBody) -> Response:
    """`frozen` stops play, deposits and withdrawals on all of the person's accounts.

    `closed` ends this account's sessions and leaves only paying out. `active` undoes both.
    """
    sessions: list[str] = []
    if body.status != "frozen":
        # A closed account's tokens are refused in any case, so closing need not wait for this.
        with suppress(Unavailable):
            sessions, _ = await _sessions_of(ask, player_id)
    outcome = await status.set_status(
        ask.pit, ask.call, player_id, body.status, body.reason, sessions, body.frozen
    )
    return answer(player_view(outcome.state_of(Account, player_id)))


@route(
    "PUT",
    "/v1/players/{player_id}/person",
    who=MANAGERS,
    returns=PlayerView,
    refusals=["excluded", "too-many-accounts", "play-money"],
)
async def set_person(ask: Ask, player_id: str, body: PersonBody) -> Response:
    """Ties the account to a person's others. Exclusions and a freeze are carried both ways."""
    outcome = await people.set_person(ask.pit, ask.call, player_id, body.person)
    return answer(player_view(outcome.state_of(Account, player_id)))


@route(
    "POST",
    "/v1/players/{player_id}/erase",
    who=MANAGERS,
    returns=ErasureView,
    idempotency_key="optional",
)
async def erase_player(ask: Ask, player_id: str, body: ErasureBody) -> Response:
    """Erases the account's reasons, its addresses and its closed cases' text for good.

    It is harmless to repeat. Money, limits, exclusions and proofs stay as they are, and so do the
    person's other accounts. Only an admin's request erases or counts `aml.` cases.
    """
    return answer(
        erasure_view(await erasure.erase_player(ask.pit, ask.call, player_id, body.reason))
    )


@route("GET", "/v1/players/{player_id}/linked", who=STAFF, returns=Listing[PlayerView])
async def list_linked(ask: Ask, player_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The person's other accounts: by `person`, or as one wallet's customer in other currencies."""

    async def look(work: Work) -> list[Account]:
        return (await people.tied_accounts(work, player_id))[1:]

    return answer(query.slice([player_view(each) for each in await ask.pit.read(ask.call, look)]))


@route("GET", "/v1/players/{player_id}/sessions", who=STAFF, returns=Listing[LiveSession])
async def list_sessions(ask: Ask, player_id: str, query: Annotated[Paging, Query()]) -> Response:
    """The player's sessions that have not ended, newest first."""
    page = await query.search(ask, open_sessions, await _live(ask, player_id), lambda row: row)
    rows = page["items"]
    addresses = await session_addresses(ask.services.queries, [row["position"] for row in rows])
    items = [live_session(row, addresses.get(row["position"])) for row in rows]
    return answer({"items": items, "next": page["next"]})


@route("DELETE", "/v1/players/{player_id}/sessions", who=MANAGERS, returns=SessionsEnded)
async def end_sessions(ask: Ask, player_id: str) -> Response:
    """Signs the player out everywhere. An open round stays open for the next session."""
    sessions, more = await _sessions_of(ask, player_id)
    await status.end_sessions(ask.pit, ask.call, player_id, sessions)
    return answer({"ended": len(sessions), "more": more})


async def _live(ask: Ask, player: str) -> list[Condition]:
    await ask.pit.read(ask.call, lambda work: work.get(Account, player))
    return [*equal(open_sessions, player=player), open_sessions.c.idle_at_ms > ask.pit.clock()]


async def _sessions_of(ask: Ask, player: str) -> tuple[list[str], bool]:
    wanted, most = await _live(ask, player), MOST_SESSIONS_ENDED_AT_ONCE
    page = await ask.services.queries.page(open_sessions, wanted, None, most)
    return [row["id"] for row in page.rows], page.next is not None
