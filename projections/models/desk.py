"""Cases, approvals and incidents, for listing. Their details are read from their own streams."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.desk.approval import ApprovalGranted, ApprovalRejected, ApprovalRequested
from domain.desk.case import CaseAssigned, CaseClosed, CaseOpened, FindingAdded
from domain.desk.incident import IncidentCompleted, IncidentDeclared
from domain.desk.orders import player_of
from domain.events import Event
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
        with_findings = (each.stream for _, each in entries if type(each.event) is FindingAdded)
        accounts = Rows(connection, case_accounts, with_findings)
        for position, recorded in entries:
            if new := _new(event := recorded.event):
                items.add(position=position, id=recorded.stream, sort=sort, assignee=None, **new)
            elif isinstance(event, CaseAssigned):
                items[recorded.stream]["assignee"] = event.assignee
            elif isinstance(event, FindingAdded):
                _list_accounts(accounts, items[recorded.stream], event)
            elif status := _STATUS_AFTER.get(type(event)):
                items[recorded.stream]["status"] = status
        items.save("status", "assignee")
        accounts.save()


def _list_accounts(accounts: Rows, case: Row, finding: FindingAdded) -> None:
    listed = {case["player"], *(row["player"] for row in accounts.all(case["id"]))}
    for player in sorted({each.player for each in finding.evidence} - listed):
        accounts.add(id=case["id"], player=player)


def _new(event: Event) -> Row | None:
    match event:
        case CaseOpened(player, kind):
            return {"player": player, "kind": kind, "status": "open"}
        case ApprovalRequested(order):
            return {"player": player_of(order), "kind": order.kind, "status": "pending"}
        case IncidentDeclared(terms):
            return {"player": None, "kind": terms.game, "status": "running"}
    return None
