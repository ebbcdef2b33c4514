"""Sends one webhook its notices, one at a time and in order, until each is taken."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec
import structlog

from infra.commands.webhooks import advance_webhook
from infra.outbound.backoff import Backoff
from infra.outbound.standard_webhooks import NotTaken, Receiver
from infra.runner.pit import Pit
from projections.models.projector import Projector
from projections.notices.cursors import UnknownCursor
from projections.notices.pages import Notice, Page, read_page
from projections.notices.webhooks import Mark, Progress, Webhooks

T = TypeVar("T")

# Progress is saved after each turn, so a kill repeats no more than one turn's notices.
TURN_SECONDS = 0.5
SMALLEST_PAGE, LARGEST_PAGE = 16, 500
MARK_EVERY_MS = 3_600_000

log = structlog.get_logger()


class WebhookDelivery:
    def __init__(
        self,
        name: str,
        webhooks: Webhooks,
        pit: Pit,
        projector: Projector,
        threads: asyncio.Semaphore,
    ) -> None:
        """All webhooks share `threads`, so that they leave the timers some."""
        webhook = webhooks.settings[name]
        self._name, self._url, self._types = name, webhook.url, webhook.wanted_types(name)
        self._receiver = Receiver(webhook.url, webhook.signing_keys(name), webhook.timeout_seconds)
        self._webhooks = webhooks
        self._pit = pit
        self._projector = projector
        self._threads = threads
        self._backoff = Backoff()
        self._page_size = SMALLEST_PAGE
        self._progress: Progress | None = None
        self._saved: Progress | None = None
        self._caught_up_with: int | None = None

    async def take_turn(self, may_send: Callable[[], bool]) -> bool:
        """Returns whether there is more to send at once."""
        if not may_send():
            # Another server may be delivering, so its progress is read afresh next time.
            self._progress = self._caught_up_with = None
            return False
        head = await self._in_thread(self._pit.casino.head)
        if head == self._caught_up_with:
            return False
        if (mark := await self._in_thread(lambda: self._webhooks.mark(self._name))) is None:
            # The log was put back to before the webhook was added.
            await self._webhooks.add_new_ones()
            return True
        progress = await self._current(mark)
        if progress.gone_url == self._url or not self._backoff.is_due():
            await self._save()
            return False
        try:
            page = await self._in_thread(lambda: self._read(progress.cursor, head))
        except UnknownCursor:
            self._progress = None
            raise
        try:
            is_done = await self._send(page, progress, may_send)
        finally:
            await self._save()
        await self._mark_if_due(mark)
        if is_done and not page.has_more:
            self._caught_up_with = head
        return self._backoff.is_due() and (not is_done or (page.has_more and not page.waits))

    async def close(self) -> None:
        await self._receiver.close()

    async def _current(self, mark: Mark) -> Progress:
        if self._progress is None or self._progress.run != mark.run:
            self._progress = await self._in_thread(
                lambda: self._webhooks.progress(self._name, mark)
            )
            self._saved, self._backoff = None, Backoff()
        return self._progress

    def _read(self, cursor: str, head: int) -> Page:
        return read_page(self._projector, cursor, self._types, self._page_size, head)

    async def _send(self, page: Page, progress: Progress, may_send: Callable[[], bool]) -> bool:
        """Returns whether the whole page was taken. The next page is sized by this one's pace."""
        ends_at = time.monotonic() + TURN_SECONDS
        for sent, notice in enumerate(page.notices):
            if (sent and time.monotonic() >= ends_at) or not may_send():
                self._page_size = max(SMALLEST_PAGE, sent)
                return False
            body = msgspec.json.encode(notice.content)
            if failure := await self._receiver.post(notice.content["id"], body):
                self._progress = self._after_failure(progress, notice, failure)
                return False
            if progress.failing_since_ms is not None:
                self._backoff = Backoff()
                log.info("a webhook is taking notices again", webhook=self._name)
            self._progress = progress = progress._replace(
                cursor=notice.source.cursor_after,
                delivered_at_ms=self._pit.clock(),
                failing_since_ms=None,
                gone_url=None,
            )
        self._progress = progress._replace(cursor=page.cursor)
        self._page_size = min(LARGEST_PAGE, max(self._page_size, 2 * len(page.notices)))
        return True

    def _after_failure(self, progress: Progress, notice: Notice, failure: NotTaken) -> Progress:
        now_ms = self._pit.clock()
        if progress.failing_since_ms is None or progress.failure != failure.cause:
            log.error("a webhook did not take a notice", webhook=self._name, cause=failure.cause)
        self._backoff.note_failure(failure.wait_seconds)
        self._page_size = SMALLEST_PAGE
        return progress._replace(
            cursor=notice.source.cursor,
            failure=failure.cause,
            failed_at_ms=now_ms,
            failing_since_ms=progress.failing_since_ms or now_ms,
            gone_url=self._url if failure.is_gone else None,
        )

    async def _save(self) -> None:
        if (progress := self._progress) and progress != self._saved:
            await self._in_thread(lambda: self._webhooks.save(self._name, progress))
            self._saved = progress

    async def _mark_if_due(self, mark: Mark) -> None:
        """Only a delivery makes a mark due, so that a quiet log stays quiet."""
        progress = self._progress
        if progress and (progress.delivered_at_ms or 0) >= mark.at_ms + MARK_EVERY_MS:
            await advance_webhook(self._pit, self._name, progress.run, progress.cursor)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        async with self._threads:
            return await asyncio.to_thread(work)
