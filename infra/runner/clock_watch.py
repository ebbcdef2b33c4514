"""Compares a server's clocks, and records in the log when they disagree and agree again."""

import asyncio
import time

import structlog

from domain.events import Change
from domain.house import clock as clocks
from domain.house.clock import ClockStepped
from domain.house.house import HOUSE
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.steady_clock import SteadyClock
from infra.runner.work import Work

WATCH_SECONDS = 0.5
# An answer that took longer says little about the database's clock.
_SLOWEST_READING_SECONDS = 2

log = structlog.get_logger()


class ClockWatch:
    """Watches the pit's `SteadyClock`. It does nothing if the pit has any other kind of clock."""

    def __init__(self, pit: Pit) -> None:
        self._pit = pit
        # Servers may share a data folder, so only one that saw a clock step may record its end.
        self._may_end_a_step = True

    async def look(self, *, may_end: bool = True) -> bool:
        """Compares the clocks once. With `may_end` false it records a step but never its end."""
        pit, clock = self._pit, self._pit.clock
        if not isinstance(clock, SteadyClock):
            return False
        began = time.monotonic()
        database_ms = await asyncio.to_thread(pit.casino.database_clock_ms)
        known = (await pit.read_unconfirmed(Work.house)).clocks
        in_doubt = known.doubts(clock.server, clock.read(database_ms))
        if not in_doubt and not (may_end and self._may_end_a_step):
            return False

        async def decide(work: Work) -> None:
            state, reading = (await work.house()).clocks, clock.read(database_ms)
            if time.monotonic() - began <= _SLOWEST_READING_SECONDS:
                work.record(Change(HOUSE, clocks.report(state, clock.server, reading)))
            if any(isinstance(each.event, ClockStepped) for each in work.events):
                log.critical("the clock is in doubt", clock=clocks.in_words(reading))

        await pit.execute(Call(THE_HOUSE), Command("clock.watch", HOUSE), decide)
        if time.monotonic() - began <= _SLOWEST_READING_SECONDS:
            self._may_end_a_step = in_doubt
        self._may_end_a_step |= in_doubt
        return False
