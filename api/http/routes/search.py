import re
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import Table, select
from typing_extensions import TypedDict

from api.http.ask import Ask, answer
from api.http.inputs import Reference, StrictQuery
from api.http.routing import STAFF, Routes
from api.views.common import Listing
from domain.accounts.account import Account
from domain.accounts.payment import Payment
from domain.rounds.round import Round
from infra.commands.players import player_id_of
from infra.runner.work import Work
from projections.storage.schema import payments, players, rounds, short_id

route = Routes("Players")

MOST_PAYMENTS = 10
MOST_BY_SHORT_ID = 20

_SHORT_ID = re.compile(r"(?:…|\.\.\.)?([0-9a-f]{8})")


class SearchQuery(StrictQuery):
    text: Reference


class FoundSeat(TypedDict):
    seat: int
    player: str
    external_id: str | None


class Found(TypedDict):
    kind: Literal["round", "player", "payment"]
    id: str
    player: str
    external_id: str | None
    seats: Annotated[list[FoundSeat], Field(description="Of a round; `player` is the first's.")]


@route("GET", "/v1/search", who=STAFF, returns=Listing[Found])
async def search_anything(ask: Ask, query: Annotated[SearchQuery, Query()]) -> Response:
    """The round, player or payment with this id, external id or reference. It must match whole.

    The last 8 digits of an id, which the dashboard's lists show, also find it.
    """
    text = query.text.strip()
    # An id may come in capitals, or with the hyphens that PostgreSQL shows.
    as_id = text.lower().replace("-", "")
    await ask.services.queries.wait_for_head()
    paid = select(payments.c.id).where(payments.c.reference == text)
    paid = paid.order_by(payments.c.position.desc()).limit(MOST_PAYMENTS)
    by_reference = [row["id"] for row in await ask.services.queries.fetch(paid)]
    by_short_id = []
    if short := _SHORT_ID.fullmatch(text.lower()):
        for table in (rounds, players, payments):
            by_short_id += await _ending_in(ask, table, short[1])

    async def look(work: Work) -> list[Found]:
        registered = player_id_of(await work.house(), text)
        ids = dict.fromkeys([as_id, registered, *by_reference, *by_short_id])
        return [found for each in ids if (found := await _whatever_is(work, each))]

    return answer({"items": await ask.pit.read(ask.call, look), "next": None})


async def _ending_in(ask: Ask, table: Table, digits: str) -> list[str]:
    query = select(table.c.id).where(short_id(table) == digits).limit(MOST_BY_SHORT_ID)
    return sorted({row["id"] for row in await ask.services.queries.fetch(query)}, reverse=True)


async def _whatever_is(work: Work, stream_id: str) -> Found | None:
    kind: Literal["round", "player", "payment"]
    seats: list[FoundSeat] = []
    if round_ := await work.find(Round, stream_id):
        for taken in round_.seats():
            name = (await work.get(Account, taken.player)).external_id
            seats.append({"seat": taken.seat, "player": taken.player, "external_id": name})
        kind, player = "round", round_.seats()[0].player
    elif payment := await work.find(Payment, stream_id):
        kind, player = "payment", payment.terms.player
    elif await work.find(Account, stream_id):
        kind, player = "player", stream_id
    else:
        return None
    external_id = (await work.get(Account, player)).external_id
    return Found(kind=kind, id=stream_id, player=player, external_id=external_id, seats=seats)
