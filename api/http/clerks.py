"""Reading the books for dashboards. Only so much of it runs at once, so that play goes first."""

import asyncio
from collections.abc import Callable
from datetime import date
from typing import TypeVar

from api.bootstrap import Services
from api.http.ask import Ask
from infra.errors import TooManyRequests
from infra.work import Work
from projections.reports.books import Books
from projections.reports.catalogue import open_books

T = TypeVar("T")

MOST_AT_ONCE = 2
MOST_WAITING = 128


class Clerks:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._desks = asyncio.Semaphore(MOST_AT_ONCE)
        self._waiting = 0

    async def read(self, look: Callable[[Books], T]) -> T:
        """`look` gets the books from their first day to today, with all that is acknowledged."""
        if self._waiting >= MOST_WAITING:
            raise TooManyRequests("too many figures are being asked for")
        self._waiting += 1
        try:
            head = await asyncio.to_thread(self._services.pit.casino.head)
            await self._services.queries.wait_for_head()
            async with self._desks:
                return await asyncio.to_thread(self._look, look, head)
        finally:
            self._waiting -= 1

    def _look(self, look: Callable[[Books], T], head: int) -> T:
        def all_days(today: date, began: date) -> tuple[date, date]:
            return began, today

        projector, now_ms = self._services.projector, self._services.pit.clock()
        with open_books(projector, all_days, now_ms, head) as (books, *_):
            return look(books)


async def consult(ask: Ask, look: Callable[[Books], T]) -> T:
    await ask.pit.read(ask.call, Work.house)
    clerks: Clerks = ask.app.state.clerks
    return await clerks.read(look)
