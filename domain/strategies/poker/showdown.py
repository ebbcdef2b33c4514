"""What a finished hand is worth against each rank of up card, and so whether to raise with it.

The ranks in the player's hand are counted out of the deck. Their suits are not, which blurs only
the dealer's small chance of a flush.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from domain.games.cards import DECK, Card
from domain.games.poker import ANTES_IN_A_RAISE, Poker
from domain.games.poker_hands import HEIGHT, Combination, combination_of, strength
from domain.strategies.poker.hand_classes import HEIGHTS, Floats, hand_classes

FOLDED = -1
BEATEN = -1 - ANTES_IN_A_RAISE

# Twelve of the 39 cards that may come pair one of the four that the dealer keeps.
_NEW_CARD_PAIRS = 12 / 39
# At lower odds that chance cannot make up for the fee and the ante's forgone win.
LEAST_ODDS_TO_BUY = 4


class Prospect(NamedTuple):
    """By the up card's height: the antes that a raise is expected to win, and what to do."""

    raised: Floats
    actions: tuple[str, ...]

    @property
    def worth(self) -> Floats:
        return np.maximum(self.raised, FOLDED)


def prospect_of(rules: Poker, cards: Sequence[Card]) -> Prospect:
    mine, odds = strength(cards), rules.odds_for(cards)
    unqualified, wins, loses = _chances(cards, mine)
    winnings, walkover, insurance = ANTES_IN_A_RAISE * odds, 1.0, np.zeros(len(HEIGHTS))
    if rules.style != "russian":
        winnings += 1
    elif combination_of(mine) >= Combination.TWO_PAIR:
        walkover = max(walkover, _NEW_CARD_PAIRS * winnings - 1)
        if combination_of(mine) >= Combination.THREE_OF_A_KIND:
            insurance = odds * np.maximum(unqualified - wins, 0)
    raised = walkover * unqualified + winnings * wins + BEATEN * loses + insurance
    actions = (
        "fold" if worth <= FOLDED else "insure" if insured else "raise"
        for worth, insured in zip(raised.tolist(), insurance.tolist(), strict=True)
    )
    return Prospect(raised, tuple(actions))


def buys_dealers_card(cards: Sequence[Card], dealers: Sequence[Card], odds: int) -> bool:
    """Whether buying pays, found by trying each unseen card in place of the dealer's highest."""
    if odds < LEAST_ODDS_TO_BUY:
        return False
    *kept, highest = sorted(dealers, key=HEIGHT.__getitem__)
    mine, seen = strength(cards), {*cards, *kept}
    qualifying = hand_classes().weakest_qualifying
    theirs = [strength((*kept, c)) for c in DECK if c[0] != highest[0] and c not in seen]
    won = sum(
        ANTES_IN_A_RAISE * odds if mine > each else BEATEN
        for each in theirs
        if each >= qualifying and each != mine
    )
    # It must earn its fee, and the ante that declining would win.
    return won > 2 * len(theirs)


def _chances(cards: Sequence[Card], mine: int) -> Floats:
    """Three rows of chances: the dealer does not qualify, qualifies and loses, or wins."""
    classes, (up_cards, left_after) = hand_classes(), _dealers_hands()
    heights = [HEIGHT[card] for card in cards]
    possible = np.ones(len(classes.strengths))
    for place, height in enumerate(heights):
        possible *= left_after[height, heights[:place].count(height)]
    qualifying, tie = classes.strengths.searchsorted((classes.weakest_qualifying, mine)).tolist()
    lower, higher = max(tie, qualifying), max(tie + 1, qualifying)
    spans = slice(qualifying), slice(qualifying, lower), slice(higher, None), slice(lower, higher)
    counts = np.array([np.einsum("c,hc", possible[span], up_cards[:, span]) for span in spans])
    # The count is 0 for an up card whose rank the player holds all four of, so guard the division.
    chances: Floats = counts[:3] / np.maximum(counts.sum(axis=0), 1)
    return chances


@cache
def _dealers_hands() -> tuple[Floats, Floats]:
    """For each class: the ways to show each height, and by height and number of cards gone
    already, the share of its hands that are still possible once one more has gone."""
    classes = hand_classes()
    left = np.arange(4.0, 0, -1)[:, None]
    shares = np.maximum(left - classes.ranks.T[:, None, :], 0) / left
    return (classes.ways * classes.ranks.T).astype(float, order="C"), shares.copy()
