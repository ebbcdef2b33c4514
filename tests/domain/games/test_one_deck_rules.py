"""The one-deck game, rule by rule. Six-deck is the same game with more cards.

Cards are listed as drawn: the box, the dealer's up card, the box, the hole card, then the rest.
"""

from functools import partial

import pytest

from domain.games.catalogue import CATALOGUE
from domain.games.events import BetPlaced, CardTurned, WagerSettled
from domain.refusals import BadInput, NotNow
from tests.support import felt

TWO_BOXES = {"1": 1000, "2": 400}


@pytest.fixture(params=["blackjack-one-deck", "blackjack-six-deck"])
def play(request):
    return partial(felt.play, request.param)


@pytest.mark.parametrize(
    ("game", "decks"),
    [("blackjack-one-deck", 1), ("blackjack-six-deck", 6), ("blackjack-european", 1)],
)
def test_the_shoe_has_its_number_of_decks(game, decks):
    assert CATALOGUE[game].rules.decks == decks
    felt.play(game, "2c 3c 4c 5c" + " As" * decks)
    with pytest.raises(BadInput, match="As is given"):
        felt.play(game, "2c 3c 4c 5c" + " As" * (decks + 1))


@pytest.mark.parametrize(("rank", "points"), list(zip("23456789T", range(2, 11), strict=True)))
def test_two_to_ten_count_their_face_value(play, rank, points):
    assert play(f"{rank} 7 2 K").reads["1"] == str(points + 2)


@pytest.mark.parametrize("rank", "JQK")
def test_a_face_counts_ten(play, rank):
    assert play(f"{rank} 7 2 9").reads["1"] == "12"


def test_ace_and_six_are_soft_17(play):
    assert play("A 7 6 9").reads["1"] == "soft 17"


def test_ace_six_and_ten_are_hard_17(play):
    seen = play("A 7 6 9 T", "hit")
    assert (seen.reads["1"], seen.over) == ("17", False)


def test_a_round_needs_a_bet():
    with pytest.raises(BadInput, match="at least one bet"):
        CATALOGUE["blackjack-one-deck"].accept([])


def test_up_to_five_boxes_may_be_bought(play):
    cards = "2 3 4 5 6 7 2 3 4 5 6 7"
    assert play(cards, bets=dict.fromkeys("12345", 100)).staked == 500
    with pytest.raises(BadInput, match="no spot '6'"):
        play(cards, bets={"6": 100})


def test_every_box_and_the_dealer_get_two_cards_and_only_the_dealers_second_is_hidden(play):
    seen = play("2 3 4 5 6 7", bets={"4": 100, "2": 100})
    assert seen.ranks == {"2": "25", "4": "36", "dealer": "4?"}


def test_21_on_the_first_two_cards_is_a_blackjack_paying_three_to_two(play):
    seen = play("A 7 K 9")
    assert (seen.results, seen.paid) == ({"1": "blackjack"}, 2500)


def test_21_on_three_cards_is_no_blackjack(play):
    seen = play("5 9 6 9 K", "hit")
    assert (seen.results, seen.paid) == ({"1": "win"}, 2000)


def test_an_ace_up_offers_insurance_and_nothing_else(play):
    assert play("9 A 9 5").actions == {"insure", "decline"}


def test_each_box_may_be_insured_for_half_its_own_bet(play):
    seen = play("9 8 A 9 8 5", "insure insure", TWO_BOXES)
    insurance = [e for e in seen.events if isinstance(e, BetPlaced) and e.kind == "insurance"]
    assert [event.amount for event in insurance] == [500, 200]


def test_the_dealer_checks_only_after_every_box_has_answered(play):
    assert not play("9 8 A 9 8 K", "insure", TWO_BOXES).over
    assert play("9 8 A 9 8 K", "insure decline", TWO_BOXES).over


def test_under_a_ten_the_dealer_checks_but_offers_no_insurance(play):
    assert play("9 K 9 A").over
    assert not play("9 K 9 5").actions & {"insure", "decline"}


def test_a_dealers_blackjack_is_shown_and_pays_insurance_two_to_one(play):
    seen = play("9 A 9 K", "insure")
    assert (seen.ranks["dealer"], seen.staked, seen.paid) == ("AK", 1500, 1500)


def test_a_dealers_blackjack_returns_a_blackjacks_bet_and_takes_the_rest(play):
    seen = play("A T K Q T A", bets=TWO_BOXES)
    assert (seen.results, seen.paid, seen.over) == ({"1": "push", "2": "lose"}, 1000, True)


def test_without_a_blackjack_the_hole_card_stays_down_and_insurance_is_lost(play):
    seen = play("9 A 8 5", "insure")
    assert (seen.ranks["dealer"], seen.results["1-insurance"], seen.paid) == ("A?", "lose", 0)


def test_blackjacks_are_paid_after_the_check_and_then_the_first_box_plays(play):
    seen = play("9 A K 8 K 5", bets=TWO_BOXES)
    assert (seen.paid, seen.turn) == (1000, "1")


def test_a_blackjack_is_not_paid_before_the_check(play):
    assert play("A A K 5").paid == 0
    assert play("A A K 5", "decline").paid == 2500


def test_surrender_gives_back_half_at_once(play):
    seen = play("T 9 K 6 9 7", "surrender", TWO_BOXES)
    assert (seen.results["1"], seen.paid, seen.turn) == ("surrender", 500, "2")


