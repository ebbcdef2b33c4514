"""Commands for a wrong clock: accepting a step, and correcting the times that it recorded."""

import asyncio
from collections.abc import Callable

from domain.accounts import redating
from domain.accounts.account import Account
from domain.accounts.session import Session
from domain.events import Change, Event
from domain.house import clock
from domain.house.clock import ServerClocks
from domain.tables.redating import redate_table
from domain.tables.table import Table
from domain.text import Grounds
from infra.commands.house import change_house
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.stores.casino import Casino, Stream


async def accept_step(pit: Pit, call: Call, grounds: Grounds) -> Outcome:
    return await _accept(pit, call, grounds, clock.accept)


async def accept_steps_back(pit: Pit, call: Call, grounds: Grounds) -> Outcome:
    return await _accept(pit, call, grounds, clock.accept_steps_back)


async def _accept(
    pit: Pit, call: Call, grounds: Grounds, decision: Callable[[ServerClocks, Grounds], list[Event]]
) -> Outcome:
    grounds.check()
    return await change_house(
        pit, call, "clock.accept", lambda house: decision(house.clocks, grounds), grounds
    )


async def redate(pit: Pit, stream_id: str, first_wrong: int) -> None:
    """Corrects a stream's future times. `first_wrong` is the first event version that has one."""

    async def decide(work: Work) -> None:
        events: list[Event] = []
        if account := await work.find(Account, stream_id):
            stream = work.streams[stream_id]
            events = await asyncio.to_thread(
                _redate_account, pit.casino, account, stream, first_wrong, work.now_ms
            )
        elif session := await work.find(Session, stream_id):
            events = redating.redate_session(session, work.now_ms)
        elif table := await work.find(Table, stream_id):
            events = redate_table(table, work.now_ms)
        work.record(Change(stream_id, events))

    await pit.execute(Call(THE_HOUSE), Command("clock.redate", stream_id), decide)


def _redate_account(
    casino: Casino, account: Account, stream: Stream, first_wrong: int, now_ms: int
) -> list[Event]:
    before = casino.load(stream.id, first_wrong - 1).state
    since = list(casino.read_stream(stream.id, first_wrong, stream.version))
    earlier = before if isinstance(before, Account) else None
    return redating.redate_account(account, earlier, since, now_ms)
