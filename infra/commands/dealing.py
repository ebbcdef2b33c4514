"""What rounds and tables both need in order to deal."""

from collections.abc import Iterator, Sequence

from domain.accounts.account import Account
from domain.desk.refusal import PROTECTIVE_REFUSALS, RefusalsCounted
from domain.events import Change
from domain.games.rule_set import RuleSet
from domain.games.shuffle import SealedSeed
from domain.rounds.play import DealingKit
from domain.rounds.round import Round
from domain.tables.dealing import TableContext, next_move
from domain.tables.table import BetCleared, Table
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.ids import new_id
from infra.system.version import SOFTWARE_VERSION

# Stops an endless loop. The house never has nearly this many moves in a row at one table.
MOST_MOVES = 200


async def new_seed(pit: Pit, work: Work) -> SealedSeed:
    return pit.master_keys.seal_new_seed((await work.house()).key_id)


async def round_timeout_ms(pit: Pit, work: Work) -> int:
    """The log's, since `verify` holds every server to it, whatever its own settings say."""
    return (await work.house()).round_timeout_ms or pit.settings.round_timeout_seconds * 1000


async def dealing_kit_for(
    pit: Pit, work: Work, sealed: SealedSeed, round_id: str | None = None
) -> DealingKit:
    server_seed, next_seed = pit.master_keys.unseal(sealed), await new_seed(pit, work)
    return DealingKit(round_id or new_id(work.now_ms), server_seed, next_seed, SOFTWARE_VERSION)


async def load_round_context(
    pit: Pit, work: Work, round_: Round
) -> tuple[dict[int, Account], RuleSet, bytes]:
    """Returns the round's accounts by seat, the rules that it began under, and its server seed."""
    accounts = {taken.seat: await work.get(Account, taken.player) for taken in round_.seats()}
    rule_set = (await work.house()).rules_named(round_.opening.rules).rule_set
    if ending := round_.ending:
        # The seed is public by now, and the master key that sealed it may be gone.
        return accounts, rule_set, bytes.fromhex(ending.server_seed)
    return accounts, rule_set, pit.master_keys.unseal(round_.opening.seed)


async def run_table(pit: Pit, work: Work, table_id: str) -> None:
    """Records the house's moves at the table, until it must wait for a player or a timer."""
    for _ in range(MOST_MOVES):
        table = await work.get(Table, table_id)
        round_ = await work.get(Round, table.round) if table.round else None
        players = [seat.player for seat in table.seats.values()]
        if round_ and table.status == "playing":
            players += [taken.player for taken in round_.seats()]
        accounts = {player: await work.get(Account, player) for player in players}
        kit = await dealing_kit_for(pit, work, table.seed)
        move = next_move(
            TableContext(table, round_, accounts, await work.house(), kit, work.now_ms)
        )
        if not move:
            return
        work.record(*move)
        for refused in _refused_at_the_deal(table, move, work.now_ms):
            work.record(Change(new_id(work.now_ms), [refused]))
    raise RuntimeError(f"table {table_id} does not come to rest")


def _refused_at_the_deal(
    table: Table, move: Sequence[Change], now_ms: int
) -> Iterator[RefusalsCounted]:
    """The bets that protection turns away in the house's next move. No request fails for them."""
    for event in (event for _, events in move for event in events):
        if isinstance(event, BetCleared) and event.reason in PROTECTIVE_REFUSALS:
            seat = table.seats[event.seat]
            amount = seat.bet.amount if seat.bet else None
            yield RefusalsCounted(seat.player, "bet", event.reason, 1, amount, now_ms)
