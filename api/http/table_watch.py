"""Tells live streams when their table has changed, on whichever server that happened."""

import asyncio
from contextlib import suppress

from infra.stores.casino import Casino
from infra.system.errors import Unavailable
from infra.system.stream_limit import StreamLimit

POLL_SECONDS = 0.1
MOST_STREAMS = 5000
MOST_STREAMS_PER_CALLER = 8


class TableWatch:
    """Polls every watched table in one query. Nothing is queued, so slow readers cost nothing."""

    def __init__(self, casino: Casino) -> None:
        self.closed = False
        self.streams = StreamLimit(MOST_STREAMS, MOST_STREAMS_PER_CALLER)
        self._casino = casino
        self._waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self._polling: asyncio.Task[None] | None = None

    async def changed(self, table_id: str, version: int, seconds: float) -> None:
        """Returns when the table may have changed since `version`, or after `seconds`."""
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
            with suppress(Unavailable):
                versions.update(await asyncio.to_thread(self._casino.stale, versions))
                for woken, (table_id, version) in asked.items():
                    if versions[table_id] != version:
                        woken.set()
            await asyncio.sleep(POLL_SECONDS)
