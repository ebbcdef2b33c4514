"""Voids, adjustments and debts: an admin's ways to put things right."""

from functools import partial
from typing import Literal

from domain.accounts.account import Account
from domain.accounts.debits import Charge, round_in_play
from domain.accounts.payment import Payment
from domain.desk.orders import Adjustment, Void, WriteOff
from domain.refusals import BadInput
from domain.rounds import corrections
from domain.rounds.round import Round
from domain.text import Grounds
from infra.commands.dealing import load_round_context, run_table
from infra.commands.ordering import execute_order
from infra.commands.staking import execute_staked, new_wallet_round
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import new_id


async def void_round(pit: Pit, call: Call, round_id: str, grounds: Grounds) -> Outcome:
    grounds.check()
    found = await pit.read_unconfirmed(lambda work: work.get(Round, round_id))
    table, player = found.opening.table, found.seats()[0].player
    order = Void(player, round_id, grounds)
    command = Command(order.command, table or player, (round_id, grounds), player)
    return await execute_order(pit, call, command, order, partial(decide_void, pit, order))


async def decide_void(pit: Pit, order: Void, work: Work) -> None:
    round_ = await work.get(Round, order.round)
    context = await load_round_context(pit, work, round_)
    work.record(*corrections.void_round(round_, *context, order.grounds))
    if round_.opening.table and round_.status == "open":
        await run_table(pit, work, round_.opening.table)


async def adjust(
    pit: Pit, call: Call, player: str, amount: int, grounds: Grounds, corrects: str | None
) -> Outcome:
    grounds.check()
    order = Adjustment(player, amount, corrects, grounds)
    command = Command(order.command, player, (player, amount, grounds, corrects), player)
    return await execute_order(pit, call, command, order, partial(decide_adjustment, order))


async def decide_adjustment(order: Adjustment, work: Work) -> None:
    account, corrects = await work.get(Account, order.player), order.corrects
    if corrects is not None and not await _belongs_to(work, corrects, order.player):
        raise BadInput("corrects", "must be the id of one of this player's rounds or payments")
    work.record(*corrections.adjust(account, order.amount, order.grounds, corrects))


async def settle_debt(
    pit: Pit,
    call: Call,
    player: str,
    how: Literal["collect", "write-off"],
    amount: int,
    grounds: Grounds,
) -> Outcome:
    grounds.check()
    command = Command("account.settle_debt", player, (player, how, amount, grounds), player)
    if how == "write-off":
        order = WriteOff(player, amount, grounds)
        return await execute_order(pit, call, command, order, partial(decide_write_off, order))

    async def decide(work: Work) -> None:
        work.record(*corrections.settle_debt(await work.get(Account, player), how, amount, grounds))

    async def find_charge(work: Work, account: Account) -> Charge:
        corrections.check_debt(account, amount)
        game = round_in_play(account).game
        wallet_round = await new_wallet_round(work, call.caller, new_id(work.now_ms), game)
        return Charge({"debt": amount}, None, wallet_round)

    return await execute_staked(pit, call, command, player, find_charge, decide)


async def decide_write_off(order: WriteOff, work: Work) -> None:
    account = await work.get(Account, order.player)
    work.record(*corrections.settle_debt(account, "write-off", order.amount, order.grounds))


async def _belongs_to(work: Work, stream_id: str, player: str) -> bool:
    if round_ := await work.find(Round, stream_id):
        return round_.seat_of(player) is not None
    payment = await work.find(Payment, stream_id)
    return payment is not None and payment.terms.player == player
