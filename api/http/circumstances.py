"""Looks up what the account of a round needs from other streams. Most rounds need nothing."""

import asyncio

from api.http.ask import Ask
from domain.rounds.outcome import ORDINARY, Circumstances
from domain.rounds.round import Round
from domain.tables.absence import circumstances_at
from domain.tables.table import Table
from projections.reading.round_money import debts_left_by


async def circumstances_of(ask: Ask, round_: Round) -> Circumstances:
    found, table_id = ORDINARY, round_.opening.table
    if table_id and any(choice.by == "house" for choice in round_.choices()):
        table = await ask.pit.read_unconfirmed(lambda work: work.get(Table, table_id))
        found = circumstances_at(table, round_)
    if round_.void:
        debts = await asyncio.to_thread(debts_left_by, ask.pit.casino, round_)
        found = found._replace(debts=debts)
    return found
