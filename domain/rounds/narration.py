"""A round's events in words, one at a time."""

from domain.events import Event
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
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.round import (
    RoundEnded,
    RoundOpened,
    RoundReversed,
    RoundVoided,
    SeatTaken,
    VoidExplained,
)


def narrate(event: Event, layout: Layout, currency: Currency, absence: str | None = None) -> str:
    """`absence` is why the house made a choice, where that is known."""
    money = currency.format
    match event:
        case RoundOpened():
            return f"A round of {event.game} opens"
        case SeatTaken():
            echo = "echoing" if event.echoed else "without echoing"
            return f"Seat {event.seat} is taken, {echo} the commitment"
        case BetPlaced():
            return f"{event.kind.capitalize()} of {money(event.amount)} on {_named(event.wager)}"
        case CardDrawn():
            return f"{event.card or 'A face-down card'} to {_named(event.hand)}"
        case CardTurned():
            hand = next(name for name, places in layout.places.items() if event.place in places)
            return f"{event.card} is turned over for {_named(hand)}"
        case CardDiscarded():
            return f"{event.card} is discarded from {_named(event.hand)}"
        case HandSplit():
            return f"The second card of {_named(event.hand)} starts {_named(event.new_hand)}"
        case TurnOpened():
            return f"The rules offer {_named(event.hand)}: {', '.join(event.offers)}"
        case ChoiceMade():
            who = "The house, for the absent player," if event.by == "house" else "The player"
            if absence:
                who = f"{absence}: for {_named(event.hand)}, the house"
            details = [*event.cards, *([] if event.amount is None else [money(event.amount)])]
            return " ".join([who, "chooses", event.action, *details])
        case WagerSettled():
            return (
                f"{_named(event.wager).capitalize()}: {event.result},"
                f" staked {money(event.staked)}, paid {money(event.paid)}"
            )
        case VoidExplained():
            return "The house steps in, and records why"
        case RoundVoided():
            return "The round is voided: its stakes return and its seed is revealed"
        case RoundReversed():
            return "The round is voided afterwards, and its money is reversed"
        case RoundEnded():
            return "The round ends and its seed is revealed"
    return event.topic


def _named(name: str) -> str:
    box, _, side_bet = name.partition("-")
    if not box[0].isdigit():
        return name
    return f"the {side_bet} of box {box}" if side_bet else f"hand {name}"
