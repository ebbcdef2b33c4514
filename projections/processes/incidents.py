"""Carries out incidents. Nothing is remembered between turns, so a kill loses no work."""

from collections.abc import Callable

from sqlalchemy import select

from domain.desk.incident import Incident, IncidentCompleted
from domain.refusals import NotNow
from infra.commands.incidents import complete_incident, treat_round
from infra.runner.pit import Pit
from infra.runner.work import Work
from projections.reading.incident_rounds import covered_rounds
from projections.reading.queries import Queries, equal
from projections.storage.schema import desk_items


async def carry_out_incidents(
    pit: Pit, queries: Queries, may_go_on: Callable[[], bool], only: str | None = None
) -> None:
    """Works through the running incidents, oldest first, for as long as it may."""
    wanted = equal(desk_items, sort="incident", status="running", id=only)
    if only:
        await queries.wait_for_head()
    for row in await queries.fetch(select(desk_items).where(*wanted).order_by("position")):
        await _carry_out(pit, queries, row["id"], row["position"], may_go_on)


async def _carry_out(
    pit: Pit, queries: Queries, incident_id: str, position: int, may_go_on: Callable[[], bool]
) -> None:
    async def look(work: Work) -> Incident:
        return await work.get(Incident, incident_id)

    terms = (await pit.read_unconfirmed(look)).terms
    await queries.wait_for_head()
    standing, by_hand = 0, []
    for round_id, treatment, seats, _ in await covered_rounds(queries, terms, position):
        if not may_go_on():
            return
        if treatment == "void":
            try:
                treatment = await treat_round(pit, incident_id, round_id, seats[0].player)
            except NotNow:
                # One round that cannot be voided must not hold up the rest.
                treatment = "by-hand"
        standing += treatment == "stands"
        by_hand += [round_id] if treatment == "by-hand" else []
    await complete_incident(pit, incident_id, IncidentCompleted(standing, tuple(by_hand)))
