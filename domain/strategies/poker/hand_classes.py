"""The 7,462 classes of five-card hands: those that no showdown can tell apart."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement, cycle
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domain.games.cards import SUITS, Card
from domain.games.poker import qualifies
from domain.games.poker_hands import HEIGHT, RANKS_RISING, strength

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

HEIGHTS = range(len(RANKS_RISING))


class HandClasses(NamedTuple):
    """Each array has a row for each class, weakest first."""

    examples: list[tuple[Card, ...]]
    strengths: Integers
    # How many cards of each height.
    ranks: Integers
    suited: NDArray[np.bool_]
    # How many of a deck's hands are in the class.
    ways: Integers
    weakest_qualifying: int


def example_of(heights: Sequence[int], *, suited: bool) -> tuple[Card, ...]:
    """Makes a hand with these heights. Equal heights must be adjacent."""
    suits = cycle(SUITS[0] if suited else SUITS)
    return tuple(RANKS_RISING[height] + next(suits) for height in heights)


def count_ranks(cards: Sequence[Card]) -> Integers:
    return np.bincount([HEIGHT[card] for card in cards], minlength=len(HEIGHTS))


@cache
def hand_classes() -> HandClasses:
    ways = {}
    for heights in combinations_with_replacement(HEIGHTS, 5):
        in_any_suits = prod(comb(4, heights.count(height)) for height in set(heights))
        flushes = len(SUITS) if len(set(heights)) == 5 else 0
        if in_any_suits:
            ways[example_of(heights, suited=False)] = in_any_suits - flushes
        if flushes:
            ways[example_of(heights, suited=True)] = flushes
    examples = sorted(ways, key=strength)
    strengths = [strength(cards) for cards in examples]
    return HandClasses(
        examples,
        np.array(strengths),
        np.array([count_ranks(cards) for cards in examples]),
        np.array([cards[0][1] == cards[1][1] for cards in examples]),
        np.array([ways[cards] for cards in examples]),
        strength(next(filter(qualifies, examples))),
    )
