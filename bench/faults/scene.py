"""What a fault is given to strike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from random import Random

from bench.faults.books import Violation
from bench.faults.clients import Player
from bench.faults.node import Node
from bench.faults.rig import Rig
from bench.faults.traffic import Traffic, until
from tests.support.wallet import Wallet


@dataclass
class Scene:
    """`node` is the server that the fault is to strike. `afterwards` is done once it is over."""

    rig: Rig
    traffic: Traffic
    node: Node
    random: Random
    afterwards: list[Callable[[], Awaitable[None]]] = field(default_factory=list)

    async def rush(self) -> None:
        """Returns at a random moment of full load. It counts commands, as a machine may be slow."""
        acknowledged = self.traffic.books.acknowledged
        enough = len(acknowledged) + self.random.randint(5, 25)
        self.traffic.rush.set()
        if not await until(lambda: len(acknowledged) >= enough):
            raise Violation("play has stopped")

    async def new_player(self, wallet: Wallet | None = None) -> Player:
        return await Player.register(self.traffic, self.random.getrandbits(64), wallet)

    async def wallet_play_goes_on(self) -> None:
        rounds = self.traffic.books.wallet_stakes
        before = len(rounds)
        self.traffic.rush.set()
        if not await until(lambda: len(rounds) > before):
            raise Violation("play on the wallet has stopped")

    def toss(self) -> bool:
        return self.random.random() < 0.5
