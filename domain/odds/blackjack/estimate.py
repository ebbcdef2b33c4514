"""Basic strategy in a fraction of a second, for a player who cannot wait for the analysis.

It takes the dealer's face-up cards out of the shoe and then lets no draw change the chances, so
that only a hand's total matters. A split is valued as two hands, however many are allowed.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.hands import (
    BLACKJACK,
    TWO_CARD_HANDS,
    VALUES,
    Hand,
    copies_in,
    dealer_openings,
    full_shoe,
    hand_of,
    plus,
    reading,
    total_name,
    total_of,
)
from domain.odds.blackjack.playbook import Page, Playbook, line_for
from domain.odds.blackjack.terms import (
    Worths,
    dealer_checks,
    dealer_draws,
    may_double,
    may_split,
    may_surrender,
    paid_at_showdown,
)

_CHOOSING_HANDS = [hand for hand in TWO_CARD_HANDS if hand != BLACKJACK]
# Two cards can make every total below 21, so one such hand stands in for all of its total.
_STAND_INS = {reading(hand): hand for hand in _CHOOSING_HANDS}


def estimated_playbook(rules: Blackjack) -> Playbook:
    shoe = full_shoe(rules)
    showings = dict.fromkeys(map(hand_of, dealer_openings(rules)))
    return {shown: _Estimate(rules, shown, shoe).page() for shown in showings if shown != BLACKJACK}


def _stand_in(hand: Hand) -> Hand:
    return _STAND_INS.get(reading(hand), hand)


class _Estimate:
    def __init__(self, rules: Blackjack, shown: Hand, shoe: tuple[int, ...]) -> None:
        self._rules = rules
        self._shown = shown
        left = [cards - gone for cards, gone in zip(shoe, copies_in(shown), strict=True)]
        self._chances = {value: n / sum(left) for value, n in zip(VALUES, left, strict=True)}

        blackjack = self._after_a_card(shown, lambda hand: hand == BLACKJACK)
        self._chance_of_play = 1 - blackjack if dealer_checks(rules, shown) else 1
        finishes = self._dealer_finishes()
        self._paid = [
            sum(chance * paid_at_showdown(rules, ours, its) for its, chance in finishes.items())
            for ours in range(22)
        ]
        self._hit = cache(lambda hand: self._after_a_card(hand, self._played_on))

    def page(self) -> Page:
        totals = {total_name(hand): line_for(self._drawing(hand)) for hand in _STAND_INS.values()}
        return totals | {hand: line_for(self._opening(hand)) for hand in _CHOOSING_HANDS}

    def _dealer_finishes(self) -> dict[int, float]:
        """The chance of each final total, a blackjack left out."""
        finishes: dict[int, float] = defaultdict(float)
        in_play = {self._shown: 1.0}
        while in_play:
            longer: dict[Hand, float] = defaultdict(float)
            for hand, chance in in_play.items():
                if dealer_draws(self._rules, *reading(hand)):
                    for value, its_chance in self._chances.items():
                        longer[_stand_in(plus(hand, value))] += chance * its_chance
                elif hand != BLACKJACK:
                    finishes[total_of(hand)] += chance
            in_play = longer
        return finishes

    def _opening(self, hand: Hand) -> Worths:
        worths = self._drawing(hand, doubling=may_double(self._rules, hand))
        if may_split(self._rules, hand):
            played = self._stood if hand[0] == "A" else self._played_after_split
            worths["split"] = 2 * self._after_a_card(hand[0], played) - self._chance_of_play
        if may_surrender(self._rules, hand, self._shown):
            worths["surrender"] = self._chance_of_play / 2
        return worths

    def _drawing(self, hand: Hand, *, doubling: bool = False) -> Worths:
        worths = {"stand": self._stood(hand)}
        if total_of(hand) < 21:
            worths["hit"] = self._hit(_stand_in(hand))
        if doubling:
            worths["double"] = 2 * self._after_a_card(hand, self._stood) - self._chance_of_play
        return worths

    def _played_after_split(self, hand: Hand) -> float:
        doubling = self._rules.double_after_split and may_double(self._rules, hand)
        return max(self._drawing(hand, doubling=doubling).values())

    def _stood(self, hand: Hand) -> float:
        total = total_of(hand)
        return self._paid[total] if total <= 21 else 0

    def _played_on(self, hand: Hand) -> float:
        return max(self._drawing(hand).values())

    def _after_a_card(self, hand: Hand, worth: Callable[[Hand], float]) -> float:
        return sum(chance * worth(plus(hand, value)) for value, chance in self._chances.items())
