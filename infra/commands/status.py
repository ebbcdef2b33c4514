"""Freezing, closing and reopening an account, and ending its sessions."""

from collections.abc import Sequence

from domain.accounts import person as people
from domain.accounts import session
from domain.accounts.account import Account
from domain.accounts.session import Session
from domain.accounts.standing import Status, StatusChanged
from domain.accounts.texts import STATUS, AccountTextKept
from domain.events import Change
from domain.tables import seats
from domain.tables.table import Table
from domain.text import check_reason
from infra.commands.dealing import run_table
from infra.commands.people import share_restraints, tied_accounts
from infra.commands.reasons import is_standing_reason
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work


async def set_status(
    pit: Pit,
    call: Call,
    player: str,
    status: Status,
    reason: str,
    sessions: Sequence[str] = (),
    frozen: bool | None = None,
) -> Outcome:
    """Closing ends the `sessions`. Any other is refused for as long as the account is closed."""
    check_reason(reason)

    async def decide(work: Work) -> None:
        accounts = await tied_accounts(work, player)
        own, *carried = people.set_status(accounts, status, frozen)
        before = accounts[0].standing
        is_unchanged = own.events == [StatusChanged(before.frozen, before.closed, None)]
        if carried or not (
            is_unchanged and await is_standing_reason(pit, accounts[0], STATUS, reason)
        ):
            work.record(own)
            work.keep_text(AccountTextKept, player, STATUS, reason)
            work.record(*carried)
        if status == "closed" or before.closed:
            await _end(work, player, sessions)
        if status == "closed" and (table := accounts[0].table):
            work.record(*seats.give_up(await work.get(Table, table), player, "account-closed"))
            await run_table(pit, work, table)
        await share_restraints(pit, work, player)

    command = Command("player.set_status", player, (player, status), player)
    return await execute_and_settle(pit, call, command, decide)


async def end_sessions(pit: Pit, call: Call, player: str, sessions: Sequence[str]) -> Outcome:
    async def decide(work: Work) -> None:
        await work.get(Account, player)
        await _end(work, player, sessions)

    return await pit.execute(call, Command("session.end", player, player=player), decide)


async def _end(work: Work, player: str, sessions: Sequence[str]) -> None:
    for session_id in sessions:
        found = await work.find(Session, session_id)
        if found and found.player == player:
            work.record(Change(session_id, session.end(found, work.now_ms)))
