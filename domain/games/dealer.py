"""The dealer: everything that a game may do with cards and chips, each recorded as an event."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NoReturn

from domain.events import Event
from domain.games.cards import Card
from domain.games.events import (
    BetPlaced,
    CardDiscarded,
    CardDrawn,
    CardTurned,
    HandSplit,
    WagerSettled,
)
from domain.games.shuffle import Shoe
from domain.refusals import BadInput

DEALER = "dealer"


class Dealer:
    def __init__(self, shoe: Shoe) -> None:
        self.events: list[Event] = []
        # Face-up cards only, so that a strategy can be shown the table as it is.
        self.hands: defaultdict[str, list[Card]] = defaultdict(list)
        self._shoe = enumerate(shoe)
        self._face_down: list[tuple[int, str, Card]] = []
        self._stakes: dict[str, tuple[int, int]] = {}

    def deal(self, hand: str) -> Card:
        place, card = next(self._shoe, None) or self._run_out()
        self.hands[hand].append(card)
        self.events.append(CardDrawn(place, hand, card))
        return card

    def deal_face_down(self, hand: str) -> Card:
        place, card = next(self._shoe, None) or self._run_out()
        self._face_down.append((place, hand, card))
        self.events.append(CardDrawn(place, hand, None))
        return card

    def turn_over(self) -> None:
        for place, hand, card in self._face_down:
            self.hands[hand].append(card)
            self.events.append(CardTurned(place, card))
        self._face_down.clear()

    def discard(self, hand: str, cards: Iterable[Card]) -> None:
        for card in cards:
            self.hands[hand].remove(card)
            self.events.append(CardDiscarded(hand, card))

    def split(self, hand: str, new_hand: str) -> None:
        self.hands[new_hand].append(self.hands[hand].pop())
        self.events.append(HandSplit(hand, new_hand))

    def take(self, seat: int, wager: str, kind: str, amount: int) -> None:
        _, already = self._stakes.get(wager, (seat, 0))
        self._stakes[wager] = (seat, already + amount)
        self.events.append(BetPlaced(seat, wager, kind, amount))

    def stake_on(self, wager: str) -> int:
        """What lies on the wager now: nothing once it is settled."""
        return self._stakes[wager][1] if wager in self._stakes else 0

    def settle(self, wager: str, result: str, paid: int) -> None:
        seat, staked = self._stakes.pop(wager)
        self.events.append(WagerSettled(seat, wager, result, staked, paid))

    def close(self) -> None:
        if self._stakes:
            raise RuntimeError(f"the game ended with unsettled wagers: {list(self._stakes)}")
        if self._face_down:
            self.turn_over()

    def _run_out(self) -> NoReturn:
        drawn = sum(isinstance(event, CardDrawn) for event in self.events)
        raise BadInput("cards", f"the round needs more than the {drawn} cards given")
