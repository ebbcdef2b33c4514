"""Bounded queues that run the commands on each stream one at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable

from infra.stores.store import SHARED_FAILURE_SECONDS
from infra.system.errors import TooManyRequests, Unavailable

MOST_WAITING_PER_STREAM = 128
MOST_WAITING = 4096
LONGEST_WAIT_SECONDS = 10


class StreamQueues:
    def __init__(self) -> None:
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: defaultdict[str, int] = defaultdict(int)
        self._total = 0
        self._failed_at: dict[str, float] = {}
        self.on_depth: Callable[[int], None] = lambda commands: None

    async def enter(self, stream: str) -> None:
        if self._total >= MOST_WAITING:
            raise Unavailable("overloaded", "too many commands are waiting")
        if self._waiting[stream] >= MOST_WAITING_PER_STREAM:
            raise TooManyRequests("too many commands are waiting on this account")
        self._total += 1
        self._waiting[stream] += 1
        self.on_depth(self._total)
        try:
            await self._acquire_lock(stream)
        except BaseException:
            self._remove_waiter(stream)
            raise

    def note_outage(self, stream: str) -> None:
        """Notes that the store failed the running command, so that long waiters fail too."""
        self._failed_at[stream] = time.monotonic()

    def leave(self, stream: str) -> None:
        self._locks[stream].release()
        self._remove_waiter(stream)

    async def _acquire_lock(self, stream: str) -> None:
        if self._waiting[stream] == 1:
            # No other command is waiting, so skip the cost of setting a timeout.
            await self._locks[stream].acquire()
            return
        queued_at = time.monotonic()
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await self._locks[stream].acquire()
        except TimeoutError:
            raise Unavailable("overloaded", "earlier commands are taking too long") from None
        if self._failed_at.get(stream, queued_at) - queued_at > SHARED_FAILURE_SECONDS:
            self._locks[stream].release()
            raise Unavailable("store-unavailable", "the database failed an earlier command")

    def _remove_waiter(self, stream: str) -> None:
        self._total -= 1
        self.on_depth(self._total)
        self._waiting[stream] -= 1
        if not self._waiting[stream]:
            del self._waiting[stream], self._locks[stream]
            self._failed_at.pop(stream, None)
