"""A month at the casino, on a clock that runs fast."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from itertools import cycle
from random import Random

from api.bootstrap import Services
from api.demo.bots import Bot
from api.demo.desk import Desk
from api.demo.incidents import Incidents
from api.demo.staff import SITE_KEY, staff_member
from api.demo.wallet import DemoWallet
from domain.games.catalogue import CATALOGUE
from domain.tables.table import Table
from infra.runner.pit import Pit

DAYS = 30
BOTS = 45
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS

# Visitors in each hour of the last day. The casino grows to that, which keeps the month quick to
# play, and makes the latest days full enough to chart by the hour.
_VISITORS = (3, 2, 2, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, 6, 6, 6, 5, 4)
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


async def play_month(
    pit: Pit,
    clock: DemoClock,
    report: Callable[[int, int], None],
    wallet: DemoWallet | None = None,
    services: Services | None = None,
) -> None:
    """The compliance desk works only if it is given `services`, since it needs the projections."""
    chance, games = Random(), list(CATALOGUE.values())
    site = await staff_member(pit, "operator", SITE_KEY)
    bots = [Bot(pit, site, number, wallet) for number in range(1, BOTS + 1)]
    admin = await staff_member(pit, "admin", "demo pit desk")
    incidents, desk = Incidents(pit, site, admin, bots), services and Desk(services, admin, bots)
    staged = incidents.by_time | (desk.by_time if desk else {})
    for day in range(DAYS + 1):
        growth = 0.1 + 0.9 * (day / DAYS) ** 5
        for hour, at_full_size in enumerate(_VISITORS):
            begins_ms = clock.start_ms + day * DAY_MS + hour * HOUR_MS
            if begins_ms >= clock.end_ms:
                break
            clock.move_to(begins_ms + chance.randrange(min(HOUR_MS, clock.end_ms - begins_ms)))
            visitors = chance.sample(bots, int(at_full_size * growth + chance.random()))
            await asyncio.gather(*(bot.visit(chance.choice(games)) for bot in visitors))
            if incident := staged.get((DAYS - day, hour)):
                await incident()
        await asyncio.gather(*(bot.finish_abandoned_round() for bot in bots))
        if day % 7 == 1:
            free = [b for b in bots if b.currency == "EUR" and not b.abandoned_round]
            seated = chance.sample([b for b in free if b in incidents.bystanders], 2)
            await _share_a_table(pit, seated + [b for b in free if b.wallet][-1:])
        if desk:
            await desk.end_the_day()
        report(min(day + 1, DAYS), DAYS)
    await incidents.leave_loose_ends()


async def _share_a_table(pit: Pit, bots: Sequence[Bot]) -> None:
    table_id = ""

    async def look() -> Table:
        return await pit.read_unconfirmed(lambda work: work.get(Table, table_id))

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
