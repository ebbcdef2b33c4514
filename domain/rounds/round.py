"""A round's stream: how it opened, who sat at it, what happened on the felt, and how it ended."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from domain.events import BrokenStream, Event, Recorded
from domain.games.engine import OPENING_BET, Bet, Choice
from domain.games.events import BetPlaced, ChoiceMade
from domain.games.shuffle import SealedSeed
from domain.text import Grounds

RoundStatus = Literal["open", "settled", "voided"]


class RoundOpened(Event, frozen=True):
    """`rules` is the digest of a published rule set. `table` is a shared one's id."""

    topic = "round.opened"
    game: str
    family: str
    rules: str
    currency: str
    table: str | None
    seed: SealedSeed
    client_seed: str
    shuffle_version: int
    software_version: str


class SeatTaken(Event, frozen=True):
    """The only event of a round that names a player.

    `echoed` says that the bet repeated the commitment, and so was made knowing it.
    """

    topic = "round.seat_taken"
    seat: int
    player: str
    echoed: bool


class RoundEnded(Event, frozen=True):
    topic = "round.ended"
    server_seed: str
    staked: int
    paid: int


class VoidExplained(Event, frozen=True):
    """Why a round was voided. It is a separate event so that it can be withheld from players."""

    topic = "round.void_explained"
    grounds: Grounds


class RoundVoided(Event, frozen=True):
    """Ends an open round by voiding it, and reveals its seed."""

    topic = "round.voided"
    server_seed: str


class RoundReversed(Event, frozen=True):
    """A void after the round had ended: a correction, not a second ending."""

    topic = "round.reversed"


class Round(Struct, frozen=True):
    """A round is short, so its state is simply its history."""

    id: str
    opening: RoundOpened
    history: tuple[Recorded, ...]

    @property
    def step(self) -> int:
        return len(self.history)

    @property
    def ending(self) -> RoundEnded | RoundVoided | None:
        last = self.history[-1].event
        if type(last) is RoundReversed:
            last = next((event for event in self.events() if isinstance(event, RoundEnded)), last)
        return last if type(last) is RoundEnded or type(last) is RoundVoided else None

    @property
    def void(self) -> RoundVoided | RoundReversed | None:
        last = self.history[-1].event
        return last if type(last) is RoundVoided or type(last) is RoundReversed else None

    @property
    def status(self) -> RoundStatus:
        return "voided" if self.void else "settled" if self.ending else "open"

    @property
    def played_at_ms(self) -> int:
        return self.history[-1].at_ms

    def explanation(self) -> VoidExplained | None:
        return next((event for event in self.events() if isinstance(event, VoidExplained)), None)

    def events(self) -> list[Event]:
        return [recorded.event for recorded in self.history]

    def seats(self) -> list[SeatTaken]:
        return [each.event for each in self.history if type(each.event) is SeatTaken]

    def seat_of(self, player: str | None) -> int | None:
        for recorded in self.history:
            if type(taken := recorded.event) is SeatTaken and taken.player == player:
                return taken.seat
        return None

    def bets(self) -> list[Bet]:
        return [
            Bet(event.wager, event.amount, event.seat)
            for event in self.events()
            if type(event) is BetPlaced and event.kind == OPENING_BET
        ]

    def choices(self) -> Iterator[Choice]:
        for event in self.events():
            if type(event) is ChoiceMade:
                yield Choice(event.action, event.cards, event.amount, event.by)


def evolve(round_: Round | None, recorded: Recorded) -> Round:
    if round_ is not None:
        return Round(round_.id, round_.opening, (*round_.history, recorded))
    if not isinstance(recorded.event, RoundOpened):
        raise BrokenStream(f"round {recorded.stream} begins with {recorded.event.topic}")
    return Round(recorded.stream, recorded.event, (recorded,))
