"""One setup's run: clients play, faults strike one after another, and the audit follows."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from random import Random

from bench.faults.books import Books
from bench.faults.clients import Party, Player, keep_checkpoints, look_on
from bench.faults.kinds import KINDS
from bench.faults.rig import SETUPS, Rig
from bench.faults.scene import Scene
from bench.faults.traffic import Traffic, until
from tests.support.wallet import Wallet

PLAYERS_ALONE = 4
PLAYERS_ALONE_ON_THE_WALLET = 3
SEATS = 3
LONGEST_PAUSE_SECONDS = 0.4


@dataclass
class Trial:
    """A fault's counts run from its start to that of the next."""

    books: Books
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


def pack_of(setups: Collection[str], kinds: Collection[str]) -> list[tuple[str, str]]:
    """Each kind on each setup that it suits, as many times as it weighs."""
    return [
        (setup, name)
        for name, kind in KINDS.items()
        for setup in kind.setups * kind.weight
        if setup in setups and name in kinds
    ]


def plan(seed: int, faults: int, pack: list[tuple[str, str]]) -> dict[str, list[str]]:
    """Deals each setup its faults from the pack, which is shuffled whenever it runs out."""
    random = Random(seed)
    dealt = list(
        islice(chain.from_iterable(random.sample(pack, len(pack)) for _ in count()), faults)
    )
    setups = sorted({setup for setup, _ in dealt}, key=SETUPS.index)
    return {setup: [kind for where, kind in dealt if where == setup] for setup in setups}


async def run_trial(
    rig: Rig, kinds: Sequence[str], seed: int, on_fault: Callable[[str], None] = lambda kind: None
) -> Trial:
    random = Random(f"{seed} {rig.setup}")
    traffic = Traffic([node.port for node in rig.nodes], rig.admin_key, Random(random.random()))
    trial = Trial(traffic.books)
    try:
        async with asyncio.TaskGroup() as clients:
            await _start_clients(clients, traffic, rig.wallet, random)
            for kind in kinds:
                on_fault(kind)
                before = traffic.books.counts()
                context = Scene(rig, traffic, random.choice(rig.nodes), Random(random.random()))
                await KINDS[kind].strike(context)
                for step in context.afterwards:
                    await step()
                traffic.rush.set()
                await traffic.play_goes_on()
                traffic.rush.clear()
                await _earlier_requests_are_answered(traffic)
                await asyncio.sleep(random.uniform(0, LONGEST_PAUSE_SECONDS))
                trial.counts[kind] += traffic.books.counts() - before + Counter(faults=1)
            traffic.rush.set()
            if not await until(lambda: all(traffic.books.rounds.values())):
                traffic.books.violations.append(f"a game went unplayed: {traffic.books.rounds}")
            traffic.is_closing = True
    except* Exception as failures:
        traffic.books.violations += [repr(failure) for failure in failures.exceptions]
    return trial


async def _earlier_requests_are_answered(traffic: Traffic) -> None:
    """Or the next fault would be blamed for the time that one had waited for a restart."""
    earlier = set(traffic.unanswered)
    if not await until(lambda: earlier.isdisjoint(traffic.unanswered)):
        traffic.books.violations.append(f"no answer to {earlier & traffic.unanswered.keys()}")


async def _start_clients(
    clients: asyncio.TaskGroup, traffic: Traffic, wallet: Wallet, random: Random
) -> None:
    games = (await traffic.get("/v1/games", traffic.admin_key)).body["items"]
    traffic.books.rounds.update(dict.fromkeys(["shared table", *(game["id"] for game in games)], 0))
    # One seat of the shared table is on the wallet too.
    wallets = [
        wallet,
        *[None] * (SEATS - 1 + PLAYERS_ALONE),
        *[wallet] * PLAYERS_ALONE_ON_THE_WALLET,
    ]
    players = [await Player.register(traffic, random.getrandbits(64), each) for each in wallets]
    party = Party(players[:SEATS], next(game for game in games if game["shared_tables"]))
    await party.sit_down()
    clients.create_task(party.play())
    for player in players[SEATS:]:
        clients.create_task(player.play_alone(random.sample(games, len(games))))
    clients.create_task(keep_checkpoints(traffic))
    clients.create_task(look_on(traffic))
