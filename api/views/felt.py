"""Cards and wagers as they lie."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money
from domain.games.events import TurnOpened
from domain.games.rule_set import FAMILIES
from domain.rounds.layout import Layout

Cards = Annotated[list[str | None], Field(description="In the order drawn; null while face down.")]


class HandView(TypedDict):
    """`total` and `reads` count face-up cards. The money is that of the wager of the same name."""

    name: str
    cards: Cards
    total: int | None
    reads: str
    staked: Money
    paid: Money
    result: str | None


class WagerView(TypedDict):
    """`result` is null until the wager is settled. `paid` includes a returned stake."""

    name: str
    seat: int
    staked: Money
    paid: Money
    result: str | None


class TurnView(TypedDict):
    seat: int
    hand: str
    costs: Annotated[dict[str, int], Field(description="What each offered action needs, at least.")]
    most_insurance: Annotated[int | None, Field(description="Where the player names its amount.")]


class FeltView(TypedDict):
    cards: Cards
    hands: list[HandView]
    wagers: list[WagerView]
    turn: TurnView | None
    actions: Annotated[list[str], Field(description="What rules, funds and limits allow now.")]
    staked: Money
    paid: Money


def felt_view(
    layout: Layout, family: str, available: int | None = None, seat: int | None = None
) -> FeltView:
    """Actions and money are those of the `seat`, or else of all. What costs more than is
    `available` is not offered."""
    turn, wagers = layout.turn, layout.wagers
    costs = {
        action: cost
        for action, cost in (turn.offers.items() if turn else ())
        if available is None or cost <= available
    }
    if turn and seat not in (None, turn.seat):
        costs = {}
    own = [wager for wager in wagers.values() if seat in (None, wager.seat)]
    return {
        "cards": list(layout.cards),
        "hands": hand_views(layout, family),
        "wagers": [
            {
                "name": name,
                "seat": wager.seat,
                "staked": wager.staked,
                "paid": wager.paid,
                "result": wager.result,
            }
            for name, wager in wagers.items()
        ],
        "turn": _turn_view(turn, costs, available) if turn else None,
        "actions": list(costs),
        "staked": sum(wager.staked for wager in own),
        "paid": sum(wager.paid for wager in own),
    }


def _turn_view(turn: TurnOpened, costs: dict[str, int], available: int | None) -> TurnView:
    most_insurance = turn.most_insurance if "insure" in costs else None
    if most_insurance and available is not None and available < most_insurance:
        # Round down to whole antes, which are always a multiple of the game's step.
        most_insurance = available - available % costs["insure"]
    return {
        "seat": turn.seat,
        "hand": turn.hand,
        "costs": costs,
        "most_insurance": most_insurance,
    }


def hand_views(layout: Layout, family: str) -> list[HandView]:
    read = FAMILIES[family].read
    views: list[HandView] = []
    for name in layout.places:
        cards, wager = layout.hand(name), layout.wagers.get(name)
        total, reads = read([card for card in cards if card])
        views.append(
            {
                "name": name,
                "cards": cards,
                "total": total,
                "reads": reads,
                "staked": wager.staked if wager else 0,
                "paid": wager.paid if wager else 0,
                "result": wager.result if wager else None,
            }
        )
    return views
