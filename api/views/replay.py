"""A replay, told step by step."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from api.views.felt import Cards, HandView, WagerView, felt_view, hand_views
from api.views.rounds import event_data
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.narration import narrate
from domain.rounds.replay import Replay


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
