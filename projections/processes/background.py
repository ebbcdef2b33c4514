"""The work behind a server. Each runs a signer; only the lease holder projects and keeps time."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from domain.events import BrokenStream
from infra.runner.pit import Pit
from infra.system.errors import Unavailable, first_line
from projections.models.projector import Projector
from projections.processes.day_closing import close_days_that_are_over
from projections.processes.fallback_clocks import FallbackClocks
from projections.processes.rebuilding import Rebuilding
from projections.processes.retirement import retire_commitments
from projections.processes.signing import Signing
from projections.processes.timeouts import time_out
from projections.reading.queries import Queries
from projections.tree.signer import Signer

POLL_SECONDS = 0.025
TIMER_SECONDS = 0.5
SIGNING_SECONDS = 0.25
RETRY_SECONDS = 1.0
REBUILD_SECONDS = 1.0
REBUILD_RETRY_SECONDS = 5.0
MEND_SECONDS = 3.0

log = structlog.get_logger()


class Background:
    def __init__(self, pit: Pit, projector: Projector, signer: Signer) -> None:
        self._signing = Signing(pit, signer)
        self._pit = pit
        self._projector = projector
        self._queries = Queries(projector)
        self._rebuilding = Rebuilding(projector)
        self._spare_clocks = FallbackClocks(pit)
        self._tree = signer.tree
        self.has_lease = False
        self._projected: int | None = None

    async def run(self, stop: asyncio.Event) -> None:
        retiring = asyncio.create_task(repeat(self._retire, RETRY_SECONDS, stop))
        await asyncio.gather(
            repeat(self._hold_lease, TIMER_SECONDS, stop),
            repeat(self._keep_time, TIMER_SECONDS, stop),
            repeat(self._keep_time_without_projections, TIMER_SECONDS, stop),
            repeat(self._mend_projections, MEND_SECONDS, stop, MEND_SECONDS),
            repeat(self._mend_tree, MEND_SECONDS, stop, MEND_SECONDS),
            repeat(self._project, POLL_SECONDS, stop),
            repeat(self._rebuild, REBUILD_SECONDS, stop, REBUILD_RETRY_SECONDS),
            repeat(self._signing.keep_up, SIGNING_SECONDS, stop),
        )
        # It may have minutes of work left, which the next lease holder takes up.
        retiring.cancel()
        await asyncio.wait([retiring])

    async def _hold_lease(self) -> bool:
        self.has_lease = await asyncio.to_thread(self._pit.casino.store.hold_lease)
        return False

    async def _keep_time(self) -> bool:
        if self.has_lease:
            # A rebuild may have emptied the tables while the log stood still.
            self._projected = None
            await time_out(self._pit, self._queries)
            self._spare_clocks.note_timed()
            await close_days_that_are_over(self._pit, self._projector.database)
        return False

    async def _keep_time_without_projections(self) -> bool:
        if self.has_lease:
            await self._spare_clocks.run_if_needed()
        return False

    async def _mend_projections(self) -> bool:
        """Makes again what is missing or damaged, or could not be made when the server started."""
        if self.has_lease:
            await asyncio.to_thread(self._projector.prepare)
        return False

    async def _mend_tree(self) -> bool:
        await asyncio.to_thread(self._tree.prepare)
        return False

    async def _retire(self) -> bool:
        if self.has_lease:
            await retire_commitments(self._pit, self._projector)
        return False

    async def _rebuild(self) -> bool:
        return self.has_lease and await asyncio.to_thread(self._rebuilding.take_turn)

    async def _project(self) -> bool:
        return self.has_lease and await asyncio.to_thread(self._project_a_batch)

    def _project_a_batch(self) -> bool:
        head = self._pit.casino.head()
        if head != self._projected:
            self._projected = reached = self._projector.step()
            if reached < head:
                return True
        self._spare_clocks.note_projected()
        return False


async def repeat(
    work: Callable[[], Awaitable[bool]],
    seconds: float,
    stop: asyncio.Event,
    retry_seconds: float = RETRY_SECONDS,
) -> None:
    """Pauses between turns, unless the work says that more is waiting."""
    while not stop.is_set():
        try:
            pause = 0 if await work() else seconds
        except (Unavailable, BrokenStream) as error:
            log.error("background work failed", cause=first_line(error.__cause__ or error))
            pause = retry_seconds
        except Exception:
            log.exception("background work failed")
            pause = retry_seconds
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), pause)
