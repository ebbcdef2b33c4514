"""Serving: HTTP workers, and one more process for the projector and the timers.

That work has a process of its own so that it runs on another core, and never delays a bet.
"""

import asyncio
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess

import structlog
import uvicorn
import uvloop
from fastapi import FastAPI

from api.bootstrap import Services, open_services, prepare
from api.child_processes import (
    SIGNER_WAIT_SECONDS,
    collect_garbage_less_often,
    run_background,
    run_child,
    stop_on_signals,
)
from api.http.app import create_app
from api.http.protocol import Protocol
from api.http.request_metrics import WorkerSlot
from domain.house.server_run import ServerStarted, ServerStopped
from infra.commands import program_check
from infra.commands.house import record_run
from infra.commands.outages import BEAT_SECONDS, OutageWatch
from infra.commands.program_check import ProgramCheck
from infra.config.settings import Config
from infra.runner.clock_watch import WATCH_SECONDS
from infra.runner.pit import Pit
from infra.system.errors import SetupError, Unavailable
from infra.system.ids import new_id
from infra.system.threads import BoundedThreads
from infra.system.version import SOFTWARE_VERSION
from projections.processes.background import cut_short, repeat

DRAIN_SECONDS = 15
RESTART_SECONDS = 1

# A task that runs beside the server, such as the demo's bots, until the event is set.
Companion = Callable[[Pit, asyncio.Event], Coroutine[None, None, None]]

log = structlog.get_logger()


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family, backlog=2048)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such host"
        raise SetupError(f"cannot listen on {host} port {port}: {cause}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(config: Config, listener: socket.socket, workers: int, *companions: Companion) -> None:
    """Returns after SIGTERM or SIGINT, once the requests under way have been answered."""
    uvloop.run(_run_main_process(config, listener, workers, companions))


async def _run_main_process(
    config: Config, listener: socket.socket, workers: int, companions: Sequence[Companion]
) -> None:
    stop = stop_on_signals()
    async with open_services(config) as services:
        services.signer.state_file.longest_wait_seconds = SIGNER_WAIT_SECONDS
        await prepare(services)
        run_id = new_id(services.pit.clock())
        await record_run(services.pit, run_id, ServerStarted(SOFTWARE_VERSION))
        outages = OutageWatch(services.pit, config.data, run_id)
        await outages.record_earlier_runs()
        program = ProgramCheck(services.pit, getattr(services.pit.clock, "server", run_id))
        await program.run_if_due()
        app = create_app(services, WorkerSlot(rows=workers))
        collect_garbage_less_often()
        http_done = asyncio.Event()
        child = partial(run_child, config, services.pit.clock)
        background = asyncio.create_task(
            _supervise(partial(child, partial(run_background, config)), http_done)
        )
        other_workers = [
            asyncio.create_task(
                _supervise(partial(child, partial(_run_worker, listener, share)), stop)
            )
            for share in map(app.state.meters.share_for, range(1, workers))
        ]
        beside = [asyncio.create_task(companion(services.pit, stop)) for companion in companions]
        watching = (
            repeat(outages.beat, BEAT_SECONDS, stop),
            repeat(program.run_if_due, program_check.DUE_SECONDS, stop),
        )
        beside += [asyncio.create_task(cut_short(loop, stop)) for loop in watching]
        store = services.pit.casino.store.description
        for risk in services.pit.casino.store.risks():
            log.warning(risk)
        log.info("serving", url=address_of(listener), store=store, workers=workers)
        try:
            await answer_http(app, listener, stop)
        finally:
            stop.set()
            await asyncio.gather(*other_workers, *beside)
            # The projector goes last, since the last searches may be waiting for it.
            http_done.set()
            await background
            outages.close()
        with suppress(Unavailable):
            await record_run(services.pit, run_id, ServerStopped())
            await asyncio.to_thread(services.signer.sign)


async def _run_worker(
    listener: socket.socket, share: WorkerSlot, services: Services, stop: asyncio.Event
) -> None:
    await answer_http(create_app(services, share), listener, stop)


async def _supervise(child: Callable[[], None], stop: asyncio.Event) -> None:
    while not stop.is_set():
        process = _spawn(child)
        while process.is_alive() and not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), RESTART_SECONDS)
        if not stop.is_set():
            log.error("process died; starting another", exit_code=process.exitcode)
        process.terminate()
        # Poll rather than join in a thread, because under overload no thread may be free.
        deadline = time.monotonic() + DRAIN_SECONDS + 1
        while process.is_alive() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        process.kill()


def _spawn(child: Callable[[], None]) -> BaseProcess:
    """The child starts with SIGINT blocked, so that only this process reacts to Ctrl-C."""
    process = multiprocessing.get_context("spawn").Process(target=child)
    # Start the resource tracker first, because starting it unblocks SIGINT.
    resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn would raise the signal again after draining, and skip our own shutdown.
        yield


async def answer_http(app: FastAPI, listener: socket.socket, stop: asyncio.Event) -> None:
    threads = BoundedThreads(app.state.meters.reads_waiting)
    asyncio.get_running_loop().set_default_executor(threads)
    server = _Server(
        uvicorn.Config(
            app,
            http=Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=app.state.services.pit.settings.keep_alive_seconds,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
    )

    async def stop_when_told() -> None:
        await stop.wait()
        server.should_exit = True
        # Live streams never end by themselves, and the drain would wait for them.
        app.state.table_watch.close()
        app.state.log_watch.close()
        app.state.downloads.queue.close()
        app.state.figures_reader.queue.close()

    watch_clock = repeat(app.state.clock_watch.look, WATCH_SECONDS, stop)
    await asyncio.gather(server.serve([listener]), stop_when_told(), watch_clock)
    await asyncio.gather(app.state.failed_sign_ins.close(), app.state.refusal_counts.close())
