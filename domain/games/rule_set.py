"""A rule set: all that decides a game's cards and money, named by the digest of its text."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, get_args

import msgspec
from msgspec import Meta, Struct

from domain.games.baccarat import Baccarat
from domain.games.blackjack import Blackjack
from domain.games.engine import Bet, Game, Rules
from domain.games.poker import Poker
from domain.games.shuffle import Shoe
from domain.refusals import BadInput
from domain.text import quoted

# A new family of games is registered here.
AnyRules = Blackjack | Baccarat | Poker
FAMILIES: dict[str, type[Rules]] = {rules.family: rules for rules in get_args(AnyRules)}

ACTIONS = tuple(dict.fromkeys(action for rules in FAMILIES.values() for action in rules.actions))

_Stake = Annotated[int, Meta(ge=1, le=10**10)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """The table limits on each opening bet. They do not cap doubles, splits or insurance."""

    min: _Stake = 100
    max: _Stake = 50_000
    step: _Stake = 100

    def __post_init__(self) -> None:
        if self.min > self.max:
            raise ValueError("min must not be above max")
        if self.min % self.step or self.max % self.step:
            raise ValueError("min and max must be multiples of step")

    def check(self, field: str, amount: int) -> None:
        if not self.min <= amount <= self.max:
            raise BadInput(field, f"must be from {self.min} to {self.max}")
        if amount % self.step:
            raise BadInput(field, f"must be a multiple of {self.step}")


class RuleSet(Struct, frozen=True, forbid_unknown_fields=True):
    game: str
    title: str
    rules: AnyRules
    limits: Limits = Limits()
    currency_limits: dict[str, Limits] = {}
    shared_tables: bool = False

    def __post_init__(self) -> None:
        smallest = self.rules.smallest_step()
        for currency, limits in [(None, self.limits), *self.currency_limits.items()]:
            if limits.step % smallest:
                key = f"currency_limits.{currency}" if currency else "limits"
                raise ValueError(
                    f"{key}.step of {limits.step} would make a payout fractional:"
                    f" it must be a multiple of {smallest}"
                )
        if self.shared_tables and not isinstance(self.rules, Blackjack):
            raise ValueError("shared_tables is only for blackjack")

    def limits_in(self, currency: str) -> Limits:
        return self.currency_limits.get(currency, self.limits)

    def text(self) -> str:
        return msgspec.json.encode(self).decode()

    def deal(self, bets: Sequence[Bet], shoe: Shoe, currency: str = "") -> Game:
        return Game(self.rules, bets, shoe, self.limits_in(currency).step)

    def accept(self, bets: Sequence[Bet], currency: str = "") -> list[Bet]:
        """Checks opening bets, and puts them in the order of the deal."""
        spots = self.rules.spots()
        if not bets:
            raise BadInput("bets", "must have at least one bet")
        by_spot: dict[str, Bet] = {}
        for index, bet in enumerate(bets):
            if bet.spot not in spots:
                raise BadInput(
                    f"bets[{index}].spot",
                    f"{self.game} has no spot {quoted(bet.spot)}: choose from {', '.join(spots)}",
                )
            if bet.spot in by_spot:
                raise BadInput(f"bets[{index}].spot", f"spot {bet.spot} is named twice")
            self.limits_in(currency).check(f"bets[{index}].amount", bet.amount)
            by_spot[bet.spot] = bet
        return [by_spot[spot] for spot in spots if spot in by_spot]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@lru_cache(maxsize=256)
def read_rule_set(text: str) -> RuleSet:
    return msgspec.json.decode(text, type=RuleSet)


def check_action(action: str, field: str = "action") -> None:
    if action not in ACTIONS:
        raise BadInput(field, f"{quoted(action)} is no action: choose from {', '.join(ACTIONS)}")


def unknown_game(game: str, known: Sequence[str]) -> BadInput:
    return BadInput("game", f"{quoted(game)} is no game here: choose from {', '.join(known)}")
