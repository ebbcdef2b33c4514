"""A bot signs in, deposits when it is short, plays a few rounds, and sometimes cashes out."""

from itertools import count
from random import Random

from domain.account import Account, Direction
from domain.games.blackjack import ACE, POINTS
from domain.games.blackjack import count as count_hand
from domain.games.dealer import DEALER
from domain.games.engine import Bet, Choice, Hands
from domain.games.events import TurnOpened
from domain.games.layout import Layout
from domain.payment import Payment, PaymentOrder
from domain.play import BetSlip
from domain.round import Round
from infra.callers import Call, Caller
from infra.commands import payments, players, rounds
from infra.pit import Pit
from infra.work import Work

_WALKS_AWAY = 0.004
_ERRS = 0.03


class Bot:
    def __init__(self, pit: Pit, site: Caller, external_id: str, currency: str) -> None:
        self._pit = pit
        self._site = site
        self._external_id = external_id
        self._currency = currency
        self._chance = Random()
        self._chip = self._chance.choice((100, 100, 500, 500, 2500))
        self._serial = count(1)
        self._abandoned: tuple[str, str] | None = None

    async def visit(self) -> None:
        pit, chance = self._pit, self._chance
        outcome = await players.register(pit, Call(self._site), self._external_id, self._currency)
        account = outcome.the(Account)
        channel = chance.choice(("desktop", "mobile"))
        session, _ = await players.open_session(pit, Call(self._site), account.id, channel)
        me = Caller("player", account.id, session.id)
        game = chance.choice([g for g in (await pit.glance(Work.house)).games if "blackjack" in g])

        if account.open_round:
            account = await self._play_on(me, account.open_round, account)
        for _ in range(chance.randint(4, 8)):
            if account.open_round:
                self._abandoned = (account.id, account.open_round)
                return
            if account.balance < 20 * self._chip:
                account = await self._pay(
                    account, "deposit", chance.randint(4, 10) * 10 * self._chip
                )
            else:
                account = await self._play(me, game, account)
        if account.available > 80 * self._chip and chance.random() < 0.3:
            await self._pay(account, "withdrawal", 40 * self._chip)
        await players.end_session(pit, Call(me), account.id, session.id)

    async def finish_abandoned_round(self) -> None:
        """Stands in for the server's timer, which does not run on the demo's clock."""
        if self._abandoned:
            await rounds.finish_abandoned(self._pit, *self._abandoned)

    async def _pay(self, account: Account, direction: Direction, amount: int) -> Account:
        method = self._chance.choice(("card", "card", "bank-transfer"))
        reference = f"{self._external_id}-{next(self._serial)}"
        pending = method == "bank-transfer"
        order = PaymentOrder(account.id, direction, amount, reference, method, pending)
        outcome = await payments.request_payment(self._pit, self._call(self._site), order)
        if pending:
            end = (
                payments.cancel_payment if self._chance.random() < 0.1 else payments.confirm_payment
            )
            outcome = await end(self._pit, self._call(self._site), outcome.the(Payment).id)
        return outcome.the(Account)

    async def _play(self, me: Caller, game: str, account: Account) -> Account:
        chance = self._chance
        spots = (await self._pit.glance(Work.house)).games[game].rule_set.rules.spots()
        bets = tuple(
            Bet(spot, self._chip * chance.randint(1, 4))
            for spot in chance.sample(spots, chance.choice((1, 1, 1, 1, 1, 2, 3)))
        )
        slip = BetSlip(game, bets, chance.randbytes(8).hex(), account.seed.commitment)
        outcome = await rounds.place_bet(self._pit, self._call(me), slip)
        return await self._play_on(me, outcome.the(Round).id, outcome.the(Account))

    async def _play_on(self, me: Caller, round_id: str, account: Account) -> Account:
        while account.open_round and self._chance.random() > _WALKS_AWAY:
            round_ = await self._pit.glance(lambda work: work.get(Round, round_id))
            layout = Layout(round_.events())
            if layout.turn is None:
                break
            choice = Choice(self._choose(layout.turn, layout.face_up(), account.available))
            outcome = await rounds.act(self._pit, self._call(me), round_id, choice, round_.step)
            account = outcome.the(Account)
        return account

    def _choose(self, turn: TurnOpened, hands: Hands, available: int) -> str:
        offered = [action for action, cost in turn.offers.items() if cost <= available]
        if self._chance.random() < _ERRS:
            return self._chance.choice(offered)
        cards, up = hands[turn.hand], POINTS[hands[DEALER][0]]
        (total, soft), dealer_is_weak = count_hand(cards), 2 <= up <= 6
        wishes = {
            "decline": True,
            "split": POINTS[cards[0]] in (ACE, 8),
            "double": total in (10, 11) and ACE < up < total,
            "surrender": total == 16 and not soft and up == 10,
            "stand": total >= (18 if soft else 13 if dealer_is_weak else 17),
            "hit": True,
        }
        return next(action for action, wish in wishes.items() if wish and action in offered)

    def _call(self, caller: Caller) -> Call:
        return Call(caller, idempotency_key=f"{self._external_id}-{next(self._serial)}")
