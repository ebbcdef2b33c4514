"""Betting, playing and finishing rounds."""

from importlib.metadata import version

from domain import play
from domain.account import Account
from domain.games.engine import Choice
from domain.games.rule_set import RuleSet, check_action
from domain.play import BetSlip
from domain.refusals import Forbidden, NotFound
from domain.round import Round
from infra.callers import THE_HOUSE, Call, Caller
from infra.ids import new_id
from infra.pit import Command, Pit
from infra.work import Outcome, Work

SOFTWARE_VERSION = version("pitledger")


async def visible_round(work: Work, caller: Caller, round_id: str) -> Round:
    round_ = await work.get(Round, round_id)
    if caller.player and round_.seat_of(caller.player) is None:
        raise NotFound("round")
    return round_


async def place_bet(pit: Pit, call: Call, slip: BetSlip) -> Outcome:
    player = _player_of(call)

    async def decide(work: Work) -> None:
        published = (await work.house()).current_rules(slip.game)
        account = await work.get(Account, player)
        work.record(
            *play.open_round(
                new_id(work.now_ms),
                account,
                published,
                slip,
                server_seed=pit.master_key.unseal(account.seed),
                next_seed=pit.master_key.seal_new_seed(),
                software_version=SOFTWARE_VERSION,
            )
        )

    return await pit.execute(call, Command("round.bet", player, slip), decide)


async def act(pit: Pit, call: Call, round_id: str, choice: Choice, step: int) -> Outcome:
    check_action(choice.action)

    async def decide(work: Work) -> None:
        round_ = await visible_round(work, call.caller, round_id)
        work.record(*play.act(round_, *await _table_for(pit, work, round_), choice, step))

    command = Command("round.act", _player_of(call), (round_id, choice, step))
    return await pit.execute(call, command, decide)


async def finish_abandoned(pit: Pit, player: str, round_id: str) -> None:
    """Does nothing if the player came back in the meantime."""

    async def decide(work: Work) -> None:
        round_ = await work.get(Round, round_id)
        due_ms = round_.played_at_ms + pit.settings.round_timeout_seconds * 1000
        if round_.status == "open" and work.now_ms >= due_ms:
            work.record(*play.finish_for_players(round_, *await _table_for(pit, work, round_)))

    await pit.execute(Call(THE_HOUSE), Command("round.time_out", player, player=player), decide)


async def _table_for(
    pit: Pit, work: Work, round_: Round
) -> tuple[dict[int, Account], RuleSet, bytes]:
    """Who sits at the round, the rules that it began under, and its seed."""
    accounts = {taken.seat: await work.get(Account, taken.player) for taken in round_.seats()}
    rule_set = (await work.house()).rules_named(round_.opening.rules).rule_set
    return accounts, rule_set, pit.master_key.unseal(round_.opening.seed)


def _player_of(call: Call) -> str:
    if call.caller.player is None:
        raise Forbidden("only a player may play")
    return call.caller.player
