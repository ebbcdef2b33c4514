"""Records the bets and deposits that protection refuses, as evidence for the compliance desk."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable
from typing import NamedTuple

from api.http.paced_count import PacedCount
from domain.desk.refusal import PROTECTIVE_REFUSALS, Attempt, RefusalsCounted
from domain.refusals import NotNow
from infra.commands.cases import record_refusals
from infra.runner.pit import Pit
from infra.runner.work import Outcome
from infra.system.ids import derived_id

# None is a minute long, so that the rule on repeated refusals can speak within one.
PAUSES_SECONDS = (2, 10, 45)
MOST_KEYS_REMEMBERED = 10_000


class _Sort(NamedTuple):
    player: str
    attempt: Attempt
    code: str


class RefusalCounts:
    def __init__(self, pit: Pit) -> None:
        self._pit = pit
        self._counts: dict[_Sort, PacedCount] = {}
        self._amounts: dict[_Sort, int | None] = {}
        self._counted: OrderedDict[str, None] = OrderedDict()

    async def watching(
        self,
        command: Awaitable[Outcome],
        player: str,
        attempt: Attempt,
        amount: int | None,
        key: str | None,
    ) -> Outcome:
        """Awaits the command. The first refusal of its sort is recorded before it is answered.

        A request that is sent again under its idempotency `key` is not another attempt.
        """
        try:
            return await command
        except NotNow as refusal:
            if refusal.code in PROTECTIVE_REFUSALS:
                sort = _Sort(player, attempt, refusal.code)
                request = derived_id("refusal", *sort, str(amount), key) if key else None
                if request is None or self._is_new(request):
                    self._amounts[sort] = amount
                    count = self._counts.get(sort) or self._begin(sort, request)
                    count.count_one()
                    await count.first_tried.wait()
            raise

    async def close(self) -> None:
        await asyncio.gather(*(count.close() for count in self._counts.values()))

    def _is_new(self, request: str) -> bool:
        is_new = request not in self._counted
        self._counted[request] = None
        if len(self._counted) > MOST_KEYS_REMEMBERED:
            self._counted.popitem(last=False)
        return is_new

    def _begin(self, sort: _Sort, request: str | None) -> PacedCount:
        first_id = None

        async def record(stream_id: str, count: int, since_ms: int) -> None:
            nonlocal first_id
            first_id = first_id or stream_id
            # Under the request's own id, a retry that reaches another worker finds it recorded.
            if request and stream_id == first_id and count == 1:
                stream_id = request
            counted = RefusalsCounted(*sort, count, self._amounts[sort], since_ms)
            await record_refusals(self._pit, stream_id, counted)

        def forget() -> None:
            del self._counts[sort], self._amounts[sort]

        self._counts[sort] = PacedCount(record, self._pit.clock, lambda: PAUSES_SECONDS, forget)
        return self._counts[sort]
