from itertools import product
from math import perm

import pytest

from domain.games.baccarat import Baccarat, BaccaratPays
from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import Limits, RuleSet
from domain.odds.baccarat import analyse, count_wins
from domain.refusals import NotNow
from infra.odds.house_edges import SHIPPED_EDGES
from tests.support.felt import play

RULES = CATALOGUE["baccarat"].rules
EVERY_SPOT = dict.fromkeys(RULES.spots(), 1000)
RANK_WORTH = "KA23456789"

# Banker's total down the side; across the top, Player's third card from 0 to 9.
TABLEAU = {
    0: "DDDDDDDDDD",
    1: "DDDDDDDDDD",
    2: "DDDDDDDDDD",
    3: "DDDDDDDDSD",
    4: "SSDDDDDDSS",
    5: "SSSSDDDDSS",
    6: "SSSSSSDDSS",
    7: "SSSSSSSSSS",
}


def cards_held(player, banker, third=0):
    """How many cards each side ends with, from these two-card totals."""
    seen = play("baccarat", f"T J {RANK_WORTH[player]} {RANK_WORTH[banker]} {RANK_WORTH[third]} Q")
    return len(seen.ranks["player"]), len(seen.ranks["banker"])


def test_cards_go_to_each_side_in_turn_and_face_up():
    seen = play("baccarat", "A 2 3 K 5 6")
    assert seen.over
    assert seen.ranks == {"player": "A35", "banker": "2K6"}
    assert None not in seen.cards


def test_tens_and_faces_count_nothing_and_totals_drop_their_tens():
    assert play("baccarat", "9 T 7 Q A").reads == {"player": "6", "banker": "1"}


def test_nobody_chooses_anything():
    with pytest.raises(NotNow, match="the round has ended"):
        play("baccarat", "9 2 K 2", "hit")


@pytest.mark.parametrize("natural", [8, 9])
def test_a_natural_on_either_side_ends_the_deal(natural):
    for other in range(10):
        assert cards_held(natural, other) == cards_held(other, natural) == (2, 2)


@pytest.mark.parametrize("player", [6, 7])
def test_when_player_stands_banker_draws_on_five_or_less(player):
    assert [cards_held(player, banker) for banker in range(8)] == [(2, 3)] * 6 + [(2, 2)] * 2


@pytest.mark.parametrize("banker", TABLEAU)
def test_when_player_draws_banker_follows_the_tableau(banker):
    for player, third in product(range(6), range(10)):
        draws = TABLEAU[banker][third] == "D"
        assert cards_held(player, banker, third) == (3, 3 if draws else 2)


@pytest.mark.parametrize(
    ("cards", "paid"),
    [
        ("9 8 K Q", {"player": 2000}),
        ("8 9 K Q", {"banker": 1950}),
        ("8 8 K Q", {"player": 1000, "banker": 1000, "tie": 9000}),
        ("4 9 4 Q", {"banker": 1950, "player-pair": 12_000}),
        ("9 4 Q 4", {"player": 2000, "banker-pair": 12_000}),
        pytest.param("K T Q J 5 4", {"player": 2000}, id="equal values are no pair"),
        pytest.param("2 7 A K 2", {"banker": 1950}, id="a third card makes no pair"),
    ],
)
def test_what_each_spot_is_paid(cards, paid):
    for spot in EVERY_SPOT:
        assert play("baccarat", cards, bets={spot: 1000}).paid == paid.get(spot, 0)
    assert play("baccarat", cards, bets=EVERY_SPOT).paid == sum(paid.values())


def test_a_step_that_would_round_the_commission_is_refused():
    with pytest.raises(ValueError, match="multiple of 20"):
        RuleSet("tens", "Tens", RULES, Limits(10, 1000, 10))


def test_eight_decks_give_the_published_counts_and_edges():
    sheet = analyse(RULES)
    counts = {spot: count for spot, _, count, _ in sheet.charts[0].rows}
    assert counts["banker"] == 2_292_252_566_437_888
    assert counts["player"] == 2_230_518_282_592_256
    assert counts["tie"] == 475_627_426_473_216
    assert sheet.basis == "exact"
    assert sheet.edge_percent == pytest.approx(SHIPPED_EDGES["baccarat"], abs=0.00005)
    assert {spot: round(edge, 4) for spot, edge in sheet.edge_percent.items()} == {
        "banker": 1.0579,
        "player": 1.2351,
        "tie": 14.3596,
        "player-pair": 10.3614,
        "banker-pair": 10.3614,
    }


def test_the_sheet_charts_the_tableau():
    rows = analyse(RULES).charts[1].rows
    assert {total: "".join(against) for total, _, *against in rows} == TABLEAU


def test_one_deck_has_its_own_counts():
    wins = count_wins(decks=1)
    assert wins["player"] + wins["banker"] + wins["tie"] == perm(52, 6)
    assert wins["player-pair"] * 17 == perm(52, 6)


def test_the_edges_follow_the_pays():
    pays = BaccaratPays(player=(2, 1), banker=(1, 1), tie=(9, 1), pair=(12, 1))
    wins = count_wins(decks=8)
    player, banker, tie = (wins[spot] / perm(416, 6) for spot in ("player", "banker", "tie"))
    assert analyse(Baccarat(decks=8, pays=pays)).edge_percent == pytest.approx(
        {
            "player": 100 * (banker - 2 * player),
            "banker": 100 * (player - banker),
            "tie": 100 * (1 - 10 * tie),
            "player-pair": 100 * (1 - 13 * 31 / 415),
            "banker-pair": 100 * (1 - 13 * 31 / 415),
        }
    )
