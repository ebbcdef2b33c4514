"""Runs the dashboard's queries in threads, a few at a time, so that they never delay play."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from api.bootstrap import Services
from api.http.fair_queue import FairQueue
from api.http.odds_queue import OddsQueue
from infra.odds.house_edges import HouseEdgesUnknown
from infra.runner.callers import THE_CONSOLE, Caller
from projections.reports.books import Books
from projections.reports.catalogue import open_books

if TYPE_CHECKING:
    # It loads FastAPI, which the background process does without.
    from api.http.ask import Ask

T = TypeVar("T")

MOST_AT_ONCE = 2
MOST_WAITING = 128
MOST_FOR_A_KEY = 64


class FiguresReader:
    def __init__(self, services: Services, odds: OddsQueue | None = None) -> None:
        self._services = services
        self._odds = odds or OddsQueue(services.config)
        self.queue = FairQueue(
            "figures",
            at_once=MOST_AT_ONCE,
            in_all=MOST_WAITING,
            per_key=MOST_FOR_A_KEY,
            per_player=0,
        )

    async def read(self, look: Callable[[Books], T], ask: "Ask | None" = None) -> T:
        """Calls `look` with the books of all days, once every acknowledged command is in them."""
        caller = ask.call.caller if ask else THE_CONSOLE
        return await self.queue.run(caller, ask.receive if ask else None, self._read(look, caller))

    async def _read(self, look: Callable[[Books], T], caller: Caller) -> T:
        head = await asyncio.to_thread(self._services.pit.casino.head)
        await self._services.queries.wait_for_head()
        while True:
            try:
                async with self.queue.slot(caller):
                    edges = self._odds.known()
                    found: T = await _finish_in_thread(partial(edges.use, self._look, look, head))
            except HouseEdgesUnknown as unknown:
                await self._odds.wait_for(unknown.rule_set)
                continue
            # `look` managed without these odds. If they come soon, run it again with them.
            if not await self._odds.wait_briefly_for(edges.missing):
                return found

    def _look(self, look: Callable[[Books], T], head: int) -> T:
        def all_days(today: date, began: date) -> tuple[date, date]:
            return began, today

        projector, now_ms = self._services.projector, self._services.pit.clock()
        with open_books(projector, all_days, now_ms, head) as (books, *_):
            return look(books)


async def _finish_in_thread(work: Callable[[], T]) -> T:
    """Waits for the thread even if cancelled, so that its slot is not freed while it runs."""
    running = asyncio.create_task(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        with suppress(Exception):
            await running
        raise


async def read_figures(ask: "Ask", look: Callable[[Books], T]) -> T:
    reader: FiguresReader = ask.app.state.figures_reader
    return await reader.read(look, ask)
