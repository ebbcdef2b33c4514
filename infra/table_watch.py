"""Tells live streams when their table has changed, on whichever server that happened."""

import asyncio
from collections import Counter
from contextlib import suppress

from infra.casino import Casino
from infra.errors import TooManyRequests, Unavailable
from infra.stores.store import Reconnected

POLL_SECONDS = 0.1
MOST_STREAMS = 5000
MOST_STREAMS_PER_CALLER = 8


class TableWatch:
    """One query a poll serves every stream. Nothing is queued, so a slow reader costs nothing."""

    def __init__(self, casino: Casino) -> None:
        self.closed = False
        self._casino = casino
        self._waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self._streams: Counter[str] = Counter()
        self._polling: asyncio.Task[None] | None = None

    def enter(self, caller: str) -> None:
        if self._streams[caller] >= MOST_STREAMS_PER_CALLER:
            raise TooManyRequests(f"at most {MOST_STREAMS_PER_CALLER} streams may be open at once")
        if self._streams.total() >= MOST_STREAMS:
            raise Unavailable("overloaded", "too many streams are open")
        self._streams[caller] += 1

    def leave(self, caller: str) -> None:
        self._streams[caller] -= 1
        if not self._streams[caller]:
            del self._streams[caller]

    async def changed(self, table_id: str, version: int, seconds: float) -> None:
        """Returns when the table may have left that version, or after so long."""
        woken = asyncio.Event()
        self._waiting[woken] = (table_id, version)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), seconds)
        finally:
            del self._waiting[woken]

    def close(self) -> None:
        self.closed = True
        for woken in self._waiting:
            woken.set()

    async def _poll(self) -> None:
        while self._waiting and not self.closed:
            asked = dict(self._waiting)
            versions = dict(asked.values())
            with suppress(Unavailable, Reconnected):
                versions.update(await asyncio.to_thread(self._casino.stale, versions))
                for woken, (table_id, version) in asked.items():
                    if versions[table_id] != version:
                        woken.set()
            await asyncio.sleep(POLL_SECONDS)
