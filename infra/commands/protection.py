"""Limits, exclusions and reality checks."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from domain.accounts import person
from domain.accounts.account import Account
from domain.accounts.texts import EXCLUSION, AccountTextKept, purpose_of_limit
from domain.desk.orders import ExclusionEnding, ExclusionWithdrawal
from domain.events import Change, Event
from domain.protection import pace, restraints
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import Safeguards
from domain.text import Grounds, check_reason
from infra.commands.ordering import execute_order
from infra.commands.people import share_restraints, tied_accounts
from infra.commands.players import visible_account
from infra.commands.reasons import is_standing_reason
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work

_Wish = TypeVar("_Wish", LimitRequest, ExclusionRequest)
_Lifting = ExclusionEnding | ExclusionWithdrawal


async def set_limit(pit: Pit, call: Call, player: str, wish: LimitRequest) -> Outcome:
    def decision(account: Account, wish: LimitRequest, _: Safeguards, now_ms: int) -> list[Event]:
        return restraints.set_limit(account.restraints, wish, now_ms)

    purpose = purpose_of_limit(wish.kind, wish.period, wish.requested_by)
    return await _restrain(pit, call, player, "limit.set", wish, purpose, decision)


async def exclude(pit: Pit, call: Call, player: str, wish: ExclusionRequest) -> Outcome:
    def decision(
        account: Account, wish: ExclusionRequest, safeguards: Safeguards, now_ms: int
    ) -> list[Event]:
        return restraints.exclude(account.restraints, wish, safeguards, now_ms)

    return await _restrain(pit, call, player, "exclusion.begin", wish, EXCLUSION, decision)


async def end_exclusion(pit: Pit, call: Call, player: str, grounds: Grounds) -> Outcome:
    return await _lift(pit, call, ExclusionEnding(player, grounds))


async def withdraw_exclusion(pit: Pit, call: Call, player: str, grounds: Grounds) -> Outcome:
    return await _lift(pit, call, ExclusionWithdrawal(player, grounds))


async def _lift(pit: Pit, call: Call, order: _Lifting) -> Outcome:
    order.grounds.check()
    command = Command(order.command, order.player, (order.player, order.grounds), order.player)
    return await execute_order(pit, call, command, order, partial(decide_lifting, order))


async def decide_lifting(order: _Lifting, work: Work) -> None:
    lift = person.end_exclusion if isinstance(order, ExclusionEnding) else person.withdraw_exclusion
    work.record(*lift(await tied_accounts(work, order.player), order.grounds, work.now_ms))


async def acknowledge_reality_check(pit: Pit, call: Call, player: str) -> Outcome:
    async def decide(work: Work) -> None:
        account = await visible_account(work, call.caller, player)
        safeguards = (await work.house()).policy.protection
        work.record(Change(player, pace.acknowledge(account.activity, safeguards, work.now_ms)))
        await share_restraints(pit, work, player)

    command = Command("reality_check.acknowledge", player, (player, None), player)
    return await execute_and_settle(pit, call, command, decide)


async def _restrain(
    pit: Pit,
    call: Call,
    player: str,
    name: str,
    wish: _Wish,
    purpose: str,
    decision: Callable[[Account, _Wish, Safeguards, int], list[Event]],
) -> Outcome:
    """Carries out a wish, and keeps its reason beside the log."""
    if wish.reason is not None:
        check_reason(wish.reason)
    without_reason = replace(wish, reason=None)

    async def decide(work: Work) -> None:
        account = await visible_account(work, call.caller, player)
        safeguards = (await work.house()).policy.protection
        is_known = await is_standing_reason(pit, account, purpose, wish.reason)
        events = decision(account, without_reason if is_known else wish, safeguards, work.now_ms)
        work.record(Change(player, events))
        if events and wish.reason is not None:
            work.keep_text(AccountTextKept, player, purpose, wish.reason)
        await share_restraints(pit, work, player)

    command = Command(name, player, (player, without_reason), player, (player, wish))
    return await execute_and_settle(pit, call, command, decide)
