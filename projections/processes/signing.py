"""Keeps a server's checkpoint up with the log, and raises the alarm when it cannot."""

import asyncio
import time

import structlog

from domain.logbook import AlarmRaised
from infra.commands.custody import enter_in_logbook
from infra.pit import Pit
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

    async def keep_up(self) -> bool:
        try:
            await asyncio.to_thread(self._sign_if_due)
        except SignerStopped as stopped:
            if time.monotonic() >= self._next_alarm:
                self._next_alarm = time.monotonic() + ALARM_SECONDS
                log.critical("the signer has stopped", cause=stopped.alarm.reason)
                await enter_in_logbook(self._pit, AlarmRaised(stopped.alarm.reason))
        return False

    def _sign_if_due(self) -> None:
        head = self._pit.casino.head()
        if time.monotonic() >= self._next_patrol:
            self._next_patrol = time.monotonic() + PATROL_SECONDS
            self._signer.patrol()
        elif head == self._looked_at:
            return
        self._looked_at = head
        self._signer.sign()
        self._next_alarm = 0.0
