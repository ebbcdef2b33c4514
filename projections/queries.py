"""Searches over the projections. Lists come newest first, a page at a time."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, select

from infra.errors import Unavailable
from projections.projector import Projector
from projections.rows import Row

CATCH_UP_SECONDS = 3.0

Condition = ColumnElement[bool]


class Page(NamedTuple):
    rows: list[Row]
    next: int | None


class Queries:
    def __init__(self, projector: Projector) -> None:
        self._projector = projector

    async def page(
        self, table: Table, conditions: Sequence[Condition], before: int | None, limit: int
    ) -> Page:
        """Includes every command that was acknowledged before the call."""
        await self.wait_for_head()
        query = select(table).where(*conditions).order_by(table.c.position.desc()).limit(limit + 1)
        if before is not None:
            query = query.where(table.c.position < before)
        rows = await self.fetch(query)
        return Page(rows[:limit], rows[limit - 1]["position"] if len(rows) > limit else None)

    async def fetch(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        def run() -> list[Row]:
            with self._projector.database.reading() as connection:
                return [row._asdict() for row in connection.execute(query)]

        return await asyncio.to_thread(run)

    async def wait_for_head(self) -> None:
        loop = asyncio.get_running_loop()
        deadline, pause = loop.time() + CATCH_UP_SECONDS, 0.005
        head = await asyncio.to_thread(self._projector.casino.head)
        while (position := await asyncio.to_thread(self._projector.position)) < head:
            if loop.time() >= deadline:
                raise Unavailable(
                    "projections-behind",
                    f"the projections have reached position {position} of {head} in the log",
                )
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.1)


def equal(table: Table, **wanted: object) -> list[Condition]:
    """A condition for each value that is given."""
    return [table.c[name] == value for name, value in wanted.items() if value is not None]


def within(value: ColumnElement[int], least: int | None, most: int | None) -> list[Condition]:
    return [
        *([] if least is None else [value >= least]),
        *([] if most is None else [value <= most]),
    ]
