from functools import partial
from typing import Annotated

from fastapi import Query, Response

from api.http.ask import Ask, answer
from api.http.inputs import Body, Id, Paging, Reason
from api.http.routes.incidents import carry_out_for_a_while
from api.http.routing import ADMIN, OVERSEERS, Routes
from api.views.approvals import ApprovalView, approval_view
from api.views.common import Listing
from domain.desk.approval import Approval, ApprovalStatus
from domain.desk.orders import IncidentDeclaration
from infra.commands import approvals
from infra.runner.work import Outcome, Work
from projections.reading.queries import equal
from projections.storage.schema import desk_items

route = Routes("Approvals")
decision = partial(route, "POST", who=ADMIN, returns=ApprovalView, idempotency_key="optional")


class ApprovalSearch(Paging):
    status: ApprovalStatus | None = None
    player: Id | None = None


class DecisionBody(Body):
    reason: Reason | None = None


@route("GET", "/v1/approvals", who=OVERSEERS, returns=Listing[ApprovalView])
async def search_approvals(ask: Ask, query: Annotated[ApprovalSearch, Query()]) -> Response:
    """The commands that needed a second person, newest first."""
    wanted = equal(desk_items, sort="approval", status=query.status, player=query.player)
    page = await query.search(ask, desk_items, wanted, lambda row: row["id"])

    async def look(work: Work) -> list[ApprovalView]:
        return [await approval_view(work, await work.get(Approval, each)) for each in page["items"]]

    return answer({"items": await ask.pit.read(ask.call, look), "next": page["next"]})


@route("GET", "/v1/approvals/{approval_id}", who=OVERSEERS, returns=ApprovalView)
async def get_approval(ask: Ask, approval_id: str) -> Response:
    """One request, and what became of it."""

    async def look(work: Work) -> ApprovalView:
        return await approval_view(work, await work.get(Approval, approval_id))

    return answer(await ask.pit.read(ask.call, look))


@decision("/v1/approvals/{approval_id}/approve", refusals=["approval-ended", "key-revoked"])
async def approve_request(ask: Ask, approval_id: str, body: DecisionBody | None = None) -> Response:
    """Checks the command again and carries it out. If it is refused now, it stays pending.

    The person who asked for it gets 403 `own-request`, under any of their keys.
    """
    outcome = await approvals.approve(ask.pit, ask.call, approval_id, body.reason if body else None)
    if isinstance(order := outcome.state_of(Approval).request.order, IncidentDeclaration):
        await carry_out_for_a_while(ask, order.incident)
    return await _answer(ask, outcome)


@decision("/v1/approvals/{approval_id}/reject", refusals=["approval-ended"])
async def reject_request(ask: Ask, approval_id: str, body: DecisionBody | None = None) -> Response:
    """Drops the command for good. Whoever asked for it may do this too."""
    reason = body.reason if body else None
    return await _answer(ask, await approvals.reject(ask.pit, ask.call, approval_id, reason))


async def _answer(ask: Ask, outcome: Outcome) -> Response:
    decided = outcome.state_of(Approval)
    return answer(
        await ask.pit.read_unconfirmed(partial(approval_view, approval=decided)), 200, outcome
    )
