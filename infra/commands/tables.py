"""Shared tables. Each command ends with whatever the house must then do, in one transaction."""

import asyncio
from collections.abc import Callable

from domain.accounts.account import Account
from domain.accounts.debits import Charge, fitting, link_of, total
from domain.events import BrokenStream, Change
from domain.house.house import House
from domain.refusals import NotFound
from domain.tables import seats
from domain.tables.table import BetOffered, Table, TableKind
from infra.commands.dealing import new_seed, round_timeout_ms, run_table
from infra.commands.settling import execute_and_settle
from infra.commands.staking import execute_staked, new_wallet_round
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import INVITE_CODE_PREFIX, derived_id, new_id

_INVITE_CODE_BYTES = 12
# A table's first command opens it, opens the betting and seats the host.
_VERSION_WHEN_OPENED = 3

_Move = Callable[[Table, Account, House, int], list[Change]]


async def visible_table(work: Work, caller: Caller, table_id: str) -> Table:
    table = await work.get(Table, table_id)
    if caller.player and table.opening.kind != "public" and table.seat_of(caller.player) is None:
        raise NotFound("table")
    return table


async def open_table(
    pit: Pit, call: Call, game: str, kind: TableKind
) -> tuple[Outcome, str | None]:
    """Opens a table and seats the caller. A group gets an invite code, which hashes to its id."""
    player = call.caller.as_player()

    async def decide(work: Work) -> None:
        house, account = await work.house(), await work.get(Account, player)
        rule_set, seed = house.current_rules(game).rule_set, await new_seed(pit, work)
        currency, clocks = account.currency.code, pit.settings.table_clocks()
        if kind == "group":
            table_id = derived_id("table", _derive_code(pit, player, seed.commitment))
        else:
            table_id = new_id(work.now_ms)
        work.record(
            *seats.open_table(table_id, rule_set, kind, currency, clocks, seed, work.now_ms)
        )
        work.record(*seats.join(await work.get(Table, table_id), account, house))

    outcome = await pit.execute(call, Command("table.open", player, (game, kind)), decide)
    table = outcome.state_of(Table)
    # Format 1 derived the code from the idempotency key, and its requests may still be repeated.
    return outcome, _code_of(pit, table.id, player, table.seed.commitment, call.idempotency_key)


async def find_invite_code(pit: Pit, call: Call, table_id: str) -> str | None:
    """Derives a group's code again. It comes out right only for the player who opened the table."""
    player = call.caller.as_player()
    await pit.read(call, lambda work: visible_table(work, call.caller, table_id))
    opened = (await asyncio.to_thread(pit.casino.load, table_id, _VERSION_WHEN_OPENED)).state
    if not isinstance(opened, Table):
        raise BrokenStream(f"table {table_id} has no opening")
    return _code_of(pit, table_id, player, opened.seed.commitment)


def _code_of(pit: Pit, table_id: str, host: str, *nonces: str | None) -> str | None:
    codes = (_derive_code(pit, host, nonce) for nonce in nonces if nonce)
    return next((code for code in codes if derived_id("table", code) == table_id), None)


def _derive_code(pit: Pit, host: str, nonce: str) -> str:
    """It takes the master key, so the log alone does not give the code away."""
    secret = pit.master_keys.derive(f"invite {host} {nonce}")
    return INVITE_CODE_PREFIX + secret[:_INVITE_CODE_BYTES].hex()


async def join(pit: Pit, call: Call, table_id: str, *, invited: bool = False) -> Outcome:
    def move(table: Table, account: Account, house: House, now_ms: int) -> list[Change]:
        return seats.join(table, account, house)

    return await _execute_move(pit, call, table_id, "join", None, move, invited=invited)


async def join_group(pit: Pit, call: Call, invite_code: str) -> Outcome:
    return await join(pit, call, derived_id("table", invite_code.strip().lower()), invited=True)


