"""Conditions that let a search skip most of a table. None of them changes what it finds."""

from sqlalchemy import Table, false, func, or_, select

from domain.house.calendar import QUARTER_HOUR_MS
from projections.reading.queries import Condition, Queries, within
from projections.storage.schema import VERSION, name_blocks, players, progress, time_spans

# With more places to look than this, reading the players in order finds a page sooner.
MOST_RANGES = 100


async def near_times(
    queries: Queries, table: Table, since_ms: int | None, until_ms: int | None
) -> list[Condition]:
    """Keeps to the part of the log in which the commands of these times lie."""
    if (since_ms, until_ms) == (None, None) or not await _are_aids_whole(queries):
        return []
    c = time_spans.c
    quarters = (None if each is None else each // QUARTER_HOUR_MS for each in (since_ms, until_ms))
    ends = select(
        func.min(c.first_position).label("first"), func.max(c.last_position).label("last")
    )
    [span] = await queries.fetch(ends.where(*within(c.id, *quarters)))
    return within(table.c.position, span["first"], span["last"]) or [false()]


async def near_names(queries: Queries, folded_text: str) -> list[Condition]:
    """Keeps to the blocks of players in which some `external_id` contains the text."""
    if not await _are_aids_whole(queries):
        return []
    c, ranges, previous = name_blocks.c, list[list[int]](), None
    blocks = select(c.id, c.first_position, c.last_position).order_by(c.id)
    for block in await queries.fetch(blocks.where(c.names.contains(folded_text, autoescape=True))):
        if previous != block["id"] - 1:
            ranges.append([block["first_position"], 0])
        previous, ranges[-1][1] = block["id"], block["last_position"]
    if len(ranges) > MOST_RANGES:
        return []
    return [or_(false(), *(players.c.position.between(first, last) for first, last in ranges))]


async def _are_aids_whole(queries: Queries) -> bool:
    """They are not while an earlier release's tables wait for their rebuild."""
    await queries.wait_for_head()
    return await queries.fetch(select(progress.c.version)) == [{"version": VERSION}]
