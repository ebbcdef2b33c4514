"""The one rules engine, behind live play, replay and stacked deals.

A game is a script: a generator that tells the dealer what to do and yields whenever a seat must
choose. The same rules, bets, shoe and choices always give the same events.
"""

from collections.abc import Generator, Mapping, Sequence
from math import gcd, lcm
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta, Struct

from domain.games.cards import Card
from domain.games.dealer import Dealer
from domain.games.events import ChoiceMade, Chooser, TurnOpened
from domain.games.shuffle import Shoe
from domain.games.wording import Ending, Explanation, Reason, odds_paid, title_of
from domain.refusals import BadInput, NotNow

OPENING_BET = "bet"

Hands = Mapping[str, Sequence[Card]]
Script = Generator[TurnOpened, ChoiceMade, None]
# A payout as (won, staked): (3, 2) wins 3 for every 2 staked.
Odds = tuple[Annotated[int, Meta(ge=1, le=1000)], Annotated[int, Meta(ge=1, le=1000)]]


def step_for(*payouts: Odds) -> int:
    """The smallest stake on which all of these come out whole."""
    return lcm(*(per // gcd(wins, per) for wins, per in payouts))


class Bet(Struct, frozen=True, omit_defaults=True):
    spot: str
    amount: int
    seat: int = 1


class Choice(Struct, frozen=True, omit_defaults=True):
    action: str
    cards: tuple[Card, ...] = ()
    amount: int | None = None
    by: Chooser = "player"


class Reading(NamedTuple):
    """What a hand's face-up cards amount to."""

    total: int | None
    text: str


class Rules(Struct, frozen=True, forbid_unknown_fields=True, tag_field="family"):
    """A family of games. Its fields are the data that tells one variant from another."""

    family: ClassVar[str]
    actions: ClassVar[tuple[str, ...]]

    decks: int

    def spots(self) -> tuple[str, ...]:
        """Where opening bets may go, in the order that they are dealt to."""
        raise NotImplementedError

    def smallest_step(self) -> int:
        """Stakes must be multiples of this for every payout to be whole."""
        raise NotImplementedError

    def held_for(self, bet: Bet) -> int:
        """What the balance must cover beyond the bet before the round may start."""
        return 0

    def script(self, dealer: Dealer, bets: Sequence[Bet]) -> Script:
        raise NotImplementedError

    def house_action(self, turn: TurnOpened, hands: Hands) -> str:
        """What the house does for a player who has gone. It takes no optional stake."""
        raise NotImplementedError

    @staticmethod
    def read(cards: Sequence[Card]) -> Reading:
        raise NotImplementedError

    @staticmethod
    def explain(ending: Ending) -> Explanation:
        """Why one seat's wagers ended as they did. By default, it gives the odds of each win."""
        return Explanation(
            [
                Reason(title_of(each.wager), odds_paid(each) if each.paid > each.staked else "")
                for each in ending.wagers
            ]
        )

    def check_details(self, choice: Choice, turn: TurnOpened, hands: Hands) -> None:
        """Refuses cards or an amount on an action that takes none."""
        if choice.cards:
            raise BadInput("cards", f"{choice.action} takes no cards")
        if choice.amount is not None:
            raise BadInput("amount", f"{choice.action} takes no amount")


class Game:
    """One round in progress. `turn` is what it waits for, or None once it is over."""

    def __init__(self, rules: Rules, bets: Sequence[Bet], shoe: Shoe, step: int = 1) -> None:
        """Takes the bets and starts to deal. A player's amounts must be multiples of `step`."""
        self.rules = rules
        self._step = step
        self.dealer = Dealer(shoe)
        self.events = self.dealer.events
        self.turn: TurnOpened | None = None
        for bet in bets:
            self.dealer.take(bet.seat, bet.spot, OPENING_BET, bet.amount)
        self._script = rules.script(self.dealer, bets)
        self._wait(next(self._script, None))

    def choose(self, choice: Choice) -> None:
        turn = check_offered(self.turn, choice.action)
        self.rules.check_details(choice, turn, self.dealer.hands)
        if choice.amount and choice.amount % self._step:
            raise BadInput("amount", f"must be a multiple of {self._step}")
        made = ChoiceMade(
            turn.seat, turn.hand, choice.action, choice.cards, choice.amount, choice.by
        )
        self.events.append(made)
        try:
            self._wait(self._script.send(made))
        except StopIteration:
            self._wait(None)

    def house_choice(self, turn: TurnOpened) -> Choice:
        return Choice(self.rules.house_action(turn, self.dealer.hands), by="house")

    def _wait(self, turn: TurnOpened | None) -> None:
        self.turn = turn
        if turn is None:
            self.dealer.close()
        else:
            self.events.append(turn)


def check_offered(turn: TurnOpened | None, action: str) -> TurnOpened:
    if turn is None:
        raise NotNow("illegal-action", f"cannot {action}: the round has ended")
    if action not in turn.offers:
        raise NotNow(
            "illegal-action", f"cannot {action} now: the rules offer {', '.join(turn.offers)}"
        )
    return turn
