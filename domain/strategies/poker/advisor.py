"""Weighs standing pat against every exchange and the sixth card, under the table's own pays."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial

import numpy as np

from domain.games.cards import SUITS, Card
from domain.games.poker import Poker
from domain.games.poker_hands import HEIGHT, RANKS_RISING, long_suit, plainest
from domain.strategies.poker.hand_classes import (
    HEIGHTS,
    Floats,
    count_ranks,
    example_of,
)
from domain.strategies.poker.showdown import Prospect, prospect_of

# A move from 1 to 31 is an exchange: its bits are the places of the discards, lowest card first.
STAND_PAT, EXCHANGE_ALL, SIXTH_CARD = 0, 31, 32
# Fewer cards of one suit are played as if unsuited, so that hands can share a plan.
FLUSH_DRAW = 3

_MOVES = range(SIXTH_CARD)
_KEPT = [[place for place in range(5) if not move >> place & 1] for move in _MOVES]
_DISCARDS = np.array([move.bit_count() for move in _MOVES])
# Inclusion and exclusion: from totals over all hands that hold the kept cards, to totals over
# those that also hold none of the discards.
_WITHOUT_DISCARDS = np.array(
    [
        [(-1.0) ** (move ^ fewer).bit_count() * (move | fewer == move) for fewer in _MOVES]
        for move in _MOVES
    ]
)


class Advisor:
    """Works each answer out when it is first asked for, and remembers it."""

    def __init__(self, rules: Poker, most_exchanged: int) -> None:
        self.rules = rules
        self._most_exchanged = most_exchanged
        self._prospect = cache(partial(prospect_of, rules))
        self._plan = cache(self._make_plan)
        self._totals = cache(self._add_up)

    def prospect(self, cards: Sequence[Card]) -> Prospect:
        return self._prospect(plainest(cards))

    def plan(self, cards: Sequence[Card]) -> bytes:
        """The best first move, by the up card's height."""
        if not self.rules.exchange_fees:
            return bytes([STAND_PAT] * len(HEIGHTS))
        return self._plan(plainest(cards, FLUSH_DRAW))

    def _make_plan(self, cards: tuple[Card, ...]) -> bytes:
        fees = np.array([0, *self.rules.exchange_fees])
        worth = self._after_exchanges(cards) - fees[_DISCARDS, None]
        worth[self._most_exchanged < _DISCARDS] = -np.inf
        if self.rules.style == "russian":
            worth = np.vstack([worth, self._after_sixth_card(cards) - 1])
        # Rounded, so that equally good moves are not told apart by a machine's last digits.
        return bytes(worth.round(9).argmax(axis=0).tolist())

    def _after_exchanges(self, cards: tuple[Card, ...]) -> Floats:
        heights = [HEIGHT[card] for card in cards]
        totals = [
            self._totals(
                tuple([heights[at] for at in kept]), len({cards[at][1] for at in kept}) < 2
            )
            for kept in _KEPT
        ]
        deals, chosen, forced = np.split(_WITHOUT_DISCARDS @ totals, 3, axis=1)
        if self.rules.style == "oasis":
            chosen[EXCHANGE_ALL] = forced[EXCHANGE_ALL]
        worth: Floats = chosen / np.maximum(deals, 1)
        return worth

    def _after_sixth_card(self, cards: tuple[Card, ...]) -> Floats:
        suit, left = long_suit(cards, 4), 4 - count_ranks(cards)
        heights, copies, worths = [], [], []
        for height, rank in enumerate(RANKS_RISING):
            unseen = [rank + each for each in SUITS if rank + each not in cards]
            suited = [card for card in unseen if card[1] == suit]
            for alike in filter(None, (suited, [card for card in unseen if card[1] != suit])):
                heights.append(height)
                copies.append([len(alike)])
                worths.append(self.prospect((*cards, alike[0])).worth)
        deals = np.array(copies) * (left - np.equal.outer(heights, HEIGHTS))
        worth: Floats = (deals * worths).sum(axis=0) / np.maximum(deals.sum(axis=0), 1)
        return worth

    def _add_up(self, heights: tuple[int, ...], suited: bool) -> Floats:
        """Totals the five-card hands that hold these cards, by up card, in three joined arrays.

        They are the number of deals, their worth, and their worth if the raise is forced.
        """
        if len(heights) == 5:
            cards = example_of(heights, suited=suited)
            prospect, deals = self._prospect(cards), 4 - count_ranks(cards)
            return np.concatenate([deals, deals * prospect.worth, deals * prospect.raised])
        total = np.zeros(3 * len(HEIGHTS))
        for height in HEIGHTS:
            more, left = tuple(sorted((*heights, height))), 4 - heights.count(height)
            in_suit = 4 if not heights else int(suited and left == 4)
            if in_suit:
                total += in_suit * self._totals(more, True)
            if left > in_suit:
                total += (left - in_suit) * self._totals(more, False)
        # Each hand was reached once through each card that it adds.
        return total / (5 - len(heights))


def keeps_to_one_card(rules: Poker) -> bool:
    """Whether these are the usual Oasis rules, whose published edge assumes one-card exchanges.

    Exchanging all five against a low up card does better still, and the par sheet says by how much.
    """
    return rules == Poker(decks=1, style="oasis", exchange_fees=(1, 2, 3, 2, 1))


@lru_cache(maxsize=8)
def advisor_for(rules: Poker) -> Advisor:
    return Advisor(rules, most_exchanged=1 if keeps_to_one_card(rules) else 5)
