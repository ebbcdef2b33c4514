"""What a game says about an ended round. `domain.rounds.outcome` adds the money."""

from collections.abc import Mapping, Sequence
from math import gcd
from typing import NamedTuple

from domain.games.cards import RANKS, Card
from domain.games.events import ChoiceMade, WagerSettled

_RANK_NAMES = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RANK_NAMES_BY_LETTER = dict(zip(RANKS, (*_RANK_NAMES, "jack", "queen", "king"), strict=True))


class Ending(NamedTuple):
    """One seat's wagers and choices, and every hand's face-up cards."""

    wagers: Sequence[WagerSettled]
    choices: Sequence[ChoiceMade]
    hands: Mapping[str, Sequence[Card]]


class Reason(NamedTuple):
    """A wager's name for people, and why it ended as it did, where its result does not say."""

    wager: str
    why: str = ""


class Explanation(NamedTuple):
    """`reasons` follow the order of the wagers. `summary` is what decided them all."""

    reasons: Sequence[Reason]
    summary: str = ""
    winners: Sequence[str] = ()


def title_of(wager: str) -> str:
    return wager.replace("-", " ").capitalize()


def rank_name(card: Card, *, plural: bool = False) -> str:
    name = _RANK_NAMES_BY_LETTER[card[0]]
    return name + ("es" if name == "six" else "s") if plural else name


def odds_paid(wager: WagerSettled) -> str:
    won = wager.paid - wager.staked
    common = gcd(won, wager.staked)
    return f"{won // common}:{wager.staked // common}"
