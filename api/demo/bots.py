"""A bot signs in, deposits when it is short, plays a few rounds, and sometimes cashes out."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache
from random import Random

from msgspec.structs import replace

from api.demo.wallet import WALLET_NAME, DemoWallet
from domain.accounts.account import Account, Direction
from domain.accounts.payment import Payment, PaymentOrder
from domain.games.engine import Bet, Choice, Hands, Rules
from domain.games.events import TurnOpened
from domain.games.rule_set import RuleSet
from domain.odds.registry import strategy_for
from domain.refusals import NotNow
from domain.rounds.layout import Layout
from domain.rounds.play import BetSlip
from domain.rounds.round import Round
from domain.strategies.strategy import Strategy
from domain.tables.table import Table
from infra.commands import payments, players, rounds, tables
from infra.runner.callers import Call, Caller
from infra.runner.pit import Pit
from infra.runner.work import Work

# The bots that play on while the demo serves. They bet small, so as not to dwarf the month.
NIGHT_OWLS = (1, 2, 3, 41)
TESTER = 40
EXCLUDED = 18
_ON_THE_WALLET = (41, 42, 43, 44, 45)

Pause = Callable[[], Awaitable[None]]

_CURRENCIES = ("EUR", "EUR", "EUR", "GBP", "EUR", "EUR", "GBP", "EUR", "EUR", "JPY")
_TURNED_AWAY = ("excluded", "limit-exceeded", "game-disabled")
_WALKS_AWAY = 0.004
_ERRS = 0.03


@cache
def _good_play(rules: Rules) -> Strategy:
    return strategy_for(rules)


async def _at_once() -> None:
    pass


class Bot:
    def __init__(
        self, pit: Pit, site: Caller, number: int, wallet: DemoWallet | None = None
    ) -> None:
        self.id = ""
        self.currency = _CURRENCIES[(number - 1) % len(_CURRENCIES)]
        self.abandoned_round: str | None = None
        self.external_id = f"bot-{number:02}"
        self.wallet = wallet if number in _ON_THE_WALLET else None
        self._pit = pit
        self._site = site
        self._is_test = number == TESTER
        self._chance = Random()
        self._chip = 100 if number in NIGHT_OWLS else self._chance.choice((100, 500, 500, 2500))
        self._me = site

    async def visit(self, rule_set: RuleSet, think: Pause = _at_once) -> None:
        async with self.signed_in():
            try:
                await self._play(rule_set, think)
            except NotNow as refusal:
                if refusal.code not in _TURNED_AWAY:
                    raise

    async def _play(self, rule_set: RuleSet, think: Pause) -> None:
        for _ in range(self._chance.randint(3, 5)):
            account = await self.account()
            if account.open_round is None:
                await think()
                await self.top_up()
                account = await self._bet(rule_set)
            while round_id := account.open_round:
                if self._chance.random() < _WALKS_AWAY:
                    self.abandoned_round = round_id
                    return
                await think()
                account = await self.take_turn(round_id)
        if account.available - account.debt > 80 * self._chip and self._chance.random() < 0.3:
            await self._pay_somehow("withdrawal", 40 * self._chip)

    async def register(self) -> None:
        if self.wallet:
            self.wallet.welcome(self.external_id, self.currency)
        registered = await players.register(
            self._pit,
            Call(self._site),
            self.external_id,
            self.currency,
            test=self._is_test,
            wallet=WALLET_NAME if self.wallet else None,
        )
        self.id = registered.state_of(Account).id

    @asynccontextmanager
    async def signed_in(self) -> AsyncIterator[None]:
        if not self.id:
            await self.register()
        channel = self._chance.choice(("desktop", "mobile"))
        session, _ = await players.open_session(self._pit, Call(self._site), self.id, channel)
        self._me = Caller("player", self.id, session.id)
        yield
        await players.end_session(self._pit, Call(self._me), self.id, session.id)

    async def start_a_round(self, rule_set: RuleSet) -> str:
        """Bets until a round waits for a choice, and gives that round's id."""
        while (account := await self.account()).open_round is None:
            await self.top_up()
            await self._bet(rule_set)
        return account.open_round

    async def play_a_round(self, rule_set: RuleSet) -> None:
        if (account := await self.account()).open_round is None:
            account = await self._bet(rule_set)
        if account.open_round:
            await self.finish(account.open_round)

    async def finish(self, round_id: str) -> None:
        while (await self.take_turn(round_id)).open_round:
            pass

    async def finish_abandoned_round(self) -> None:
        """Stands in for the server's timer, which does not run on the demo's clock."""
        if self.abandoned_round:
            await rounds.finish_abandoned(self._pit, self.id, self.abandoned_round)
            self.abandoned_round = (await self.account()).open_round

    async def take_seat(self, game: str, table_id: str) -> str:
        """Opens a table, unless one is named."""
        if table_id:
            return (await tables.join(self._pit, Call(self._me), table_id)).state_of(Table).id
        outcome, _ = await tables.open_table(self._pit, Call(self._me), game, "public")
        return outcome.state_of(Table).id

    async def bet_at(self, table: Table) -> None:
        bet = (self._stake(), self._client_seed(), table.seed.commitment)
        await tables.offer_bet(self._pit, self._call(self._me), table.id, *bet)
        await tables.press_deal(self._pit, self._call(self._me), table.id)

    async def leave(self, table_id: str) -> None:
        await tables.leave(self._pit, Call(self._me), table_id)

    async def take_turn(self, round_id: str) -> Account:
        """Makes one choice, if the round is waiting for this bot."""
        account, house = await self.account(), await self._pit.read_unconfirmed(Work.house)
        round_ = await self._pit.read_unconfirmed(lambda work: work.get(Round, round_id))
        layout = Layout(round_.events())
        if layout.turn is None or layout.turn.seat != round_.seat_of(self.id):
            return account
        rules = house.rules_named(round_.opening.rules).rule_set.rules
        choice = self._choose(rules, layout.turn, layout.face_up(), account.spendable)
        outcome = await rounds.act(self._pit, self._call(self._me), round_id, choice, round_.step)
        return outcome.state_of(Account, self.id)

    def _choose(self, rules: Rules, turn: TurnOpened, hands: Hands, available: int) -> Choice:
        offers = {action: cost for action, cost in turn.offers.items() if cost <= available}
        if self._chance.random() < _ERRS:
            with_details = ("exchange", "insure") if turn.reserved else ()
            return Choice(self._chance.choice([a for a in offers if a not in with_details]))
        most_insurance = turn.most_insurance and min(turn.most_insurance, available // 100 * 100)
        return _good_play(rules)(replace(turn, offers=offers, most_insurance=most_insurance), hands)

    async def _bet(self, rule_set: RuleSet) -> Account:
        spots = rule_set.rules.spots()
        how_many = min(self._chance.choice((1, 1, 1, 1, 1, 2, 3)), len(spots))
        # Most people keep to the first two spots, which in baccarat are the good ones.
        favoured = spots[:2] if how_many == 1 else spots
        bets = tuple(Bet(spot, self._stake()) for spot in self._chance.sample(favoured, how_many))
        return await self.place(rule_set.game, bets)

    async def place(self, game: str, bets: Sequence[Bet]) -> Account:
        commitment = (await self.account()).seed.commitment
        slip = BetSlip(game, tuple(bets), self._client_seed(), commitment)
        return (await rounds.place_bet(self._pit, self._call(self._me), slip)).state_of(Account)

    async def top_up(self) -> None:
        while not self.wallet and (await self.account()).balance < 30 * self._chip:
            await self._pay_somehow("deposit", self._chance.randint(4, 10) * 10 * self._chip)

    async def pay(self, direction: Direction, amount: int, *, pending: bool = False) -> str:
        """Makes a payment, by bank transfer if it is pending and else by card. Returns its id."""
        method = "bank-transfer" if pending else "card"
        reference = f"order-{self._chance.randbytes(5).hex()}"
        order = PaymentOrder(self.id, direction, amount, reference, method, pending)
        outcome = await payments.request_payment(self._pit, self._call(self._site), order)
        return outcome.state_of(Payment).id

    async def _pay_somehow(self, direction: Direction, amount: int) -> None:
        pending = self._chance.random() < 0.3
        payment_id = await self.pay(direction, amount, pending=pending)
        if pending:
            fails = self._chance.random() < 0.1
            end = payments.cancel_payment if fails else payments.confirm_payment
            await end(self._pit, self._call(self._site), payment_id)

    async def account(self) -> Account:
        return await self._pit.read_unconfirmed(lambda work: work.get(Account, self.id))

    def _stake(self) -> int:
        return self._chip * self._chance.randint(1, 4)

    def _client_seed(self) -> str:
        return self._chance.randbytes(8).hex()

    def _call(self, caller: Caller) -> Call:
        return Call(caller, idempotency_key=self._chance.randbytes(16).hex())
