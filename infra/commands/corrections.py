"""Voids, adjustments and debts: an admin's ways to put things right."""

from typing import Literal

from domain.accounts.account import Account
from domain.accounts.debits import Charge, round_in_play
from domain.accounts.payment import Payment
from domain.refusals import BadInput
from domain.rounds import corrections
from domain.rounds.round import Round
from domain.text import Grounds
from infra.commands.dealing import load_round_context, run_table
from infra.commands.settling import execute_and_settle
from infra.commands.staking import execute_staked, new_wallet_round
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import new_id


async def void_round(pit: Pit, call: Call, round_id: str, grounds: Grounds) -> Outcome:
    grounds.check()
    found = await pit.read_unconfirmed(lambda work: work.get(Round, round_id))
    table, player = found.opening.table, found.seats()[0].player

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        work.record(
            *corrections.void_round(round_, *await load_round_context(pit, work, round_), grounds)
        )
        if table and round_.status == "open":
            await run_table(pit, work, table)

    command = Command("round.void", table or player, (round_id, grounds), player)
    return await execute_and_settle(pit, call, command, decide)


async def adjust(
    pit: Pit, call: Call, player: str, amount: int, grounds: Grounds, corrects: str | None
) -> Outcome:
    grounds.check()

    async def decide(work: Work) -> None:
        account = await work.get(Account, player)
        if corrects is not None and not await _belongs_to(work, corrects, player):
            raise BadInput("corrects", "must be the id of one of this player's rounds or payments")
        work.record(*corrections.adjust(account, amount, grounds, corrects))

    terms = (player, amount, grounds, corrects)
    return await pit.execute(call, Command("account.adjust", player, terms, player), decide)


async def settle_debt(
    pit: Pit,
    call: Call,
    player: str,
    how: Literal["collect", "write-off"],
    amount: int,
    grounds: Grounds,
) -> Outcome:
    grounds.check()

    async def decide(work: Work) -> None:
        work.record(*corrections.settle_debt(await work.get(Account, player), how, amount, grounds))

    async def find_charge(work: Work, account: Account) -> Charge:
        corrections.check_debt(account, amount)
        game = round_in_play(account).game
        wallet_round = await new_wallet_round(work, call.caller, new_id(work.now_ms), game)
        return Charge({"debt": amount if how == "collect" else 0}, None, wallet_round)

    command = Command("account.settle_debt", player, (player, how, amount, grounds), player)
    return await execute_staked(pit, call, command, player, find_charge, decide)


async def _belongs_to(work: Work, stream_id: str, player: str) -> bool:
    if round_ := await work.find(Round, stream_id):
        return round_.seat_of(player) is not None
    payment = await work.find(Payment, stream_id)
    return payment is not None and payment.terms.player == player
