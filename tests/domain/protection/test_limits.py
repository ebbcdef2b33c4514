"""Random play under changing limits, audited from the rounds' own events by a separate model."""

from collections import Counter
from itertools import count
from random import Random

import pytest

from domain import aggregates
from domain.accounts import account, payment
from domain.events import Change, Recorded
from domain.games.engine import Bet, Choice
from domain.games.events import BetPlaced, WagerSettled
from domain.games.shuffle import SealedSeed, commitment_to
from domain.money import Currency
from domain.protection.activity import Activity, Visit
from domain.protection.restraints import LimitRequest, set_limit
from domain.refusals import NotNow
from domain.rounds import corrections, play
from domain.rounds.layout import Layout
from domain.rounds.round import Round
from domain.text import Grounds
from tests.domain.rounds.test_properties import HOUSE, PUBLISHED, seed_of

HOUR_MS = 3_600_000
HOURS = {"day": 24, "week": 7 * 24, "month": 30 * 24}


class Gambler:
    def __init__(self, chance):
        self.chance, self.serial = chance, count()
        self.now_ms, self.states, self.versions = 0, {}, Counter()
        self.wishes, self.deposits, self.outcomes = {}, [], Counter()
        opening = account.register(None, "x", Currency("EUR", 2), False, self.seal())
        self.apply([Change("p", [*opening, account.PlayMoneyGranted(10**9, 10**9)])])

    def seal(self):
        salt = self.chance.randbytes(8).hex()
        return SealedSeed(commitment_to(seed_of(SealedSeed("", "key", salt))), "key", salt)

    def apply(self, changes):
        for stream, events in changes:
            for event in events:
                self.versions[stream] += 1
                recorded = Recorded(stream, self.versions[stream], self.now_ms, event)
                self.states[stream] = aggregates.evolve(self.states.get(stream), recorded)
        self.account = self.states["p"]

    def rounds(self):
        rounds = (state for state in self.states.values() if isinstance(state, Round))
        return [round_ for round_ in rounds if round_.status != "voided"]

    def setting_of(self, round_):
        opening = round_.opening
        return {1: self.account}, PUBLISHED[opening.game].rule_set, seed_of(opening.seed)

    def limit_on(self, key):
        old, new, from_ms = self.wishes.get(key, (None, None, 0))
        return new if self.now_ms >= from_ms else old

    def used(self, kind, period):
        start_ms = self.now_ms - HOURS[period] * HOUR_MS
        if kind == "deposit":
            return sum(amount for at_ms, amount in self.deposits if at_ms > start_ms)
        total = self.account.reserved
        for round_ in self.rounds():
            if round_.status == "open" or round_.played_at_ms > start_ms:
                events = round_.events()
                total += sum(e.amount for e in events if isinstance(e, BetPlaced))
                if kind == "loss":
                    total -= sum(e.paid for e in events if isinstance(e, WagerSettled))
        return total

    def attempt(self, kinds, amount, decide):
        """It must be refused exactly when the model finds no room for it."""
        fits = not amount or all(
            self.used(*key[:2]) + amount <= limit
            for key in self.wishes
            if key[0] in kinds and (limit := self.limit_on(key)) is not None
        )
        code = None
        try:
            self.apply(decide())
        except NotNow as refusal:
            code = refusal.code
        assert code == (None if fits else "limit-exceeded")
        self.outcomes[kinds[0], fits] += 1
        return fits

    def wait(self):
        # On whole hours, the account's hourly sums are exact.
        self.now_ms += self.chance.choice([1, 1, 5, 23, 24, 100]) * HOUR_MS

    def wish(self):
        choose = self.chance.choice
        kind, period = choose(["deposit", "stake", "loss"]), choose(list(HOURS))
        key = (kind, period, choose(["player", "operator"]))
        amount = choose([None, 1, 2, 4])
        amount = amount and amount * {"day": 1500, "week": 4000, "month": 12_000}[period]
        if amount != self.wishes.get(key, (None, None))[1]:
            old = self.limit_on(key)
            loosens = old is not None and (amount is None or amount > old)
            self.wishes[key] = (old, amount, self.now_ms + 24 * HOUR_MS * loosens)
        request = LimitRequest(kind, period, amount, key[2])
        self.apply([Change("p", set_limit(self.account.restraints, request, self.now_ms))])

    def deposit(self):
        name, amount = f"payment-{next(self.serial)}", self.chance.randint(1, 2500)
        order = payment.PaymentOrder("p", "deposit", amount, name)
        terms = (self.account, order, HOUSE.policy.protection, self.now_ms)
        if self.attempt(["deposit"], amount, lambda: payment.request(name, None, *terms)):
            self.deposits.append((self.now_ms, amount))

    def play(self):
        if self.account.open_round:
            return self.act(self.states[self.account.open_round])
        published = self.chance.choice(list(PUBLISHED.values()))
        rules = published.rule_set.rules
        bet = Bet(self.chance.choice(rules.spots()), self.chance.choice([100, 300, 600]))
        seeds = (seed_of(self.account.seed), self.seal())
        kit = play.DealingKit(f"round-{next(self.serial)}", *seeds, "0")
        terms = (self.account, HOUSE, play.BetSlip(published.game, (bet,), "s"), kit, self.now_ms)
        needed = bet.amount * (3 if rules.family == "poker" else 1)
        return self.attempt(["stake", "loss"], needed, lambda: play.open_round(*terms))

    def act(self, round_):
        layout, setting = Layout(round_.events()), self.setting_of(round_)
        action, cost = self.chance.choice(list(layout.turn.offers.items()))
        choice = Choice(action)
        if action == "exchange":
            cards = tuple(layout.face_up()["player"][: self.chance.randint(1, 5)])
            choice = Choice(action, cards)
            cost *= setting[1].rules.exchange_fees[len(cards) - 1]
        elif action == "insure" and layout.turn.most_insurance:
            choice = Choice(action, amount=cost)
        terms = (round_, *setting, "p", choice, round_.step, self.now_ms)
        return self.attempt(["stake", "loss"], cost, lambda: play.act(*terms))

    def void(self):
        if recent := self.rounds()[-8:]:
            round_ = self.chance.choice(recent)
            self.apply(corrections.void_round(round_, *self.setting_of(round_), Grounds("fault")))


@pytest.mark.parametrize("seed", range(6))
def test_no_limit_is_ever_passed_and_nothing_within_the_limits_is_refused(seed):
    gambler = Gambler(Random(seed))
    moves = [gambler.play, gambler.deposit, gambler.wait, gambler.wish, gambler.void]
    for move in gambler.chance.choices(moves, [20, 4, 3, 2, 1], k=600):
        move()
    assert len(gambler.outcomes) == 4, "deposits and stakes must each be both taken and refused"


def test_an_account_remembers_a_month_of_hours_and_no_more():
    activity = Activity(Visit(0, 0))
    for half_hour in range(2 * 1000):
        activity = activity.after_deposit(1, half_hour * HOUR_MS // 2)
    assert len(activity.hours) == 30 * 24 + 1
