"""Betting, playing and finishing rounds."""

from domain.accounts.account import Account
from domain.games.engine import Choice
from domain.games.rule_set import check_action
from domain.refusals import NotFound
from domain.rounds import play
from domain.rounds.play import BetSlip
from domain.rounds.round import Round
from domain.tables.table import Table
from infra.commands.dealing import dealing_kit_for, load_round_context, run_table
from infra.commands.tables import keep_time_if_due
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work


async def visible_round(work: Work, caller: Caller, round_id: str) -> Round:
    round_ = await work.get(Round, round_id)
    if caller.player and round_.seat_of(caller.player) is None:
        raise NotFound("round")
    return round_


async def place_bet(pit: Pit, call: Call, slip: BetSlip) -> Outcome:
    player = call.caller.as_player()

    async def decide(work: Work) -> None:
        house, account = await work.house(), await work.get(Account, player)
        kit = await dealing_kit_for(pit, work, account.seed)
        work.record(*play.open_round(account, house, slip, kit, work.now_ms))

    return await pit.execute(call, Command("round.bet", player, slip), decide)


async def act(pit: Pit, call: Call, round_id: str, choice: Choice, step: int) -> Outcome:
    check_action(choice.action)
    player = call.caller.as_player()
    table = (
        await pit.read_unconfirmed(lambda work: visible_round(work, call.caller, round_id))
    ).opening.table
    if table:
        await keep_time_if_due(pit, table)

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        context = await load_round_context(pit, work, round_)
        work.record(*play.act(round_, *context, player, choice, step, work.now_ms))
        if table:
            await run_table(pit, work, table)

    command = Command("round.act", table or player, (round_id, choice, step))
    return await pit.execute(call, command, decide)


async def finish_abandoned(pit: Pit, player: str, round_id: str) -> None:
    """Plays out a round that has timed out, unless the player has come back meanwhile."""

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        if round_.opening.table and (await work.get(Table, round_.opening.table)).opening.clocks:
            # The table's own clocks will end it, and give each seat its turn.
            return
        due_ms = round_.played_at_ms + pit.settings.round_timeout_seconds * 1000
        if round_.status == "open" and work.now_ms >= due_ms:
            work.record(
                *play.choose_for_absent(round_, *await load_round_context(pit, work, round_))
            )
            if round_.opening.table:
                await run_table(pit, work, round_.opening.table)

    await pit.execute(Call(THE_HOUSE), Command("round.time_out", player, player=player), decide)
