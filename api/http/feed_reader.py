"""One client of the live feed: its place in the log, its filter, and the text to send it."""

import asyncio
import time
from bisect import bisect_right
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple

from api.views.feed import feed_text
from domain.events import Recorded
from domain.house.custody import LogRestored, MasterKeyReplaced
from domain.house.house import HOUSE, House, KeyRevoked
from domain.house.sign_in import SignedOut
from domain.refusals import Refusal
from infra.runner.callers import Caller
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.stores.casino import Casino, Entry
from projections.reading.log_watch import FeedCommand, FeedLine, LogReplaced, LogWatch

HEARTBEAT_SECONDS = 15
KEY_CHECK_SECONDS = 1
POSITION_EVERY_SECONDS = 0.5

_ENDS_ACCESS = (KeyRevoked, SignedOut, MasterKeyReplaced, LogRestored)


class FeedCursor(NamedTuple):
    """A server-sent event's id. It counts restores too, since a restored log reuses positions."""

    position: int
    restores: int = 0

    def __bytes__(self) -> bytes:
        return b"%d-%d" % self if self.restores else b"%d" % self.position


class FeedFilter(NamedTuple):
    topics: tuple[str, ...]
    player: str | None

    def lines_of(self, happening: FeedCommand) -> list[FeedLine]:
        """The command's events that pass this filter. A restore passes every filter."""
        if self not in happening.chosen:
            is_wanted = self._matches_command(happening)
            happening.chosen[self] = [
                _line(happening, entry)
                for entry in happening.entries
                if (is_wanted and self._matches_event(entry.recorded))
                or isinstance(entry.recorded.event, LogRestored)
            ]
        return happening.chosen[self]

    def _matches_command(self, happening: FeedCommand) -> bool:
        command = happening.command
        return self.player in (None, command.actor, command.on_behalf_of) or any(
            touched.stream == self.player for touched in command.streams
        )

    def _matches_event(self, recorded: Recorded) -> bool:
        topic = recorded.event.topic
        is_anothers = topic.startswith("account.") and self.player not in (None, recorded.stream)
        return topic.startswith(self.topics) and not is_anothers


class FeedReader:
    _last: Entry
    _cursor: FeedCursor

    def __init__(self, pit: Pit, watch: LogWatch, caller: Caller, wanted: FeedFilter) -> None:
        self._pit, self._watch, self._caller, self._filter = pit, watch, caller, wanted
        self._last_sent: FeedCursor | None = None
        self._key_checked_at = time.monotonic()

    def begin(self, after: FeedCursor | None) -> bytes:
        """Returns the first text to send. With no cursor, it starts at the log's end. It blocks."""
        head, restores = self._pit.casino.head(), _restore_positions(self._pit.casino)
        position = head if after is None else min(after.position, head)
        if after and after.restores < bisect_right(restores, position):
            position = restores[after.restores] - 1
        self._cursor = FeedCursor(position, bisect_right(restores, position))
        self._last_sent = after
        opening = self._heartbeat() if after in (None, self._cursor) else self._reset()
        return opening + self._text([self._watch.around(position)])

    async def events(self, first: bytes) -> AsyncIterator[bytes]:
        text, due_at = first, 0.0
        with suppress(Refusal):
            while not self._watch.closed:
                if text or time.monotonic() >= due_at:
                    yield text or self._heartbeat()
                    due_at = time.monotonic() + HEARTBEAT_SECONDS
                # A reader that is served from memory never waits, and would starve other tasks.
                await asyncio.sleep(0)
                text = await self._next(due_at - time.monotonic())

    async def _next(self, seconds: float) -> bytes:
        try:
            commands = await self._watch.after(self._last, seconds)
        except LogReplaced:
            await self._pit.read_passively(self._caller, Work.house)
            await asyncio.to_thread(self.begin, None)
            return self._reset()
        revokes = any(
            isinstance(each.entries[-1].recorded.event, _ENDS_ACCESS) for each in commands
        )
        if revokes or time.monotonic() >= self._key_checked_at + KEY_CHECK_SECONDS:
            await self._pit.read_passively(self._caller, Work.house)
            self._key_checked_at = time.monotonic()
        return self._text(commands)

    def _text(self, commands: list[FeedCommand]) -> bytes:
        parts, (after, restores) = [], self._cursor
        for command in commands:
            for (position, recorded), text in self._filter.lines_of(command):
                if position > after:
                    restores += isinstance(recorded.event, LogRestored)
                    self._last_sent = FeedCursor(position, restores)
                    parts.append(b"id: %b\ndata: %b\n\n" % (bytes(self._last_sent), text))
        if commands:
            self._last = commands[-1].entries[-1]
            self._cursor = FeedCursor(max(after, self._last.position), restores)
        return b"".join(parts)

    def _heartbeat(self) -> bytes:
        """A comment with the cursor, so that a filtered client need not scan those events again."""
        has_moved, self._last_sent = self._last_sent != self._cursor, self._cursor
        return b": still here\n" + (b"id: %b\n\n" % bytes(self._cursor) if has_moved else b"\n")

    def _reset(self) -> bytes:
        self._last_sent = mark = self._cursor
        return b'event: reset\nid: %b\ndata: {"position":%d}\n\n' % (bytes(mark), mark.position)


async def positions(pit: Pit, watch: LogWatch, caller: Caller, head: int) -> AsyncIterator[bytes]:
    """The log's last position, whenever it has moved. No event is read to find it."""
    sent, due_at = None, 0.0
    with suppress(Refusal):
        while not watch.closed:
            if head != sent or time.monotonic() >= due_at:
                yield b": still here\n\n" if head == sent else b'data: {"position":%d}\n\n' % head
                sent, due_at = head, time.monotonic() + HEARTBEAT_SECONDS
            await asyncio.sleep(POSITION_EVERY_SECONDS)
            head = await asyncio.to_thread(pit.casino.head)
            await pit.read_passively(caller, Work.house)


def _line(command: FeedCommand, entry: Entry) -> FeedLine:
    if entry.position not in command.lines:
        command.lines[entry.position] = FeedLine(entry, feed_text(entry))
    return command.lines[entry.position]


def _restore_positions(casino: Casino) -> list[int]:
    """The positions of the log's restores."""
    house = casino.load(HOUSE)
    if not (isinstance(house.state, House) and house.state.restores):
        return []
    return [
        position
        for recorded in casino.read_stream(HOUSE, 1, house.version)
        if isinstance(recorded.event, LogRestored)
        for position in casino.positions(HOUSE, recorded.version, recorded.version)
    ]
