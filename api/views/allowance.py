"""What a player may still stake in a round, and what sets that bound."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money
from domain.accounts.account import Account
from domain.accounts.limit_checks import binding_limit, most_optional_stake
from domain.games.events import TurnOpened
from domain.protection.safeguards import Kind, Period


class BindingLimitView(TypedDict):
    kind: Kind
    period: Period
    amount: Money


class AllowanceView(TypedDict):
    amount: Annotated[int, Field(description="The most that an action may add to what is held.")]
    set_by: Literal["balance", "limit", "exclusion", "status"]
    limit: Annotated[BindingLimitView | None, Field(description="Null unless a limit sets it.")]
    withheld: Annotated[
        dict[str, int], Field(description="Actions that the rules allow but that cost more.")
    ]


def allowance_view(turn: TurnOpened, account: Account, now_ms: int) -> AllowanceView:
    amount = most_optional_stake(account, now_ms)
    view: AllowanceView = {
        "amount": amount,
        "set_by": "balance",
        "limit": None,
        "withheld": {action: cost for action, cost in turn.offers.items() if cost > amount},
    }
    if account.standing.status != "active":
        view["set_by"] = "status"
    elif account.restraints.exclusion_at(now_ms):
        view["set_by"] = "exclusion"
    elif limit := binding_limit(account, now_ms):
        view["set_by"] = "limit"
        view["limit"] = {"kind": limit.kind, "period": limit.period, "amount": limit.amount}
    return view
