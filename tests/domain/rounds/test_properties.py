"""Random play, legal and illegal, against books that the test keeps for itself."""

import hashlib
from collections import Counter
from contextlib import contextmanager
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from domain import aggregates
from domain.accounts import account, payment
from domain.events import Change, Recorded
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice
from domain.games.events import BetPlaced, WagerSettled
from domain.games.rule_set import ACTIONS
from domain.games.shuffle import SealedSeed, commitment_to
from domain.house import house
from domain.money import Currency
from domain.refusals import Refusal
from domain.rounds import play
from domain.rounds.layout import Layout
from domain.rounds.replay import replay
from domain.rounds.round import Round, RoundEnded

PUBLISHED = {each.game: each for each in house.publish_rules(house.House("", ""), CATALOGUE)}

HOUSE = house.House("", "", games=PUBLISHED)


def seed_of(sealed):
    return hashlib.sha256(sealed.salt.encode()).digest()


class World:
    def __init__(self, chance):
        self.chance = chance
        self.states, self.versions, self.serial = {}, Counter(), count()
        self.cash_in = self.refusals = 0
        self.apply(
            [Change("p", account.register(None, "x", Currency("EUR", 2), False, self.seal()))]
        )

    @property
    def account(self):
        return self.states["p"]

    def rounds(self):
        return [state for state in self.states.values() if isinstance(state, Round)]

    def seal(self):
        unsealed = SealedSeed("", "key", self.chance.randbytes(8).hex())
        return SealedSeed(commitment_to(seed_of(unsealed)), "key", unsealed.salt)

    def apply(self, changes):
        for stream, events in changes:
            for event in events:
                self.versions[stream] += 1
                recorded = Recorded(stream, self.versions[stream], 0, event)
                self.states[stream] = aggregates.evolve(self.states.get(stream), recorded)
                assert 0 <= self.account.reserved <= self.account.balance

    @contextmanager
    def may_be_refused(self):
        try:
            yield
        except Refusal:
            self.refusals += 1

    def pay(self):
        chance, name = self.chance, f"payment-{next(self.serial)}"
        direction = chance.choice(["deposit", "deposit", "withdrawal"])
        order = payment.PaymentOrder("p", direction, chance.randint(1, 3000), name, pending=True)
        with self.may_be_refused():
            self.apply(payment.request(name, None, self.account, order, HOUSE.policy.protection, 0))
            if chance.random() < 0.8:
                self.apply(payment.confirm(self.states[name], self.account, 0))
                self.cash_in += order.amount if direction == "deposit" else -order.amount
            else:
                self.apply(payment.cancel(self.states[name], self.account))

    def bet(self):
        chance, published = self.chance, self.chance.choice(list(PUBLISHED.values()))
        spots = chance.choices(published.rule_set.rules.spots(), k=chance.randint(1, 3))
        bets = tuple(Bet(spot, chance.choice([100, 100, 200, 500, 1500, 150])) for spot in spots)
        with self.may_be_refused():
            kit = play.DealingKit(
                f"round-{next(self.serial)}", seed_of(self.account.seed), self.seal(), "0"
            )
            slip = play.BetSlip(published.game, bets, "seed")
            self.apply(play.open_round(self.account, HOUSE, slip, kit, 0))

    def act(self):
        if not (rounds := self.rounds()):
            return
        chance = self.chance
        round_ = rounds[-1] if chance.random() < 0.9 else chance.choice(rounds)
        table = (
            {1: self.account},
            PUBLISHED[round_.opening.game].rule_set,
            seed_of(round_.opening.seed),
        )
        layout = Layout(round_.events())
        turn = layout.turn
        if turn and chance.random() < 0.05:
            self.apply(play.choose_for_absent(round_, *table))
            return
        offers = turn.offers if turn else {}
        action = chance.choice(list(offers) if offers and chance.random() < 0.8 else ACTIONS)
        step = round_.step - (chance.random() < 0.05)
        choice, cost = Choice(action), offers.get(action, 10**18)
        if action in offers and action == "exchange":
            choice = Choice(action, tuple(layout.face_up()["player"][: chance.randint(1, 5)]))
            cost *= table[1].rules.exchange_fees[len(choice.cards) - 1]
        elif action in offers and action == "insure" and turn.most_insurance:
            cost = chance.randrange(cost, turn.most_insurance + 1, 100)
            choice = Choice(action, amount=cost)
        legal = step == round_.step and cost <= self.account.available
        before = self.refusals
        with self.may_be_refused():
            self.apply(play.act(round_, *table, "p", choice, step, 0))
        assert (self.refusals == before) is legal

    def check(self):
        events = [event for round_ in self.rounds() for event in round_.events()]
        staked = sum(event.amount for event in events if isinstance(event, BetPlaced))
        settled = [event for event in events if isinstance(event, WagerSettled)]
        assert self.account.balance == self.cash_in - staked + sum(each.paid for each in settled)
        assert self.account.in_play == staked - sum(each.staked for each in settled)
        still_open = [round_.id for round_ in self.rounds() if round_.status == "open"]
        assert still_open == ([self.account.open_round] if self.account.open_round else [])


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_money_is_conserved_rounds_end_once_and_replay_equals_play(chance):
    world = World(chance)
    for _ in range(250):
        chance.choices([world.pay, world.bet, world.act], weights=[2, 3, 7])[0]()
        world.check()

    ended = [round_ for round_ in world.rounds() if round_.status == "settled"]
    assert ended and world.refusals
    assert len({round_.opening.seed for round_ in world.rounds()}) == len(world.rounds())
    for round_ in ended:
        events = round_.events()
        assert [type(event) for event in events].count(RoundEnded) == 1
        assert None not in Layout(events).cards
        settlements = Counter(event.wager for event in events if isinstance(event, WagerSettled))
        assert settlements == dict.fromkeys(Layout(events).wagers, 1)
        again = replay(round_, PUBLISHED[round_.opening.game].text)
        assert again.verified and [step.dealt for step in again.steps] == events
