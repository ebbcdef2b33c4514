"""Tests of dealt cards against a perfect shuffle.

Cards of one shoe are not independent: a card that is dealt cannot come again. Every mean and
variance here is the exact one for dealing without replacement.
"""

from collections import Counter
from collections.abc import Sequence
from operator import mul

from msgspec import Struct

from domain.games.cards import DECK, RANKS, Card
from domain.trials.distributions import (
    chi_square_tail,
    neighbour_products,
    normal_tails,
    same_place_products,
)

# The most often that a perfect shuffle fails any test. Each test gets an equal share of it.
FALSE_ALARM_RATE = 0.001
TESTS = 4
LEAST_P_VALUE = FALSE_ALARM_RATE / TESTS
# With fewer, a card comes to a place too seldom for the chi-square distribution to hold.
FEWEST_SHOES = 1000

# Both sum to zero over a deck.
_RANK = {card: RANKS.index(card[0]) - len(RANKS) // 2 for card in DECK}
_COLOUR = {card: 1 if card[1] in "dh" else -1 for card in DECK}


class Finding(Struct, frozen=True):
    """`statistic` is a chi-square where there are degrees of freedom, otherwise a z-score.

    The p-value is two-sided: cards that come too evenly are no more random than cards that clump.
    """

    test: str
    statistic: float
    p_value: float
    degrees_of_freedom: int | None = None

    @property
    def passed(self) -> bool:
        return self.p_value >= LEAST_P_VALUE


class Sample:
    """Running counts over the first `depth` cards of many shoes."""

    def __init__(self, decks: int, depth: int) -> None:
        self._shoe = DECK * decks
        self._depth = depth
        self._shoes = 0
        self._card_by_place: Counter[tuple[int, Card]] = Counter()
        self._ranks_by_neighbour = 0
        self._colours_by_neighbour = 0
        self._ranks_by_last_shoe = 0
        self._last_ranks: list[int] = []

    def add(self, cards: Sequence[Card]) -> None:
        ranks = [_RANK[card] for card in cards]
        colours = [_COLOUR[card] for card in cards]
        self._shoes += 1
        self._card_by_place.update(enumerate(cards))
        self._ranks_by_neighbour += sum(map(mul, ranks, ranks[1:]))
        self._colours_by_neighbour += sum(map(mul, colours, colours[1:]))
        self._ranks_by_last_shoe += sum(map(mul, ranks, self._last_ranks))
        self._last_ranks = ranks

    def findings(self) -> list[Finding]:
        return [self._places(), self._serial_correlation(), self._runs(), self._shoe_to_shoe()]

    def _places(self) -> Finding:
        """Pearson's sum in two parts, which dealing without replacement scales differently."""
        size, depth = len(self._shoe), self._depth
        expected = self._shoes / len(DECK)
        between_places = between_cards = 0.0
        for card in DECK:
            counts = [self._card_by_place[place, card] for place in range(depth)]
            mean = sum(counts) / depth
            between_places += sum((count - mean) ** 2 for count in counts) / expected
            between_cards += depth * (mean - expected) ** 2 / expected
        statistic = between_places * (size - 1) / size
        freedom = (depth - 1) * (len(DECK) - 1)
        # A shoe dealt to its end shows every card equally often, whatever the shuffle.
        if depth < size:
            statistic += between_cards * (size - 1) / (size - depth)
            freedom += len(DECK) - 1
        above = chi_square_tail(statistic, freedom)
        return Finding("card-by-place", statistic, 2 * min(above, 1 - above), freedom)

    def _serial_correlation(self) -> Finding:
        moments = neighbour_products([_RANK[card] for card in self._shoe], self._depth)
        return _normal("serial-correlation", moments.z_score(self._ranks_by_neighbour, self._shoes))

    def _runs(self) -> Finding:
        """Tests runs of one colour. Each new run turns one product of neighbours from 1 to -1."""
        moments = neighbour_products([_COLOUR[card] for card in self._shoe], self._depth)
        return _normal("runs", -moments.z_score(self._colours_by_neighbour, self._shoes))

    def _shoe_to_shoe(self) -> Finding:
        moments = same_place_products([_RANK[card] for card in self._shoe], self._depth)
        return _normal("shoe-to-shoe", moments.z_score(self._ranks_by_last_shoe, self._shoes - 1))


def _normal(test: str, z_score: float) -> Finding:
    return Finding(test, z_score, normal_tails(z_score))
