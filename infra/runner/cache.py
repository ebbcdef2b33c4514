"""An in-memory cache of aggregates. It may be stale, so the store confirms every use later."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection, Iterable

from infra.stores.casino import Casino, Stream
from infra.stores.store import Versions

MOST_STREAMS = 20_000


class StreamCache:
    """Keeps recently used streams, and loads the rest in a thread. Use it from one event loop."""

    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self._streams: OrderedDict[str, Stream] = OrderedDict()
        self._epoch = casino.store.epoch
        self._asked: set[str] = set()
        self._next_query: asyncio.Task[Collection[str]] | None = None

    def epoch(self) -> int:
        """Returns the store's epoch. A new one empties the cache: the log may be an older copy."""
        if self._epoch != (epoch := self._casino.store.epoch):
            self._epoch = epoch
            self._streams.clear()
        return epoch

    def known(self, stream_id: str) -> Stream | None:
        """The stream, if it can be had without asking the store."""
        if stream := self._streams.get(stream_id):
            self._streams.move_to_end(stream_id)
        return stream

    async def get(self, stream_id: str) -> Stream:
        if stream := self.known(stream_id):
            return stream
        epoch = self.epoch()
        stream = await asyncio.to_thread(self._casino.load, stream_id)
        self.put(stream, epoch)
        return stream

    def put(self, stream: Stream, epoch: int) -> None:
        known = self._streams.get(stream.id)
        if stream.version > (known.version if known else 0) and epoch == self._epoch:
            self._streams[stream.id] = stream
            if len(self._streams) > MOST_STREAMS:
                self._streams.popitem(last=False)

    async def correct(self, heads: Versions) -> None:
        behind = []
        for stream_id, head in heads.items():
            known = self._streams.get(stream_id)
            if known and known.version < head:
                behind.append(stream_id)
            elif known and known.version > head:
                del self._streams[stream_id]
        await self.catch_up(behind)

    async def catch_up(self, stream_ids: Iterable[str]) -> bool:
        """Returns whether any had new events. Callers who come together share one query."""
        if not (known := self._streams.keys() & stream_ids):
            return False
        self._asked |= known
        self._next_query = self._next_query or asyncio.create_task(self._catch_up_together())
        return not known.isdisjoint(await asyncio.shield(self._next_query))

    async def _catch_up_together(self) -> Collection[str]:
        asked, self._asked, self._next_query = self._asked, set(), None
        epoch = self.epoch()
        known = [self._streams[each] for each in asked if each in self._streams]
        grown = await asyncio.to_thread(self._casino.catch_up_all, known)
        for stream_id, stream in grown.items():
            if stream is None:
                self.forget([stream_id])
            elif stream_id in self._streams:
                self.put(stream, epoch)
        return grown

    def forget(self, stream_ids: Iterable[str]) -> None:
        for stream_id in stream_ids:
            self._streams.pop(stream_id, None)
