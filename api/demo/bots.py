"""A bot signs in, deposits when it is short, plays a few rounds, and sometimes cashes out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from itertools import count
from random import Random

from msgspec.structs import replace

from domain.account import Account, Direction
from domain.games.engine import Bet, Choice, Hands, Rules
from domain.games.events import TurnOpened
from domain.games.layout import Layout
from domain.games.rule_set import RuleSet
from domain.odds.registry import strategy_for
from domain.payment import Payment, PaymentOrder
from domain.play import BetSlip
from domain.round import Round
from domain.strategies.strategy import Strategy
from domain.table import Table
from infra.callers import Call, Caller
from infra.commands import payments, players, rounds, tables
from infra.pit import Pit
from infra.work import Work

_WALKS_AWAY = 0.004
_ERRS = 0.03


@cache
def _good_play(rules: Rules) -> Strategy:
    return strategy_for(rules)


class Bot:
    def __init__(self, pit: Pit, site: Caller, external_id: str, currency: str) -> None:
        self.currency = currency
        self.abandoned_round: str | None = None
        self._pit = pit
        self._site = site
        self._external_id = external_id
        self._chance = Random()
        self._chip = self._chance.choice((100, 100, 500, 500, 2500))
        self._serial = count(1)
        self._id = ""
        self._me = site

    async def visit(self, rule_set: RuleSet) -> None:
        async with self.signed_in():
            for _ in range(self._chance.randint(3, 5)):
                account = await self._account()
                if account.open_round is None:
                    await self.top_up()
                    account = await self._bet(rule_set, account)
                while round_id := account.open_round:
                    if self._chance.random() < _WALKS_AWAY:
                        self.abandoned_round = round_id
                        return
                    account = await self.take_turn(round_id)
            if account.available > 80 * self._chip and self._chance.random() < 0.3:
                await self._pay("withdrawal", 40 * self._chip)

    @asynccontextmanager
    async def signed_in(self) -> AsyncIterator[None]:
        pit, site = self._pit, self._site
        registered = await players.register(pit, Call(site), self._external_id, self.currency)
        self._id = registered.the(Account).id
        channel = self._chance.choice(("desktop", "mobile"))
        session, _ = await players.open_session(pit, Call(site), self._id, channel)
        self._me = Caller("player", self._id, session.id)
        yield
        await players.end_session(pit, Call(self._me), self._id, session.id)

    async def finish_abandoned_round(self) -> None:
        """Stands in for the server's timer, which does not run on the demo's clock."""
        if self.abandoned_round:
            await rounds.finish_abandoned(self._pit, self._id, self.abandoned_round)
            self.abandoned_round = (await self._account()).open_round

    async def take_seat(self, game: str, table_id: str) -> str:
        """Opens a table, unless one is named."""
        if table_id:
            return (await tables.join(self._pit, Call(self._me), table_id)).the(Table).id
        outcome, _ = await tables.open_table(self._pit, Call(self._me), game, "public")
        return outcome.the(Table).id

    async def bet_at(self, table: Table) -> None:
        bet = (self._stake(), self._client_seed(), table.seed.commitment)
        await tables.offer_bet(self._pit, self._call(self._me), table.id, *bet)
        await tables.press_deal(self._pit, self._call(self._me), table.id)

    async def leave(self, table_id: str) -> None:
        await tables.leave(self._pit, Call(self._me), table_id)

    async def take_turn(self, round_id: str) -> Account:
        """Makes one choice, if the round is waiting for this bot."""
        account, house = await self._account(), await self._pit.glance(Work.house)
        round_ = await self._pit.glance(lambda work: work.get(Round, round_id))
        layout = Layout(round_.events())
        if layout.turn is None or layout.turn.seat != round_.seat_of(self._id):
            return account
        rules = house.rules_named(round_.opening.rules).rule_set.rules
        choice = self._choose(rules, layout.turn, layout.face_up(), account.available)
        outcome = await rounds.act(self._pit, self._call(self._me), round_id, choice, round_.step)
        return outcome.the(Account, self._id)

    def _choose(self, rules: Rules, turn: TurnOpened, hands: Hands, available: int) -> Choice:
        offers = {action: cost for action, cost in turn.offers.items() if cost <= available}
        if self._chance.random() < _ERRS:
            with_details = ("exchange", "insure") if turn.reserved else ()
            return Choice(self._chance.choice([a for a in offers if a not in with_details]))
        most_insurance = turn.most_insurance and min(turn.most_insurance, available // 100 * 100)
        return _good_play(rules)(replace(turn, offers=offers, most_insurance=most_insurance), hands)

    async def _bet(self, rule_set: RuleSet, account: Account) -> Account:
        spots = rule_set.rules.spots()
        how_many = min(self._chance.choice((1, 1, 1, 1, 1, 2, 3)), len(spots))
        # Most people keep to the first two spots, which in baccarat are the good ones.
        favoured = spots[:2] if how_many == 1 else spots
        bets = tuple(Bet(spot, self._stake()) for spot in self._chance.sample(favoured, how_many))
        slip = BetSlip(rule_set.game, bets, self._client_seed(), account.seed.commitment)
        return (await rounds.place_bet(self._pit, self._call(self._me), slip)).the(Account)

    async def top_up(self) -> None:
        while (await self._account()).balance < 30 * self._chip:
            await self._pay("deposit", self._chance.randint(4, 10) * 10 * self._chip)

    async def _pay(self, direction: Direction, amount: int) -> None:
        method = self._chance.choice(("card", "card", "bank-transfer"))
        reference = f"{self._external_id}-{next(self._serial)}"
        order = PaymentOrder(self._id, direction, amount, reference, method, method != "card")
        outcome = await payments.request_payment(self._pit, self._call(self._site), order)
        if order.pending:
            fails = self._chance.random() < 0.1
            end = payments.cancel_payment if fails else payments.confirm_payment
            await end(self._pit, self._call(self._site), outcome.the(Payment).id)

    async def _account(self) -> Account:
        return await self._pit.glance(lambda work: work.get(Account, self._id))

    def _stake(self) -> int:
        return self._chip * self._chance.randint(1, 4)

    def _client_seed(self) -> str:
        return self._chance.randbytes(8).hex()

    def _call(self, caller: Caller) -> Call:
        return Call(caller, idempotency_key=f"{self._external_id}-{next(self._serial)}")
