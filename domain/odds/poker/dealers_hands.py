"""What a raise wins, summed exactly over all of the dealer's hole cards.

The dealer's hands are first counted by rank, as if none were a flush. Those that are lie in the
up card's suit, so the correction needs to know only which of the player's cards share that suit.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from domain.games.poker import ANTES_IN_A_RAISE
from domain.games.poker_hands import strength
from domain.strategies.poker.hand_classes import HEIGHTS, Floats, Integers, example_of, hand_classes


class Raises:
    """For hands of one strength. Each row of `in_up_suit` marks one hand's ranks in that suit."""

    def __init__(self, mine: int, odds: int, ranks: Integers, in_up_suit: Integers) -> None:
        plain, flushes = _dealers_hands()

        def won(theirs: Integers) -> Integers:
            shown_down = (1 + ANTES_IN_A_RAISE * odds) * (mine > theirs)
            shown_down -= (1 + ANTES_IN_A_RAISE) * (mine < theirs)
            return np.where(theirs < hand_classes().weakest_qualifying, 1, shown_down)

        self._left = 4 - ranks
        self._plain = plain.ways[self._left, HEIGHTS].prod(axis=0) * won(plain.strengths)
        possible = in_up_suit @ flushes.ranks.T == 0
        self._flushes = possible * (won(flushes.strengths) - won(flushes.if_unsuited))

    def won(self) -> Integers:
        """Antes, by hand and the up card's height."""
        plain, flushes = _dealers_hands()
        by_rank = _whole(self._plain @ plain.ranks) // np.maximum(self._left, 1)
        return by_rank + _whole(self._flushes @ flushes.ranks)

    def won_after_discard(self) -> Integers:
        """By hand, whether the discard is of the up card's suit, its height, and the up card's.

        That is all that a raise wins, less what it wins from hands that hold the discard.
        """
        plain, flushes = _dealers_hands()
        square = (len(HEIGHTS), len(HEIGHTS))
        twos_left = np.maximum(_two_cards(self._left[None, :]), 1)
        by_rank = (_whole(self._plain @ plain.twos) // twos_left).reshape(square)
        in_flushes = _whole(self._flushes @ flushes.twos).reshape(-1, *square)
        other_suit = self.won()[:, None, :] - by_rank
        return np.stack([other_suit, other_suit - in_flushes], axis=1)


class _Hands(NamedTuple):
    """The dealer's hands by class. Floats multiply faster, and hold these integers exactly."""

    strengths: Integers
    if_unsuited: Integers
    ranks: Floats
    twos: Floats
    # By the cards left of a height, and that height: the ways to take the class's share of them.
    ways: Floats


@cache
def _dealers_hands() -> tuple[_Hands, _Hands]:
    classes = hand_classes()
    choose = np.array([[comb(left, taken) for taken in range(5)] for left in range(5)], float)

    def hands(*, suited: bool) -> _Hands:
        ranks = classes.ranks[classes.suited == suited]
        unsuited = (example_of(np.repeat(HEIGHTS, row).tolist(), suited=False) for row in ranks)
        return _Hands(
            classes.strengths[classes.suited == suited],
            np.array([strength(cards) for cards in unsuited]),
            ranks.astype(float),
            _two_cards(ranks).astype(float),
            choose[:, ranks.T],
        )

    return hands(suited=False), hands(suited=True)


def _two_cards(ranks: Integers) -> Integers:
    """For each row, the ways to pick a card of one height and then another of a second."""
    second = ranks[:, None, :] - np.eye(len(HEIGHTS), dtype=np.int64)
    return (ranks[:, :, None] * second).reshape(len(ranks), -1)


def _whole(numbers: Floats) -> Integers:
    return numbers.astype(np.int64)
