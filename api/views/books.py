"""Gaming days, and the shape of a report."""

from datetime import date
from typing import Annotated, Any, Literal, NotRequired

import msgspec
from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from domain.house.days import DayTotals
from domain.times import rfc3339
from projections.figures.closed_days import DayChecks
from projections.reports.catalogue import PlayerUse


class TotalsView(TypedDict):
    """The day's movements of real money, then what was held at its end."""

    currency: str
    rounds: int
    staked: Money
    paid: Money
    corrections: Annotated[int, Field(description="The change in revenue from voided rounds.")]
    deposits: Money
    withdrawals: Money
    balances: Money
    in_play: Money
    pending_withdrawals: Money
    debts: Money


class NetPlayView(TypedDict):
    """The day's play less what was voided on it, as the revenue report gives it."""

    currency: str
    rounds: int
    staked: Money
    paid: Money


class DayCheckView(TypedDict):
    net: list[NetPlayView]
    variances: Annotated[int, Field(description="How many of the day's sums do not reconcile.")]


class DayView(TypedDict):
    day: str
    zone: str
    starts_at: Time
    ends_at: Time
    cut_position: Annotated[int, Field(description="Nothing later in the log is booked on it.")]
    closed_at: Time | None
    totals: list[TotalsView]
    check: NotRequired[DayCheckView]


class ReportName(TypedDict):
    name: str
    title: str
    columns: list[str]
    player: Annotated[PlayerUse, Field(description="Whether it takes a `player`.")]
    options: Annotated[list[str], Field(description="The further parameters that it takes.")]


class SectionView(TypedDict):
    name: str
    title: str
    notes: list[str]
    columns: list[dict[str, str]]
    rows: list[dict[str, Any]]


ReportView = TypedDict(
    "ReportView",
    {
        "name": str,
        "title": str,
        "operator": str,
        "from": str,
        "to": str,
        "zone": str,
        "made_at": Time,
        "software_version": str,
        "log_position": int,
        "provisional": bool,
        "notes": list[str],
        "columns": list[dict[str, str]],
        "rows": list[dict[str, Any]],
        "message": NotRequired[Literal["No Activity"]],
        "totals": NotRequired[list[dict[str, Any]]],
        "sections": NotRequired[list[SectionView]],
    },
)


def day_check_view(view: DayView, checks: DayChecks) -> DayCheckView:
    day = date.fromisoformat(view["day"])

    def net_in(currency: str) -> NetPlayView:
        sums = {name: each[day, currency] for name, each in checks.net.items()}
        return view_of(NetPlayView, sums, currency=currency)

    net = [net_in(totals["currency"]) for totals in view["totals"]]
    return {"net": net, "variances": checks.variances[day]}


def day_view(row: dict[str, Any]) -> DayView:
    totals = msgspec.json.decode(row["totals"], type=list[DayTotals])
    return {
        "day": row["day"].isoformat(),
        "zone": row["zone"],
        "starts_at": rfc3339(row["starts_at_ms"]),
        "ends_at": rfc3339(row["ends_at_ms"]),
        "cut_position": row["position"],
        "closed_at": rfc3339_or_none(row["closed_at_ms"]),
        "totals": [view_of(TotalsView, msgspec.structs.asdict(each)) for each in totals],
    }
