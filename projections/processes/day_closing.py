"""Cuts each gaming day when it is over, and records its totals once the cut has been projected."""

import asyncio

from sqlalchemy import select

from domain.days import DayClosed
from infra.commands.days import MOST_DAYS_AT_ONCE, close_days, cut_days
from infra.pit import Pit
from projections.daily import daily_totals
from projections.database import Database
from projections.tables import days


async def close_days_that_are_over(pit: Pit, database: Database) -> None:
    await cut_days(pit)
    if closings := await asyncio.to_thread(_closings, database):
        await close_days(pit, closings)


def _closings(database: Database) -> list[DayClosed]:
    with database.snapshot() as connection:
        waiting = select(days.c.day).where(days.c.totals.is_(None)).order_by(days.c.day)
        cut = connection.scalars(waiting.limit(MOST_DAYS_AT_ONCE)).all()
        totals = daily_totals(connection, cut[0], cut[-1]) if cut else {}
    return [DayClosed(day, tuple(totals.get(day, ()))) for day in cut]
