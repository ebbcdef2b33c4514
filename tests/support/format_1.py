"""Accounts and payments as format 1 stored them, with no claim and no adopted currency."""

import asyncio

from domain.accounts import account, payment
from domain.accounts.account import Account
from domain.accounts.payment import PaymentOrder
from domain.events import Change
from domain.money import Currency
from domain.protection.safeguards import Safeguards
from infra.commands.dealing import new_seed
from infra.commands.opening import open_pit
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Command
from infra.system.ids import derived_id
from tests.support.site import Clock

EUR = Currency("EUR", 2)


def store_account(config, external_id, currency=EUR, references=()):
    """Each reference gets a deposit of 100. Gives the player's id."""

    async def decide(pit, work):
        player = derived_id("player", (await work.house()).id_salt, external_id)
        seed = await new_seed(pit, work)
        work.record(Change(player, account.register(None, external_id, currency, False, seed)))
        for reference in references:
            order = PaymentOrder(player, "deposit", 100, reference)
            stream = derived_id("payment", player, "deposit", reference)
            payer = await work.get(Account, player)
            work.record(*payment.request(stream, None, payer, order, Safeguards(), work.now_ms))

    async def store():
        async with open_pit(config, Clock()) as pit:
            command = Command("player.register", external_id)
            outcome = await pit.execute(Call(THE_CONSOLE), command, lambda work: decide(pit, work))
            return outcome.state_of(Account).id

    return asyncio.run(store())
