"""Looks up what the account of a round needs from other streams. Most rounds need nothing."""

import asyncio

from api.http.ask import Ask
from domain.accounts.account import Account
from domain.rounds.outcome import ORDINARY, Circumstances
from domain.rounds.round import Round
from domain.tables.absence import circumstances_at
from domain.tables.table import Table
from infra.runner.work import Work
from projections.reading.round_money import debts_left_by


async def circumstances_of(ask: Ask, round_: Round) -> Circumstances:
    found, table_id = ORDINARY, round_.opening.table
    if table_id and any(choice.by == "house" for choice in round_.choices()):
        table = await ask.pit.read_unconfirmed(lambda work: work.get(Table, table_id))
        found = circumstances_at(table, round_)
    if round_.void:
        debts = await asyncio.to_thread(debts_left_by, ask.pit.casino, round_)

        async def on_wallets(work: Work) -> list[int]:
            seats = round_.seats()
            return [each.seat for each in seats if (await work.get(Account, each.player)).wallet]

        found = found._replace(debts=debts, on_wallets=await ask.pit.read_unconfirmed(on_wallets))
    return found
