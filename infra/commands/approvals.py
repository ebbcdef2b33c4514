"""Approving and rejecting the commands that wait for a second person."""

import asyncio

from domain.desk import approval, orders
from domain.desk.approval import Approval, ApprovalRejected
from domain.desk.orders import Order, player_of
from domain.events import Change
from domain.text import check_reason
from infra.commands import corrections, house, incidents, protection, transfers
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.stores.key_makers import key_makers


async def approve(pit: Pit, call: Call, approval_id: str, reason: str | None) -> Outcome:
    """Decides the order afresh, and commits it with the approval. A refusal leaves it pending."""
    order, approver = await _order_of(pit, approval_id), call.caller.as_staff()
    reason = reason and check_reason(reason)
    makers = await asyncio.to_thread(key_makers, pit.casino)

    async def decide(work: Work) -> None:
        pending, known = await work.get(Approval, approval_id), await work.house()
        work.record(Change(approval_id, approval.grant(pending, approver, reason, known, makers)))
        await _carry_out(pit, work, order, pending.requested_at_ms)

    # It has the order's name, so that a search of the audit trail for that name finds it.
    command = Command(
        order.command, approval_id, ("approve", approval_id, reason), player_of(order)
    )
    return await execute_and_settle(pit, call, command, decide)


async def reject(pit: Pit, call: Call, approval_id: str, reason: str | None) -> Outcome:
    """Any admin may, so the one who asked can also take a request back."""
    rejected = ApprovalRejected(call.caller.as_staff(), reason and check_reason(reason))
    player = player_of(await _order_of(pit, approval_id))

    async def decide(work: Work) -> None:
        (await work.get(Approval, approval_id)).check_pending()
        work.record(Change(approval_id, [rejected]))

    command = Command("approval.reject", approval_id, (approval_id, reason), player)
    return await pit.execute(call, command, decide)


async def _order_of(pit: Pit, approval_id: str) -> Order:
    return (await pit.read_unconfirmed(lambda work: work.get(Approval, approval_id))).request.order


async def _carry_out(pit: Pit, work: Work, order: Order, asked_at_ms: int) -> None:
    match order:
        case orders.Adjustment():
            await corrections.decide_adjustment(order, work)
        case orders.Void():
            await corrections.decide_void(pit, order, work)
        case orders.WriteOff():
            await corrections.decide_write_off(order, work)
        case orders.TransferSettlement():
            await transfers.decide_settlement(order, work)
        case orders.ExclusionEnding() | orders.ExclusionWithdrawal():
            # While a self-exclusion awaits the player, only their request gets as far as this.
            await protection.decide_lifting(order, work, asked_at_ms)
        case orders.AdminKey():
            await house.decide_admin_key(order, work)
        case orders.IncidentDeclaration():
            await incidents.decide_declaration(order, work)
