"""The ranking of poker hands, against outside authorities, and the double combinations."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, cycle

import pytest

from domain.games.cards import RANKS
from domain.games.catalogue import CATALOGUE
from domain.games.poker_hands import Combination, best_combination, double_combination, strength
from domain.strategies.poker.hand_classes import hand_classes
from tests.support.paths import ROOT

# The UCI Poker Hand data set, by Robert Cattral and Franz Oppacher (2007).
LABELLED = ROOT.parent / "shared/data/poker-hands"
LABELS = [kind for kind in Combination if kind is not Combination.ACE_KING]

DOUBLES = {
    "royal flush": {"straight flush": 150, "flush": 105, "straight": 104},
    "straight flush": {"straight flush": 100, "flush": 55, "straight": 54, "Ace-King": 51},
    "four of a kind": {"full house": 27, "Ace-King": 21},
    "full house": {"full house": 14, "Ace-King": 8},
    "flush": {"flush": 10, "straight": 9, "pair": 6, "Ace-King": 6},
    "straight": {"straight": 8, "Ace-King": 5},
    "three of a kind": {"Ace-King": 4},
    "two pair": {"two pair": 4, "Ace-King": 3},
    "pair": {"Ace-King": 2},
}


def every_kind_of_six():
    """Suits matter only through a flush: none, five spades and another card, or six spades."""
    for ranks in combinations_with_replacement(RANKS, 6):
        if max(Counter(ranks).values()) <= 4:
            yield [rank + suit for rank, suit in zip(ranks, cycle("shdc"))]
    for five in combinations(RANKS, 5):
        yield from ([*(rank + "s" for rank in five), other + "h"] for other in RANKS)
    for six in combinations(RANKS, 6):
        yield [rank + "s" for rank in six]


@pytest.mark.parametrize("size", [5, 6])
def test_hands_are_ordered_as_phevaluator_orders_them(size):
    evaluate = pytest.importorskip("phevaluator").evaluate_cards
    fives = hand_classes().examples
    places = {strength(cards): place for place, cards in enumerate(reversed(fives), 1)}
    assert sorted(places, reverse=True) == list(places) and len(places) == 7462
    for cards in fives if size == 5 else every_kind_of_six():
        assert places[strength(cards)] == evaluate(*cards), cards


@pytest.mark.skipif(not LABELLED.is_dir(), reason="no labelled hands in ../shared/data/poker-hands")
def test_every_labelled_hand_is_ranked_as_labelled():
    rows = [row for path in LABELLED.glob("*.data") for row in path.read_text().split()]
    assert len(rows) == 25_010
    for row in rows:
        *numbers, label = map(int, row.split(","))
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        found = best_combination([RANKS[rank - 1] + "hsdc"[suit - 1] for suit, rank in pairs])
        assert (Combination.NOTHING if found is Combination.ACE_KING else found) is LABELS[label]


def test_the_ace_is_low_only_in_the_lowest_straight():
    wheel, six_high = ["Ac", "2d", "3h", "4s", "5c"], ["6c", "2d", "3h", "4s", "5c"]
    assert best_combination(wheel) is Combination.STRAIGHT
    assert strength(wheel) < strength(six_high)
    assert best_combination(["Qc", "Kd", "Ah", "2s", "3c"]) is Combination.ACE_KING


def test_exactly_the_21_double_combinations_occur_and_pay_as_listed():
    russian, found = CATALOGUE["poker-russian"].rules, {}
    for cards in [*hand_classes().examples, *every_kind_of_six()]:
        first, second = double_combination(cards)
        if second is not Combination.NOTHING:
            found.setdefault(first.words, {})[second.words] = russian.odds_for(cards)
    assert found == DOUBLES


@pytest.mark.parametrize(
    ("cards", "first", "second"),
    [
        ("Ac Ad Kc Kd 5h", "two pair", "nothing"),
        ("Ac Kd Qh Js Tc", "straight", "nothing"),
        ("Ac Kc 9c 5c 2c 7d", "flush", "nothing"),
        ("Ac Ad Kc 7d 5h", "pair", "Ace-King"),
        ("Ac 2d 3h 4s 5c Kd", "straight", "Ace-King"),
        ("Ad Kc 9c 5c 3c 2c", "flush", "Ace-King"),
        ("9h Th Jh Qh Kh Ad", "straight flush", "straight"),
    ],
)
def test_the_second_combination_needs_a_card_outside_the_first(cards, first, second):
    assert [kind.words for kind in double_combination(cards.split())] == [first, second]
