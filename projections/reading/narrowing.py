"""Conditions that let a search skip most of a table. None of them changes what it finds."""

from typing import Any

from sqlalchemy import Select, Table, false, func, or_, select

from domain.house.calendar import QUARTER_HOUR_MS
from projections.reading.queries import Condition, Queries, within
from projections.storage.rows import Row
from projections.storage.schema import VERSION, name_blocks, players, progress, time_spans

# With more places to look than this, reading the players in order finds a page sooner.
MOST_RANGES = 100


async def near_times(
    queries: Queries, table: Table, since_ms: int | None, until_ms: int | None
) -> list[Condition]:
    """Keeps to the part of the log in which the commands of these times lie."""
    if (since_ms, until_ms) == (None, None):
        return []
    c = time_spans.c
    quarters = (None if each is None else each // QUARTER_HOUR_MS for each in (since_ms, until_ms))
    ends = select(
        func.min(c.first_position).label("first"), func.max(c.last_position).label("last")
    )
    if (spans := await _read_aid(queries, ends.where(*within(c.id, *quarters)))) is None:
        return []
    return within(table.c.position, spans[0]["first"], spans[0]["last"]) or [false()]


async def near_names(queries: Queries, folded_text: str) -> list[Condition]:
    """Keeps to the blocks of players in which some `external_id` contains the text."""
    c, ranges, previous = name_blocks.c, list[list[int]](), None
    blocks = select(c.id, c.first_position, c.last_position).order_by(c.id)
    found = await _read_aid(queries, blocks.where(c.names.contains(folded_text, autoescape=True)))
    for block in found or ():
        if previous != block["id"] - 1:
            ranges.append([block["first_position"], 0])
        previous, ranges[-1][1] = block["id"], block["last_position"]
    if found is None or len(ranges) > MOST_RANGES:
        return []
    return [or_(false(), *(players.c.position.between(first, last) for first, last in ranges))]


async def _read_aid(queries: Queries, query: Select[*tuple[Any, ...]]) -> list[Row] | None:
    """None if it may lack rows: the tables are an earlier release's, or were replaced meanwhile."""
    build = await queries.wait_for_head()
    rows = await queries.fetch(query)
    now = await queries.fetch(select(progress.c.version, progress.c.build))
    return rows if now == [{"version": VERSION, "build": build}] else None
