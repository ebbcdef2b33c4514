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

PATROL_SECONDS = 1
ALARM_SECONDS = 60

log = structlog.get_logger()


class Signing:
    def __init__(self, pit: Pit, signer: Signer) -> None:
        self._pit = pit
        self._signer = signer
        self._looked_at = -1
        self._next_patrol = 0.0
        self._next_alarm = 0.0
        self._next_clearing = 0.0
        self._reason_to_enter: str | None = None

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
            self._reason_to_enter = reason
        # Tried at every turn until the log takes it, since the log may be what has failed.
        if self._reason_to_enter:
            signer = await asyncio.to_thread((await self._identity()).keep)
            await raise_alarm(self._pit, signer, self._reason_to_enter)
            self._reason_to_enter = None

    async def _report_signing(self) -> None:
        """Also from time to time, since a log that was put back may have lost the clearing."""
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
        if time.monotonic() >= self._next_patrol:
            self._next_patrol = time.monotonic() + PATROL_SECONDS
            self._signer.recheck_old_sections()
        elif head == self._looked_at:
            return False
        self._looked_at = head
        self._signer.sign()
        return True
