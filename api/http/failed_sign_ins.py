"""Counts failed sign-ins. Anyone can cause one, so they must not become an event each."""

import asyncio
from contextlib import suppress
from itertools import chain, repeat

import structlog

from domain.house.sign_in import SignInsFailed
from infra.commands.sign_ins import record_failures
from infra.runner.pit import Pit
from infra.system.errors import Unavailable
from infra.system.ids import new_id

# The first failure is recorded at once. Later ones wait for these pauses; the last repeats.
PAUSES_SECONDS = (2, 10, 60)

log = structlog.get_logger()


class FailedSignIns:
    """Not thread-safe. If the process is killed, the count that is not yet recorded is lost."""

    def __init__(self, pit: Pit) -> None:
        self._pit = pit
        self._attempts = self._since_ms = 0
        self._unconfirmed: tuple[str, SignInsFailed] | None = None
        self._recording: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()

    def count_one(self) -> None:
        if not self._attempts:
            self._since_ms = self._pit.clock()
        self._attempts += 1
        if self._recording is None or self._recording.done():
            self._recording = asyncio.create_task(self._record_at_intervals())

    async def close(self) -> None:
        self._closing.set()
        if self._recording:
            await self._recording

    async def _record_at_intervals(self) -> None:
        await self._record()
        longest = PAUSES_SECONDS[-1]
        for pause in chain(PAUSES_SECONDS, repeat(longest)):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), pause)
            is_last = self._closing.is_set()
            if pause == longest and not (self._attempts or self._unconfirmed):
                return
            await self._record()
            if is_last:
                return

    async def _record(self) -> None:
        try:
            await self._confirm()
            if self._attempts:
                failed = SignInsFailed(self._attempts, self._since_ms)
                self._unconfirmed, self._attempts = (new_id(self._pit.clock()), failed), 0
                await self._confirm()
        except Unavailable as error:
            log.warning("failed sign-ins could not be recorded yet", cause=error.detail)

    async def _confirm(self) -> None:
        if self._unconfirmed:
            await record_failures(self._pit, *self._unconfirmed)
            self._unconfirmed = None
