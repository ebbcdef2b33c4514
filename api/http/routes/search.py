from typing import Annotated, Literal

from fastapi import Query, Response
from sqlalchemy import select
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
from projections.storage.schema import payments

route = Routes("Players")

MOST_PAYMENTS = 10


class SearchQuery(StrictQuery):
    text: Reference


class Found(TypedDict):
    kind: Literal["round", "player", "payment"]
    id: str
    player: str
    external_id: str | None


@route("GET", "/v1/search", who=STAFF, returns=Listing[Found])
async def search_anything(ask: Ask, query: Annotated[SearchQuery, Query()]) -> Response:
    """The round, player or payment with this id, external id or reference. It must match whole."""
    text = query.text.strip()
    # An id may come in capitals, or with the hyphens that PostgreSQL shows.
    as_id = text.lower().replace("-", "")
    await ask.services.queries.wait_for_head()
    paid = select(payments.c.id).where(payments.c.reference == text)
    paid = paid.order_by(payments.c.position.desc()).limit(MOST_PAYMENTS)
    by_reference = [row["id"] for row in await ask.services.queries.fetch(paid)]

    async def look(work: Work) -> list[Found]:
        registered = player_id_of(await work.house(), text)
        ids = dict.fromkeys([as_id, registered, *by_reference])
        return [found for each in ids if (found := await _whatever_is(work, each))]

    return answer({"items": await ask.pit.read(ask.call, look), "next": None})


async def _whatever_is(work: Work, stream_id: str) -> Found | None:
    kind: Literal["round", "player", "payment"]
    if round_ := await work.find(Round, stream_id):
        kind, player = "round", round_.seats()[0].player
    elif payment := await work.find(Payment, stream_id):
        kind, player = "payment", payment.terms.player
    elif await work.find(Account, stream_id):
        kind, player = "player", stream_id
    else:
        return None
    external_id = (await work.get(Account, player)).external_id
    return {"kind": kind, "id": stream_id, "player": player, "external_id": external_id}
