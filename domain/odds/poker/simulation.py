"""Millions of rounds at once, in arrays. It shares the engine's ranking but not its settlement."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domain.games.cards import DECK, Card
from domain.games.poker import ANTES_IN_A_RAISE
from domain.games.poker_hands import strength
from domain.odds.poker.hand_arrays import HEIGHT_OF, NAMES, Lookup, in_order
from domain.strategies.poker.advisor import EXCHANGE_ALL, FLUSH_DRAW, SIXTH_CARD, Advisor
from domain.strategies.poker.hand_classes import HEIGHTS, Integers, hand_classes
from domain.strategies.poker.showdown import LEAST_ODDS_TO_BUY, buys_dealers_card

SEED = 1
_BATCH = 100_000
# Ten are dealt, five may be exchanged, and the dealer's new card may take four tries.
_MOST_CARDS = 19
_FOLD, _INSURE = 0, 2
_ACTIONS = ("fold", "raise", "insure")


class Estimate(NamedTuple):
    """In percent of the ante."""

    mean: float
    standard_error: float


def house_edge(advisor: Advisor, rounds: int) -> Estimate:
    table = Table(advisor)
    return _estimate(lambda decks: -table.play(decks), rounds)


def players_gain(better: Advisor, usual: Advisor, rounds: int) -> Estimate:
    """How much more `better` wins. Both play the same decks, so most of the luck cancels."""
    one, other = Table(better), Table(usual)

    def gains(decks: Integers) -> Integers:
        differing = decks[one.first_moves(decks) != other.first_moves(decks)]
        return one.play(differing) - other.play(differing)

    return _estimate(gains, rounds)


def _estimate(outcomes: Callable[[Integers], Integers], rounds: int) -> Estimate:
    generator, total, squares = np.random.default_rng(SEED), 0, 0
    for dealt in range(0, rounds, _BATCH):
        decks = np.tile(np.arange(len(DECK)), (min(_BATCH, rounds - dealt), 1))
        antes = outcomes(generator.permuted(decks, axis=1, out=decks)[:, :_MOST_CARDS].copy())
        total, squares = total + int(antes.sum()), squares + int(antes @ antes)
    mean = total / rounds
    return Estimate(100 * mean, 100 * sqrt((squares / rounds - mean**2) / (rounds - 1)))


class Table:
    """Plays as the advisor says, asking about each kind of hand only once."""

    def __init__(self, advisor: Advisor) -> None:
        rules = advisor.rules

        def finished(cards: Sequence[Card]) -> list[int]:
            actions = map(_ACTIONS.index, advisor.prospect(cards).actions)
            return [strength(cards), rules.odds_for(cards), *actions]

        self._russian = rules.style == "russian"
        self._fees = np.array([0, *rules.exchange_fees])
        self._qualifying = hand_classes().weakest_qualifying
        self._plans = Lookup(lambda cards: list(advisor.plan(cards)), len(HEIGHTS), FLUSH_DRAW)
        self._finished = Lookup(finished, 2 + len(HEIGHTS))
        self._strengths = Lookup(lambda cards: [strength(cards)], 1)

    def first_moves(self, decks: Integers) -> Integers:
        return self._plans.of(decks[:, :5], HEIGHT_OF[decks[:, 5]])[0]

    def play(self, decks: Integers) -> Integers:
        """The antes that the player wins from each deck."""
        moves = self.first_moves(decks)
        won, sixth = np.empty(len(decks), dtype=np.int64), moves == SIXTH_CARD

        hands = decks[sixth][:, [0, 1, 2, 3, 4, 10]]
        won[sixth] = self._finish(decks[sixth], hands, np.ones(len(hands), int), False) - 1

        decks, moves = decks[~sixth], moves[~sixth]
        drawn = np.bitwise_count(moves).astype(np.int64)
        forced = (moves == EXCHANGE_ALL) & (not self._russian)
        finished = self._finish(decks, _exchange(decks, moves), drawn, forced)
        won[~sixth] = finished - self._fees[drawn]
        return won

    def _finish(
        self, decks: Integers, hands: Integers, drawn: Integers, forced: NDArray[np.bool_] | bool
    ) -> Integers:
        dealers = decks[:, 5:10]
        mine, odds, action = self._finished.of(hands, 0, 1, 2 + HEIGHT_OF[dealers[:, 0]])
        (theirs,) = self._strengths.of(dealers, 0)
        raised, qualified = (action != _FOLD) | forced, theirs >= self._qualifying
        won = np.where(qualified, self._show_down(mine, theirs, odds), 1)

        if self._russian:
            asked = np.flatnonzero(raised & ~qualified & (odds >= LEAST_ODDS_TO_BUY))
            views = NAMES[hands[asked]].tolist(), NAMES[dealers[asked]].tolist()
            buys = asked[np.fromiter(map(buys_dealers_card, *views, odds[asked].tolist()), bool)]
            (theirs_now,) = self._strengths.of(_replace_highest(decks[buys], drawn[buys]), 0)
            shown_down = self._show_down(mine[buys], theirs_now, odds[buys])
            won[buys] = shown_down * (theirs_now >= self._qualifying) - 1
            won += (action == _INSURE) * odds * np.where(qualified, -1 * (mine > theirs), 1)
        return np.where(raised, won, -1)

    def _show_down(self, mine: Integers, theirs: Integers, odds: Integers) -> Integers:
        winnings = ANTES_IN_A_RAISE * odds + (0 if self._russian else 1)
        won: Integers = winnings * (mine > theirs) - (1 + ANTES_IN_A_RAISE) * (mine < theirs)
        return won


def _exchange(decks: Integers, moves: Integers) -> Integers:
    hands, rows = decks[:, :5].copy(), np.flatnonzero(moves)
    discarded = moves[rows, None] >> np.arange(5) & 1
    fresh = decks[rows[:, None], 9 + discarded.cumsum(axis=1)]
    hands[rows] = np.where(discarded, fresh, in_order(hands[rows], FLUSH_DRAW))
    return hands


def _replace_highest(decks: Integers, drawn: Integers) -> Integers:
    dealers, rows = decks[:, 5:10].copy(), np.arange(len(decks))
    highest = HEIGHT_OF[dealers].argmax(axis=1)
    coming = decks[rows[:, None], 10 + drawn[:, None] + np.arange(4)]
    differs = HEIGHT_OF[coming] != HEIGHT_OF[dealers[rows, highest]][:, None]
    dealers[rows, highest] = coming[rows, differs.argmax(axis=1)]
    return dealers
