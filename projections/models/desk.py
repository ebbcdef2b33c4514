"""Cases, approvals and incidents, for listing. Their details are read from their own streams."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.desk.approval import ApprovalGranted, ApprovalRejected, ApprovalRequested
from domain.desk.case import CaseAssigned, CaseClosed, CaseOpened, FindingAdded
from domain.desk.incident import IncidentCompleted, IncidentDeclared
from domain.desk.orders import player_of
from domain.events import Event
from infra.system.ids import derived_id
from projections.storage.rows import Row, Rows
from projections.storage.schema import case_accounts, desk_items
from projections.storage.transactions import Transaction, entries_of

_STATUS_AFTER: dict[type[Event], str] = {
    CaseClosed: "closed",
    ApprovalGranted: "approved",
    ApprovalRejected: "rejected",
    IncidentCompleted: "completed",
}


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    for sort in ("case", "approval", "incident"):
        entries = entries_of(transactions, sort)
        items = Rows(connection, desk_items, (recorded.stream for _, recorded in entries))
        for position, recorded in entries:
            if new := _new(event := recorded.event):
                items.add(position=position, id=recorded.stream, sort=sort, assignee=None, **new)
            elif isinstance(event, CaseAssigned):
                items[recorded.stream]["assignee"] = event.assignee
            elif status := _STATUS_AFTER.get(type(event)):
                items[recorded.stream]["status"] = status
        items.save("status", "assignee")
    _list_accounts(connection, transactions)


def _list_accounts(connection: Connection, transactions: Sequence[Transaction]) -> None:
    named = {
        derived_id(recorded.stream, each.player): {
            "case_id": recorded.stream,
            "player": each.player,
        }
        for _, recorded in entries_of(transactions, "case")
        if isinstance(recorded.event, FindingAdded)
        for each in recorded.event.evidence
    }
    accounts = Rows(connection, case_accounts, named)
    for row_id, row in named.items():
        accounts.tally(row_id, **row)
    accounts.save()


def _new(event: Event) -> Row | None:
    match event:
        case CaseOpened(player, kind):
            return {"player": player, "kind": kind, "status": "open"}
        case ApprovalRequested(order):
            return {"player": player_of(order), "kind": order.kind, "status": "pending"}
        case IncidentDeclared(terms):
            return {"player": None, "kind": terms.game, "status": "running"}
    return None
