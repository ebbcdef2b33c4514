"""The account of a round that every screen shows."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money
from domain.rounds.outcome import RoundOutcome


class OutcomeView(TypedDict):
    """What happened to the shown player and why, in words for people. The wording may change."""

    headline: str
    lines: list[str]
    winners: Annotated[list[str], Field(description="The names of the hands that won.")]
    net: Annotated[Money, Field(description="Paid minus staked; zero after a void.")]


def outcome_view(outcome: RoundOutcome | None) -> OutcomeView | None:
    if outcome is None:
        return None
    headline, lines, winners, net = outcome
    return {"headline": headline, "lines": lines, "winners": winners, "net": net}
