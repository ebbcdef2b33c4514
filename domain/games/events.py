"""What happens on the felt, in any game.

These events name seats, never players, so that a round can be shown whole to a stranger.
"""

from typing import Literal

from domain.events import Event
from domain.games.cards import Card

Chooser = Literal["player", "house"]


class BetPlaced(Event, frozen=True):
    """Money put on a wager. `kind` is `bet` for an opening bet, else the action that cost it."""

    topic = "round.bet_placed"
    seat: int
    wager: str
    kind: str
    amount: int


class CardDrawn(Event, frozen=True):
    """`place` counts from 0 in the order drawn. A face-down card has no value here."""

    topic = "round.card_drawn"
    place: int
    hand: str
    card: Card | None


class CardTurned(Event, frozen=True):
    topic = "round.card_turned"
    place: int
    card: Card


class CardDiscarded(Event, frozen=True):
    topic = "round.card_discarded"
    hand: str
    card: Card


class HandSplit(Event, frozen=True):
    """The hand's second card starts a new hand, which plays next."""

    topic = "round.hand_split"
    hand: str
    new_hand: str


class TurnOpened(Event, frozen=True):
    """The round waits for a seat, and meanwhile holds `reserved` of that seat's balance.

    `offers` maps each legal action to the least money that it needs beyond what is held.
    """

    topic = "round.turn_opened"
    seat: int
    hand: str
    offers: dict[str, int]
    reserved: int = 0
    most_insurance: int | None = None


class ChoiceMade(Event, frozen=True):
    topic = "round.choice_made"
    seat: int
    hand: str
    action: str
    cards: tuple[Card, ...]
    amount: int | None
    by: Chooser


class WagerSettled(Event, frozen=True):
    """`paid` is all that comes back, the stake included."""

    topic = "round.wager_settled"
    seat: int
    wager: str
    result: str
    staked: int
    paid: int
