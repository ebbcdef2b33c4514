"""Caribbean and Oasis poker, counted over every deal in whole numbers.

Suits are alike, so the up card is taken to be a club and the count is multiplied by four.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations
from math import comb
from typing import NamedTuple

import numpy as np

from domain.games.cards import DECK
from domain.games.poker import Poker
from domain.games.poker_hands import Combination, combination_of, strength
from domain.odds.poker.dealers_hands import Raises
from domain.odds.poker.hand_arrays import HEIGHT_OF, IS_CLUB, NAMES, clubs_of, kinds_of
from domain.strategies.poker.hand_classes import HEIGHTS, Integers, count_ranks

_HOLE_CARDS = comb(46, 4)
_HOLE_CARDS_AFTER_DISCARD = comb(45, 4)
# How many cards could be the one drawn, once the ten cards of a deal are known.
_DRAWS = 42
_DEALS = comb(52, 5) * 47 * _HOLE_CARDS


class Loss(NamedTuple):
    antes: int
    deals: int

    @property
    def percent(self) -> float:
        return 100 * self.antes / self.deals


def without_exchange(rules: Poker) -> tuple[Loss, Loss]:
    """The player's loss with best play, and when raising on a pair or better."""
    hands, best, on_a_pair = _Hands(5), 0, 0
    for rows, combination, raises in hands.by_strength(rules):
        deals, won = hands.deals(rows), raises.won()
        best -= int((deals * np.maximum(won, -_HOLE_CARDS)).sum())
        on_a_pair -= int((deals * (won if combination >= Combination.PAIR else -_HOLE_CARDS)).sum())
    return Loss(best, _DEALS), Loss(on_a_pair, _DEALS)


def with_one_card_exchange(rules: Poker) -> Loss:
    """The player's loss with the best play that exchanges no more than one card."""
    hands, fours = _Hands(5), _Hands(4)
    kept = np.transpose([fours.rows_of(np.delete(hands.cards, at, axis=1)) for at in range(5)])
    is_club, heights = IS_CLUB[hands.cards], HEIGHT_OF[hands.cards]

    # By the four cards kept, the discard and the up card: the worth of every fifth card together.
    completed = np.zeros((len(fours.cards), 2, len(HEIGHTS), len(HEIGHTS)), dtype=np.int64)
    # That sum takes in the discard itself, which cannot be drawn.
    redrawn = np.zeros((len(hands.cards), 5, len(HEIGHTS)), dtype=np.int64)
    best = np.zeros((len(hands.cards), len(HEIGHTS)), dtype=np.int64)
    for rows, _, raises in hands.by_strength(rules):
        best[rows] = _DRAWS * np.maximum(raises.won(), -_HOLE_CARDS)
        worth = np.maximum(raises.won_after_discard(), -_HOLE_CARDS_AFTER_DISCARD)
        worth *= 1 - hands.clubs[rows, None, None, :]
        redrawn[rows] = worth[np.arange(len(rows))[:, None], is_club[rows], heights[rows]]
        for row, each in zip(rows, worth * hands.ways[rows, None, None, None], strict=True):
            for four in kept[row]:
                completed[four] += each
    completed //= fours.ways[:, None, None, None]

    fee = rules.exchange_fees[0] * _DRAWS * _HOLE_CARDS
    for at in range(5):
        drawn = completed[kept[:, at], is_club[:, at], heights[:, at]] - redrawn[:, at]
        best = np.maximum(best, drawn - fee)
    won = (hands.deals(np.arange(len(best))) * best).sum(axis=1)
    return Loss(-sum(won.tolist()), _DRAWS * _DEALS)


class _Hands:
    """One example of each kind of hand, and the number of ways to hold it.

    Hands are of a kind if they agree in ranks, in clubs, and in any four or five of one suit.
    """

    def __init__(self, size: int) -> None:
        every = np.fromiter(chain.from_iterable(combinations(range(len(DECK)), size)), np.int8)
        hands = every.reshape(-1, size)
        slices = np.array_split(hands, 20)  # To spare memory.
        kinds = np.concatenate([self._kinds_of(some.astype(np.int64)) for some in slices])
        self._kinds, examples, self.ways = np.unique(kinds, return_index=True, return_counts=True)
        self.cards = hands[examples].astype(np.int64)
        self.clubs = clubs_of(self.cards)[:, None] >> np.array(HEIGHTS) & 1

    def rows_of(self, hands: Integers) -> Integers:
        return self._kinds.searchsorted(self._kinds_of(hands))

    def deals(self, rows: Integers) -> Integers:
        """The ways to hold each hand and face an up card of each height."""
        deals: Integers = 4 * self.ways[rows, None] * (1 - self.clubs[rows])
        return deals

    def by_strength(self, rules: Poker) -> Iterator[tuple[Integers, Combination, Raises]]:
        named, alike = NAMES[self.cards].tolist(), defaultdict(list)
        for row, cards in enumerate(named):
            alike[strength(cards)].append(row)
        for mine, rows in alike.items():
            cards = named[rows[0]]
            raises = Raises(mine, rules.odds_for(cards), count_ranks(cards), self.clubs[rows])
            yield np.array(rows), combination_of(mine), raises

    @staticmethod
    def _kinds_of(hands: Integers) -> Integers:
        return kinds_of(hands, least=4) << len(HEIGHTS) | clubs_of(hands)
