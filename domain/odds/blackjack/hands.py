"""Hands as the odds see them: values only, lowest first. An Ace, a King and a 5 are `A5T`."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from domain.games.blackjack import POINTS, Blackjack, count
from domain.games.cards import DECK, SUITS, Card

Hand = str

VALUES = "A23456789T"
BLACKJACK: Hand = "AT"


def hand_of(values: Iterable[str]) -> Hand:
    return "".join(sorted(values, key=VALUES.index))


def value_of(card: Card) -> str:
    return VALUES[POINTS[card] - 1]


def points_of(value: str) -> int:
    return VALUES.index(value) + 1


@cache
def plus(hand: Hand, value: str) -> Hand:
    return hand_of(hand + value)


@cache
def reading(hand: Hand) -> tuple[int, bool]:
    """The total and whether it is soft, as the engine counts them."""
    return count([value + SUITS[0] for value in hand])


def total_of(hand: Hand) -> int:
    return reading(hand)[0]


@cache
def total_name(hand: Hand) -> str:
    total, soft = reading(hand)
    return f"{'soft' if soft else 'hard'} {total}"


@cache
def copies_in(hand: Hand) -> tuple[int, ...]:
    """How many cards of each value the hand holds."""
    return tuple(hand.count(value) for value in VALUES)


def is_pair(hand: Hand) -> bool:
    return len(hand) == 2 and hand[0] == hand[1]


def full_shoe(rules: Blackjack) -> tuple[int, ...]:
    return copies_in(hand_of(map(value_of, DECK * rules.decks)))


def dealer_openings(rules: Blackjack) -> list[str]:
    """What the dealer may show while the player acts, in the order dealt: the up card first."""
    face_up = 2 if rules.hole_card == "exposed" else 1
    return ["".join(cards) for cards in product(VALUES, repeat=face_up)]


TWO_CARD_HANDS = tuple(dict.fromkeys(map(hand_of, product(VALUES, repeat=2))))


@cache
def unbust_hands() -> tuple[Hand, ...]:
    """Every hand of two cards or more that is not over 21, the longest first."""
    hands: list[Hand] = []
    alike_in_length = list(TWO_CARD_HANDS)
    while alike_in_length:
        hands += alike_in_length
        longer = {plus(hand, value) for hand in alike_in_length for value in VALUES}
        alike_in_length = sorted(hand for hand in longer if total_of(hand) <= 21)
    return tuple(reversed(hands))
