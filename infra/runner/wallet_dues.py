"""Adds to every command what its play means for operators' wallets, so that none can forget it."""

from collections import defaultdict
from functools import partial

from domain.accounts.account import Account
from domain.accounts.settling_up import SettlingUp
from domain.events import Change, Event
from domain.tables.table import Table
from infra.runner.work import Work
from infra.system.ids import new_id


async def record_wallet_dues(work: Work) -> None:
    accounts = [each for each in work.states_of(Account) if each.wallet]
    if not (accounts and work.events):
        return
    restores, new_transfer_id = len((await work.house()).restores), partial(new_id, work.now_ms)
    moves: defaultdict[str, list[Event]] = defaultdict(list)
    for recorded in work.events:
        moves[recorded.stream].append(recorded.event)
    tables = {table.id: table for table in work.states_of(Table)}
    for account in accounts:
        table_bet = _table_bet(account, tables)
        settling = SettlingUp(account, moves[account.id], table_bet, restores, new_transfer_id)
        work.record(Change(account.id, settling.events()))


def _table_bet(account: Account, tables: dict[str, Table]) -> int | None:
    if account.table is None:
        return 0
    return tables[account.table].on_offer(account.id) if account.table in tables else None
