"""An in-memory cache of aggregates. It may be stale, so the store confirms every use later."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable

from infra.stores.casino import Casino, LaterRows, Stream, fold
from infra.stores.codec import read_event
from infra.stores.store import Versions

MOST_STREAMS = 20_000


class StreamCache:
    """Keeps recently used streams, and loads the rest in a thread. Use it from one event loop."""

    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self._streams: OrderedDict[str, Stream] = OrderedDict()
        self._epoch = casino.store.epoch
        # The versions after which the next query is to read, and that query.
        self._asked: tuple[dict[str, int], asyncio.Task[LaterRows]] | None = None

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
        epoch = self.epoch()
        if not (known := [stream for each in stream_ids if (stream := self._streams.get(each))]):
            return False
        self._asked = self._asked or ({}, asyncio.create_task(self._read_what_is_asked()))
        after, reading = self._asked
        for stream in known:
            after[stream.id] = min(stream.version, after.get(stream.id, stream.version))
        later = await asyncio.shield(reading)
        for stream in known:
            rows = [row for row in later.get(stream.id, ()) if row[0] > stream.version]
            self.put(fold(stream, [read_event(stream.id, *row) for row in rows]), epoch)
        return any(stream.id in later for stream in known)

    async def _read_what_is_asked(self) -> LaterRows:
        after, self._asked = self._asked[0] if self._asked else {}, None
        return await asyncio.to_thread(self._casino.read_later_rows, after)

    def forget(self, stream_ids: Iterable[str]) -> None:
        for stream_id in stream_ids:
            self._streams.pop(stream_id, None)
