"""Reads notices a page at a time, oldest first. The API and the webhooks both read them here."""

from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import select

from domain.times import rfc3339
from infra.system.errors import Unavailable
from projections.models.projector import Projector
from projections.notices.contents import data_of
from projections.notices.facts import Facts, player_of
from projections.notices.finding import Source, find
from projections.storage.rows import Row
from projections.storage.schema import progress


class Notice(NamedTuple):
    source: Source
    content: Row


class Page(NamedTuple):
    """`cursor` is where the next page begins. It `waits` if the projections are not there yet."""

    notices: list[Notice]
    cursor: str
    has_more: bool
    waits: bool = False


def read_page(
    projector: Projector, cursor: str, types: frozenset[str], limit: int, until: int
) -> Page:
    """Reads notices up to the position `until`. It blocks."""
    found, facts = find(projector.casino, cursor, types, limit, until), Facts(projector.casino)
    ready = found.sources
    # Alerts about the projections must get out while those are down.
    if any(map(player_of, ready)):
        with projector.database.snapshot() as connection:
            reached = connection.scalar(select(progress.c.position)) or 0
            ready = list(takewhile(lambda s: s.row[0] <= reached or not player_of(s), ready))
            facts.load(connection, ready)
    notices = [Notice(source, _content(source, facts)) for source in ready]
    if held := found.sources[len(ready) :]:
        return Page(notices, held[0].cursor, has_more=True, waits=True)
    return Page(notices, found.cursor, has_more=found.next_at_ms is not None)


def _content(source: Source, facts: Facts) -> Row:
    try:
        data = data_of(source, facts)
    except KeyError:
        # The log was replaced, and the projector has not noticed yet.
        raise Unavailable("projections-behind", "the projections are being rebuilt") from None
    timestamp = rfc3339(source.recorded.at_ms)
    return {"id": source.id, "type": source.type, "timestamp": timestamp, "data": data}
