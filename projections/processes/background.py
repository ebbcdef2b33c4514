"""A server's background loops. All sign, but only the lease holder projects and runs timers."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from functools import partial

import structlog

from domain.events import BrokenStream
from infra.runner.pit import Pit
from infra.system.errors import Unavailable, first_line
from projections.models.projector import Projector
from projections.notices.webhooks import Webhooks
from projections.processes.day_closing import close_days_that_are_over
from projections.processes.fallback_clocks import FallbackClocks
from projections.processes.incidents import carry_out_incidents
from projections.processes.rebuilding import Rebuilding
from projections.processes.retirement import retire_commitments
from projections.processes.signing import Signing
from projections.processes.timeouts import time_out
from projections.processes.wallet_delivery import WalletDelivery
from projections.processes.webhook_delivery import WebhookDelivery
from projections.processes.witnessing import Witnessing
from projections.reading.queries import Queries
from projections.tree.signer import Signer

POLL_SECONDS = 0.025
BUSY_EVENTS = 100
GATHERING_SECONDS_EACH = 0.0003
# Shorter than a search waits before it projects a batch itself.
LONGEST_GATHERING_SECONDS = 0.2
TIMER_SECONDS = 0.5
SIGNING_SECONDS = 0.25
RETRY_SECONDS = 1.0
REBUILD_SECONDS = 1.0
REBUILD_RETRY_SECONDS = 5.0
REPAIR_SECONDS = 3.0
INCIDENT_SECONDS = 1.0
WEBHOOK_SECONDS = 0.2
WEBHOOK_THREADS = 2
WITNESS_SECONDS = 1.0
# How long a stopping server waits for a receiver's answer, which saves sending the notice again.
LAST_ANSWER_SECONDS = 1.0

log = structlog.get_logger()


class Background:
    def __init__(
        self, pit: Pit, projector: Projector, signer: Signer, webhooks: Webhooks | None = None
    ) -> None:
        self._signing = Signing(pit, signer)
        self._pit = pit
        self._projector = projector
        self._queries = Queries(projector)
        self._rebuilding = Rebuilding(projector)
        self._fallback_clocks = FallbackClocks(pit)
        self._wallet_delivery = WalletDelivery(pit, self._queries)
        self._webhooks = webhooks
        self._signer = signer
        self.has_lease = False
        self._projected: int | None = None
        self._reached = 0

    async def run(self, stop: asyncio.Event) -> None:
        retiring = asyncio.create_task(repeat(self._retire, RETRY_SECONDS, stop))
        await asyncio.gather(
            repeat(self._hold_lease, TIMER_SECONDS, stop),
            repeat(self._run_timers, TIMER_SECONDS, stop),
            repeat(self._run_fallback_clocks, TIMER_SECONDS, stop),
            repeat(self._deliver_to_wallets, TIMER_SECONDS, stop),
            repeat(self._repair_projections, REPAIR_SECONDS, stop, REPAIR_SECONDS),
            repeat(self._repair_tree, REPAIR_SECONDS, stop, REPAIR_SECONDS),
            repeat(self._project, POLL_SECONDS, stop),
            repeat(self._rebuild, REBUILD_SECONDS, stop, REBUILD_RETRY_SECONDS),
            repeat(self._signing.keep_up, SIGNING_SECONDS, stop),
            repeat(partial(self._carry_out_incidents, stop), INCIDENT_SECONDS, stop),
            self._deliver_to_webhooks(stop),
            self._submit_to_witnesses(stop),
        )
        # Retiring may have minutes of work left. The next lease holder resumes it.
        retiring.cancel()
        await asyncio.wait([retiring])

    async def _hold_lease(self) -> None:
        self.has_lease = await asyncio.to_thread(self._pit.casino.store.hold_lease)

    async def _run_timers(self) -> None:
        if self.has_lease:
            # Force a projector step: a rebuild may have emptied the tables while the log was idle.
            self._projected = None
            await time_out(self._pit, self._queries)
            self._fallback_clocks.note_timed()
            await close_days_that_are_over(self._pit, self._projector.database)

    async def _run_fallback_clocks(self) -> None:
        if self.has_lease:
            await self._fallback_clocks.run_if_needed()

    async def _deliver_to_wallets(self) -> None:
        if self.has_lease:
            await self._wallet_delivery.start_what_is_due()

    async def _carry_out_incidents(self, stop: asyncio.Event) -> None:
        def may_go_on() -> bool:
            return self.has_lease and not stop.is_set()

        if may_go_on():
            await carry_out_incidents(self._pit, self._queries, may_go_on)

    async def _deliver_to_webhooks(self, stop: asyncio.Event) -> None:
        """Each webhook has a loop of its own, so that none waits for another."""
        if (webhooks := self._webhooks) is None:
            return
        threads = asyncio.Semaphore(WEBHOOK_THREADS)

        async def deliver(name: str) -> None:
            delivery = WebhookDelivery(name, webhooks, self._pit, self._projector, threads)
            turn = partial(delivery.take_turn, lambda: self.has_lease and not stop.is_set())
            await cut_short(repeat(turn, WEBHOOK_SECONDS, stop), stop, LAST_ANSWER_SECONDS)
            await delivery.close()

        await asyncio.gather(*map(deliver, webhooks.settings))

    async def _submit_to_witnesses(self, stop: asyncio.Event) -> None:
        if not self._signer.records.witnesses:
            return
        async with aclosing(Witnessing(self._signer, self._pit.clock)) as witnessing:

            async def offer() -> None:
                if self.has_lease:
                    await witnessing.offer_the_latest()

            await cut_short(repeat(offer, WITNESS_SECONDS, stop), stop, LAST_ANSWER_SECONDS)

    async def _repair_projections(self) -> None:
        """Recreates tables that are missing or damaged, or could not be created at startup."""
        if self.has_lease:
            await asyncio.to_thread(self._projector.prepare)

    async def _repair_tree(self) -> None:
        await asyncio.to_thread(self._signer.tree.prepare)

    async def _retire(self) -> None:
        if self.has_lease:
            await retire_commitments(self._pit, self._projector)

    async def _rebuild(self) -> bool:
        return self.has_lease and await asyncio.to_thread(self._rebuilding.step)

    async def _project(self) -> bool:
        if not self.has_lease:
            return False
        before = self._reached
        if await asyncio.to_thread(self._project_a_batch):
            return True
        # A large batch costs less for each round, so a busy log is given time to grow.
        if (events := self._reached - before) > BUSY_EVENTS and before:
            await asyncio.sleep(min(events * GATHERING_SECONDS_EACH, LONGEST_GATHERING_SECONDS))
        return False

    def _project_a_batch(self) -> bool:
        head = self._pit.casino.head()
        if head != self._projected:
            self._projected = self._reached = self._projector.step()
            if self._reached < head:
                return True
        self._fallback_clocks.note_projected()
        return False


async def cut_short(
    loop: Coroutine[None, None, None], stop: asyncio.Event, grace_seconds: float = 0
) -> None:
    """Runs a loop that may be in a long wait when `stop` is set, and cancels it if it is."""
    running = asyncio.create_task(loop)
    await stop.wait()
    await asyncio.wait([running], timeout=grace_seconds)
    running.cancel()
    await asyncio.wait([running])


async def repeat(
    work: Callable[[], Awaitable[bool | None]],
    seconds: float,
    stop: asyncio.Event,
    retry_seconds: float = RETRY_SECONDS,
) -> None:
    """Calls `work` until `stop` is set, pausing between calls unless it returns True for more."""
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
