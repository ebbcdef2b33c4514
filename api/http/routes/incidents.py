import asyncio
from contextlib import suppress
from datetime import time
from time import monotonic
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.filters import check_game
from api.http.inputs import Body, Label, Paging, Reason, Reference, read_moment_ms
from api.http.routing import ADMIN, OVERSEERS, Routes
from api.views.common import Listing
from api.views.incidents import IncidentView, incident_preview, incident_view
from domain.desk.incident import Incident, IncidentTerms
from domain.refusals import BadInput, NotFound
from domain.text import Grounds
from infra.commands.incidents import declare_incident
from infra.system.errors import Unavailable
from infra.system.ids import is_id
from projections.processes.incidents import carry_out_incidents
from projections.reading.incident_rounds import check_size, covered_rounds
from projections.reading.queries import equal
from projections.storage.schema import desk_items

route = Routes("Corrections and switches")

# How long a request works on its incident before it leaves the rest to the background.
WORKING_SECONDS = 2.5


class IncidentBody(Body):
    game: Label
    since: Label = Field(alias="from", description="A time, or a UTC day; included.")
    until: Label = Field(alias="to", description="A time, or a UTC day; included.")
    reason: Reason | None = Field(None, description="Only a preview may leave it out.")
    approval_reference: Reference | None = Field(None, description="Your ticket or sign-off.")
    keep_winnings: bool = Field(False, description="No player is left worse off by a round.")
    preview: bool = Field(False, description="Says what would happen, and moves nothing.")

    def terms(self, now_ms: int) -> IncidentTerms:
        from_ms = read_moment_ms("from", self.since, time.min)
        to_ms = read_moment_ms("to", self.until, time.max)
        if not 0 <= from_ms <= min(to_ms, now_ms):
            raise BadInput("from", "must be from 1970 on, and not later than `to` or than now")
        if self.reason is None and not self.preview:
            raise BadInput("reason", "is required, except in a preview")
        grounds = Grounds(self.reason or "", self.approval_reference)
        return IncidentTerms(self.game, from_ms, to_ms, self.keep_winnings, grounds)


@route(
    "POST",
    "/v1/incidents",
    who=ADMIN,
    returns=IncidentView,
    status=201,
    idempotency_key="optional",
    refusals=["too-many-rounds"],
    repeat="A preview. Nothing has moved.",
    may_wait=True,
)
async def report_incident(ask: Ask, body: IncidentBody) -> Response:
    """Voids the game's rounds that opened in the period, refunds first, under one reference.

    A large incident is still `running` when it is answered, and goes on by itself.
    """
    await check_game(ask, body.game)
    terms, queries = body.terms(ask.pit.clock()), ask.services.queries
    await check_size(queries, terms)
    if body.preview:
        shown = terms.until(ask.pit.clock())
        return answer(incident_preview(shown, await covered_rounds(queries, shown)))
    outcome = await declare_incident(ask.pit, ask.call, terms)
    incident_id = outcome.state_of(Incident).id
    await carry_out_for_a_while(ask, incident_id)
    return answer(await _read(ask, incident_id), 201, outcome)


@route("GET", "/v1/incidents", who=OVERSEERS, returns=Listing[IncidentView])
async def list_incidents(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Newest first, each with what it has done so far."""
    wanted = equal(desk_items, sort="incident")
    page = await query.search(ask, desk_items, wanted, lambda row: row["id"])
    return answer(
        {"items": [await _read(ask, each) for each in page["items"]], "next": page["next"]}
    )


@route("GET", "/v1/incidents/{incident_id}", who=OVERSEERS, returns=IncidentView)
async def get_incident(ask: Ask, incident_id: str) -> Response:
    """What the incident has done so far."""
    return answer(await _read(ask, incident_id))


async def carry_out_for_a_while(ask: Ask, incident_id: str) -> None:
    """The incident is already durable, so a failure here only leaves it to the background."""
    deadline = monotonic() + WORKING_SECONDS
    with suppress(Unavailable):
        queries = ask.services.queries
        await carry_out_incidents(ask.pit, queries, lambda: monotonic() < deadline, incident_id)


async def _read(ask: Ask, incident_id: str) -> IncidentView:
    """A running incident changes too fast to be confirmed, so it is read from the store."""
    found = (
        await asyncio.to_thread(ask.pit.casino.load, incident_id) if is_id(incident_id) else None
    )
    if found is None or not isinstance(found.state, Incident):
        raise NotFound("incident")
    return incident_view(found.state)
