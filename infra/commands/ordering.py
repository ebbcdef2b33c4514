"""Runs an admin's command at once, or records it as a request if it needs a second person."""

from domain.accounts.account import Account
from domain.desk.approval import (
    Allowance,
    AllowanceUsed,
    Approval,
    ApprovalRequested,
    is_within_allowance,
)
from domain.desk.orders import Adjustment, Order, is_guarded
from domain.events import Change
from domain.house.desk_rules import ApprovalRules
from infra.commands.people import tied_accounts
from infra.commands.settling import Decide, execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import derived_id, new_id


class AwaitingApproval(Exception):
    """The command has moved nothing, and is now a request. `secret` is that of a new key."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.approval = outcome, outcome.state_of(Approval)
        self.secret: str | None = None
        super().__init__(f"this waits for approval {self.approval.id}")


async def execute_order(
    pit: Pit, call: Call, command: Command, order: Order, decide: Decide
) -> Outcome:
    """Raises AwaitingApproval if the log's rules ask for one. A caller with no key needs none."""

    async def decide_or_ask(work: Work) -> None:
        desk_rules, key_id = (await work.house()).desk_rules, call.caller.id
        rules = desk_rules.approvals if desk_rules else None
        if rules is None or key_id is None or await _is_for_one_person(work, order, rules):
            return await decide(work)
        # Nobody should be asked to approve what would be refused anyway.
        await work.rehearse(decide)
        work.recorded_as = "approval.request"
        return work.record(Change(new_id(work.now_ms), [ApprovalRequested(order, key_id)]))

    outcome = await execute_and_settle(pit, call, command, decide_or_ask)
    if outcome.created(Approval):
        raise AwaitingApproval(outcome)
    return outcome


async def _is_for_one_person(work: Work, order: Order, rules: ApprovalRules) -> bool:
    """An adjustment that is, uses up the allowance of all the person's accounts in its currency."""
    if not isinstance(order, Adjustment):
        return not is_guarded(order, rules)
    currency = (await work.get(Account, order.player)).currency
    used = [
        await work.find(Allowance, _allowance_of(each.id)) or Allowance()
        for each in await tied_accounts(work, order.player)
        if each.currency == currency
    ]
    if is_within := is_within_allowance(order.amount, currency.code, used, rules, work.now_ms):
        work.record(Change(_allowance_of(order.player), [AllowanceUsed(abs(order.amount))]))
    return is_within


def _allowance_of(player: str) -> str:
    return derived_id("allowance", player)
