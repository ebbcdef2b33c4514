from collections import Counter

import pytest

from domain.games.cards import DECK, check_copies, read_cards
from domain.games.shuffle import shuffled_by, shuffled_shoe
from domain.money import Currency, share
from domain.refusals import BadInput


@pytest.mark.parametrize("decks", [1, 4, 8])
def test_a_whole_shoe_holds_each_card_once_for_each_deck(decks):
    assert Counter(shuffled_shoe(bytes(32), "a", decks)) == dict.fromkeys(DECK, decks)


def test_a_word_past_the_last_whole_multiple_is_discarded():
    ceiling = 2**32 - 2**32 % 52
    assert list(shuffled_by([ceiling, 2**32 - 1, 53], decks=1)) == [DECK[1]]
    assert list(shuffled_by([ceiling - 1], decks=1)) == [DECK[51]]


@pytest.mark.parametrize(
    "typed",
    [
        "As Th",
        "AS 10H",
        "as,10h",
        "A♠ 10♥",
        "A♠️, T♡",
        " As ;\tTh\r\n",
        '["As", "Th"]',
        "Ａｓ\u00a0Th",
    ],
)
def test_cards_are_read_as_people_type_them(typed):
    assert read_cards(typed) == ["As", "Th"]


@pytest.mark.parametrize("typed", ["1s", "A", "Ax", "11h", "AsKd", "s"])
def test_what_is_no_card_is_named(typed):
    with pytest.raises(BadInput, match=f"'{typed}' is not a card"):
        read_cards(f"2c {typed}")


def test_a_shoe_cannot_hold_more_copies_than_decks():
    check_copies(["As"] * 4, decks=4)
    with pytest.raises(BadInput, match="As is given 5 times"):
        check_copies(["As"] * 5, decks=4)


def test_money_is_never_rounded():
    assert share(100, 3, 2) == 150
    with pytest.raises(ArithmeticError):
        share(101, 3, 2)


def test_money_is_shown_with_its_own_exponent():
    shown = [Currency(*each).format(-1234005) for each in (("JPY", 0), ("EUR", 2), ("KWD", 3))]
    assert shown == ["-1,234,005 JPY", "-12,340.05 EUR", "-1,234.005 KWD"]
