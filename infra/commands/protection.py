"""Limits, exclusions and reality checks."""

from collections.abc import Callable

from domain.accounts.account import Account
from domain.events import Change, Event
from domain.protection import pace, restraints
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import Safeguards
from domain.text import Grounds, check_reason
from infra.commands.dealing import run_table
from infra.commands.players import visible_account
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work

_Decision = Callable[[Account, Safeguards, int], list[Event]]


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
    grounds.check()

    def decision(account: Account, safeguards: Safeguards, now_ms: int) -> list[Event]:
        return restraints.end_exclusion(account.restraints, grounds, now_ms)

    return await _protect(pit, call, player, "exclusion.end", grounds, decision)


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
        if account.table:
            # The other players may have been waiting only for this seat, which now cannot bet.
            await run_table(pit, work, account.table)

    return await execute_and_settle(
        pit, call, Command(name, player, (player, terms), player), decide
    )
