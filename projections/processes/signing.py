"""Keeps a server's checkpoint up with the log, and raises the alarm when it cannot."""

import asyncio
import time

import structlog

from infra.commands.alarms import clear_alarms, raise_alarm
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.errors import SetupError
from projections.tree.identity import SignerIdentity
from projections.tree.signer import Signer, SignerStopped

RECHECK_SECONDS = 1
ALARM_SECONDS = 60

log = structlog.get_logger()


class Signing:
    def __init__(self, pit: Pit, signer: Signer) -> None:
        self._pit = pit
        self._signer = signer
        self._last_head = -1
        self._next_recheck = 0.0
        self._next_alarm = 0.0
        self._next_clearing = 0.0
        self._unrecorded_reason: str | None = None

    async def keep_up(self) -> bool:
        try:
            has_signed = await asyncio.to_thread(self._sign_if_due)
        except SignerStopped as stopped:
            await self._report_stopped(stopped.alarm.reason)
        except SetupError as unreadable:
            await self._report_stopped(str(unreadable))
        else:
            if has_signed:
                await self._report_signing()
        return False

    async def _report_stopped(self, reason: str) -> None:
        self._next_clearing = 0.0
        if time.monotonic() >= self._next_alarm:
            self._next_alarm = time.monotonic() + ALARM_SECONDS
            log.critical("the signer has stopped", cause=reason)
            self._unrecorded_reason = reason
        # Retried on every pass until it is recorded, since the store itself may be what failed.
        if self._unrecorded_reason:
            signer = await asyncio.to_thread((await self._identity()).save)
            await raise_alarm(self._pit, signer, self._unrecorded_reason)
            self._unrecorded_reason = None

    async def _report_signing(self) -> None:
        """Clears this signer's alarms. It repeats, because a restore may undo the clearing."""
        self._next_alarm = 0.0
        if time.monotonic() >= self._next_clearing:
            identity = await self._identity()
            await clear_alarms(self._pit, await asyncio.to_thread(identity.all))
            await asyncio.to_thread(identity.forget)
            self._next_clearing = time.monotonic() + ALARM_SECONDS

    async def _identity(self) -> SignerIdentity:
        house = await self._pit.read_unconfirmed(Work.house)
        return SignerIdentity(self._signer.state_file.data, house.id_salt)

    def _sign_if_due(self) -> bool:
        head = self._pit.casino.head()
        if time.monotonic() >= self._next_recheck:
            self._next_recheck = time.monotonic() + RECHECK_SECONDS
            self._signer.recheck_old_sections()
        elif head == self._last_head:
            return False
        self._last_head = head
        self._signer.sign()
        return True
