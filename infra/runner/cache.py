"""An in-memory cache of aggregates. It may be stale, so the store confirms every use later."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable

from infra.stores.casino import Casino, Stream
from infra.stores.store import Versions

MOST_STREAMS = 20_000


class StreamCache:
    """Keeps recently used streams, and loads the rest in a thread. Use it from one event loop."""

    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self._streams: OrderedDict[str, Stream] = OrderedDict()
        self._epoch = casino.store.epoch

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
        for stream_id, head in heads.items():
            known = self._streams.get(stream_id)
            if known and known.version < head:
                epoch = self.epoch()
                self.put(await asyncio.to_thread(self._casino.catch_up, known), epoch)
            elif known and known.version > head:
                del self._streams[stream_id]

    def forget(self, stream_ids: Iterable[str]) -> None:
        for stream_id in stream_ids:
            self._streams.pop(stream_id, None)
