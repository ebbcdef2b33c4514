"""The felt as an onlooker sees it, built from events alone. It cannot know a face-down card."""

from collections.abc import Iterable
from dataclasses import dataclass

from domain.events import Event
from domain.games.cards import Card
from domain.games.events import (
    BetPlaced,
    CardDiscarded,
    CardDrawn,
    CardTurned,
    ChoiceMade,
    HandSplit,
    TurnOpened,
    WagerSettled,
)
from domain.rounds.round import RoundVoided


@dataclass(slots=True)
class Wager:
    seat: int
    staked: int = 0
    paid: int = 0
    result: str | None = None


class Layout:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.cards: list[Card | None] = []
        # Each hand's places in `cards`. Hands stand in the order of play.
        self.places: dict[str, list[int]] = {}
        self.wagers: dict[str, Wager] = {}
        self.turn: TurnOpened | None = None
        self.choices: list[ChoiceMade] = []
        self.house_chose_for: set[int] = set()
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        if type(event) is CardDrawn:
            self.places.setdefault(event.hand, []).append(len(self.cards))
            self.cards.append(event.card)
        elif type(event) is BetPlaced:
            self.wagers.setdefault(event.wager, Wager(event.seat)).staked += event.amount
        elif type(event) is WagerSettled:
            wager = self.wagers[event.wager]
            wager.paid, wager.result = event.paid, event.result
        elif type(event) is TurnOpened:
            self.turn = event
        elif type(event) is ChoiceMade:
            self.turn = None
            self.choices.append(event)
            if event.by == "house":
                self.house_chose_for.add(event.seat)
        elif type(event) is RoundVoided:
            self.turn = None
            for wager in self.wagers.values():
                wager.paid, wager.result = wager.staked, "void"
        elif type(event) is CardTurned:
            self.cards[event.place] = event.card
        elif type(event) is CardDiscarded:
            del self.places[event.hand][self.hand(event.hand).index(event.card)]
        elif type(event) is HandSplit:
            hands = list(self.places.items())
            new_hand = (event.new_hand, [self.places[event.hand].pop()])
            hands.insert(list(self.places).index(event.hand) + 1, new_hand)
            self.places = dict(hands)

    def hand(self, name: str) -> list[Card | None]:
        return [self.cards[place] for place in self.places[name]]

    def face_up(self) -> dict[str, list[Card]]:
        return {name: [card for card in self.hand(name) if card] for name in self.places}
