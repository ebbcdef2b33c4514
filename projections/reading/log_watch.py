"""Follows the log for all of a process's live readers, and only while there are any.

Nothing is queued for a reader: it asks for what comes after its own position. The latest commands
are answered from memory, and older ones from the store.
"""

import asyncio
from bisect import bisect_right
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from domain.command import CommandRecorded
from domain.events import BrokenStream
from infra.stores.casino import Casino, Entry
from infra.system.errors import Unavailable
from infra.system.stream_limit import StreamLimit
from projections.storage.transactions import read_transactions

POLL_SECONDS = 0.1
# Between pages, so that reading a long log leaves play its share of the process.
GIVE_WAY_SECONDS = 0.01
MOST_READERS = 200
MOST_READERS_PER_KEY = 20
EVENTS_IN_A_PAGE = 1000
COMMANDS_IN_A_TURN = 100
COMMANDS_KEPT = 1000


class LogReplaced(Exception):
    """The store no longer holds what a reader was last given."""


class FeedLine(NamedTuple):
    entry: Entry
    text: bytes


@dataclass
class FeedCommand:
    """A command's record and its events.

    Readers share their work on it: `lines` by position, and `chosen` by what they asked for.
    """

    command: CommandRecorded
    entries: list[Entry]
    lines: dict[int, FeedLine] = field(default_factory=dict)
    chosen: dict[Hashable, list[FeedLine]] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.entries[-1].position


class LogWatch:
    def __init__(self, casino: Casino) -> None:
        self.closed = False
        self.streams = StreamLimit(MOST_READERS, MOST_READERS_PER_KEY)
        self._casino = casino
        self._kept: list[FeedCommand] = []
        self._news = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        # However many readers are behind, they take only one thread from play.
        self._catching_up = asyncio.Lock()

    async def after(self, last: Entry, seconds: float) -> list[FeedCommand]:
        """The commands that follow the one which ends with `last`, once there are any.

        It gives up after so long, and sometimes sooner.
        """
        if self._following is None or self._following.done():
            self._following = asyncio.create_task(self._follow())
        if not self._kept or last.position >= self._kept[-1].end:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        at = bisect_right(self._kept, last.position, key=lambda command: command.end)
        if at and self._kept[at - 1].entries[-1] == last:
            return self._kept[at : at + COMMANDS_IN_A_TURN]
        async with self._catching_up:
            await asyncio.sleep(GIVE_WAY_SECONDS)
            return await asyncio.to_thread(self._read, last)

    def around(self, position: int) -> FeedCommand:
        """The last command to begin by a position, or else the log's first. It blocks."""
        reach = 32
        while True:
            start = max(0, position - reach)
            records = [
                entry.position
                for entry in self._casino.read_log(start, reach)
                if entry.position <= position and isinstance(entry.recorded.event, CommandRecorded)
            ]
            if records or not start:
                return self._page(records[-1] - 1 if records else 0, 1)[0]
            reach *= 4

    def close(self) -> None:
        self.closed = True
        self._wake()

    def _wake(self) -> None:
        self._news.set()
        if not self.closed:
            self._news = asyncio.Event()

    async def _follow(self) -> None:
        while len(self.streams) and not self.closed:
            try:
                found = await asyncio.to_thread(self._latest)
                self._kept = (self._kept + found)[-COMMANDS_KEPT:]
            except (LogReplaced, Unavailable, BrokenStream):
                # Each reader then asks the store, and meets the fault for itself.
                self._kept, found = [], []
            if found or not self._kept:
                self._wake()
            is_behind = sum(len(each.entries) for each in found) >= EVENTS_IN_A_PAGE
            await asyncio.sleep(GIVE_WAY_SECONDS if is_behind else POLL_SECONDS)
        self._kept = []

    def _latest(self) -> list[FeedCommand]:
        if self._kept:
            return self._read(self._kept[-1].entries[-1])
        return [self.around(self._casino.head())]

    def _read(self, last: Entry) -> list[FeedCommand]:
        try:
            return self._page(last.position, EVENTS_IN_A_PAGE)
        finally:
            # Asked afterwards, so that a page of another log is never taken for this one's.
            if self._casino.read_log(last.position - 1, 1) != [last]:
                raise LogReplaced

    def _page(self, after: int, limit: int) -> list[FeedCommand]:
        batch = read_transactions(self._casino, after, limit)
        return (
            [FeedCommand(each.command, [each.record, *each.entries]) for each in batch[0]]
            if batch
            else []
        )
