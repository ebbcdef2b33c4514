"""Runs signing and proofs for requests, within limits, because some of the routes are public."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from infra.system.errors import SetupError, TooManyRequests
from projections.tree.signer import Signer, SignerStopped
from projections.tree.signer_state import Alarm, SignedCheckpoint, SignerState

T = TypeVar("T")

MOST_WAITING = 128
MOST_AT_ONCE = 2
SECONDS_BETWEEN_SIGNATURES = 0.05


class ProofQueue:
    def __init__(self, signer: Signer) -> None:
        self._signer = signer
        self._signing = asyncio.Lock()
        self._slots = asyncio.Semaphore(MOST_AT_ONCE)
        self._waiting = 0
        self._rest_until = 0.0

    async def signed(self, covering: int | None = None) -> SignedCheckpoint:
        """A checkpoint that covers a position, by default the log's head. It signs if need be."""
        async with self._queued():
            position = covering or await asyncio.to_thread(self._signer.tree.casino.head)
            if signed := await self._already_signed(position):
                return signed
            async with self._signing:
                loop = asyncio.get_running_loop()
                await asyncio.sleep(self._rest_until - loop.time())
                if signed := await self._already_signed(position):
                    return signed
                try:
                    return await asyncio.to_thread(self._signer.sign)
                finally:
                    self._rest_until = loop.time() + SECONDS_BETWEEN_SIGNATURES

    async def latest_checkpoint(self) -> tuple[SignedCheckpoint, Alarm | None]:
        """A fresh checkpoint or, if the signer has stopped, its last one and the alarm."""
        try:
            return await self.signed(), None
        except SignerStopped as stopped:
            if signed := (await self._state()).signed:
                return signed, stopped.alarm
            raise

    async def work(self, task: Callable[[], T]) -> T:
        async with self._queued(), self._slots:
            return await asyncio.to_thread(task)

    async def _already_signed(self, position: int) -> SignedCheckpoint | None:
        state = await self._state()
        if state.alarm or not state.signed or state.signed.position < position:
            return None
        return state.signed

    async def _state(self) -> SignerState:
        try:
            return await asyncio.to_thread(self._signer.state_file.read)
        except SetupError:
            # The cause names a path on the server, so it is left to the staff's alert.
            raise SignerStopped(Alarm("its state file cannot be read")) from None

    @asynccontextmanager
    async def _queued(self) -> AsyncIterator[None]:
        if self._waiting >= MOST_WAITING:
            raise TooManyRequests("too many proofs are being made")
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
