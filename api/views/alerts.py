"""Alerts, and whether the books reconcile."""

from collections import Counter
from typing import Annotated, get_args

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Listing, Money, Time, rfc3339_or_none, view_of
from projections.figures.alerts import Alert, Kind, Severity
from projections.figures.book_alerts import MOST_OF_A_KIND
from projections.figures.quick_reconciliation import QuickReconciliation


class AlertView(TypedDict):
    kind: Kind
    severity: Severity
    detail: Annotated[str, Field(description="For people.")]
    since: Time | None
    subject: Annotated[str | None, Field(description="A peer, a server or a restore.")]
    game: str | None
    player: str | None
    external_id: str | None
    round: str | None
    payment: str | None
    currency: str | None
    amount: Money | None


class AlertsView(Listing[AlertView]):
    more: Annotated[list[Kind], Field(description="Kinds of which not all are listed.")]


class VarianceView(TypedDict):
    subject: str
    day: str | None
    currency: str | None
    expected: int
    found: int


class BalancingView(TypedDict):
    reconciled: bool
    compared: int
    differing: int
    variances: list[VarianceView]


def gravest_first(alerts: list[Alert]) -> tuple[list[AlertView], list[Kind]]:
    """Returns the alerts to list, most severe first, and the kinds whose list was cut short."""
    listed, counts = [], Counter[Kind]()
    severities, kinds = get_args(Severity), get_args(Kind)
    for alert in sorted(alerts, key=lambda a: (severities.index(a.severity), kinds.index(a.kind))):
        counts[alert.kind] += 1
        if counts[alert.kind] <= MOST_OF_A_KIND:
            listed.append(_alert_view(alert))
    return listed, [kind for kind, count in counts.items() if count > MOST_OF_A_KIND]


def _alert_view(alert: Alert) -> AlertView:
    return view_of(AlertView, vars(alert), since=rfc3339_or_none(alert.since_ms), external_id=None)


def balancing_view(balancing: QuickReconciliation) -> BalancingView:
    return {
        "reconciled": not balancing.variances,
        "compared": balancing.compared,
        "differing": len(balancing.variances),
        "variances": [
            view_of(VarianceView, each._asdict(), day=each.day and each.day.isoformat())
            for each in balancing.variances[:MOST_OF_A_KIND]
        ],
    }
