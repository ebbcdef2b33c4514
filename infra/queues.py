"""Commands on one stream take turns, in bounded queues."""

import asyncio
from collections import Counter, defaultdict

from infra.errors import TooManyRequests, Unavailable

MOST_WAITING_PER_STREAM = 128
MOST_WAITING = 4096


class StreamQueues:
    def __init__(self) -> None:
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()
        self._total = 0

    async def enter(self, stream: str) -> None:
        if self._total >= MOST_WAITING:
            raise Unavailable("overloaded", "too many commands are waiting")
        if self._waiting[stream] >= MOST_WAITING_PER_STREAM:
            raise TooManyRequests("too many commands are waiting on this account")
        self._total += 1
        self._waiting[stream] += 1
        try:
            await self._locks[stream].acquire()
        except BaseException:
            self._count_out(stream)
            raise

    def leave(self, stream: str) -> None:
        self._locks[stream].release()
        self._count_out(stream)

    def _count_out(self, stream: str) -> None:
        self._total -= 1
        self._waiting[stream] -= 1
        if not self._waiting[stream]:
            del self._waiting[stream], self._locks[stream]
