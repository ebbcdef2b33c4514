"""The chances of drawing given cards, without replacement, from many shoes at once.

Every order of the same cards is as likely as any other. So a way of playing a hand comes down to
the sets of cards that it can end on, and the number of orders that lead to each.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from domain.odds.blackjack.hands import VALUES, Hand, copies_in, plus

# The number of cards of each value along the last axis: one shoe, or a row for each of many.
Shoes = NDArray[np.int64]
Floats = NDArray[np.float64]

# Stands for log(0), which a matrix product cannot carry: infinity times 0 is not a number.
_LOG_OF_NONE = -1e4


def copies(hands: Iterable[Hand]) -> Shoes:
    return np.array([copies_in(hand) for hand in hands], dtype=np.int64).reshape(-1, len(VALUES))


def endings(starts: Iterable[Hand], draws_to: Callable[[Hand], bool]) -> Counter[Hand]:
    """The hands that play can end on, with the number of orders that lead to each."""
    ended: Counter[Hand] = Counter()
    in_play = Counter(starts)
    while in_play:
        longer: Counter[Hand] = Counter()
        for hand, orders in in_play.items():
            if draws_to(hand):
                for value in VALUES:
                    longer[plus(hand, value)] += orders
            else:
                ended[hand] += orders
        in_play = longer
    return ended


class Draws:
    """The hands that can be drawn from the cards `held`, each with its number of orders.

    The chance of one order is a product of a few factors, such as (fives left) * (fives left - 1)
    over (cards left) * (cards left - 1). In logarithms that is a sum, so one matrix product gives
    the chance of every hand from every shoe.
    """

    def __init__(self, held: Hand, orders: Mapping[Hand, int]) -> None:
        self.hands = list(orders)
        self.drawn = copies(orders) - copies([held])
        self._log_orders = np.log(list(orders.values()))

        lengths = self.drawn.sum(axis=1)
        self._cards_gone = np.arange(lengths.max(initial=0))
        most_of_value = self.drawn.max(axis=0, initial=0)
        self._value, self._copies_gone = np.nonzero(most_of_value[:, None] > self._cards_gone)
        above = self.drawn.T[self._value] > self._copies_gone[:, None]
        below = lengths > self._cards_gone[:, None]
        self._powers = np.vstack([1.0 * above, -1.0 * below])

    def chances(self, shoes: Shoes) -> Floats:
        """The chance of each hand, along the last axis."""
        copies_left = shoes[..., self._value] - self._copies_gone
        cards_left = shoes.sum(axis=-1, keepdims=True) - self._cards_gone
        factors = np.concatenate([copies_left, cards_left.clip(min=1)], axis=-1)
        logs = np.where(factors > 0, np.log(factors.clip(min=1)), _LOG_OF_NONE)
        chances: Floats = np.exp(logs @ self._powers + self._log_orders)
        return chances
