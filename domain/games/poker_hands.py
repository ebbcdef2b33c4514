"""Ranking poker hands, and the combinations that Russian poker pays for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import combinations, combinations_with_replacement, cycle
from math import prod

from domain.games.cards import DECK, SUITS, Card

RANKS_RISING = "23456789TJQKA"
_KING, _ACE = 11, 12
_WHEEL = (_ACE, 3, 2, 1, 0)

# Two low, Ace high.
HEIGHT = {card: RANKS_RISING.index(card[0]) for card in DECK}
_PLACE = {
    suit: {card: 2 * HEIGHT[card] + (card[1] == suit) for card in DECK} for suit in (None, *SUITS)
}

# A prime for each rank, so that a product names a hand's ranks in whatever order they lie.
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
_PRIME = {card: _PRIMES[height] for card, height in HEIGHT.items()}


class Combination(IntEnum):
    NOTHING = 0
    ACE_KING = 1
    PAIR = 2
    TWO_PAIR = 3
    THREE_OF_A_KIND = 4
    STRAIGHT = 5
    FLUSH = 6
    FULL_HOUSE = 7
    FOUR_OF_A_KIND = 8
    STRAIGHT_FLUSH = 9
    ROYAL_FLUSH = 10

    @property
    def words(self) -> str:
        return "Ace-King" if self is Combination.ACE_KING else self.name.lower().replace("_", " ")


_COMBINATIONS = tuple(Combination)
_BY_SHAPE: dict[tuple[int, ...], Combination] = {
    (2,): Combination.PAIR,
    (2, 2): Combination.TWO_PAIR,
    (3,): Combination.THREE_OF_A_KIND,
    (3, 2): Combination.FULL_HOUSE,
    (4,): Combination.FOUR_OF_A_KIND,
}
_KICKER_BITS = 20


def strength(cards: Sequence[Card]) -> int:
    """Scores the best five cards. A stronger hand scores higher; suits break no tie."""
    if len(cards) > 5:
        if long_suit(cards):
            return max(map(strength, combinations(cards, 5)))
        return _best_of_six_unsuited(prod(map(_PRIME.__getitem__, cards)))
    a, b, c, d, e = cards
    product = _PRIME[a] * _PRIME[b] * _PRIME[c] * _PRIME[d] * _PRIME[e]
    return _strengths()[-product if a[1] == b[1] == c[1] == d[1] == e[1] else product]


def combination_of(hand_strength: int) -> Combination:
    return _COMBINATIONS[hand_strength >> _KICKER_BITS]


def best_combination(cards: Sequence[Card]) -> Combination:
    return combination_of(strength(cards))


def long_suit(cards: Sequence[Card], least: int = 5) -> str | None:
    """The suit that has at least `least` of the cards. `least` must be more than half of them."""
    text = "".join(cards)
    for suit in SUITS:
        if text.count(suit) >= least:
            return suit
    return None


def plainest(cards: Sequence[Card], least: int = 5) -> tuple[Card, ...]:
    """A canonical hand, shared by all with the same ranks and the same ranks in a long suit."""
    suit = long_suit(cards, least)
    others = cycle("dhs" if suit else SUITS)
    return tuple([c[0] + ("c" if c[1] == suit else next(others)) for c in in_order(cards, suit)])


def in_order(cards: Sequence[Card], suit: str | None) -> list[Card]:
    """Lowest first. Within a rank the card of `suit` comes last, and the rest lie as they did."""
    return sorted(cards, key=_PLACE[suit].__getitem__)


def double_combination(cards: Sequence[Card]) -> tuple[Combination, Combination]:
    """The best combination, and the best other one that uses a card outside it.

    Kickers belong to no combination. Where the best can be made in several ways, the way that
    leaves the better second one counts.
    """
    return _double_combination(plainest(cards))


@cache
def _double_combination(cards: tuple[Card, ...]) -> tuple[Combination, Combination]:
    best, made = best_combination(cards), list(_combinations_in(cards))
    firsts = [used for kind, used in made if kind is best]
    seconds = (kind for kind, used in made for first in firsts if not used <= first)
    return best, max(seconds, default=Combination.NOTHING)


def _combinations_in(cards: Sequence[Card]) -> Iterator[tuple[Combination, set[Card]]]:
    for five in combinations(cards, 5):
        if (kind := best_combination(five)) >= Combination.STRAIGHT and (
            kind is not Combination.FOUR_OF_A_KIND
        ):
            yield kind, set(five)
    by_height: dict[int, list[Card]] = {}
    for card in cards:
        by_height.setdefault(HEIGHT[card], []).append(card)
    for same in by_height.values():
        for size in range(2, len(same) + 1):
            yield from ((_BY_SHAPE[size,], set(some)) for some in combinations(same, size))
    for some, others in combinations([same for same in by_height.values() if len(same) > 1], 2):
        yield Combination.TWO_PAIR, {*some[:2], *others[:2]}
    for ace in by_height.get(_ACE, ()):
        yield from ((Combination.ACE_KING, {ace, king}) for king in by_height.get(_KING, ()))


@cache
def _best_of_six_unsuited(product: int) -> int:
    fives = (product // prime for prime in _PRIMES if product % prime == 0)
    return max(_strengths()[five] for five in fives)


@cache
def _strengths() -> dict[int, int]:
    """The strengths of all 7,462 hand classes, by product of rank primes (negated for a flush)."""
    table = {}
    for heights in combinations_with_replacement(range(_ACE, -1, -1), 5):
        counts = Counter(heights)
        product = prod(_PRIMES[height] for height in heights)
        if len(counts) > 1:
            table[product] = _rank(counts, suited=False)
        if len(counts) == 5:
            table[-product] = _rank(counts, suited=True)
    return table


def _rank(counts: Counter[int], *, suited: bool) -> int:
    deciding = tuple(sorted(counts, key=lambda height: (counts[height], height), reverse=True))
    shape = tuple(counts[height] for height in deciding if counts[height] > 1)
    if shape:
        kind = _BY_SHAPE[shape]
    elif deciding == _WHEEL or deciding[0] - deciding[4] == 4:
        deciding = deciding[1:2] if deciding == _WHEEL else deciding[:1]
        flush = Combination.ROYAL_FLUSH if deciding == (_ACE,) else Combination.STRAIGHT_FLUSH
        kind = flush if suited else Combination.STRAIGHT
    elif suited:
        kind = Combination.FLUSH
    else:
        kind = Combination.ACE_KING if deciding[:2] == (_ACE, _KING) else Combination.NOTHING
    kickers = sum(height << 4 * (4 - place) for place, height in enumerate(deciding))
    return kind << _KICKER_BITS | kickers
