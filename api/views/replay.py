"""A replay, told step by step."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from api.views.felt import Cards, HandView, WagerView, felt_view, hand_views
from api.views.rounds import event_data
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
from domain.rounds.replay import Replay
from domain.rounds.round import (
    RoundEnded,
    RoundOpened,
    RoundReversed,
    RoundVoided,
    SeatTaken,
    VoidExplained,
)


class StepView(TypedDict):
    """What the engine dealt this time, with the hands as they then lay."""

    step: int
    at: Time | None
    type: str
    data: dict[str, Any]
    text: str
    matches: Annotated[bool, Field(description="The stored event is exactly the same.")]
    hands: list[HandView]


class ReplayView(TypedDict):
    label: Literal["Replay"]
    round: str
    game: str
    currency: str
    verified: Annotated[bool, Field(description="Seed, rules and every event agree.")]
    faults: list[str]
    commitment: str
    client_seed: str
    server_seed: str | None
    steps: list[StepView]
    cards: Cards
    hands: list[HandView]
    wagers: list[WagerView]
    staked: Money
    paid: Money


def replay_view(replay: Replay, currency: Currency, viewer: str | None = None) -> ReplayView:
    opening, ending = replay.round.opening, replay.round.ending
    layout = Layout()
    steps: list[StepView] = []
    for step in replay.steps:
        if (event := step.dealt) is None:
            break
        layout.apply(event)
        steps.append(
            {
                "step": step.version,
                "at": rfc3339_or_none(step.at_ms),
                "type": event.topic,
                "data": event_data(event, viewer),
                "text": narrate(event, layout, currency),
                "matches": step.matches,
                "hands": hand_views(layout, opening.family),
            }
        )
    return view_of(
        ReplayView,
        felt_view(layout, opening.family),
        label="Replay",
        round=replay.round.id,
        game=opening.game,
        currency=currency.code,
        verified=replay.verified,
        faults=replay.faults,
        commitment=opening.seed.commitment,
        client_seed=opening.client_seed,
        server_seed=ending.server_seed if ending else None,
        steps=steps,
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