def test_surrender_must_be_the_first_action(play):
    with pytest.raises(NotNow, match="cannot surrender"):
        play("5 K 6 7 2", "hit surrender")


def test_there_is_no_surrender_against_an_ace(play):
    assert play("T A 6 7", "decline").actions == {"hit", "stand", "double"}


def test_a_hidden_ace_does_not_bar_surrender(play):
    assert "surrender" in play("T 9 6 A").actions


def test_a_double_takes_a_second_bet_and_one_card_and_passes_the_turn(play):
    seen = play("2 9 7 3 9 K 4", "double", TWO_BOXES)
    assert (seen.staked, seen.ranks["1"], seen.turn) == (2400, "234", "2")


def test_only_two_cards_may_be_doubled(play):
    assert play("2 7 3 K 4", "hit").actions == {"hit", "stand"}


@pytest.mark.parametrize("other", "A2589")
def test_a_hand_with_an_ace_may_not_be_doubled(play, other):
    assert "double" not in play(f"A 7 {other} K").actions


@pytest.mark.parametrize(("cards", "splits"), [("5 7 5", True), ("Q 7 J", True), ("9 7 T", False)])
def test_two_cards_of_one_value_may_be_split(play, cards, splits):
    assert ("split" in play(f"{cards} 8").actions) is splits


def test_the_new_hand_takes_a_bet_like_the_first(play):
    assert play("8 7 8 K 2", "split", {"1": 700}).staked == 1400


def test_split_hands_are_played_and_paid_each_for_itself(play):
    seen = play("8 7 8 K 2 T 5", "split hit stand stand")
    assert (seen.results, seen.paid) == ({"1": "win", "1b": "lose"}, 2000)


def test_a_split_hand_may_not_surrender_double_or_split_again(play):
    assert play("8 7 8 K 8", "split").actions == {"hit", "stand"}


def test_split_aces_get_one_card_each(play):
    seen = play("A 7 A K 2 A", "split")
    assert (seen.ranks["1"], seen.ranks["1b"], seen.over) == ("A2", "AA", True)


def test_21_on_a_split_hand_is_no_blackjack(play):
    assert play("A 7 A K Q J", "split").paid == 4000


def test_a_split_hand_gets_its_second_card_when_its_turn_comes(play):
    assert play("8 7 8 K 2 3", "split").ranks["1b"] == "8"
    assert play("8 7 8 K 2 3", "split stand").ranks["1b"] == "83"


def test_a_split_hand_that_makes_21_passes_the_turn(play):
    assert play("K 7 Q 9 A 3", "split").turn == "1b"


def test_standing_fixes_the_hand_and_passes_the_turn(play):
    seen = play("5 9 7 6 9 K", "stand", TWO_BOXES)
    assert (seen.ranks["1"], seen.results["1"], seen.turn) == ("56", None, "2")


def test_a_hit_gives_one_card_and_may_be_repeated_up_to_21(play):
    cards = "2 7 3 K 4 5 7"
    assert play(cards, "hit").ranks["1"] == "234"
    assert play(cards, "hit hit").turn == "1"
    assert play(cards, "hit hit hit").over


def test_a_bust_hand_loses_at_once_and_the_next_hand_plays(play):
    seen = play("T 9 6 6 9 K Q", "hit", TWO_BOXES)
    assert (seen.results["1"], seen.turn) == ("bust", "2")


def test_a_bust_hand_has_lost_even_if_the_dealer_busts_too(play):
    assert play("T 9 6 6 9 K Q J", "hit stand", TWO_BOXES).paid == 800


def test_the_dealer_plays_only_after_every_box(play):
    kinds = [type(e) for e in play("T T 7 9 9 K", "stand stand", TWO_BOXES).events]
    assert kinds[-3:] == [CardTurned, WagerSettled, WagerSettled]


@pytest.mark.parametrize("box", ["2 3", "T K"])
def test_the_dealer_draws_below_17_whatever_the_player_holds(play, box):
    first, second = box.split()
    assert play(f"{first} Q {second} 4 2 A 9", "stand").ranks["dealer"] == "Q42A"


@pytest.mark.parametrize("dealer", ["T7", "6A", "99"])
def test_the_dealer_stands_on_17_or_more(play, dealer):
    assert play(f"K {dealer[0]} Q {dealer[1]} 2", "stand").ranks["dealer"] == dealer


@pytest.mark.parametrize(
    ("cards", "actions"), [("T 5 6 4 K 9", "hit"), ("T 5 6 4 9", "surrender"), ("A 5 K 4 9", "")]
)
def test_with_no_bet_left_the_dealer_only_shows_the_hole_card(play, cards, actions):
    seen = play(cards, actions)
    assert (seen.ranks["dealer"], seen.over) == ("54", True)


@pytest.mark.parametrize(
    ("cards", "result", "paid"),
    [
        ("T 6 2 K Q", "win", 2000),
        ("T 8 9 K", "win", 2000),
        ("T 8 8 K", "push", 1000),
        ("T 8 7 K", "lose", 0),
    ],
    ids=["the dealer busts", "higher", "equal", "lower"],
)
def test_a_standing_hand_is_compared_with_the_dealers(play, cards, result, paid):
    seen = play(cards, "stand")
    assert (seen.results["1"], seen.paid) == (result, paid)
