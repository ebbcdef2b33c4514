"""Follows the log for all of a process's live readers, and only while there are any.

Readers have no queues: each asks for what comes after its own position. The latest commands are
served from memory, and older ones from the store.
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
# The pause between pages, so that reading a long log does not starve play.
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

    Readers share two caches on it: encoded `lines` by position, and `chosen` lines by filter.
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
        # Counted apart, since they read no events and so must not keep the follower running.
        self.position_streams = StreamLimit(MOST_READERS, MOST_READERS_PER_KEY)
        self._casino = casino
        self._recent: list[FeedCommand] = []
        self._news = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        # Readers that are behind take this lock, so together they use only one thread.
        self._catching_up = asyncio.Lock()

    async def after(self, last: Entry, seconds: float) -> list[FeedCommand]:
        """Returns the commands after the one that ends with `last`, waiting if there are none.

        It waits at most `seconds`, and may return an empty list sooner.
        """
        if self._following is None or self._following.done():
            self._following = asyncio.create_task(self._follow())
        if not self._recent or last.position >= self._recent[-1].end:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        at = bisect_right(self._recent, last.position, key=lambda command: command.end)
        if at and self._recent[at - 1].entries[-1] == last:
            return self._recent[at : at + COMMANDS_IN_A_TURN]
        async with self._catching_up:
            await asyncio.sleep(GIVE_WAY_SECONDS)
            return await asyncio.to_thread(self._read, last)

    def around(self, position: int) -> FeedCommand:
        """Returns the last command that begins by `position`, or else the first. It blocks."""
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
                self._recent = (self._recent + found)[-COMMANDS_KEPT:]
            except (LogReplaced, Unavailable, BrokenStream):
                # Empty the cache, so that each reader queries the store and gets the error itself.
                self._recent, found = [], []
            if found or not self._recent:
                self._wake()
            is_behind = sum(len(each.entries) for each in found) >= EVENTS_IN_A_PAGE
            await asyncio.sleep(GIVE_WAY_SECONDS if is_behind else POLL_SECONDS)
        self._recent = []

    def _latest(self) -> list[FeedCommand]:
        if self._recent:
            return self._read(self._recent[-1].entries[-1])
        return [self.around(self._casino.head())]

    def _read(self, last: Entry) -> list[FeedCommand]:
        try:
            return self._page(last.position, EVENTS_IN_A_PAGE)
        finally:
            # Checked after the read, so that a page from a replaced log is never returned.
            if self._casino.read_log(last.position - 1, 1) != [last]:
                raise LogReplaced

    def _page(self, after: int, limit: int) -> list[FeedCommand]:
        batch = read_transactions(self._casino, after, limit)
        return (
            [FeedCommand(each.command, [each.record, *each.entries]) for each in batch[0]]
            if batch
            else []
        )
