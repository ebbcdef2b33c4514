"""Records the bets and deposits that protection refuses, as evidence for the compliance desk."""

import asyncio
from collections.abc import Awaitable
from typing import NamedTuple

from api.http.paced_count import PacedCount
from domain.desk.refusal import PROTECTIVE_REFUSALS, Attempt, RefusalsCounted
from domain.refusals import NotNow
from infra.commands.cases import record_refusals
from infra.runner.pit import Pit
from infra.runner.work import Outcome

# None is a minute long, so that the rule on repeated refusals can speak within one.
PAUSES_SECONDS = (2, 10, 45)


class _Sort(NamedTuple):
    player: str
    attempt: Attempt
    code: str


class RefusalCounts:
    def __init__(self, pit: Pit) -> None:
        self._pit = pit
        self._counts: dict[_Sort, PacedCount] = {}
        self._amounts: dict[_Sort, int | None] = {}

    async def watching(
        self, command: Awaitable[Outcome], player: str, attempt: Attempt, amount: int | None = None
    ) -> Outcome:
        """Awaits the command. The first refusal of its sort is recorded before it is answered."""
        try:
            return await command
        except NotNow as refusal:
            if refusal.code in PROTECTIVE_REFUSALS:
                sort = _Sort(player, attempt, refusal.code)
                self._amounts[sort] = amount
                count = self._counts.get(sort) or self._begin(sort)
                count.count_one()
                await count.first_tried.wait()
            raise

    async def close(self) -> None:
        await asyncio.gather(*(count.close() for count in self._counts.values()))

    def _begin(self, sort: _Sort) -> PacedCount:
        async def record(stream_id: str, count: int, since_ms: int) -> None:
            counted = RefusalsCounted(*sort, count, self._amounts[sort], since_ms)
            await record_refusals(self._pit, stream_id, counted)

        def forget() -> None:
            del self._counts[sort], self._amounts[sort]

        self._counts[sort] = PacedCount(record, self._pit.clock, lambda: PAUSES_SECONDS, forget)
        return self._counts[sort]
