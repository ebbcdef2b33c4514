"""Baccarat's odds, by counting every ordered sequence of six cards that the shoe can begin with."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import perm

from domain.games.baccarat import (
    BANKER,
    PLAYER,
    POINTS,
    Baccarat,
    banker_draws,
    is_natural,
    player_draws,
)
from domain.games.cards import DECK, SUITS
from domain.odds.par_sheet import Chart, ParSheet

MOST_CARDS = 6

_VALUES = range(10)


def analyse(rules: Baccarat) -> ParSheet:
    sequences = perm(rules.decks * len(DECK), MOST_CARDS)
    wins = count_wins(rules.decks)
    edges = {}
    for spot in rules.spots():
        pushes = wins["tie"] if spot in (PLAYER, BANKER) else 0
        losses = sequences - wins[spot] - pushes
        kept = losses - wins[spot] * Fraction(*rules.odds_on(spot))
        edges[spot] = float(100 * kept / sequences)
    return ParSheet(
        edge_percent=edges,
        basis="exact",
        method=(
            f"Every ordered sequence of six cards from a fresh {rules.decks}-deck shoe,"
            " dealt by the tableau and counted in whole numbers."
        ),
        charts=[_wins_chart(rules, wins, sequences), _tableau_chart()],
    )


def count_wins(decks: int) -> Counter[str]:
    """For each spot, the six-card sequences on which it wins. Cards left undealt count too."""
    size = decks * len(DECK)
    shoe = Counter(map(POINTS.__getitem__, DECK * decks))
    wins: Counter[str] = Counter()
    for opening in product(_VALUES, repeat=4):
        left, ways = shoe.copy(), 1
        for value in opening:
            ways *= left[value]
            left[value] -= 1
        player, banker = sum(opening[0::2]) % 10, sum(opening[1::2]) % 10
        for lead, endings in _endings(player, banker, left):
            wins[PLAYER if lead > 0 else BANKER if lead < 0 else "tie"] += ways * endings
    others_of_the_rank = decks * len(SUITS) - 1
    pairs = size * others_of_the_rank * perm(size - 2, MOST_CARDS - 2)
    wins["player-pair"] = wins["banker-pair"] = pairs
    return wins


def _endings(player: int, banker: int, left: Counter[int]) -> Iterator[tuple[int, int]]:
    """Each final lead of Player's, with the number of fifth and sixth cards that give it."""
    size = left.total()
    if is_natural(player) or is_natural(banker):
        yield player - banker, size * (size - 1)
    elif player_draws(player):
        for third in _VALUES:
            drawn_to = (player + third) % 10
            if banker_draws(banker, third):
                for last in _VALUES:
                    ways = left[third] * (left[last] - (last == third))
                    yield drawn_to - (banker + last) % 10, ways
            else:
                yield drawn_to - banker, left[third] * (size - 1)
    elif banker_draws(banker, None):
        for last in _VALUES:
            yield player - (banker + last) % 10, left[last] * (size - 1)
    else:
        yield player - banker, size * (size - 1)


def _wins_chart(rules: Baccarat, wins: Counter[str], sequences: int) -> Chart:
    return Chart(
        "Ordered six-card sequences",
        ["Spot", "Pays", "Winning sequences", "Chance %"],
        [
            [spot, "{}:{}".format(*rules.odds_on(spot)), wins[spot], 100 * wins[spot] / sequences]
            for spot in rules.spots()
        ],
        f"Of {sequences:,} in all. A tie returns the bets on player and banker.",
    )


def _tableau_chart() -> Chart:
    thirds = (None, *_VALUES)
    return Chart(
        "Banker's third card",
        ["Banker has", "stood", *map(str, _VALUES)],
        [
            [total, *("D" if banker_draws(total, third) else "S" for third in thirds)]
            for total in _VALUES
            if not is_natural(total)
        ],
        "By the value of Player's third card. D draws, S stands.",
    )
