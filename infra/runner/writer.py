"""Group commit: all the commands that are waiting go into the log in one transaction."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import structlog
from msgspec import Struct, field

from domain.events import Recorded
from infra.stores.casino import Casino, Stream
from infra.stores.store import SHARED_FAILURE_SECONDS, Reconnected, Stale, Versions
from infra.stores.texts import TextChanges
from infra.system.errors import Unavailable, first_line

MOST_EVENTS_IN_A_BATCH = 4096
STUCK_SECONDS = 2.0
# How long a failed append counts against the writer, unless a later one succeeds.
FAILING_SECONDS = 5.0

log = structlog.get_logger()


class Commit(Struct):
    """One command's events, valid only while the streams it saw are at the `expected` versions."""

    events: list[Recorded]
    expected: Versions
    epoch: int
    snapshots: Sequence[Stream] = ()
    made_at: float = field(default_factory=time.monotonic)
    texts: TextChanges | None = None


def _resolve(done: asyncio.Future[None], failure: Exception | None) -> None:
    if done.cancelled():
        return
    if failure is None:
        done.set_result(None)
    else:
        done.set_exception(failure)


def _failed_with_another() -> Unavailable:
    return Unavailable("store-unavailable", "the database failed an earlier command")


class Writer:
    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self._waiting: deque[tuple[Commit, asyncio.Future[None]]] = deque()
        self._thread = ThreadPoolExecutor(1, "writer")
        self._draining: asyncio.Task[None] | None = None
        self._appending_since: float | None = None
        self._failing_until = 0.0
        self.on_batch: Callable[[int, float], None] = lambda commands, seconds: None

    def commit(self, commit: Commit) -> asyncio.Future[None]:
        """Queues a commit. The future ends once durable, or in Stale, Reconnected, Unavailable."""
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((commit, done))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return done

    def is_failing(self) -> bool:
        """Whether an append is stuck, or has just failed."""
        now, since = time.monotonic(), self._appending_since
        return now < self._failing_until or (since is not None and now - since > STUCK_SECONDS)

    async def close(self) -> None:
        if self._draining is not None:
            await self._draining
        self._thread.shutdown()

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch = self._next_batch()
            commits, began = [commit for commit, _ in batch], time.monotonic()
            self._appending_since = began
            try:
                failures = await loop.run_in_executor(self._thread, self._append, commits)
            except Exception as error:
                # A caller who was never answered would hold their account's queue for ever.
                failures = [error] * len(commits)
            self._appending_since = None
            outage = next((each for each in failures if type(each) is Unavailable), None)
            # An empty commit only checks readiness, and would succeed on a full disk.
            if commands := sum(1 for commit in commits if commit.events):
                self.on_batch(commands, time.monotonic() - began)
                self._failing_until = time.monotonic() + FAILING_SECONDS if outage else 0.0
            for (_, done), failure in zip(batch, failures, strict=True):
                _resolve(done, failure)
            if outage:
                self._fail_long_waiters()

    def _fail_long_waiters(self) -> None:
        made_before = time.monotonic() - SHARED_FAILURE_SECONDS
        while self._waiting and self._waiting[0][0].made_at < made_before:
            _resolve(self._waiting.popleft()[1], _failed_with_another())

    def _next_batch(self) -> list[tuple[Commit, asyncio.Future[None]]]:
        """Takes the next batch. A command whose versions conflict with it waits for another."""
        batch, later = [], []
        versions: dict[str, int] = {}
        epoch, size = self._waiting[0][0].epoch, 0
        while self._waiting and size < MOST_EVENTS_IN_A_BATCH:
            waiting = self._waiting.popleft()
            commit = waiting[0]
            if commit.epoch != epoch or any(
                versions.get(stream, version) != version
                for stream, version in commit.expected.items()
            ):
                later.append(waiting)
                continue
            batch.append(waiting)
            size += len(commit.events)
            versions.update(commit.expected)
            for recorded in commit.events:
                # No version is negative, so whoever else touches this stream must wait.
                versions[recorded.stream] = -1
        self._waiting.extendleft(reversed(later))
        return batch

    def _append(self, commits: list[Commit]) -> list[Exception | None]:
        """Appends the batch and returns each command's error or None. Commands fail separately."""
        if not commits:
            return []
        expected: dict[str, int] = {}
        for commit in commits:
            expected.update(commit.expected)
        events = [recorded for commit in commits for recorded in commit.events]
        texts = TextChanges.together([commit.texts for commit in commits if commit.texts])
        try:
            self._casino.append(events, expected, commits[0].epoch, texts)
        except Stale as stale:
            return self._append_without(commits, stale.heads)
        except Reconnected:
            return [Reconnected() for _ in commits]
        except Unavailable as error:
            log.error("append failed", cause=first_line(error.__cause__ or error))
            detail = "the database did not confirm the command: send it again under the same key"
            return [Unavailable(error.code, detail) for _ in commits]
        except Exception as error:
            if len(commits) == 1:
                return [error]
            return [self._append([commit])[0] for commit in commits]
        self._keep_snapshots([stream for commit in commits for stream in commit.snapshots])
        return [None] * len(commits)

    def _append_without(self, commits: list[Commit], heads: Versions) -> list[Exception | None]:
        own_heads = [
            {stream: heads[stream] for stream in commit.expected if stream in heads}
            for commit in commits
        ]
        current = [commit for commit, own in zip(commits, own_heads, strict=True) if not own]
        failed = self._append(current)
        # After an outage the stale ones have waited as long, and must not wait a second time.
        is_out, failures = any(type(each) is Unavailable for each in failed), iter(failed)
        return [
            next(failures) if not own else _failed_with_another() if is_out else Stale(own)
            for own in own_heads
        ]

    def _keep_snapshots(self, streams: list[Stream]) -> None:
        try:
            if streams := streams + self._casino.take_overdue_snapshots():
                self._casino.keep_snapshots(streams)
        except Exception as error:
            # The events are safe already; without the snapshot a load is only slower.
            log.warning("snapshot skipped", cause=first_line(error.__cause__ or error))
