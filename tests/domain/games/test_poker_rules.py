"""Caribbean, Oasis and Russian poker, with an ante of 1000."""

import pytest
from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice
from domain.games.events import CardDiscarded
from domain.games.poker import PayTable
from domain.games.stacked import deal_stacked, read_choice
from domain.refusals import BadInput, NotNow
from tests.support.felt import play

CARIBBEAN, OASIS, RUSSIAN = POKERS = "poker-caribbean", "poker-oasis", "poker-russian"

NOTHING = "2c 5d 8h Js Kc"
ACE_KING = "2c 5d 8h Ks Ac"
NINES = "9c 9d 2c 5d Jh"
THREE_NINES = "9c 9d 9h 2c 5d"
STRAIGHT = "5c 6d 7h 8s 9c"

DEALERS_NOTHING = "3d 4h 7s Td Qh"
DEALERS_THREES = "3d 3h 7s Td 4h"
DEALERS_FULL_HOUSE = "4d 4s 4c Tc Ts"


def money(game, cards, actions):
    seen = play(game, cards, actions)
    assert seen.over
    return seen.staked, seen.paid


def stacked(game, cards, actions=""):
    choices = [read_choice(each) for each in actions.split()]
    return deal_stacked(CATALOGUE[game], [Bet("ante", 1000)], cards.split(), choices)


def variant(game, **changes):
    return replace(CATALOGUE[game], rules=replace(CATALOGUE[game].rules, **changes))


@pytest.mark.parametrize("game", POKERS)
def test_the_player_gets_five_cards_and_sees_one_of_the_dealers(game):
    assert play(game, f"{NINES} {DEALERS_NOTHING}").ranks == {"player": "9925J", "dealer": "3????"}


@pytest.mark.parametrize(
    ("game", "others"),
    [(CARIBBEAN, set()), (OASIS, {"exchange"}), (RUSSIAN, {"exchange", "buy-card"})],
)
def test_each_game_offers_its_own_first_moves(game, others):
    assert play(game, f"{NINES} {DEALERS_NOTHING}").actions == {"raise", "fold"} | others


@pytest.mark.parametrize("game", POKERS)
def test_a_fold_loses_the_ante_and_shows_the_dealers_cards(game):
    seen = play(game, f"{NINES} {DEALERS_NOTHING}", "fold")
    assert (seen.staked, seen.paid, seen.ranks["dealer"]) == (1000, 0, "347TQ")


@pytest.mark.parametrize("actions", ["", "buy-card", "exchange:2c"])
def test_the_raise_is_reserved_until_it_is_made(actions):
    assert stacked(RUSSIAN, f"{NINES} {DEALERS_NOTHING} 6s", actions).turn.reserved == 2000


def test_a_dealer_without_ace_king_pays_only_the_ante_even_with_the_better_hand():
    assert money(CARIBBEAN, f"{NOTHING} Ad Qh Jd Td 9h", "raise") == (3000, 4000)


def test_the_lowest_ace_king_qualifies():
    assert money(CARIBBEAN, f"{NOTHING} Ad Kh 4d 3d 2h", "raise") == (3000, 0)


@pytest.mark.parametrize(
    ("hand", "odds"),
    [
        ("Ac Kc Qc Jc Tc", 100),
        ("Ac 2c 3c 4c 5c", 50),
        ("9c 9d 9h 9s 5c", 20),
        ("9c 9d 9h 5s 5c", 7),
        ("2c 5c 8c Jc Kc", 5),
        (STRAIGHT, 4),
        (THREE_NINES, 3),
        ("9c 9d 5c 5d Jh", 2),
        (NINES, 1),
        (ACE_KING, 1),
    ],
)
def test_a_win_pays_the_ante_evenly_and_the_raise_by_the_table(hand, odds):
    assert money(CARIBBEAN, f"{hand} Ad Kh 4d 3d 2h", "raise") == (3000, 4000 + 2000 * odds)


def test_an_operator_may_change_the_table():
    generous = variant(CARIBBEAN, pays=PayTable(straight=6))
    assert money(generous, f"{STRAIGHT} {DEALERS_THREES}", "raise") == (3000, 16_000)


