"""What each action is worth on every hand, against one face-up hand of the dealer's."""

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.draws import Draws, Shoes, copies, endings
from domain.odds.blackjack.hands import BLACKJACK, VALUES, Hand, plus, total_of, unbust_hands
from domain.odds.blackjack.showdown import Showdown
from domain.odds.blackjack.splits import Split
from domain.odds.blackjack.terms import (
    Worths,
    blackjack_worth,
    may_double,
    may_split,
    may_surrender,
)

_EVERY_DEAL = Draws("", endings([""], lambda hand: len(hand) < 2))


class BestPlay:
    """The best play against the dealer's cards `shown`, which `shoe` must not include.

    `worths` covers each hand with a choice, and `deals` has the chance of each two-card hand.
    """

    def __init__(self, rules: Blackjack, shown: Hand, shoe: Shoes) -> None:
        self._rules = rules
        self._shown = shown
        self._shoe = shoe
        self._showdown = Showdown(rules, shown)
        chances = zip(_EVERY_DEAL.hands, _EVERY_DEAL.chances(shoe).tolist(), strict=True)
        self.deals: dict[Hand, float] = {hand: chance for hand, chance in chances if chance}
        self.worths: dict[Hand, Worths] = {}

        self._weigh_drawing()
        for hand in self.deals:
            if may_split(rules, hand):
                self.worths[hand]["split"] = self._split(hand).worth()

    def round_worth(self, up: str) -> float:
        """What the round is worth before the player's cards are seen."""
        return sum(chance * self._deal_worth(hand, up) for hand, chance in self.deals.items())

    def _deal_worth(self, hand: Hand, up: str) -> float:
        if hand == BLACKJACK:
            chance = self._showdown.chance_of_blackjack(self._shoe - copies([hand]))
            return blackjack_worth(self._rules, float(chance[0]))
        barred = "surrender" if up == "A" else None
        return max(worth for action, worth in self.worths[hand].items() if action != barred)

    def _weigh_drawing(self) -> None:
        """Values each hand's actions, longest hand first, so that a hit's results are known."""
        hands = unbust_hands()
        shoes = self._shoe - copies(hands)
        stood = dict(zip(hands, self._showdown.paid(hands, shoes).tolist(), strict=True))
        played_on = dict(stood)
        chances_of_play = self._showdown.chance_of_play(shoes).tolist()

        for hand, left, chance_of_play in zip(hands, shoes.tolist(), chances_of_play, strict=True):
            if total_of(hand) == 21 or min(left) < 0:
                continue
            worths = {"stand": stood[hand], "hit": _after_a_card(hand, left, played_on)}
            played_on[hand] = max(worths.values())
            if may_double(self._rules, hand):
                worths["double"] = 2 * _after_a_card(hand, left, stood) - chance_of_play
            if may_surrender(self._rules, hand, self._shown):
                worths["surrender"] = chance_of_play / 2
            self.worths[hand] = worths

    def _split(self, pair: Hand) -> Split:
        left = self._shoe - copies([pair])[0]
        return Split(self._rules, self._showdown, left, pair[0], self._play_after_split)

    def _play_after_split(self, hand: Hand) -> str:
        worths = self.worths.get(hand)
        if worths is None:
            return "stand"
        doubling = "double" in worths and self._rules.double_after_split
        offers = ("stand", "hit", "double") if doubling else ("stand", "hit")
        return max(offers, key=worths.__getitem__)


def _after_a_card(hand: Hand, left: list[int], worth_of: dict[Hand, float]) -> float:
    """The mean worth of the hand with one more card. A bust is worth nothing."""
    outcomes = zip(VALUES, left, strict=True)
    return sum(cards * worth_of.get(plus(hand, value), 0) for value, cards in outcomes) / sum(left)
