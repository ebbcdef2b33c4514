"""How many ordinary players would each case rule flag in a month?

`python -m bench.ordinary_players` shows simulated players to the rules. Their habits are a
model's guesses at unremarkable play, so they are model-labelled, and come from no real casino.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from math import log
from random import Random

from domain.accounts.account import (
    Direction,
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    RoundTotals,
    Staked,
)
from domain.accounts.payment import PaymentRequested
from domain.desk import offsetting
from domain.desk.habits import Finding, Habits, Moment
from domain.desk.refusal import RefusalsCounted
from domain.desk.watching import observe, worth_telling
from domain.events import Event, Recorded
from domain.house.desk_rules import RULE_KINDS, CaseRules
from domain.house.policy import Thresholds
from domain.money import Currency
from domain.protection.safeguards import DAY_MS, HOUR_MS, MINUTE_MS

# The rules learn for five weeks first, and then flags are counted for 30 days.
LEARNING_DAYS, COUNTED_DAYS = 35, 30
# The two rules that are off by default, at the Dutch and the Spanish figures.
RULES = CaseRules(
    net_deposits={"EUR": 70_000}, net_deposits_period="calendar-month", weekly_loss={"EUR": 60_000}
)
_START_MS = (date(2026, 1, 1) - date(1970, 1, 1)).days * DAY_MS
_VISITS_BY_HOUR = (3, 2, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6, 7, 9, 10, 10, 8, 5)
_BY_DOUBLING, _BY_DEPOSITS = "chasing, by doubled stakes", "chasing, by deposits"
_EURO, _THRESHOLDS = Currency("EUR", 2), Thresholds()


@dataclass
class Player:
    """Stakes about the same each round, and deposits about 30 stakes when they are short."""

    chance: Random
    at_ms: int = 0
    balance: int = 0

    def __post_init__(self) -> None:
        self.habits, self.flags, self._ids = Habits(), set[str](), map(str, count())
        self.stake = 100 * max(1, round(self._around(2, 0.8)))
        self.visits_a_day = min(1, self._around(1.5, 0.7) / 7)
        self.visit_minutes = self._around(20, 0.5)
        self.cancels = 0.1 * self.chance.random()

    def live(self) -> None:
        for day in range(LEARNING_DAYS + COUNTED_DAYS):
            if day == LEARNING_DAYS:
                self.flags.clear()
            if self.chance.random() < self.visits_a_day:
                [hour] = self.chance.choices(range(24), _VISITS_BY_HOUR)
                begins_ms = day * DAY_MS + hour * HOUR_MS + self.chance.randrange(HOUR_MS)
                self.at_ms = max(self.at_ms, _START_MS + begins_ms)
                self._visit()

    def _visit(self) -> None:
        ends_ms = self.at_ms + self._around(self.visit_minutes, 0.6) * MINUTE_MS
        has_played = False
        while self.at_ms < ends_ms:
            if self.balance < 2 * self.stake:
                # Most people stop when their money has run out.
                if has_played and self.chance.random() < 0.75:
                    return
                self._deposit()
            self._play()
            has_played = True
            self.at_ms += self.chance.randrange(15_000, 45_000)
        if self.balance > 60 * self.stake and self.chance.random() < 0.5:
            self._withdraw()

    def _play(self) -> None:
        stake = self.stake * (2 if self.chance.random() < 0.03 else 1)
        [paid] = self.chance.choices((0, stake, 2 * stake), (0.46, 0.095, 0.445))
        round_id, totals = next(self._ids), RoundTotals("baccarat", stake, paid)
        self.balance += paid - stake
        self._show(Staked(round_id, stake, 0, 0), Paid(round_id, stake, paid, totals, 0))
        if self.chance.random() < 0.002:
            sides = dict.fromkeys(offsetting.OPPOSITE_SPOTS, stake)
            self._tell(offsetting.note_sides(self.habits, self._now(), round_id, sides, None))

    def _deposit(self) -> None:
        amount = self.stake * self.chance.choice((20, 25, 30, 50))
        if self.chance.random() < 0.02:
            tries = self.chance.choice((1, 1, 2, 3))
            self._show(RefusalsCounted("", "deposit", "limit-exceeded", tries, amount, self.at_ms))
        self.balance += amount
        self._pay("deposit", amount, "card")

    def _withdraw(self) -> None:
        amount = self.balance - 20 * self.stake
        if self.chance.random() < self.cancels:
            self._show(PaymentDropped(next(self._ids), "withdrawal", amount, 0))
        else:
            self.balance -= amount
            self._pay("withdrawal", amount, "bank" if self.chance.random() < 0.05 else "card")

    def _pay(self, direction: Direction, amount: int, method: str) -> None:
        step = ("payment", direction, amount, 0)
        terms = PaymentRequested("", direction, amount, "EUR", "", method, False)
        self._show(terms, PaymentBegun(*step), PaymentCompleted(*step))

    def _show(self, *events: Event) -> None:
        for event in events:
            self._tell(observe(self.habits, self._now(), Recorded("payment", 1, self.at_ms, event)))

    def _tell(self, found: Iterator[Finding]) -> None:
        for _, finding in worth_telling(self.habits, self._now(), list(found)):
            self.flags.add(finding.kind)
            if finding.kind == "harm.chasing-losses":
                self.flags.add(_BY_DOUBLING if finding.named else _BY_DEPOSITS)

    def _now(self) -> Moment:
        hour = date(1970, 1, 1).toordinal() * 24 + self.at_ms // HOUR_MS
        return Moment(self.at_ms, hour // 24, hour, "", _EURO, RULES, _THRESHOLDS)

    def _around(self, median: float, spread: float) -> float:
        return self.chance.lognormvariate(log(median), spread)


def main() -> None:
    parser = argparse.ArgumentParser("bench.ordinary_players", description=__doc__)
    parser.add_argument("--players", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options, flagged = parser.parse_args(), Counter[str]()
    for number in range(options.players):
        player = Player(Random(f"{options.seed} {number}"))
        player.live()
        flagged.update([*player.flags, *["any rule"] * bool(player.flags)])
    for kind in (*RULE_KINDS, "any rule", _BY_DOUBLING, _BY_DEPOSITS):
        print(f"| {kind} | {flagged[kind] / options.players:.1%} |")


if __name__ == "__main__":
    main()
