"""Searches over the projections. Lists come newest first, a page at a time."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Select, Table, select

from domain.events import BrokenStream
from infra.stores.casino import Casino
from infra.system.errors import Unavailable
from projections.models.projector import Projector
from projections.storage.rows import Row
from projections.storage.schema import players

CATCH_UP_SECONDS = 3.0
STAND_IN_AFTER_SECONDS = 0.6

T = TypeVar("T")
Condition = ColumnElement[bool]


class Page(NamedTuple):
    rows: list[Row]
    next: int | None


class Queries:
    def __init__(self, projector: Projector) -> None:
        self._projector = projector
        self._local_step: asyncio.Task[None] | None = None

    async def page(
        self,
        table: Table,
        conditions: Sequence[Condition],
        before: int | None,
        limit: int,
        *,
        oldest_first: bool = False,
    ) -> Page:
        """Returns one page. It reflects every command acknowledged before the call."""
        at = table.c.position
        query = select(table).where(*conditions).limit(limit + 1)
        query = query.order_by(at if oldest_first else at.desc())
        if before is not None:
            query = query.where(at > before if oldest_first else at < before)
        # If the tables were replaced during the query they may have been empty, so retry once.
        for _ in range(2):
            build = await self.wait_for_head()
            rows = await self.fetch(query)
            if build == (await asyncio.to_thread(self._projector.progress)).build:
                more = len(rows) > limit
                return Page(rows[:limit], rows[limit - 1]["position"] if more else None)
        raise Unavailable("projections-behind", "the projections are being rebuilt")

    async def fetch(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        def run() -> list[Row]:
            with self._projector.database.reading() as connection:
                return [row._asdict() for row in connection.execute(query)]

        return await asyncio.to_thread(run)

    async def read_log(self, read: Callable[[Casino], T]) -> T:
        """For details that only the log holds."""
        return await asyncio.to_thread(read, self._projector.casino)

    async def external_ids(self, ids: Iterable[str | None]) -> dict[str | None, str | None]:
        """The operator's own reference for each of these players."""
        if not (wanted := {*ids} - {None}):
            return {}
        query = select(players.c.id, players.c.external_id).where(players.c.id.in_(wanted))
        return {row["id"]: row["external_id"] for row in await self.fetch(query)}

    async def wait_for_head(self) -> str:
        """Waits until the projections reach the log's current end, and returns their build id."""
        loop = asyncio.get_running_loop()
        began, pause, first_seen = loop.time(), 0.005, None
        head = await asyncio.to_thread(self._projector.casino.head)
        while (at := await asyncio.to_thread(self._projector.progress)).position < head:
            first_seen, waited = first_seen or at, loop.time() - began
            if waited >= STAND_IN_AFTER_SECONDS and at == first_seen:
                self._project_here()
            if waited >= CATCH_UP_SECONDS:
                raise Unavailable(
                    "projections-behind",
                    f"the projections have reached position {at.position} of {head} in the log",
                )
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.1)
        return at.build

    def _project_here(self) -> None:
        """Projects a batch here, while the projector's own process is starting or is gone."""

        def step() -> None:
            # The real projector logs these errors. The caller only sees that it is behind.
            with suppress(Unavailable, BrokenStream):
                self._projector.step()

        if self._local_step is None or self._local_step.done():
            self._local_step = asyncio.create_task(asyncio.to_thread(step))


def equal(table: Table, **wanted: object) -> list[Condition]:
    """A condition for each value that is given."""
    return [table.c[name] == value for name, value in wanted.items() if value is not None]


def within(value: ColumnElement[int], least: int | None, most: int | None) -> list[Condition]:
    return [
        *([] if least is None else [value >= least]),
        *([] if most is None else [value <= most]),
    ]
