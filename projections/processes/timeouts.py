"""Runs the tables' clocks, and ends the rounds and sessions that their players have left."""

import asyncio
from collections.abc import Awaitable

import structlog
from sqlalchemy import func, literal_column, select

from infra.commands.players import end_idle_session
from infra.commands.rounds import finish_abandoned
from infra.commands.tables import clear_abandoned_bet, keep_time
from infra.runner.pit import Pit
from projections.reading.queries import Queries
from projections.storage.schema import (
    open_sessions,
    rounds,
    shared_tables,
    transfer_is_open,
    wallet_transfers,
)

MOST_AT_ONCE = 500

log = structlog.get_logger()


async def time_out(pit: Pit, queries: Queries) -> None:
    """The projections only suggest what is due; each command checks its own aggregate."""
    now_ms = pit.clock()
    left_before_ms = now_ms - pit.settings.round_timeout_seconds * 1000
    abandoned = await queries.fetch(
        select(rounds.c.id, rounds.c.player)
        # A literal, or the planner could not know that the index of open rounds applies.
        .where(rounds.c.status == literal_column("'open'"), rounds.c.played_at_ms <= left_before_ms)
        .limit(MOST_AT_ONCE)
    )
    idle = await queries.fetch(
        select(open_sessions.c.id, open_sessions.c.player)
        .where(open_sessions.c.idle_at_ms <= now_ms)
        .limit(MOST_AT_ONCE)
    )
    due = await queries.fetch(
        select(shared_tables.c.id).where(shared_tables.c.due_at_ms <= now_ms).limit(MOST_AT_ONCE)
    )
    c = wallet_transfers.c
    on_offer = select(c.player).where(transfer_is_open, c.state == "secured", c.round.is_(None))
    left = await queries.fetch(
        on_offer.group_by(c.player)
        .having(func.max(c.made_at_ms) <= left_before_ms)
        .limit(MOST_AT_ONCE)
    )
    await run_time_outs(
        *((row["player"], clear_abandoned_bet(pit, row["player"])) for row in left),
        *((row["id"], keep_time(pit, row["id"])) for row in due),
        *((row["id"], finish_abandoned(pit, row["player"], row["id"])) for row in abandoned),
        *((row["id"], end_idle_session(pit, row["player"], row["id"])) for row in idle),
    )


async def run_time_outs(*by_stream: tuple[str, Awaitable[None]]) -> None:
    failures = await asyncio.gather(*(each for _, each in by_stream), return_exceptions=True)
    for (stream, _), failure in zip(by_stream, failures, strict=True):
        if failure is not None:
            log.error("time-out failed", stream=stream, cause=str(failure))
