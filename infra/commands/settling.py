"""Runs a command that may pay or refund players whose money is in an operator's wallet."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from domain.accounts.account import Account
from domain.accounts.debits import link_of
from domain.accounts.settling_up import SettlingUp
from domain.events import Change, Event
from domain.tables.table import Table
from infra.commands.deliveries import deliver
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.errors import Unavailable
from infra.system.ids import new_id

Decide = Callable[[Work], Awaitable[None]]

# More than one command's transfers, so a repeated request finds their answers among these events.
_EVENTS_LOOKED_AHEAD = 8


async def execute_and_settle(
    pit: Pit, call: Call, command: Command, decide: Decide, *, waits: bool = False
) -> Outcome:
    """Commits the command with the transfers that it owes, and then tries them at once.

    A player waits only for their own wallet, so that the answer has their new balance. Staff wait
    for every wallet. The house waits for none, unless `waits` says so.
    """
    waits = waits or call.caller.role != "house"
    made: dict[str, set[str]] = {}
    restores = 0

    async def decide_and_settle(work: Work) -> None:
        nonlocal made, restores
        await decide(work)
        made = {}
        if accounts := [each for each in work.states_of(Account) if each.wallet]:
            restores = len((await work.house()).restores)
            made = _settle_up(work, accounts, restores)

    outcome = await pit.execute(call, command, decide_and_settle)
    if outcome.replayed:
        return await _as_first_answered(pit, outcome)
    if not made:
        return outcome
    awaited = {}
    for player, new in made.items():
        account = outcome.state_of(Account, player)
        with suppress(Unavailable):
            wallet = pit.wallets.to(link_of(account).name)
            subjects = {link_of(account).transfers[each].subject for each in new}
            delivery = deliver(pit, call.request_id, account, restores, subjects, new)
            if waits and call.caller.may_see(player):
                awaited[player] = wallet.briefly_if_down(delivery)
            else:
                wallet.in_background(delivery)
    for player, delivering in awaited.items():
        outcome = outcome.with_wallet_balance(player, await delivering)
    return outcome


def _settle_up(work: Work, accounts: list[Account], restores: int) -> dict[str, set[str]]:
    """Records each account's transfers. Returns the ids of those that this command has queued."""
    moves: defaultdict[str, list[Event]] = defaultdict(list)
    for recorded in work.events:
        moves[recorded.stream].append(recorded.event)
    tables = {table.id: table for table in work.states_of(Table)}
    made: dict[str, set[str]] = {}
    for account in accounts:
        own, table_bet = moves[account.id], _table_bet(account, tables)
        events = SettlingUp(
            account, own, table_bet, restores, partial(new_id, work.now_ms)
        ).events()
        work.record(Change(account.id, events))
        named = {getattr(event, "transfer", "") for event in (*own, *events)}
        if named - {""} and isinstance(settled := work.streams[account.id].state, Account):
            queued = {
                each.id
                for each in link_of(settled).transfers.values()
                if each.is_queued and (each.id in named or each.original in named)
            }
            made |= {account.id: queued} if queued else {}
    return made


def _table_bet(account: Account, tables: dict[str, Table]) -> int | None:
    if account.table is None:
        return 0
    return tables[account.table].on_offer(account.id) if account.table in tables else None


async def _as_first_answered(pit: Pit, outcome: Outcome) -> Outcome:
    """A first answer has the balance after its own transfers, which the next events recorded."""
    for stream in outcome.streams():
        if isinstance(account := stream.state, Account) and account.wallet:
            first, last = stream.version + 1, stream.version + _EVENTS_LOOKED_AHEAD
            for later in await asyncio.to_thread(
                list, pit.casino.read_stream(stream.id, first, last)
            ):
                if getattr(later.event, "transfer", None) in account.wallet.transfers:
                    balance = getattr(later.event, "wallet_balance", None)
                    outcome = outcome.with_wallet_balance(account.id, balance)
    return outcome
