"""The exact worth of a split whose hands are each played on their own cards alone.

Cards that another hand draws, whatever they turn out to be, leave this hand's expectation as it
was. Only what is known of them counts: the pair cards that were split off, and, while a further
split is allowed, that an earlier hand's second card was *not* another one.
"""

from collections.abc import Callable, Iterable
from functools import cache
from math import comb, perm

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.draws import Draws, Shoes, copies, endings
from domain.odds.blackjack.hands import VALUES, Hand, plus
from domain.odds.blackjack.showdown import Showdown

# Hit, stand or double: what a hand does if it came from a split.
Play = Callable[[Hand], str]


class Split:
    """A pair of `value` is split, and split again whenever allowed. `shoe` is without the pair."""

    def __init__(
        self, rules: Blackjack, showdown: Showdown, shoe: Shoes, value: str, play: Play
    ) -> None:
        self._showdown = showdown
        self._shoe = shoe
        self._value = value
        self._play: Play = (lambda hand: "stand") if value == "A" else play
        self._resplits = 0 if value == "A" else rules.hands_per_box - 2
        self._unpaired = self._gain_on(VALUES.replace(value, ""))
        self._paired = self._gain_on(value)

    def worth(self) -> float:
        # Each hand's gain is net of its stake, but a worth leaves the opening bet out.
        opening_bet = float(self._showdown.chance_of_play(self._shoe[None])[0])
        return opening_bet + self._gain(waiting=2, matches=0, misses=0)

    def _gain(self, waiting: int, matches: int, misses: int) -> float:
        """The gain of the hands awaiting a second card, weighted by the chance of getting here.

        Of the second cards dealt so far, `matches` made a pair again and `misses` did not.
        """
        if waiting == 0:
            return 0.0
        unpaired = self._after(matches, misses, self._unpaired)
        if matches == self._resplits:
            return waiting * (unpaired + self._after(matches, misses, self._paired))
        return (
            unpaired
            + self._gain(waiting - 1, matches, misses + 1)
            + self._gain(waiting + 1, matches + 1, misses)
        )

    def _after(self, matches: int, misses: int, gain: Callable[[int], float]) -> float:
        """Weights `gain` by inclusion-exclusion, treating a miss as any card minus a match."""
        in_shoe, cards = int(self._shoe[VALUES.index(self._value)]), int(self._shoe.sum())
        total = 0.0
        for gone in range(matches, min(matches + misses, in_shoe) + 1):
            times = (-1) ** (gone - matches) * comb(misses, gone - matches)
            total += times * perm(in_shoe, gone) / perm(cards, gone) * gain(gone)
        return total

    def _gain_on(self, second_cards: Iterable[str]) -> Callable[[int], float]:
        """One hand's net gain over these second cards, by how many more pair cards are gone."""
        starts = [plus(self._value, second) for second in second_cards]
        doubled = [hand for hand in starts if self._play(hand) == "double"]
        plain = [hand for hand in starts if hand not in doubled]
        at_one_stake = Draws(self._value, endings(plain, lambda hand: self._play(hand) == "hit"))
        at_two_stakes = Draws(self._value, endings(doubled, lambda hand: len(hand) == 2))

        @cache
        def gain(gone: int) -> float:
            shoe = self._shoe - gone * copies([self._value])[0]
            return self._net(at_one_stake, shoe) + 2 * self._net(at_two_stakes, shoe)

        return gain

    def _net(self, draws: Draws, shoe: Shoes) -> float:
        left = shoe - draws.drawn
        net = self._showdown.paid(draws.hands, left) - self._showdown.chance_of_play(left)
        return float(draws.chances(shoe) @ net)
