"""Runs a command that may pay or refund players whose money is in an operator's wallet."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from domain.accounts.account import Account
from domain.accounts.transfers import Transfer, TransferEvent, WalletLink
from infra.commands.deliveries import deliver
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.errors import Unavailable

Decide = Callable[[Work], Awaitable[None]]

# A repeated request finds its transfers' answers among these events, even after a backlog's.
_EVENTS_LOOKED_AHEAD = 128


async def execute_and_settle(
    pit: Pit, call: Call, command: Command, decide: Decide, *, waits: bool = False
) -> Outcome:
    """Commits the command, and at once tries the transfers that it has queued.

    A player waits only for their own wallet, so that the answer has their new balance. Staff wait
    for every wallet. The house waits for none, unless `waits` says so.
    """
    waits = waits or call.caller.role != "house"
    attempts: list[Work] = []

    async def decide_and_keep(work: Work) -> None:
        attempts[:] = [work]
        await decide(work)

    outcome = await pit.execute(call, command, decide_and_keep)
    if outcome.replayed:
        return await _as_first_answered(pit, outcome)
    [work], awaited = attempts, {}
    for account in work.states_of(Account):
        if account.wallet and (new := _queued_by(work, account.wallet)):
            restores = len((await work.house()).restores)
            subjects, ids = {each.subject for each in new}, {each.id for each in new}
            with suppress(Unavailable):
                wallet = pit.wallets.to(account.wallet.name)
                delivery = deliver(pit, call.request_id, account, restores, subjects, ids)
                if waits and call.caller.may_see(account.id):
                    awaited[account.id] = wallet.briefly_if_down(delivery), ids
                else:
                    wallet.in_background(delivery)
    for player, (delivering, ids) in awaited.items():
        outcome = outcome.with_wallet_balance(player, await delivering)
        # `deliver` may still be running, and a repeat must not show the balance that it gets.
        ids.clear()
    return outcome


def _queued_by(work: Work, link: WalletLink) -> list[Transfer]:
    named = {each.event.transfer for each in work.events if isinstance(each.event, TransferEvent)}
    return [
        each
        for each in link.transfers.values()
        if each.is_queued and (each.id in named or each.original in named)
    ]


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
