"""What a raise wins, summed exactly over all of the dealer's hole cards.

The dealer's hands are first counted by rank, as if none were a flush. Those that are lie in the
up card's suit, so the correction needs to know only which of the player's cards share that suit.

There are no matrix products here: their threads spin on a busy machine, at many times the cost.
"""

from functools import cache
from math import comb

import numpy as np

from domain.games.poker import ANTES_IN_A_RAISE
from domain.games.poker_hands import strength
from domain.strategies.poker.hand_classes import HEIGHTS, Integers, example_of, hand_classes

_LOWER, _HIGHER = np.triu_indices(len(HEIGHTS), 1)


class Raises:
    """For hands of one strength. Each row of `in_up_suit` marks one hand's ranks in that suit."""

    def __init__(self, mine: int, odds: int, ranks: Integers, in_up_suit: Integers) -> None:
        dealer = self._dealer = _dealers_hands()

        def won(theirs: Integers) -> Integers:
            shown_down = (1 + ANTES_IN_A_RAISE * odds) * (mine > theirs)
            shown_down -= (1 + ANTES_IN_A_RAISE) * (mine < theirs)
            return np.where(theirs < hand_classes().weakest_qualifying, 1, shown_down)

        self._left = 4 - ranks
        self._by_rank = dealer.ways[self._left, HEIGHTS].prod(axis=0) * won(dealer.strengths)
        possible = dealer.flush_bits[:, None] & _as_bits(in_up_suit) == 0
        self._correction = possible * (won(dealer.flushes) - won(dealer.if_unsuited))[:, None]

    def won(self) -> Integers:
        """Antes, by hand and the up card's height."""
        by_rank = self._dealer.ones.add_up(self._by_rank) // np.maximum(self._left, 1)
        return by_rank + self._add_flushes(self._dealer.flushes_with_one)

    def won_after_discard(self) -> Integers:
        """Antes won by hand, discard's suit (the up card's or not), discard's height and up card.

        That is all that a raise wins, less what it wins from hands that hold the discard.
        """
        twos_left = np.maximum(_two_cards(self._left), 1)
        by_rank = self._dealer.twos.add_up(self._by_rank) // twos_left
        other_suit = self.won()[:, None, :] - by_rank
        in_flushes = np.zeros_like(other_suit)
        in_flushes[:, _LOWER, _HIGHER] = in_flushes[:, _HIGHER, _LOWER] = self._add_flushes(
            self._dealer.flushes_with_two
        )
        return np.stack([other_suit, other_suit - in_flushes], axis=1)

    def _add_flushes(self, sets: Integers) -> Integers:
        """Sums the flush correction for each hand over each set of flushes."""
        sums: Integers = self._correction.take(sets.T, axis=0).sum(axis=0).T
        return sums


class _Sparse:
    """A sparse table of counts by hand class. Every row must have a count that is not zero."""

    def __init__(self, counts: Integers) -> None:
        *_, self._classes = places = counts.nonzero()
        self._counts = counts[places]
        lengths = np.count_nonzero(counts, axis=-1)
        self._starts, self._shape = lengths.cumsum() - lengths.ravel(), lengths.shape

    def add_up(self, by_class: Integers) -> Integers:
        terms = self._counts * by_class.take(self._classes)
        return np.add.reduceat(terms, self._starts).reshape(self._shape)


class _DealersHands:
    """The last axis of each array runs over the unsuited classes, or else over the flushes."""

    def __init__(self) -> None:
        classes = hand_classes()
        self.strengths = classes.strengths[~classes.suited]
        ranks = classes.ranks[~classes.suited].T
        self.ones, self.twos = _Sparse(ranks), _Sparse(_two_cards(ranks))
        # By the cards left of a height, and that height: the ways to take the class's share.
        choose = np.array([[comb(left, taken) for taken in range(5)] for left in range(5)])
        self.ways = choose[:, ranks].copy()

        held = classes.ranks[classes.suited]
        self.flushes = classes.strengths[classes.suited]
        self.if_unsuited = np.array(
            [strength(example_of(row.nonzero()[0].tolist(), suited=False)) for row in held]
        )
        self.flush_bits = _as_bits(held)
        self.flushes_with_one = np.array([np.flatnonzero(one) for one in held.T])
        both = held.T[_LOWER] & held.T[_HIGHER]
        self.flushes_with_two = np.array([np.flatnonzero(two) for two in both])


_dealers_hands = cache(_DealersHands)


def _two_cards(ranks: Integers) -> Integers:
    """The ways to pick a card of one height and then another of a second."""
    twos = ranks[:, None] * ranks[None, :]
    twos[HEIGHTS, HEIGHTS] -= ranks
    return twos


def _as_bits(marks: Integers) -> Integers:
    bits: Integers = (marks << np.array(HEIGHTS)).sum(axis=1)
    return bits
