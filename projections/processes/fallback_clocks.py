"""Runs the tables' clocks from the end of the log, while the projections fail or lag."""

import asyncio
import time

from domain.tables.table import Table
from infra.commands.tables import keep_time
from infra.runner.pit import Pit
from infra.stores.casino import Casino
from projections.processes.timeouts import run_time_outs

FALL_BACK_AFTER_SECONDS = 1.5
# A table with a running clock has a recent event, so older events need not be searched.
EVENTS_LOOKED_BACK = 100_000


class FallbackClocks:
    def __init__(self, pit: Pit) -> None:
        self._pit = pit
        self._projected_at = self._timed_at = time.monotonic()
        self._read_to = 0
        self._due_at_ms: dict[str, int] = {}

    def note_projected(self) -> None:
        """Records that the projections have reached the end of the log."""
        self._projected_at = time.monotonic()

    def note_timed(self) -> None:
        """Records that the normal timers have run from the projections."""
        self._timed_at = time.monotonic()

    async def run_if_needed(self) -> None:
        if time.monotonic() - min(self._projected_at, self._timed_at) < FALL_BACK_AFTER_SECONDS:
            return
        await asyncio.to_thread(self._refresh_deadlines, self._pit.casino)
        now_ms = self._pit.clock()
        due = [table for table, due_at_ms in self._due_at_ms.items() if due_at_ms <= now_ms]
        await run_time_outs(*((table, keep_time(self._pit, table)) for table in due))

    def _refresh_deadlines(self, casino: Casino) -> None:
        head, changed = casino.head(), set()
        after = max(self._read_to, head - EVENTS_LOOKED_BACK)
        for rows in casino.pages(after, head):
            changed |= {stream for _, stream, _, topic, _ in rows if topic.startswith("table.")}
            after = rows[-1][0]
        if after > self._read_to + EVENTS_LOOKED_BACK:
            # Events were skipped, so what is known of the other tables may be out of date.
            changed |= self._due_at_ms.keys()
        for stream in changed:
            table = casino.load(stream).state
            if isinstance(table, Table) and (due_at_ms := table.due_at_ms()) is not None:
                self._due_at_ms[stream] = due_at_ms
            else:
                self._due_at_ms.pop(stream, None)
        self._read_to = after
