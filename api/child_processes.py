"""What a server's processes share, and the one among them that does the background work.

That process imports no route, so it starts in half the time of the others and takes less memory.
"""

import asyncio
import gc
import multiprocessing
import signal
import sys
from collections.abc import Awaitable, Callable

import structlog
import uvloop

from api.bootstrap import Services, open_services
from api.http.figures_reader import FiguresReader
from infra.config.settings import Config
from infra.runner.clock_watch import WATCH_SECONDS, ClockWatch
from infra.system.errors import SetupError, Unavailable
from infra.system.ids import Clock
from infra.system.logs import configure_logging
from projections.figures.alert_watch import LOOK_SECONDS, AlertWatch
from projections.processes.background import cut_short, repeat
from projections.processes.case_filing import FILING_SECONDS, file_findings
from projections.processes.daily_check import verify_if_due

SIGNER_WAIT_SECONDS = 8
DUE_SECONDS = 2
VERIFY_AGAIN_SECONDS = 600

ChildWork = Callable[[Services, asyncio.Event], Awaitable[None]]

log = structlog.get_logger()


def run_child(config: Config, clock: Clock, work: ChildWork) -> None:
    """The whole life of a child process. `work` runs until its event is set."""

    async def run() -> None:
        stop = stop_on_signals()
        if parent := multiprocessing.parent_process():
            # If the parent is killed outright, nobody else would stop this process.
            asyncio.get_running_loop().add_reader(parent.sentinel, stop.set)
        async with open_services(config, clock) as services:
            services.signer.state_file.longest_wait_seconds = SIGNER_WAIT_SECONDS
            collect_garbage_less_often()
            await work(services, stop)

    configure_logging()
    try:
        uvloop.run(run())
    except (SetupError, Unavailable) as error:
        log.error("process could not start", cause=str(error))
        sys.exit(1)


def alert_watch_for(services: Services) -> AlertWatch:
    read_books = FiguresReader(services).read
    return AlertWatch(
        services.pit, services.projector.database, services.webhooks, services.signer, read_books
    )


async def run_background(config: Config, services: Services, stop: asyncio.Event) -> None:
    background, alert_watch = services.background(), alert_watch_for(services)

    async def verify_daily() -> bool:
        if background.has_lease:
            await verify_if_due(services.pit, config, stop)
        return False

    async def watch_alerts() -> None:
        if background.has_lease:
            await alert_watch.look()
        else:
            alert_watch.forget()

    async def open_cases() -> bool:
        return background.has_lease and await file_findings(services.pit, services.queries)

    await asyncio.gather(
        background.run(stop),
        repeat(open_cases, FILING_SECONDS, stop),
        cut_short(repeat(watch_alerts, LOOK_SECONDS, stop), stop, LOOK_SECONDS),
        repeat(verify_daily, DUE_SECONDS, stop, VERIFY_AGAIN_SECONDS),
        repeat(ClockWatch(services.pit).look, WATCH_SECONDS, stop),
    )


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def collect_garbage_less_often() -> None:
    """Events are many and hold no cycles, so frequent collections would only rescan them."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
