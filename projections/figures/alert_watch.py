"""Looks for alerts without being asked, and records in the log when they are raised and cleared."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import get_args

from infra.commands.alarms import house_and_logbook
from infra.commands.alert_board import board_of, record_alerts
from infra.runner.callers import THE_HOUSE
from infra.runner.pit import Pit
from infra.system.errors import Unavailable
from projections.figures.alert_changes import MOST_SEEN_OF_A_KIND, AlertChanges
from projections.figures.alert_checks import alerts_of_the_tables, quick_alerts
from projections.figures.alerts import Alert, Kind, alerts_of_the_log, projector_lag
from projections.figures.book_alerts import alerts_of_sums
from projections.figures.clock_alerts import clock_steps
from projections.figures.signers import stopped_signers
from projections.figures.webhook_alerts import webhook_alerts
from projections.figures.witness_alerts import witness_alerts
from projections.notices.webhooks import Webhooks
from projections.reports.books import Books
from projections.storage.database import Database
from projections.tree.signer import Signer

LOOK_SECONDS = 1.0
# While the log stands still, only time can change what the projections show.
IDLE_LOOK_MS = 5000
# The sums cost more as a casino grows, so their pause is this many times what they last took.
SUMS_PAUSE_FACTOR = 50
SUMS_PAUSE_SECONDS = (3.0, 30.0)

_OF_THE_LOG = {
    "signer-stopped",
    "verification-failed",
    "program-check-failed",
    "play-stopped",
    "clock-step",
}
_OF_WEBHOOKS = {"webhook-lag", "webhook-disabled"}
_OF_WITNESSES = {"witness-conflict", "witness-refused", "witness-lag"}
_OF_THE_TABLES = {"rebuild-blocked"}
_OF_THE_BOOKS = set(get_args(Kind)) - _OF_THE_LOG - _OF_WEBHOOKS - _OF_WITNESSES - _OF_THE_TABLES

ReadBooks = Callable[[Callable[[Books], list[Alert]]], Awaitable[list[Alert]]]


class AlertWatch:
    def __init__(
        self,
        pit: Pit,
        database: Database,
        webhooks: Webhooks | None,
        signer: Signer,
        read_books: ReadBooks,
    ) -> None:
        self._pit = pit
        self._database = database
        self._webhooks = webhooks
        self._signer = signer
        self._read_books = read_books
        self.forget()

    def forget(self) -> None:
        """What this server saw is out of date once another has done the looking."""
        self._changes = AlertChanges()
        self._of_the_books: list[Alert] = []
        self._books_read_at: tuple[int, int] | None = None
        self._of_sums: list[Alert] = []
        self._sums_due_at = 0.0

    async def look(self) -> None:
        pit, webhooks = self._pit, self._webhooks
        house, logbook = await pit.read_passively(THE_HOUSE, house_and_logbook)
        alerts = alerts_of_the_log(house, logbook, None) + clock_steps(house.clocks)
        alerts += stopped_signers(logbook, pit.clock(), None)
        checked = set(_OF_THE_LOG)
        try:
            alerts += await self._books()
            checked |= _OF_THE_BOOKS
        except Unavailable as error:
            alerts.append(projector_lag(error.detail))
        if any(alert.kind == "odds-pending" for alert in alerts):
            checked.discard("return-out-of-band")
        with suppress(Unavailable):
            alerts += await asyncio.to_thread(alerts_of_the_tables, self._database)
            checked |= _OF_THE_TABLES
        with suppress(Unavailable):
            if webhooks and webhooks.settings:
                alerts += await asyncio.to_thread(list, webhook_alerts(webhooks, pit.clock()))
            checked |= _OF_WEBHOOKS
        with suppress(Unavailable):
            if self._signer.records.witnesses:
                found = witness_alerts(self._signer, house.origin, pit.clock())
                alerts += await asyncio.to_thread(list, found)
            checked |= _OF_WITNESSES
        board = await pit.read_passively(THE_HOUSE, board_of)
        new, gone = self._changes.due(board, alerts, checked, time.monotonic(), pit.clock())
        if new or gone:
            await record_alerts(pit, new, gone)

    async def _books(self) -> list[Alert]:
        head, now_ms = await asyncio.to_thread(self._pit.casino.head), self._pit.clock()
        last, self._books_read_at = self._books_read_at, None
        if last is None or head != last[0] or abs(now_ms - last[1]) >= IDLE_LOOK_MS:
            self._of_the_books, last = await self._read_books(self._look_at), (head, now_ms)
        self._books_read_at = last
        return self._of_the_books

    def _look_at(self, books: Books) -> list[Alert]:
        began = time.monotonic()
        if began >= self._sums_due_at or any(a.kind == "odds-pending" for a in self._of_sums):
            self._of_sums = alerts_of_sums(books)
            shortest, longest = SUMS_PAUSE_SECONDS
            pause = (time.monotonic() - began) * SUMS_PAUSE_FACTOR
            self._sums_due_at = began + min(max(shortest, pause), longest)
        return [*self._of_sums, *quick_alerts(books, self._pit, MOST_SEEN_OF_A_KIND)]
