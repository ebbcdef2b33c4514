"""Cuts each gaming day when it is over, and records its totals once the cut has been projected."""

import asyncio

from sqlalchemy import select

from domain.house.days import DAYS, DayClosed, Days
from infra.commands.days import MOST_DAYS_AT_ONCE, close_days, cut_days
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.stores.casino import Casino
from projections.reading.daily_books import daily_totals
from projections.storage.database import Database
from projections.storage.outdated import is_outdated
from projections.storage.schema import days, progress


async def close_days_that_are_over(pit: Pit, database: Database) -> None:
    await cut_days(pit)

    async def look(work: Work) -> tuple[Days, int]:
        return await work.find(Days, DAYS) or Days(), work.seen[DAYS]

    known, version = await pit.read_unconfirmed(look)
    if known.last_closed != known.last_cut and (
        closings := await asyncio.to_thread(_closings, pit.casino, database, version)
    ):
        await close_days(pit, closings, known.corrections)


def _closings(casino: Casino, database: Database, version: int) -> list[DayClosed]:
    """Returns the cut days' totals, or nothing until the projections reach this version of DAYS."""
    needed = max(casino.positions(DAYS, version, version), default=0)
    with database.snapshot() as connection:
        if (connection.scalar(select(progress.c.position)) or 0) < needed or is_outdated(
            connection
        ):
            return []
        waiting = select(days.c.day).where(days.c.totals.is_(None)).order_by(days.c.day)
        cut = connection.scalars(waiting.limit(MOST_DAYS_AT_ONCE)).all()
        totals = daily_totals(connection, cut[0], cut[-1]) if cut else {}
    return [DayClosed(day, tuple(totals.get(day, ()))) for day in cut]
