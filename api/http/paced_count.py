"""Counts something that a caller can repeat at will, so that it does not become an event each."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import chain, repeat

import structlog

from infra.system.errors import Unavailable
from infra.system.ids import Clock, new_id

# Takes a stream's id, a count and the time of its first. It must be safe to repeat.
Record = Callable[[str, int, int], Awaitable[None]]

log = structlog.get_logger()


class PacedCount:
    """The first is recorded at once. Later ones wait for the pauses, of which the last repeats.

    It is not thread-safe. If the process is killed, the count that is not yet recorded is lost.
    """

    def __init__(
        self,
        record: Record,
        clock: Clock,
        pauses_seconds: Callable[[], Sequence[float]],
        on_rest: Callable[[], object] = lambda: None,
    ) -> None:
        self._store = record
        self._clock = clock
        self._pauses_seconds = pauses_seconds
        self._on_rest = on_rest
        self._count = self._since_ms = 0
        self._unconfirmed: tuple[str, int, int] | None = None
        self._recording: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        # Set once the first has been recorded, or the store has failed to take it.
        self.first_tried = asyncio.Event()

    def count_one(self) -> None:
        if not self._count:
            self._since_ms = self._clock()
        self._count += 1
        if self._recording is None or self._recording.done():
            self._recording = asyncio.create_task(self._record_at_intervals())

    async def close(self) -> None:
        self._closing.set()
        if self._recording:
            await self._recording

    async def _record_at_intervals(self) -> None:
        try:
            await self._record()
        finally:
            self.first_tried.set()
        pauses = self._pauses_seconds()
        for pause in chain(pauses, repeat(pauses[-1])):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), pause)
            is_last = self._closing.is_set()
            if pause == pauses[-1] and not (self._count or self._unconfirmed):
                break
            await self._record()
            if is_last:
                break
        self._on_rest()

    async def _record(self) -> None:
        try:
            await self._confirm()
            if self._count:
                self._unconfirmed = (new_id(self._clock()), self._count, self._since_ms)
                self._count = 0
                await self._confirm()
        except Unavailable as error:
            log.warning("a count of refused requests could not be recorded yet", cause=error.detail)

    async def _confirm(self) -> None:
        if self._unconfirmed:
            await self._store(*self._unconfirmed)
            self._unconfirmed = None
