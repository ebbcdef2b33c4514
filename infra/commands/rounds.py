"""Betting, playing and finishing rounds."""

from domain import play
from domain.account import Account
from domain.games.engine import Choice
from domain.games.rule_set import RuleSet, check_action
from domain.play import BetSlip
from domain.refusals import NotFound
from domain.round import Round
from domain.table import Table
from infra.callers import THE_HOUSE, Call, Caller
from infra.commands.dealing import kit_for, run_table
from infra.commands.tables import keep_time_if_due
from infra.pit import Command, Pit
from infra.work import Outcome, Work


async def visible_round(work: Work, caller: Caller, round_id: str) -> Round:
    round_ = await work.get(Round, round_id)
    if caller.player and round_.seat_of(caller.player) is None:
        raise NotFound("round")
    return round_


async def place_bet(pit: Pit, call: Call, slip: BetSlip) -> Outcome:
    player = call.caller.as_player()

    async def decide(work: Work) -> None:
        published = (await work.house()).current_rules(slip.game)
        account = await work.get(Account, player)
        work.record(*play.open_round(account, published, slip, kit_for(pit, work, account.seed)))

    return await pit.execute(call, Command("round.bet", player, slip), decide)


async def act(pit: Pit, call: Call, round_id: str, choice: Choice, step: int) -> Outcome:
    check_action(choice.action)
    player = call.caller.as_player()
    table = (
        await pit.glance(lambda work: visible_round(work, call.caller, round_id))
    ).opening.table
    if table:
        await keep_time_if_due(pit, table)

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        work.record(*play.act(round_, *await _setting_of(pit, work, round_), player, choice, step))
        if table:
            await run_table(pit, work, table)

    command = Command("round.act", table or player, (round_id, choice, step))
    return await pit.execute(call, command, decide)


async def finish_abandoned(pit: Pit, player: str, round_id: str) -> None:
    """Does nothing if the player came back in the meantime."""

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        if round_.opening.table and (await work.get(Table, round_.opening.table)).opening.clocks:
            # The table's own clocks will end it, and give each seat its turn.
            return
        due_ms = round_.played_at_ms + pit.settings.round_timeout_seconds * 1000
        if round_.status == "open" and work.now_ms >= due_ms:
            work.record(*play.choose_for_absent(round_, *await _setting_of(pit, work, round_)))
            if round_.opening.table:
                await run_table(pit, work, round_.opening.table)

    await pit.execute(Call(THE_HOUSE), Command("round.time_out", player, player=player), decide)


async def _setting_of(
    pit: Pit, work: Work, round_: Round
) -> tuple[dict[int, Account], RuleSet, bytes]:
    """Who sits at the round, the rules that it began under, and its seed."""
    accounts = {taken.seat: await work.get(Account, taken.player) for taken in round_.seats()}
    rule_set = (await work.house()).rules_named(round_.opening.rules).rule_set
    return accounts, rule_set, pit.master_key.unseal(round_.opening.seed)
