"""Sending a report or a filing, which takes a while to make and may be large."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import BinaryIO

from fastapi import Response
from fastapi.responses import StreamingResponse

from api.bootstrap import Services
from api.papers import Desk, Paper
from infra.errors import TooManyRequests

MOST_AT_ONCE = 2
MOST_WAITING = 32


class Downloads:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._desks = asyncio.Semaphore(MOST_AT_ONCE)
        self._waiting = 0

    async def send(self, write: Callable[[Desk, BinaryIO], Paper]) -> Response:
        """Through a file, so memory stays bounded and a slow reader holds no snapshot open."""
        if self._waiting >= MOST_WAITING:
            raise TooManyRequests("too many reports are being made", retry_after_seconds=5)
        pit, projector = self._services.pit, self._services.projector
        with ExitStack() as unless_sent:
            file = unless_sent.enter_context(tempfile.TemporaryFile())
            self._waiting += 1
            try:
                async with self._desks:
                    desk = Desk(projector, pit.clock(), await asyncio.to_thread(pit.casino.head))
                    await self._services.queries.wait_for_head()
                    paper = await asyncio.to_thread(write, desk, file)
            finally:
                self._waiting -= 1
            unless_sent.pop_all()
        headers = {"Content-Length": str(file.seek(0, 2))}
        if paper.media_type != "application/json":
            headers["Content-Disposition"] = f'attachment; filename="{paper.file_name}"'
        return StreamingResponse(_chunks(file), media_type=paper.media_type, headers=headers)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**16), b"")
