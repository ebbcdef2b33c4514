"""Monitoring against the real engine, honest and rigged."""

from functools import cache
from random import Random

import pytest
from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.games.dealer import Dealer
from domain.games.engine import Bet, Choice
from domain.games.events import WagerSettled
from domain.games.poker import PayTable
from domain.odds.monitoring import Turnover, assess
from domain.odds.registry import strategy_for
from domain.trials.seeds import shoe_for
from infra.odds.house_edges import house_edges_for

BLACKJACK, BACCARAT, POKER = FAMILIES = ("blackjack-six-deck", "baccarat", "poker-caribbean")
SPOTS = {BLACKJACK: ["1", "2"], BACCARAT: ["player", "banker"], POKER: ["ante"]}
BACCARAT_RULES, POKER_RULES = CATALOGUE[BACCARAT].rules, CATALOGUE[POKER].rules


@cache
def good_play(game):
    return strategy_for(CATALOGUE[game].rules)


def preferring(*actions):
    return lambda turn, hands: Choice(next(each for each in actions if each in turn.offers))


def assess_play(game, stakes, choose=None):
    rule_set, choose, spots = CATALOGUE[game], choose or good_play(game), SPOTS[game]
    net = 0
    for number, stake in enumerate(stakes):
        shoe = shoe_for("monitoring", number, rule_set.rules.decks)
        round_ = rule_set.deal([Bet(spot, stake) for spot in spots], shoe)
        while round_.turn:
            round_.choose(choose(round_.turn, round_.dealer.hands))
        net += sum(e.paid - e.staked for e in round_.events if isinstance(e, WagerSettled))
    bets = Turnover(sum(stakes), sum(stake * stake * len(spots) for stake in stakes))
    turnover, largest = dict.fromkeys(spots, bets), max(stakes) * len(spots)
    return assess(rule_set.rules, house_edges_for(rule_set), turnover, len(stakes), largest, net)


def rig(monkeypatch, payout):
    settle = Dealer.settle

    def crooked(dealer, wager, result, paid):
        settle(dealer, wager, result, payout(paid))

    monkeypatch.setattr(Dealer, "settle", crooked)


def unequal_stakes(rounds):
    random = Random(1)
    return [100 * round(500 ** random.random() ** 4) for _ in range(rounds)]


@pytest.mark.parametrize("game", FAMILIES)
def test_a_game_that_pays_a_quarter_too_much_alarms(game, monkeypatch):
    assert assess_play(game, [100] * 2000).verdict == "ok"
    rig(monkeypatch, lambda paid: paid * 5 // 4)
    assert assess_play(game, [100] * 2000).verdict == "overpaying"


@pytest.mark.parametrize("game", FAMILIES)
def test_a_game_that_never_pays_alarms(game, monkeypatch):
    rig(monkeypatch, lambda paid: 0)
    assert assess_play(game, [100] * 300).verdict == "underpaying"


def test_baccarat_has_no_allowance_for_poor_play(monkeypatch):
    rig(monkeypatch, lambda paid: paid * 4 // 5)
    assert assess_play(BACCARAT, [100] * 1000).verdict == "underpaying"


@pytest.mark.parametrize("game", FAMILIES)
@pytest.mark.parametrize(
    "stakes",
    [unequal_stakes(2000), [50_000] * 3 + [100] * 1000],
    ids=["spread over the limits", "a few top bets"],
)
def test_good_play_at_unequal_stakes_is_quiet(game, stakes):
    assert assess_play(game, stakes).verdict == "ok"


@pytest.mark.parametrize("stakes", [[100] * 3000, unequal_stakes(3000)], ids=["equal", "unequal"])
@pytest.mark.parametrize(
    ("game", "actions"),
    [
        (BLACKJACK, ("decline", "stand")),
        (BLACKJACK, ("insure", "split", "surrender", "stand")),
        (POKER, ("raise",)),
        (POKER, ("fold",)),
    ],
)
def test_poor_play_is_quiet(game, actions, stakes):
    result = assess_play(game, stakes, preferring(*actions))
    assert result.actual_percent < result.theoretical_percent
    assert result.verdict == "ok"


def test_the_limits_of_a_worked_example():
    turnover = {"player": Turnover(1_000_000, 100_000_000)}
    result = assess(BACCARAT_RULES, {"player": 0.0}, turnover, 10_000, 100, -25_000)
    assert result == pytest.approx((100, 97.5, 100 - 4 - 0.01, 100 + 4 + 0.01, "ok"))


def test_theory_weighs_each_spot_by_its_bets():
    turnover = {"banker": Turnover(900, 90_000), "tie": Turnover(100, 10_000)}
    result = assess(BACCARAT_RULES, {"banker": 1.0, "tie": 14.0}, turnover, 10, 100, 0)
    assert result.theoretical_percent == pytest.approx(97.7)


def test_a_royal_flush_at_the_largest_bet_is_judged_by_the_rules_own_pay_table():
    turnover = {"ante": Turnover(50_000 + 100 * 199, 50_000**2 + 100**2 * 199)}
    generous = replace(POKER_RULES, pays=PayTable(royal_flush=800))

    def verdict(rules, odds):
        return assess(rules, {"ante": 5.0}, turnover, 200, 50_000, 50_000 * (1 + 2 * odds)).verdict

    assert verdict(POKER_RULES, 100) == verdict(generous, 800) == "ok"
    assert verdict(POKER_RULES, 800) == "overpaying"


@pytest.mark.parametrize(("rounds", "verdict"), [(99, "too-few-rounds"), (100, "underpaying")])
def test_a_verdict_needs_a_hundred_rounds(rounds, verdict, monkeypatch):
    rig(monkeypatch, lambda paid: 0)
    assert assess_play(BACCARAT, [100] * rounds).verdict == verdict


def test_no_bets_are_too_few():
    nothing = {"ante": Turnover(0, 0)}
    assert assess(POKER_RULES, {"ante": 5.0}, nothing, 0, 0, 0).verdict == "too-few-rounds"
