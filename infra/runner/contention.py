"""Reading ahead for the accounts and tables whose commands also go to other processes.

Deciding on a stale cache costs a failed append and a second decision. Where that has just
happened, it is cheaper to read what is new first.
"""

from collections.abc import Iterable

from infra.runner.cache import MOST_STREAMS, StreamCache

# After this many reads in a row that found nothing, the cache is trusted again.
QUIET_READS = 8


class Contention:
    """Remembers which were found stale. Each goes by the `queue` in which its commands wait."""

    def __init__(self, cache: StreamCache) -> None:
        self._cache = cache
        # By queue: the reads left, and the streams that its last command changed.
        self._watched: dict[str, tuple[int, tuple[str, ...]]] = {}

    def __contains__(self, queue: str) -> bool:
        return queue in self._watched

    def note_stale(self, queue: str) -> None:
        self._watched.setdefault(queue, (QUIET_READS, ()))
        if len(self._watched) > MOST_STREAMS:
            del self._watched[next(iter(self._watched))]

    def note_changed(self, queue: str, stream_ids: Iterable[str]) -> None:
        if watched := self._watched.get(queue):
            self._watched[queue] = (watched[0], tuple(stream_ids))

    async def read_ahead(self, queue: str, session: str | None) -> None:
        left, changed = self._watched.pop(queue)
        found = await self._cache.catch_up({queue, session or queue, *changed})
        if left := QUIET_READS if found else left - 1:
            self._watched[queue] = (left, changed)
