"""Each rule at its threshold, and just short of it."""

from datetime import date
from itertools import count

import pytest

from domain.accounts.account import (
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    RoundTotals,
    RoundUndone,
    Staked,
)
from domain.desk.habits import Habits, Moment
from domain.desk.watching import observe, worth_telling
from domain.events import Recorded
from domain.house.desk_rules import CaseRules
from domain.house.policy import Thresholds
from domain.money import Currency

DAY = 24 * 60
FIRST_DAY = date(2026, 3, 1).toordinal()


class Player:
    def __init__(self, **rules):
        self.habits, self.rules, self.found = Habits(), CaseRules(**rules), []
        self.minute, self._ids = 12 * 60, map(str, count())

    def does(self, *events):
        day, hour = FIRST_DAY + self.minute // DAY, FIRST_DAY * 24 + self.minute // 60
        now = Moment(
            self.minute * 60_000, day, hour, "p", Currency("EUR", 2), self.rules, Thresholds()
        )
        for event in events:
            seen = list(observe(self.habits, now, Recorded("p", 1, now.at_ms, event)))
            self.found += [each.kind for _, each in worth_telling(self.habits, now, seen)]

    def plays(self, stake=100, paid=0):
        round_id = next(self._ids)
        self.does(
            Staked(round_id, stake, 0, 0),
            Paid(round_id, stake, paid, RoundTotals("g", stake, paid), 0),
        )

    def plays_for(self, minutes, every=10):
        for _ in range(minutes // every):
            self.plays()
            self.minute += every
        self.plays()

    def pays(self, direction, amount):
        terms = (next(self._ids), direction, amount, 0)
        self.does(PaymentBegun(*terms), PaymentCompleted(*terms))


@pytest.mark.parametrize(("staked", "found"), [(4999, ["aml.little-play"]), (5000, [])])
def test_little_play(staked, found):
    player = Player()
    player.pays("deposit", 10_000)
    player.plays(1000)
    player.does(RoundUndone("0", "g", False, 1000, 0, 0, 0))
    player.plays(staked)
    player.pays("withdrawal", 100)
    assert player.found == found


@pytest.mark.parametrize(
    ("amounts", "days_apart", "found"),
    [
        ((100_000, 99_999), 0, []),
        ((100_000, 100_000, 100_000), 0, ["aml.split-sums"]),
        ((100_000, 100_000), 6, ["aml.split-sums"]),
        ((199_999, 200_000), 6, ["aml.cumulative-sums"]),
        ((200_000, 100_000, 100_000), 1, ["aml.cumulative-sums", "aml.split-sums"]),
        ((100_000, 100_000), 7, []),
    ],
)
def test_sums(amounts, days_apart, found):
    player = Player()
    for amount in amounts:
        player.pays("deposit", amount)
        player.minute += days_apart * DAY + 30
    assert player.found == found


def test_split_sums_are_still_cumulative_when_their_own_rule_is_off():
    player = Player(off=("aml.split-sums",))
    player.pays("deposit", 100_000)
    player.pays("deposit", 100_000)
    assert player.found == ["aml.cumulative-sums"]


@pytest.mark.parametrize(
    ("doublings", "paid", "pause", "found"),
    [(3, 0, 1, 0), (9, 0, 1, 1), (9, 10**6, 1, 0), (9, 0, 30, 0)],
)
def test_doubling_after_losses(doublings, paid, pause, found):
    player = Player()
    for step in range(doublings + 1):
        player.plays(100 * 2**step, paid)
        player.minute += pause
    assert player.found == ["harm.chasing-losses"] * found


@pytest.mark.parametrize(("deposits", "found"), [(2, 0), (3, 1)])
def test_deposits_in_one_visit(deposits, found):
    player = Player()
    for _ in range(deposits):
        player.pays("deposit", 100)
    assert player.found == ["harm.chasing-losses"] * found


@pytest.mark.parametrize(("last", "found"), [(5999, 0), (6000, 1)])
def test_rising_deposits(last, found):
    player = Player()
    for amount, weeks in ((3000, 2), (1000, 1), (last, 0)):
        player.pays("deposit", amount)
        player.minute += weeks * 7 * DAY
    assert player.found == ["harm.rising-deposits"] * found


def test_one_earlier_week_is_enough_to_rise_from():
    player = Player()
    player.pays("deposit", 1000)
    player.minute += 7 * DAY
    player.pays("deposit", 3000)
    assert player.found == ["harm.rising-deposits"]


@pytest.mark.parametrize(
    ("nights", "hour", "minutes", "found"),
    [((1, 3, 7), 3, 60, 1), ((1, 3, 8), 3, 60, 0), ((1, 2, 3), 3, 50, 0), ((1, 2, 3), 6, 60, 0)],
)
def test_night_play(nights, hour, minutes, found):
    player = Player()
    for night in nights:
        player.minute = night * DAY + hour * 60
        player.plays_for(minutes)
    assert player.found == ["harm.night-play"] * found


@pytest.mark.parametrize(("minutes", "every", "found"), [(170, 10, 0), (400, 10, 1), (400, 30, 0)])
def test_a_long_visit(minutes, every, found):
    player = Player()
    player.plays_for(minutes, every)
    assert player.found == ["harm.long-visit"] * found


@pytest.mark.parametrize(("days", "found"), [(29, 1), (30, 0)])
def test_cancelled_withdrawals(days, found):
    player = Player()
    for payment in "ab":
        player.does(PaymentDropped(payment, "withdrawal", 100, 0))
        player.minute += days * DAY
    assert player.found == ["harm.cancelled-withdrawals"] * found


@pytest.mark.parametrize(
    ("period", "second", "found"),
    [("30-days", 5000, 0), ("30-days", 5001, 1), ("calendar-month", 5001, 0)],
)
def test_net_deposits(period, second, found):
    player = Player(net_deposits={"EUR": 15_000}, net_deposits_period=period)
    player.minute += 25 * DAY
    player.pays("deposit", 10_000)
    player.minute += 10 * DAY
    player.pays("deposit", second)
    assert player.found == ["harm.net-deposits"] * found


@pytest.mark.parametrize(("middle", "found"), [(59_999, 0), (60_000, 1)])
def test_losses_three_weeks_running(middle, found):
    player = Player(weekly_loss={"EUR": 60_000})
    for lost in (60_000, middle, 60_000):
        player.plays(lost)
        player.minute += 7 * DAY
    assert player.found == ["harm.net-losses"] * found


def test_what_is_remembered_does_not_grow_with_the_years():
    player = Player()
    for _ in range(400):
        player.pays("deposit", 100)
        player.plays()
        player.minute += DAY - 60
    assert len(player.habits.days) <= 35 and len(player.habits.nights) <= 7
