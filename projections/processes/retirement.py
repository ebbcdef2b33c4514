"""Retires the seeds sealed before a restore or a new master key, so that nobody bets on them.

It is safe to interrupt and repeat: `house.retiring` stays set until all are done.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from sqlalchemy import Table, select

from domain.house.house import House
from domain.refusals import NotNow
from domain.rounds.round import Round
from domain.text import Grounds
from infra.commands.corrections import void_round
from infra.commands.custody import (
    finish_retiring,
    retire_players_commitment,
    retire_tables_commitment,
)
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Pit
from infra.runner.work import Work
from projections.models.projector import Projector
from projections.reading.queries import Condition, Queries
from projections.storage.schema import players, rounds, shared_tables

AT_ONCE = 200

_AFTER_A_RESTORE = Grounds("the log was restored, and this round's seed may have been revealed")


async def retire_commitments(pit: Pit, projector: Projector) -> None:
    house = await pit.read(Call(THE_HOUSE), Work.house)
    if not house.retiring:
        return
    queries = Queries(projector)

    async def for_each(
        table: Table, do: Callable[[Pit, str], Awaitable[None]], *only: Condition
    ) -> None:
        await asyncio.to_thread(projector.follow)
        async for ids in _pages(queries, table, *only):
            await asyncio.gather(*(do(pit, each) for each in ids))

    async def void_if_older(pit: Pit, round_id: str) -> None:
        await _void_if_older(pit, house, round_id)

    # Repeat if the tables were rebuilt meanwhile, since this pass may then have missed rows.
    covered = None
    while (build := (await asyncio.to_thread(projector.progress)).build) != covered:
        await for_each(players, retire_players_commitment)
        await for_each(shared_tables, retire_tables_commitment)
        if house.retiring == "restore":
            await for_each(rounds, void_if_older, rounds.c.status == "open")
        covered = build
    await finish_retiring(pit, house.key_id)


async def _void_if_older(pit: Pit, house: House, round_id: str) -> None:
    round_ = await pit.read(Call(THE_HOUSE), lambda work: work.get(Round, round_id))
    if round_.status == "open" and round_.opening.seed.key_id != house.key_id:
        try:
            await void_round(pit, Call(THE_HOUSE), round_id, _AFTER_A_RESTORE)
        except NotNow as refusal:
            if refusal.code != "round-voided":
                raise


async def _pages(queries: Queries, table: Table, *only: Condition) -> AsyncIterator[set[str]]:
    page = select(table.c.id, table.c.position).where(*only).order_by(table.c.position)
    after = 0
    while rows := await queries.fetch(page.where(table.c.position > after).limit(AT_ONCE)):
        yield {row["id"] for row in rows}
        after = rows[-1]["position"]
