"""Sending a report or a filing, which takes a while to make and may be large."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import BinaryIO

from fastapi import Response
from fastapi.responses import StreamingResponse

from api.bootstrap import Services
from api.http.ask import Ask
from api.http.fair_queue import FairQueue
from api.http.odds_queue import OddsQueue
from api.report_files import ReportFile, ReportWriter, write_from_store
from infra.odds.house_edges import HouseEdgesUnknown
from infra.runner.callers import THE_CONSOLE, Caller
from infra.system.worker_pool import WORKERS

MOST_AT_ONCE = 2
MOST_WAITING = 32
MOST_FOR_A_KEY = 16
MOST_FOR_A_PLAYER = 4

Write = Callable[[ReportWriter, BinaryIO], ReportFile]


class Downloads:
    def __init__(self, services: Services, odds: OddsQueue | None = None) -> None:
        self._services = services
        self._odds = odds or OddsQueue(services.config)
        self.queue = FairQueue(
            "reports",
            at_once=MOST_AT_ONCE,
            in_all=MOST_WAITING,
            per_key=MOST_FOR_A_KEY,
            per_player=MOST_FOR_A_PLAYER,
            retry=5,
        )

    async def send(self, write: Write, ask: Ask | None = None) -> Response:
        """Writes to a temporary file first, so a slow client holds no memory or database snapshot.

        For a request, `write` runs in another process, and so must be picklable.
        """
        caller = ask.call.caller if ask else THE_CONSOLE
        with ExitStack() as unless_sent:
            file = unless_sent.enter_context(tempfile.TemporaryFile())
            making = self._make(write, file, caller, in_worker=ask is not None)
            report_file = await self.queue.run(caller, ask.receive if ask else None, making)
            unless_sent.pop_all()
        headers = {"Content-Length": str(file.seek(0, 2))}
        if report_file.media_type != "application/json":
            headers["Content-Disposition"] = f'attachment; filename="{report_file.file_name}"'
        return StreamingResponse(_chunks(file), media_type=report_file.media_type, headers=headers)

    async def _make(
        self, write: Write, file: BinaryIO, caller: Caller, in_worker: bool
    ) -> ReportFile:
        services, pit = self._services, self._services.pit
        while True:
            try:
                async with self.queue.slot(caller):
                    now_ms, head = pit.clock(), await asyncio.to_thread(pit.casino.head)
                    await services.queries.wait_for_head()
                    if in_worker and services.config:
                        job = partial(write_from_store, services.config, now_ms, head, write)
                        return await WORKERS.run(partial(self._odds.known().use, job), file)
                    writer = ReportWriter(services.projector, now_ms, head)
                    return await asyncio.to_thread(self._odds.known().use, write, writer, file)
            except HouseEdgesUnknown as unknown:
                # Wait outside the queue's slot, so that other reports can run meanwhile.
                await self._odds.wait_for(unknown.rule_set)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**16), b"")
