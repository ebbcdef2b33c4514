"""A round's stored events told step by step, open or ended, with what each did to a balance."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, view_of
from api.views.felt import FeltView, felt_view
from api.views.outcome import OutcomeView, outcome_view
from api.views.rounds import event_data
from domain.accounts.account import Account
from domain.house.house import RulesPublished
from domain.rounds.layout import Layout
from domain.rounds.narration import narrate
from domain.rounds.outcome import ORDINARY, Circumstances, absence_causes, outcome_of
from domain.rounds.round import Round
from domain.times import rfc3339
from projections.reading.round_money import Movement


class StoryStep(FeltView):
    """The table after the event. `staked` and `paid` are the shown seat's, so far."""

    step: int
    at: Time
    type: str
    data: dict[str, Any]
    text: str


class MovementView(TypedDict):
    """An event of the player's account, committed together with the round's events up to `step`."""

    step: int
    at: Time
    type: str
    amount: Annotated[int, Field(description="The change to the balance.")]
    balance: Money


class SeatView(TypedDict):
    seat: int
    player: Annotated[str | None, Field(description="Null to another player.")]
    external_id: str | None
    echoed: bool
    test: Annotated[bool | None, Field(description="A test account's. Null to another player.")]
    wallet: Annotated[str | None, Field(description="Null if Pitledger holds the money.")]
    outcome: Annotated[OutcomeView | None, Field(description="Null to another player.")]


class StoryView(TypedDict):
    round: str
    game: str
    title: str
    family: str
    decks: int
    rules_version: int
    currency: str
    exponent: int
    player: Annotated[str, Field(description="Whose seat and money are shown.")]
    seats: list[SeatView]
    steps: list[StoryStep]
    movements: list[MovementView]
    outcome: Annotated[OutcomeView | None, Field(description="Null while the round is open.")]


def story_view(
    round_: Round,
    published: RulesPublished,
    accounts: Mapping[str, Account],
    shown: str,
    movements: Sequence[Movement],
    viewer: str | None,
    circumstances: Circumstances = ORDINARY,
) -> StoryView:
    """`accounts` holds only the players whose identity the viewer may see."""
    currency, rule_set, layout = accounts[shown].currency, published.rule_set, Layout()
    seat, steps = round_.seat_of(shown), []
    causes = absence_causes(round_, circumstances)
    for recorded in round_.history:
        layout.apply(event := recorded.event)
        step: StoryStep = {
            "step": recorded.version,
            "at": rfc3339(recorded.at_ms),
            "type": event.topic,
            "data": event_data(event, viewer),
            "text": narrate(event, layout, currency, causes.get(recorded.version)),
            **felt_view(layout, round_.opening.family, seat=seat),
        }
        steps.append(step)
    outcomes = {
        player: outcome_view(
            outcome_of(round_, layout, round_.seat_of(player), currency, circumstances)
        )
        for player in accounts
    }
    return {
        "round": round_.id,
        "game": published.game,
        "title": rule_set.title,
        "family": round_.opening.family,
        "decks": rule_set.rules.decks,
        "rules_version": published.version,
        "currency": currency.code,
        "exponent": currency.exponent,
        "player": shown,
        "seats": [
            {
                "seat": taken.seat,
                "player": known.id if (known := accounts.get(taken.player)) else None,
                "external_id": known.external_id if known else None,
                "echoed": taken.echoed,
                "test": known.test if known else None,
                "wallet": known.wallet.name if known and known.wallet else None,
                "outcome": outcomes.get(taken.player),
            }
            for taken in round_.seats()
        ],
        "steps": steps,
        "movements": [
            view_of(MovementView, each._asdict(), at=rfc3339(each.at_ms), type=each.topic)
            for each in movements
        ],
        "outcome": outcomes[shown],
    }
