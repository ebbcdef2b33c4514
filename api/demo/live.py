"""A few bots play on at a person's pace while the demo serves, so that its pages move."""

import asyncio
from contextlib import suppress
from random import Random

import structlog

from api.demo.bots import NIGHT_OWLS, Bot
from api.demo.staff import SITE_KEY, staff_member
from api.demo.wallet import DemoWallet
from domain.games.catalogue import CATALOGUE
from domain.refusals import Refusal
from infra.runner.pit import Pit

_THINKING_SECONDS = (2.0, 5.0)

log = structlog.get_logger()


async def play_on(pit: Pit, stop: asyncio.Event, wallet: DemoWallet | None = None) -> None:
    chance, games = Random(), list(CATALOGUE.values())
    site = await staff_member(pit, "operator", SITE_KEY)

    async def think() -> None:
        """Once told to stop, a bot hurries through its visit, and so leaves nothing half done."""
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), chance.uniform(*_THINKING_SECONDS))

    async def keep_visiting(bot: Bot) -> None:
        while not stop.is_set():
            try:
                await bot.visit(chance.choice(games), think)
            except Refusal as refusal:
                # Whoever is trying the demo may void a bot's round, or revoke the site's key.
                log.info("a bot was refused", code=refusal.code)
            await think()

    await asyncio.gather(*(keep_visiting(Bot(pit, site, number, wallet)) for number in NIGHT_OWLS))
