"""A queue for costly requests, in which no caller can crowd out the others."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, TypeVar

from starlette.types import Receive

from api.http.problems import BadRequest
from infra.runner.callers import Caller
from infra.system.errors import TooManyRequests, Unavailable

T = TypeVar("T")

SHUTDOWN_SECONDS = 2


class FairQueue:
    """Counts players and staff apart. Neither all players nor one key can hold every slot."""

    def __init__(
        self, what: str, *, at_once: int, in_all: int, per_key: int, per_player: int, retry: int = 1
    ) -> None:
        self._what, self._retry = what, retry
        self._in_all, self._per_key, self._per_player = in_all, per_key, per_player
        self._share = max(1, at_once - 1)
        self._slots = asyncio.Semaphore(at_once)
        self._players_slots = asyncio.Semaphore(self._share)
        self._slots_by_caller: dict[str | None, asyncio.Semaphore] = {}
        self._by_caller = Counter[str | None]()
        self._by_is_player = Counter[bool]()
        self._closed = asyncio.Event()

    def close(self) -> None:
        """Call it when the server stops: work that is not done within two seconds is refused."""
        asyncio.get_running_loop().call_later(SHUTDOWN_SECONDS, self._closed.set)

    async def run(self, caller: Caller, receive: Receive | None, work: Coroutine[Any, Any, T]) -> T:
        """Counts `work` against its caller, and cancels it if they hang up."""
        try:
            with self._counted(caller):
                return await self._unless_abandoned(work, receive)
        finally:
            work.close()

    @asynccontextmanager
    async def slot(self, caller: Caller) -> AsyncIterator[None]:
        """Holds a slot, inside `run`. Each caller has their own line, so callers alternate."""
        async with self._slots_by_caller[caller.id], AsyncExitStack() as held:
            if caller.player:
                await held.enter_async_context(self._players_slots)
            async with self._slots:
                yield

    @contextmanager
    def _counted(self, caller: Caller) -> Iterator[None]:
        who, is_player = caller.id, caller.player is not None
        most = self._per_player if is_player else self._per_key
        if who and self._by_caller[who] >= most:
            detail = f"you have {most} requests for {self._what} under way: wait for one to end"
            raise TooManyRequests(detail, self._retry)
        if self._by_is_player[is_player] >= self._in_all:
            raise TooManyRequests(f"too many {self._what} are being asked for", self._retry)
        self._slots_by_caller.setdefault(who, asyncio.Semaphore(self._share))
        self._by_caller[who] += 1
        self._by_is_player[is_player] += 1
        try:
            yield
        finally:
            self._by_is_player[is_player] -= 1
            self._by_caller[who] -= 1
            if not self._by_caller[who]:
                del self._by_caller[who], self._slots_by_caller[who]

    async def _unless_abandoned(self, work: Coroutine[Any, Any, T], receive: Receive | None) -> T:
        working = asyncio.create_task(work)
        tasks: list[asyncio.Task[Any]] = [working, asyncio.create_task(self._closed.wait())]
        if receive:
            tasks.append(asyncio.create_task(_wait_for_disconnect(receive)))
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if not working.cancelled():
            return working.result()
        if self._closed.is_set():
            raise Unavailable("overloaded", "the server is stopping")
        # The caller is gone, so this only reaches the request log, where it must not look like a
        # 500.
        raise BadRequest("connection", "was closed before the answer was ready", "caller-gone")


async def _wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
