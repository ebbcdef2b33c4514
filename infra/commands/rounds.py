"""Betting, playing and finishing rounds."""

from domain.accounts.account import Account
from domain.accounts.debits import Charge, round_in_play
from domain.games.engine import Choice
from domain.games.rule_set import check_action
from domain.refusals import NotFound
from domain.rounds import play
from domain.rounds.play import BetSlip
from domain.rounds.round import Round
from domain.tables.table import Table
from infra.commands.dealing import dealing_kit_for, load_round_context, round_timeout_ms, run_table
from infra.commands.settling import execute_and_settle
from infra.commands.staking import execute_staked, new_wallet_round
from infra.commands.tables import keep_time_if_due
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import new_id


async def visible_round(work: Work, caller: Caller, round_id: str) -> Round:
    round_ = await work.get(Round, round_id)
    if caller.player and round_.seat_of(caller.player) is None:
        raise NotFound("round")
    return round_


async def place_bet(pit: Pit, call: Call, slip: BetSlip) -> Outcome:
    player, round_id = call.caller.as_player(), new_id(pit.clock())

    async def find_charge(work: Work, account: Account) -> Charge:
        published, bets = play.accept_slip(account, await work.house(), slip, work.now_ms)
        # This fails if the master key is missing, which must be known before the wallet pays.
        pit.master_keys.unseal(account.seed)
        held = sum(map(published.rule_set.rules.held_for, bets))
        wallet_round = await new_wallet_round(work, call.caller, round_id, published.game)
        return Charge(
            {"stake": sum(bet.amount for bet in bets), "raise": held}, round_id, wallet_round
        )

    async def decide(work: Work) -> None:
        house, account = await work.house(), await work.get(Account, player)
        kit = await dealing_kit_for(pit, work, account.seed, round_id)
        work.record(*play.open_round(account, house, slip, kit, work.now_ms))

    return await execute_staked(
        pit, call, Command("round.bet", player, slip), player, find_charge, decide
    )


async def act(pit: Pit, call: Call, round_id: str, choice: Choice, step: int) -> Outcome:
    check_action(choice.action)
    player = call.caller.as_player()
    # A round's table and seats never change, so the cache is right about them.
    known = await pit.find_unconfirmed(Round, round_id)
    if known is None or known.seat_of(player) is None:
        known = await pit.read_unconfirmed(lambda work: visible_round(work, call.caller, round_id))
    if table := known.opening.table:
        await keep_time_if_due(pit, table)

    async def find_charge(work: Work, account: Account) -> Charge:
        round_ = await work.get(Round, round_id)
        context = await load_round_context(pit, work, round_)
        chosen = play.choose(round_, *context, player, choice, step, work.now_ms)
        return Charge({"stake": chosen.cost}, round_id, round_in_play(account))

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        context = await load_round_context(pit, work, round_)
        work.record(*play.act(round_, *context, player, choice, step, work.now_ms))
        if table:
            await run_table(pit, work, table)

    command = Command("round.act", table or player, (round_id, choice, step))
    return await execute_staked(pit, call, command, player, find_charge, decide)


async def finish_abandoned(pit: Pit, player: str, round_id: str) -> None:
    """Plays out a round that has timed out, unless the player has come back meanwhile."""

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        if round_.opening.table and (await work.get(Table, round_.opening.table)).opening.clocks:
            # The table's own clocks will end it, and give each seat its turn.
            return
        due_ms = round_.played_at_ms + await round_timeout_ms(pit, work)
        if round_.status == "open" and work.now_ms >= due_ms:
            work.record(
                *play.choose_for_absent(round_, *await load_round_context(pit, work, round_))
            )
            if round_.opening.table:
                await run_table(pit, work, round_.opening.table)

    command = Command("round.time_out", player, player=player)
    await execute_and_settle(pit, Call(THE_HOUSE), command, decide)
