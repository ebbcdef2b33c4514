"""Limits, exclusions and reality checks."""

from collections.abc import Callable

from domain.accounts import person
from domain.accounts.account import Account
from domain.events import Change, Event
from domain.protection import pace, restraints
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import Safeguards
from domain.text import Grounds, check_reason
from infra.commands.people import share_restraints, tied_accounts
from infra.commands.players import visible_account
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work

_Decision = Callable[[Account, Safeguards, int], list[Event]]
_Lifting = Callable[[list[Account], Grounds, int], list[Change]]


async def set_limit(pit: Pit, call: Call, player: str, wish: LimitRequest) -> Outcome:
    if wish.reason is not None:
        check_reason(wish.reason)

    def decision(account: Account, safeguards: Safeguards, now_ms: int) -> list[Event]:
        return restraints.set_limit(account.restraints, wish, now_ms)

    return await _protect(pit, call, player, "limit.set", wish, decision)


async def exclude(pit: Pit, call: Call, player: str, wish: ExclusionRequest) -> Outcome:
    if wish.reason is not None:
        check_reason(wish.reason)

    def decision(account: Account, safeguards: Safeguards, now_ms: int) -> list[Event]:
        return restraints.exclude(account.restraints, wish, safeguards, now_ms)

    return await _protect(pit, call, player, "exclusion.begin", wish, decision)


async def end_exclusion(pit: Pit, call: Call, player: str, grounds: Grounds) -> Outcome:
    return await _lift(pit, call, player, "exclusion.end", grounds, person.end_exclusion)


async def withdraw_exclusion(pit: Pit, call: Call, player: str, grounds: Grounds) -> Outcome:
    return await _lift(pit, call, player, "exclusion.withdraw", grounds, person.withdraw_exclusion)


async def _lift(
    pit: Pit, call: Call, player: str, name: str, grounds: Grounds, lift: _Lifting
) -> Outcome:
    grounds.check()

    async def decide(work: Work) -> None:
        work.record(*lift(await tied_accounts(work, player), grounds, work.now_ms))

    return await pit.execute(call, Command(name, player, (player, grounds), player), decide)


async def acknowledge_reality_check(pit: Pit, call: Call, player: str) -> Outcome:
    def decision(account: Account, safeguards: Safeguards, now_ms: int) -> list[Event]:
        return pace.acknowledge(account.activity, safeguards, now_ms)

    return await _protect(pit, call, player, "reality_check.acknowledge", None, decision)


async def _protect(
    pit: Pit, call: Call, player: str, name: str, terms: object, decision: _Decision
) -> Outcome:
    async def decide(work: Work) -> None:
        account = await visible_account(work, call.caller, player)
        safeguards = (await work.house()).policy.protection
        work.record(Change(player, decision(account, safeguards, work.now_ms)))
        await share_restraints(pit, work, player)

    return await execute_and_settle(
        pit, call, Command(name, player, (player, terms), player), decide
    )
