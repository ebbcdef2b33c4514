"""Blackjack by the book: the par sheet's own play, or basic strategy where there is no sheet."""

from domain.games.blackjack import POINTS, Blackjack
from domain.games.cards import DECK
from domain.games.dealer import DEALER
from domain.games.engine import Choice, Hands
from domain.games.events import TurnOpened
from domain.odds.blackjack.estimate import estimated_playbook
from domain.odds.blackjack.hands import hand_of, value_of
from domain.odds.blackjack.playbook import preferences
from domain.odds.par_sheet import ParSheet
from domain.strategies.strategy import Strategy

_CHOICES = {action: Choice(action) for action in Blackjack.actions}

# Five bits count each value, so a sum of these is the same for the same values in any order.
_TALLY = {card: 1 << 5 * (POINTS[card] - 1) for card in DECK}


def strategy(rules: Blackjack, sheet: ParSheet | None = None) -> Strategy:
    """`sheet` must be the one for these rules. Insurance is always declined."""
    playbook = estimated_playbook(rules) if sheet is None else sheet.playbook
    looked_up: dict[tuple[int, int], list[str]] = {}

    def choose(turn: TurnOpened, hands: Hands) -> Choice:
        offers = turn.offers
        if "decline" in offers:
            return _CHOICES["decline"]

        shown, held = hands[DEALER], hands[turn.hand]
        theirs = ours = 0
        for card in shown:
            theirs += _TALLY[card]
        for card in held:
            ours += _TALLY[card]
        actions = looked_up.get((theirs, ours))
        if actions is None:
            actions = looked_up[theirs, ours] = preferences(
                playbook, hand_of(map(value_of, shown)), hand_of(map(value_of, held))
            )

        for action in actions:
            if action in offers:
                return _CHOICES[action]
        return _CHOICES["stand"]

    return choose
