"""Rounds played on the real engine and the real shuffle, to measure what the house keeps."""

from collections.abc import Mapping, Sequence
from math import sqrt

from msgspec import Struct

from domain.games.engine import Bet
from domain.games.events import WagerSettled
from domain.games.rule_set import RuleSet
from domain.strategies.strategy import Strategy
from domain.trials.seeds import shoe_for


class Tally(Struct, frozen=True):
    """What the house kept of equal opening bets. Whole numbers add up the same in any order."""

    bet: int
    rounds: int = 0
    kept: int = 0
    kept_squared: int = 0

    @classmethod
    def of(cls, bet: int, kept: Sequence[int]) -> "Tally":
        return cls(bet, len(kept), sum(kept), sum(amount * amount for amount in kept))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.bet,
            self.rounds + other.rounds,
            self.kept + other.kept,
            self.kept_squared + other.kept_squared,
        )

    def edge_percent(self) -> float:
        return 100 * self.kept / (self.rounds * self.bet)

    def standard_deviation(self) -> float:
        """The standard deviation of one round, in opening bets. It is 0 after a single round."""
        spread = self.rounds * self.kept_squared - self.kept**2
        return sqrt(spread / (self.rounds * (self.rounds - 1))) / self.bet if spread else 0.0

    def standard_error_percent(self) -> float:
        return 100 * self.standard_deviation() / sqrt(self.rounds)


Tallies = Mapping[str, Tally]


class Simulation:
    """Plays the minimum bet on each of the spots, round after round, with unlimited funds."""

    def __init__(
        self, rule_set: RuleSet, spots: Sequence[str], strategy: Strategy, seed: str
    ) -> None:
        self._rule_set = rule_set
        self._bets = rule_set.accept([Bet(spot, rule_set.limits.min) for spot in spots])
        self._strategy = strategy
        self._seed = seed

    def play(self, numbers: range) -> Tallies:
        rule_set, bets, strategy = self._rule_set, self._bets, self._strategy
        kept = {bet.spot: [0] * len(numbers) for bet in bets}
        # Splits, raises, fees and insurance have their own names: count them on the first bet.
        kept_of_first = kept[bets[0].spot]
        for index, number in enumerate(numbers):
            game = rule_set.deal(bets, shoe_for(self._seed, number, rule_set.rules.decks))
            while game.turn is not None:
                game.choose(strategy(game.turn, game.dealer.hands))
            for event in game.events:
                if type(event) is WagerSettled:
                    kept.get(event.wager, kept_of_first)[index] += event.staked - event.paid
        return {bet.spot: Tally.of(bet.amount, kept[bet.spot]) for bet in bets}
