"""Commands that wait for a second person."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none
from api.views.house import KeyName, key_name
from api.views.incidents import TermsView, terms_view
from domain.accounts.account import Account
from domain.desk.approval import Approval, ApprovalStatus
from domain.desk.orders import AdminKey, IncidentDeclaration, grounds_of, player_of
from domain.house.house import House
from domain.times import rfc3339
from infra.runner.work import Work

# An order has at most one of these fields.
_SUBJECTS = ("round", "transfer", "corrects", "key_id", "incident")


class ApprovalView(TypedDict):
    id: str
    kind: Annotated[
        str,
        Field(
            description="`adjustment`, `void`, `write-off`, `settle-transfer`, `end-exclusion`,"
            " `withdraw-exclusion`, `admin-key` or `incident`."
        ),
    ]
    status: ApprovalStatus
    player: str | None
    external_id: str | None
    currency: str | None
    amount: Money | None
    subject: Annotated[
        str | None,
        Field(description="The round, transfer, key or incident, or what an adjustment corrects."),
    ]
    key_name: str | None
    incident: TermsView | None
    reason: str | None
    approval_reference: str | None
    requested_at: Time
    requested_by: KeyName | None
    decided_at: Time | None
    decided_by: KeyName | None
    approval_reason: str | None
    rejection_reason: str | None


class AwaitingView(TypedDict):
    approval: ApprovalView
    key: NotRequired[Annotated[str, Field(description="A new key's secret, inert until approved.")]]


async def approval_view(work: Work, approval: Approval) -> ApprovalView:
    player = player_of(approval.request.order)
    account = await work.get(Account, player) if player else None
    return _view(approval, account, await work.house())


def _view(approval: Approval, account: Account | None, house: House) -> ApprovalView:
    order = approval.request.order
    grounds = grounds_of(order)
    return {
        "id": approval.id,
        "kind": order.kind,
        "status": approval.status,
        "player": account.id if account else None,
        "external_id": account.external_id if account else None,
        "currency": account.currency.code if account else None,
        "amount": getattr(order, "amount", None),
        "subject": next((getattr(order, name) for name in _SUBJECTS if hasattr(order, name)), None),
        "key_name": order.name if isinstance(order, AdminKey) else None,
        "incident": terms_view(order.terms) if isinstance(order, IncidentDeclaration) else None,
        "reason": grounds.reason if grounds else None,
        "approval_reference": grounds.approval_reference if grounds else None,
        "requested_at": rfc3339(approval.requested_at_ms),
        "requested_by": key_name(house, approval.request.by),
        "decided_at": rfc3339_or_none(approval.decided_at_ms),
        "decided_by": key_name(house, approval.decided_by),
        "approval_reason": approval.approval_reason,
        "rejection_reason": approval.rejection_reason,
    }
