"""The demo's bots, in the straits that its month puts them in."""

import asyncio

from api.bootstrap import open_services, prepare
from api.demo.bots import Bot
from api.demo.staff import SITE_KEY, staff_member
from domain.games.catalogue import CATALOGUE
from infra.commands import payments
from infra.config.settings import Config, Settings
from infra.runner.callers import Call


def test_a_bot_in_debt_does_not_ask_for_the_money_that_it_owes(tmp_path):
    async def play():
        async with open_services(Config(tmp_path, Settings())) as services:
            await prepare(services)
            site = await staff_member(services.pit, "operator", SITE_KEY)
            bot = Bot(services.pit, site, 1)
            bot._chance.seed(1)
            await bot.register()
            deposit = await bot.pay("deposit", 1_000_000)
            await bot.pay("withdrawal", 1_000_000)
            await payments.reverse_payment(services.pit, Call(site), deposit, "Chargeback")
            await bot.pay("deposit", 100_000)
            for _ in range(20):
                await bot.visit(CATALOGUE["baccarat"])
            return await bot.account()

    account = asyncio.run(play())
    assert account.debt == 1_000_000 and account.available > 0