@pytest.mark.parametrize("game", POKERS)
def test_suits_never_break_a_tie(game):
    assert money(game, f"{NINES} 9s 9h 2s 5s Js", "raise") == (3000, 3000)


@pytest.mark.parametrize("game", POKERS)
def test_the_last_kicker_can_lose_ante_and_raise(game):
    assert money(game, f"{NINES} 9s 9h 3s 5s Js", "raise") == (3000, 0)


@pytest.mark.parametrize(
    ("game", "fees"), [(OASIS, [1, 2, 3, 2]), (RUSSIAN, [1, 1, 1, 1, 1])], ids=["oasis", "russian"]
)
def test_an_exchange_costs_its_fee_and_a_fold_loses_that_too(game, fees):
    for count, fee in enumerate(fees, 1):
        actions = f"exchange:{','.join(NOTHING.split()[:count])} fold"
        cards = f"{NOTHING} {DEALERS_NOTHING} {STRAIGHT}"
        assert money(game, cards, actions) == (1000 + 1000 * fee, 0)


def test_exchanged_cards_are_replaced_from_the_eleventh_on_and_the_fee_never_comes_back():
    seen = play(OASIS, f"{NOTHING} {DEALERS_THREES} Kd Kh", "exchange:2c,8h raise")
    assert (seen.ranks["player"], seen.staked, seen.paid) == ("5JKKK", 5000, 10_000)


def test_in_oasis_an_exchange_of_five_makes_the_raise():
    cards = f"{NOTHING} {DEALERS_THREES} {STRAIGHT}"
    assert money(OASIS, cards, "exchange:2c,5d,8h,Js,Kc") == (4000, 12_000)


@pytest.mark.parametrize(
    ("game", "first"), [(OASIS, "exchange:2c"), (RUSSIAN, "exchange:2c"), (RUSSIAN, "buy-card")]
)
def test_a_hand_is_improved_only_once(game, first):
    assert play(game, f"{NOTHING} {DEALERS_NOTHING} 6s", first).actions == {"raise", "fold"}


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        (Choice("exchange"), "one to five different cards"),
        (Choice("exchange", ("2c", "2c")), "one to five different cards"),
        (Choice("exchange", (*THREE_NINES.split(), "As")), "one to five different cards"),
        (Choice("exchange", ("2c", "3d")), "3d is not in the hand"),
        (Choice("exchange", ("2c",), 1000), "exchange takes no"),
        (Choice("raise", amount=3000), "raise takes no amount"),
        (Choice("buy-card", ("2c",)), "buy-card takes no cards"),
        (Choice("insure"), "from 1000 to 3000"),
        (Choice("insure", amount=0), "from 1000 to 3000"),
        (Choice("insure", amount=900), "from 1000 to 3000"),
        (Choice("insure", amount=3100), "from 1000 to 3000"),
        (Choice("insure", amount=1050), "multiple of 100"),
        (Choice("insure", ("2c",), 1000), "insure takes no cards"),
    ],
)
def test_bad_cards_and_amounts_are_refused_and_change_nothing(choice, complaint):
    game = stacked(RUSSIAN, f"{THREE_NINES} {DEALERS_NOTHING}")
    before = list(game.events)
    with pytest.raises(BadInput, match=complaint):
        game.choose(choice)
    assert game.events == before


def test_in_russian_poker_a_winning_ante_only_comes_back():
    assert money(RUSSIAN, f"{NINES} {DEALERS_THREES}", "raise") == (3000, 5000)


def test_a_sixth_card_costs_one_ante_and_the_best_five_play():
    assert money(RUSSIAN, f"5c 6d 7h 8s Kc {DEALERS_THREES} 9c", "buy-card raise") == (4000, 11_000)


def test_a_straight_with_one_rank_doubled_is_two_straights():
    assert money(RUSSIAN, f"{STRAIGHT} {DEALERS_THREES} 9d", "buy-card raise") == (4000, 19_000)


@pytest.mark.parametrize(("game", "paid"), [(CARIBBEAN, 6000), (OASIS, 6000), (RUSSIAN, 7000)])
def test_only_russian_poker_pays_a_second_combination(game, paid):
    assert money(game, f"9c 9d Ac Kd 2c {DEALERS_THREES}", "raise") == (3000, paid)


