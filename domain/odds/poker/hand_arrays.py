"""Many hands at once: a hand is a row, and a card is its place in `DECK`."""

from collections.abc import Callable, Sequence

import numpy as np

from domain.games.cards import DECK, SUITS, Card
from domain.games.poker_hands import HEIGHT
from domain.strategies.poker.hand_classes import Integers

NAMES = np.array(DECK, dtype=object)
HEIGHT_OF = np.array([HEIGHT[card] for card in DECK])
IS_CLUB = np.array([int(card[1] == "c") for card in DECK])

# Summed over a hand, these give its ranks in base five, and each suit's ranks in 16 bits.
_RANK_DIGIT = 5**HEIGHT_OF
_SUIT_BIT = 1 << 16 * np.array([SUITS.index(card[1]) for card in DECK]) + HEIGHT_OF


def kinds_of(hands: Integers, least: int) -> Integers:
    """One number for hands with the same ranks, and the same ones in a suit of `least` cards."""
    suited = _long_suit(hands, least)
    suited_ranks = (suited | suited >> 16 | suited >> 32 | suited >> 48) & 0xFFFF
    return _add(_RANK_DIGIT, hands) << 16 | suited_ranks


def clubs_of(hands: Integers) -> Integers:
    """Each hand's clubs, as a bit for each height."""
    return _add(IS_CLUB << HEIGHT_OF, hands)


def in_order(hands: Integers, least: int) -> Integers:
    """Lowest first, and within a rank the card of a long suit last, as a plan numbers them."""
    in_long_suit = _long_suit(hands, least)[:, None] & _SUIT_BIT[hands] != 0
    order = np.argsort(2 * HEIGHT_OF[hands] + in_long_suit, axis=1, kind="stable")
    return np.take_along_axis(hands, order, axis=1)


class Lookup:
    """A function of a hand, called only once for each kind of hand."""

    def __init__(
        self, function: Callable[[Sequence[Card]], list[int]], columns: int, least: int = 5
    ) -> None:
        self._function = function
        self._least = least
        self._kinds = np.empty(0, dtype=np.int64)
        self._answers = np.empty((0, columns), dtype=np.int64)

    def of(self, hands: Integers, *columns: int | Integers) -> list[Integers]:
        """Returns the given columns of each hand's answer. An array picks a column per hand."""
        kinds, which = np.unique(kinds_of(hands, self._least), return_inverse=True)
        new = ~np.isin(kinds, self._kinds, assume_unique=True)
        if new.any():
            example = np.empty(len(kinds), dtype=np.int64)
            example[which] = np.arange(len(hands))
            answers = list(map(self._function, NAMES[hands[example[new]]].tolist()))
            places = self._kinds.searchsorted(kinds[new])
            self._kinds = np.insert(self._kinds, places, kinds[new])
            self._answers = np.insert(self._answers, places, answers, axis=0)
        rows = self._kinds.searchsorted(kinds)[which]
        return [self._answers[rows, column] for column in columns]


def _long_suit(hands: Integers, least: int) -> Integers:
    """Each hand's cards in a suit that has at least `least` of them, as bits."""
    suits = _add(_SUIT_BIT, hands).view(np.uint16)
    long: Integers = (suits * (np.bitwise_count(suits) >= least)).view(np.int64)
    return long


def _add(by_card: Integers, hands: Integers) -> Integers:
    total: Integers = np.einsum("ij->i", by_card[hands])
    return total
