"""A month at the casino, on a clock that runs fast."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from itertools import cycle
from random import Random

from api.demo.bots import Bot
from domain.games.catalogue import CATALOGUE
from domain.table import Table
from infra.callers import THE_CONSOLE, Call, Caller
from infra.commands.house import create_key, revoke_key
from infra.pit import Pit

DAYS = 30
BOTS = 40
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS

# When a sitting may begin, and how many bots come. Bots that play together share commits,
# so a few full sittings keep the demo quick on a slow disk.
_SITTINGS = ((range(8, 17), 8), (range(18, 23), 14))
_CURRENCIES = ("EUR", "EUR", "EUR", "GBP", "JPY")
_TABLE_GAME = "blackjack-four-deck"


class DemoClock:
    """Starts a month ago, moves a little at each reading, and never passes the real time."""

    def __init__(self, real_now_ms: int) -> None:
        self.end_ms = real_now_ms
        self.start_ms = self._now_ms = (real_now_ms // DAY_MS - DAYS) * DAY_MS

    def __call__(self) -> int:
        self._now_ms = min(self._now_ms + 300, self.end_ms)
        return self._now_ms

    def move_to(self, at_ms: int) -> None:
        self._now_ms = max(self._now_ms, at_ms)
        self.end_ms = max(self.end_ms, at_ms)


async def play_month(pit: Pit, clock: DemoClock, report: Callable[[int, int], None]) -> None:
    chance, games = Random(), list(CATALOGUE.values())
    key, _ = await create_key(pit, Call(THE_CONSOLE), "operator", "demo site")
    site, currencies = Caller("operator", key.id), cycle(_CURRENCIES)
    bots = [Bot(pit, site, f"bot-{n:02}", next(currencies)) for n in range(1, BOTS + 1)]
    for day in range(DAYS + 1):
        for hours, visitors in _SITTINGS:
            hour = chance.choice(hours)
            at_ms = clock.start_ms + day * DAY_MS + hour * HOUR_MS + chance.randrange(HOUR_MS)
            if at_ms + HOUR_MS > clock.end_ms:
                break
            clock.move_to(at_ms)
            await asyncio.gather(*(bot.finish_abandoned_round() for bot in bots))
            await asyncio.gather(
                *(bot.visit(chance.choice(games)) for bot in chance.sample(bots, visitors))
            )
        if day % 7 == 1:
            free = [bot for bot in bots if bot.currency == "EUR" and not bot.abandoned_round]
            await _share_a_table(pit, chance.sample(free, 3))
        report(min(day + 1, DAYS), DAYS)
    await revoke_key(pit, Call(THE_CONSOLE), key.id)


async def _share_a_table(pit: Pit, bots: Sequence[Bot]) -> None:
    table_id = ""

    async def look() -> Table:
        return await pit.glance(lambda work: work.get(Table, table_id))

    async with AsyncExitStack() as sessions:
        for bot in bots:
            await sessions.enter_async_context(bot.signed_in())
            table_id = await bot.take_seat(_TABLE_GAME, table_id)
        for _ in range(3):
            for bot in bots:
                await bot.top_up()
            for bot in bots:
                await bot.bet_at(await look())
            turns = cycle(bots)
            while (table := await look()).status == "playing" and table.round:
                await next(turns).take_turn(table.round)
        for bot in bots:
            await bot.leave(table_id)
