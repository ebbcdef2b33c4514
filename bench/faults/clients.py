"""Players alone and at a shared table, their cashier, and an onlooker who keeps checkpoints."""

import asyncio
from collections.abc import Sequence
from decimal import Decimal
from itertools import cycle
from random import Random
from typing import Any, Self

from bench.faults.traffic import Answer, Traffic
from tests.support.wallet import Wallet

FIRST_DEPOSIT = 10**7

View = dict[str, Any]


class Player:
    def __init__(self, traffic: Traffic, random: Random, id: str, token: str) -> None:
        self.traffic = traffic
        self.random = random
        self.id = id
        self.token = token

    @classmethod
    async def register(cls, traffic: Traffic, seed: int, wallet: Wallet | None = None) -> Self:
        who, admin = {"external_id": f"p{seed}", "currency": "EUR"}, traffic.admin_key
        if wallet:
            who["wallet"], wallet.ledger.balances[f"p{seed}"] = (
                wallet.name,
                Decimal(FIRST_DEPOSIT).scaleb(-2),
            )
        id = (await traffic.ask("POST", "/v1/players", who, admin)).body["id"]
        session = await traffic.ask("POST", f"/v1/players/{id}/sessions", {}, admin)
        player = cls(traffic, Random(seed), id, session.body["token"])
        if wallet:
            traffic.books.wallet_accounts[id] = who["external_id"]
            traffic.books.balances[id] = FIRST_DEPOSIT
        else:
            await player.pay(FIRST_DEPOSIT)
        return player

    async def pay(self, amount: int, key: str = "", may: Sequence[int] = (), port: int = 0) -> bool:
        """A negative amount is a withdrawal."""
        path = f"/v1/players/{self.id}/{'deposits' if amount > 0 else 'withdrawals'}"
        order = {"amount": abs(amount), "reference": self.random.randbytes(8).hex()}
        answer = await self.traffic.command(path, order, key or self.traffic.admin_key, may, port)
        if answer.ok:
            self.traffic.books.balances[self.id] += amount
        return answer.ok

    async def play_alone(self, games: Sequence[View]) -> None:
        for game in cycle(games):
            await self.traffic.think()
            await asyncio.gather(self._play(game), self.visit_cashier())
            if self.traffic.is_closing:
                return

    async def visit_cashier(self) -> None:
        """During a round, so that two servers may want the account at once."""
        if self.id in self.traffic.books.wallet_accounts:
            return
        chance = self.random.random()
        if chance < 0.3:
            await self.pay(self.random.choice([1, -1]) * self.random.randint(1, 5000))
        elif chance < 0.4:
            await self.pay(-10 * FIRST_DEPOSIT, may=[409])

    async def bet(self, game: View, may: Sequence[int] = (), port: int = 0) -> Answer:
        bets = [{"spot": game["spots"][0], "amount": self.stake(game)}]
        slip = {"game": game["id"], "bets": bets, "client_seed": self.random.randbytes(4).hex()}
        return await self.traffic.command("/v1/rounds", slip, self.token, may, port)

    def stake(self, game: View) -> int:
        return int(game["limits"]["min"] * self.random.randint(1, 5))

    async def act(self, round_: View, may: Sequence[int] = ()) -> Answer:
        action = self.random.choice(round_["actions"])
        choice = {"action": action, "step": round_["step"]}
        if action == "exchange":
            hand = next(hand for hand in round_["hands"] if hand["name"] == round_["turn"]["hand"])
            choice["cards"] = hand["cards"][:1]
        elif action == "insure" and round_["turn"]["most_insurance"]:
            choice["amount"] = round_["turn"]["costs"]["insure"]
        path = f"/v1/rounds/{round_['id']}/actions"
        return await self.traffic.command(path, choice, self.token, may)

    def book(self, round_: View) -> None:
        self.traffic.books.balances[self.id] += round_["paid"] - round_["staked"]
        self.traffic.books.rounds["shared table" if round_["table"] else round_["game"]] += 1
        if self.id in self.traffic.books.wallet_accounts and not round_["table"]:
            self.traffic.books.wallet_stakes[round_["id"]] = round_["staked"]

    async def _play(self, game: View) -> None:
        round_ = (await self.bet(game)).body
        while round_["status"] == "open":
            await self.traffic.think()
            round_ = (await self.act(round_)).body
        self.book(round_)


