"""How finished hands fare against the dealer, who draws from what they have left in the shoe.

The hole card is treated as dealt last, which changes no chance. Nothing is conditioned on the
dealer's check: a blackjack that it finds is one more outcome that pays nothing, with the
difference that no further stake was put in.
"""

from collections.abc import Sequence

import numpy as np

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.draws import Draws, Floats, Shoes, endings
from domain.odds.blackjack.hands import BLACKJACK, VALUES, Hand, plus, reading, total_of
from domain.odds.blackjack.terms import dealer_checks, dealer_draws, paid_at_showdown

# Few enough shoes that their table of chances stays in the processor's cache.
_SHOES_AT_ONCE = 64


class Showdown:
    """The dealer's side of a round in which the player sees `shown`."""

    def __init__(self, rules: Blackjack, shown: Hand) -> None:
        self._shown = shown
        self._checks = dealer_checks(rules, shown)
        self._makes_blackjack = np.array([plus(shown, value) == BLACKJACK for value in VALUES])

        finishes = endings([shown], lambda hand: dealer_draws(rules, *reading(hand)))
        del finishes[BLACKJACK]
        self._finishes = Draws(shown, finishes)
        dealer_totals = [total_of(hand) for hand in finishes]
        self._paid_by_total = np.array(
            [[paid_at_showdown(rules, ours, its) for its in dealer_totals] for ours in range(22)],
            dtype=np.float64,
        )

    def chance_of_blackjack(self, shoes: Shoes) -> Floats:
        if self._shown == BLACKJACK:
            return np.ones(len(shoes))
        chances: Floats = shoes @ self._makes_blackjack / shoes.sum(axis=1).clip(min=1)
        return chances

    def chance_of_play(self, shoes: Shoes) -> Floats:
        """The chance that the dealer's check finds no blackjack, so that the player gets to act."""
        return 1 - self.chance_of_blackjack(shoes) if self._checks else np.ones(len(shoes))

    def paid(self, hands: Sequence[Hand], shoes: Shoes) -> Floats:
        """The expected return of standing on each hand, given the matching row of `shoes`."""
        totals = np.array([total_of(hand) for hand in hands])
        live = np.flatnonzero((totals <= 21) & (shoes >= 0).all(axis=1))
        paid = np.zeros(len(hands))
        for start in range(0, len(live), _SHOES_AT_ONCE):
            rows = live[start : start + _SHOES_AT_ONCE]
            chances = self._finishes.chances(shoes[rows])
            paid[rows] = np.vecdot(chances, self._paid_by_total[totals[rows]])
        return paid