async def leave(pit: Pit, call: Call, table_id: str) -> Outcome:
    def move(table: Table, account: Account, house: House, now_ms: int) -> list[Change]:
        return seats.leave(table, account)

    return await _execute_move(pit, call, table_id, "leave", None, move)


async def offer_bet(
    pit: Pit,
    call: Call,
    table_id: str,
    amount: int | None,
    client_seed: str,
    commitment: str | None,
) -> Outcome:
    def move(table: Table, account: Account, house: House, now_ms: int) -> list[Change]:
        return seats.offer_bet(table, account, house, amount, client_seed, commitment, now_ms)

    return await _execute_move(pit, call, table_id, "bet", (amount, client_seed, commitment), move)


async def clear_bet(pit: Pit, call: Call, table_id: str) -> Outcome:
    def move(table: Table, account: Account, house: House, now_ms: int) -> list[Change]:
        return seats.clear_bet(table, account)

    return await _execute_move(pit, call, table_id, "clear", None, move)


async def press_deal(pit: Pit, call: Call, table_id: str) -> Outcome:
    def move(table: Table, account: Account, house: House, now_ms: int) -> list[Change]:
        return seats.press_deal(table, account, now_ms)

    return await _execute_move(pit, call, table_id, "deal", None, move)


async def keep_time(pit: Pit, table_id: str) -> None:
    """Runs the table's expired timers. If several processes try at once, only one records them."""
    command = Command("table.time_out", table_id)
    await execute_and_settle(
        pit, Call(THE_HOUSE), command, lambda work: run_table(pit, work, table_id)
    )


async def clear_abandoned_bet(pit: Pit, player: str) -> None:
    """A private table has no clock, so a wallet's money would otherwise lie on it for ever."""

    async def decide(work: Work) -> None:
        if table_id := (await work.get(Account, player)).table:
            left_before_ms = work.now_ms - await round_timeout_ms(pit, work)
            work.record(
                seats.clear_if_left(await work.get(Table, table_id), player, left_before_ms)
            )
            await run_table(pit, work, table_id)

    command = Command("table.time_out", player, player=player)
    await execute_and_settle(pit, Call(THE_HOUSE), command, decide)


async def keep_time_if_due(pit: Pit, table_id: str) -> None:
    """Applies an expired deadline first, so that a late move cannot beat the background timer."""
    table = await pit.read_passively(THE_HOUSE, lambda work: work.get(Table, table_id))
    if (due_at_ms := table.due_at_ms()) is not None and due_at_ms <= pit.clock():
        await keep_time(pit, table_id)


async def _execute_move(
    pit: Pit,
    call: Call,
    table_id: str,
    name: str,
    terms: object,
    move: _Move,
    *,
    invited: bool = False,
) -> Outcome:
    player = call.caller.as_player()
    await keep_time_if_due(pit, table_id)

    async def decide(work: Work) -> None:
        table = await visible_table(work, THE_HOUSE if invited else call.caller, table_id)
        account = await work.get(Account, player)
        work.record(*move(table, account, await work.house(), work.now_ms))
        await run_table(pit, work, table_id)

    async def find_charge(work: Work, account: Account) -> Charge:
        """What the move adds to the bet that the wallet has already paid for."""
        table = await visible_table(work, call.caller, table_id)
        [(_, events)] = move(table, account, await work.house(), work.now_ms)
        offered = next(event.amount for event in events if isinstance(event, BetOffered))
        kept = fitting(link_of(account).secured("table-bet"), offered)
        # The round has no id yet, and each seat finishes its own part, so the wallet gets a new id.
        new = await new_wallet_round(work, call.caller, new_id(work.now_ms), table.opening.game)
        return Charge(
            {"table-bet": offered - total(kept)}, None, kept[0].wallet_round if kept else new
        )

    command = Command(f"table.{name}", table_id, (table_id, terms))
    if name == "bet":
        return await execute_staked(pit, call, command, player, find_charge, decide)
    return await execute_and_settle(pit, call, command, decide)