class Party:
    """Three players at one table. Now and then one is absent, and the table's clocks step in."""

    def __init__(self, players: Sequence[Player], game: View) -> None:
        self._players = players
        self._game = game
        self._traffic = players[0].traffic
        self._random = players[0].random
        self._path = ""
        self._seen: set[str] = set()
        self._booked: set[str] = set()

    async def sit_down(self) -> None:
        host, *guests = self._players
        table = await self._traffic.command("/v1/tables", {"game": self._game["id"]}, host.token)
        self._path = f"/v1/tables/{table.body['id']}"
        for guest in guests:
            await self._traffic.ask("POST", f"{self._path}/join", None, guest.token)

    async def play(self) -> None:
        while not self._traffic.is_closing:
            absent = self._random.choice(self._players) if self._random.random() < 0.2 else None
            await asyncio.gather(*(self._bet(each, each is not absent) for each in self._players))
            await self._play_out(absent)
            for round_id in self._seen - self._booked:
                await asyncio.gather(*(self._book(each, round_id) for each in self._players))
                self._booked.add(round_id)

    async def _bet(self, player: Player, presses_deal: bool) -> None:
        await self._traffic.think()
        bet = {"amount": player.stake(self._game), "client_seed": player.random.randbytes(4).hex()}
        self._note(await self._traffic.command(f"{self._path}/bet", bet, player.token, [409]))
        if presses_deal:
            self._note(await self._traffic.command(f"{self._path}/deal", None, player.token, [409]))
        await player.visit_cashier()

    async def _play_out(self, absent: Player | None) -> None:
        """Until no bet is waiting and no round is open."""
        while True:
            await self._traffic.think()
            table = self._note(await self._traffic.get(self._path, self._traffic.admin_key))
            if table["status"] == "betting" and not any(seat["bet"] for seat in table["seats"]):
                return
            turn = table["round"] and table["round"]["turn"]
            player = self._players[turn["seat"] - 1] if turn else absent
            if player is None or player is absent:
                await asyncio.sleep(0.2)
            elif (round_ := await self._round(player, table["round"]["id"])).body["actions"]:
                await player.act(round_.body, may=[409])

    async def _book(self, player: Player, round_id: str) -> None:
        if (round_ := await self._round(player, round_id, may=[404])).ok:
            player.book(round_.body)

    async def _round(self, player: Player, round_id: str, may: Sequence[int] = ()) -> Answer:
        return await self._traffic.get(f"/v1/rounds/{round_id}", player.token, may)

    def _note(self, answer: Answer) -> View:
        """No round goes unseen: the next needs a bet, whose answer shows the last."""
        if answer.ok and answer.body["round"]:
            self._seen.add(answer.body["round"]["id"])
        return dict(answer.body)


async def keep_checkpoints(traffic: Traffic) -> None:
    while not traffic.is_closing:
        log = (await traffic.get("/v1/log", traffic.admin_key)).body
        traffic.books.checkpoints.add(log["checkpoint"])
        if log["alarm"]:
            traffic.books.alarms.add(log["alarm"])
        await asyncio.sleep(0.7)


async def look_on(traffic: Traffic) -> None:
    """Reads what needs the projections and the tree, so that those meet the faults too."""
    while not traffic.is_closing:
        found = await traffic.get("/v1/rounds?status=settled&limit=1", traffic.admin_key)
        for round_ in found.body["items"]:
            receipt = await traffic.get(f"/v1/rounds/{round_['id']}/receipt", traffic.admin_key)
            traffic.books.checkpoints.add(receipt.body["checkpoint"])
        await asyncio.sleep(1)