@pytest.mark.parametrize(
    ("game", "hand"), [(RUSSIAN, "9c 9d 5c 5d Jh"), (OASIS, THREE_NINES), (CARIBBEAN, THREE_NINES)]
)
def test_insurance_needs_three_of_a_kind_in_russian_poker(game, hand):
    with pytest.raises(NotNow, match="cannot insure"):
        play(game, f"{hand} {DEALERS_NOTHING}", "insure:1000")


def test_insurance_goes_up_to_the_odds_of_both_combinations():
    game = stacked(RUSSIAN, f"{STRAIGHT} {DEALERS_NOTHING} 9d", "buy-card")
    assert (game.turn.offers["insure"], game.turn.most_insurance) == (1000, 8000)


@pytest.mark.parametrize(
    ("dealers", "result", "paid"),
    [
        (DEALERS_THREES, "lose", 11_000),
        ("5d 6h 7s 8c 9d", "push", 7000),
        (DEALERS_FULL_HOUSE, "push", 4000),
    ],
    ids=["win", "tie", "loss"],
)
def test_against_a_qualified_dealer_insurance_is_lost_only_by_a_winning_hand(dealers, result, paid):
    seen = play(RUSSIAN, f"{STRAIGHT} {dealers}", "insure:4000")
    assert (seen.results["insurance"], seen.staked, seen.paid) == (result, 7000, paid)


def test_insurance_wins_at_once_when_the_dealer_does_not_qualify():
    seen = play(RUSSIAN, f"{STRAIGHT} {DEALERS_NOTHING}", "insure:4000")
    assert (seen.paid, seen.actions) == (8000, {"buy-dealer-card", "decline"})


def test_insurance_stays_won_when_a_bought_card_qualifies_the_dealer():
    cards = f"{STRAIGHT} {DEALERS_NOTHING} 3s"
    assert money(RUSSIAN, cards, "insure:4000 buy-dealer-card") == (8000, 19_000)


def test_declining_the_dealers_card_wins_the_ante():
    assert money(RUSSIAN, f"{NINES} {DEALERS_NOTHING}", "raise decline") == (3000, 4000)


@pytest.mark.parametrize(("new_card", "paid"), [("3s", 5000), ("Ts", 0), ("2s", 3000)])
def test_a_bought_dealers_card_wins_loses_or_returns_ante_and_raise(new_card, paid):
    cards = f"{NINES} {DEALERS_NOTHING} {new_card}"
    assert money(RUSSIAN, cards, "raise buy-dealer-card") == (4000, paid)


def test_the_dealers_highest_card_is_replaced_until_the_rank_changes():
    seen = play(RUSSIAN, f"{NINES} 3d Qh 7s Td 4h Qs Qc Kd", "raise buy-dealer-card")
    discards = [event.card for event in seen.events if isinstance(event, CardDiscarded)]
    assert (discards, seen.ranks["dealer"], seen.staked) == (["Qh", "Qs", "Qc"], "37T4K", 4000)


def test_an_ace_is_the_dealers_highest_card():
    seen = play(RUSSIAN, f"{NINES} Ad 2h 3s 4d Qh 6s", "raise buy-dealer-card")
    assert seen.ranks["dealer"] == "234Q6"


@pytest.mark.parametrize("game", POKERS)
@pytest.mark.parametrize(
    ("hand", "action"),
    [(NOTHING, "fold"), (ACE_KING, "fold"), (NINES, "raise"), (THREE_NINES, "raise")],
)
def test_for_an_absent_player_the_house_raises_with_a_pair_or_better(game, hand, action):
    waiting = stacked(game, f"{hand} {DEALERS_NOTHING}")
    assert waiting.house_choice(waiting.turn) == Choice(action, by="house")


def test_for_an_absent_player_the_house_declines_the_dealers_card():
    waiting = stacked(RUSSIAN, f"{STRAIGHT} {DEALERS_NOTHING}", "raise")
    assert waiting.house_choice(waiting.turn) == Choice("decline", by="house")
