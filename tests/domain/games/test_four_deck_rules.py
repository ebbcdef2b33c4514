"""The four-deck game, rule by rule."""

from functools import partial

import pytest

from domain.refusals import BadInput, NotNow
from tests.support import felt

play = partial(felt.play, "blackjack-four-deck")


def test_one_to_three_boxes_each_play_against_the_dealer_alone():
    seen = play("T T T 8 9 8 7 K", "stand stand stand", dict.fromkeys("123", 100))
    assert seen.results == {"1": "win", "2": "push", "3": "lose"}
    with pytest.raises(BadInput, match="no spot '4'"):
        play("2 3 4 5", bets={"4": 100})


def test_the_shoe_has_four_decks():
    assert play("7s 7s 7s 7s").ranks["1"] == "77"
    with pytest.raises(BadInput, match="the shoe holds 4"):
        play("7s 7s 7s 7s 7s")


@pytest.mark.parametrize("amount", [100, 500, 2500, 10_000, 13_100, 50_000])
def test_a_bet_is_any_sum_of_chips_from_1_to_500(amount):
    assert play("2 3 4 5", bets={"1": amount}).staked == amount


@pytest.mark.parametrize("amount", [0, 99, 150, 50_100])
def test_any_other_bet_is_refused(amount):
    with pytest.raises(BadInput, match="amount"):
        play("2 3 4 5", bets={"1": amount})


def test_after_the_deal_only_doubles_splits_and_insurance_add_to_a_bet():
    assert play("4 A 4 5").actions == {"insure", "decline"}
    assert play("4 A 4 5", "decline").actions == {"hit", "stand", "double", "split"}
    assert play("4 A 4 5 7 9 2", "insure split double", {"1": 50_000}).staked == 175_000


def test_the_player_shows_two_cards_and_the_dealer_one():
    assert play("2 3 4 5").ranks == {"1": "24", "dealer": "3?"}


def test_the_player_draws_until_standing_or_bust():
    cards = "2 7 2 K 2 2 3 3 3 T"
    assert play(cards, "hit " * 5 + "stand").results["1"] == "push"
    assert play(cards, "hit " * 6).results["1"] == "bust"


@pytest.mark.parametrize("ten", "TJQK")
def test_a_blackjack_is_paid_one_and_a_half_at_once(ten):
    seen = play(f"A 9 7 {ten} 9 8", bets={"1": 1000, "2": 1000})
    assert (seen.paid, seen.turn) == (2500, "2")


def test_under_a_ten_a_blackjack_waits_for_the_hole_card():
    bets = {"1": 1000, "2": 1000}
    assert play("A 9 K Q 9 7", bets=bets).paid == 0
    assert play("A 9 K Q 9 7", "stand", bets).results["1"] == "blackjack"


def test_two_blackjacks_push():
    seen = play("A K Q A")
    assert (seen.results["1"], seen.paid) == ("push", 1000)


def test_the_dealer_draws_on_16_and_stops_on_17():
    assert play("T T 9 6 A 5", "stand").ranks["dealer"] == "T6A"


def test_a_bust_dealer_pays_everyone_still_in():
    seen = play("T 2 6 6 3 K Q J", "hit stand", {"1": 1000, "2": 1000})
    assert seen.results == {"1": "bust", "2": "win"}


@pytest.mark.parametrize("second", "A29T")
def test_any_two_cards_may_be_doubled_for_exactly_one_face_up_card(second):
    seen = play(f"2 7 {second} K 3", "double")
    assert (seen.staked, seen.ranks["1"], seen.over) == (2000, f"2{second}3", True)
    with pytest.raises(NotNow):
        play(f"2 7 {second} K 3 4", "double hit")


def test_a_double_is_for_the_first_two_cards_or_after_a_split():
    assert "double" not in play("2 7 3 K 4", "hit").actions
    assert "double" in play("8 7 8 K 3", "split").actions


def test_a_split_places_an_equal_bet_and_each_hand_may_hit():
    seen = play("3 7 3 K 4 5 2 6", "split hit stand hit")
    assert (seen.staked, seen.ranks["1"], seen.ranks["1b"]) == (2000, "345", "326")


def test_only_the_first_two_cards_may_be_split():
    assert "split" not in play("8 7 8 K 8", "split").actions


def test_split_aces_get_one_card_each():
    seen = play("A 7 A K 2 3", "split")
    assert (seen.ranks["1"], seen.ranks["1b"], seen.over) == ("A2", "A3", True)


@pytest.mark.parametrize(
    ("cards", "result"),
    [("A K A 9 Q J", "win"), ("A K A A Q J", "lose"), ("A K A 6 Q J 5", "push")],
    ids=["paid 1:1", "beaten by a blackjack", "pushed by 21"],
)
def test_21_on_a_split_ace_is_a_plain_21(cards, result):
    assert play(cards, "split").results == {"1": result, "1b": result}


@pytest.mark.parametrize("hole", "TJQK")
def test_insurance_costs_half_and_makes_good_the_bet_against_a_ten_in_the_hole(hole):
    seen = play(f"9 A 9 {hole}", "insure")
    assert (seen.staked, seen.paid, seen.over) == (1500, 1500, True)


def test_against_a_lower_hole_card_insurance_is_lost_and_play_goes_on():
    seen = play("9 A 8 9", "insure")
    assert (seen.results, seen.turn) == ({"1": None, "1-insurance": "lose"}, "1")


def test_equal_totals_push_and_the_bet_comes_back():
    seen = play("T 9 9 K", "stand")
    assert (seen.results["1"], seen.paid) == ("push", 1000)
