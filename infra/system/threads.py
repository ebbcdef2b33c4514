"""A thread pool for a server's reads, which refuses work that it cannot start soon."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from infra.system.errors import Unavailable

P = ParamSpec("P")
T = TypeVar("T")

MOST_WAITING = 1024
LONGEST_WAIT_SECONDS = 5


class BoundedThreads(ThreadPoolExecutor):
    """The event loop's default executor, so it bounds every `asyncio.to_thread` but no commit."""

    def __init__(self, on_depth: Callable[[int], None]) -> None:
        super().__init__(thread_name_prefix="reader")
        self._on_depth = on_depth
        self._counting = threading.Lock()
        self._waiting = 0

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        if self._waiting >= MOST_WAITING:
            raise Unavailable("overloaded", "too many reads are waiting")
        give_up_at = time.monotonic() + LONGEST_WAIT_SECONDS

        def run_unless_late() -> T:
            if time.monotonic() > give_up_at:
                raise Unavailable("overloaded", "reads are waiting too long")
            return fn(*args, **kwargs)

        future = super().submit(run_unless_late)
        self._count(1)
        future.add_done_callback(lambda _: self._count(-1))
        return future

    def _count(self, change: int) -> None:
        with self._counting:
            self._waiting += change
            self._on_depth(self._waiting)
