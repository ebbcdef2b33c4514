"""Limits, exclusions and reality checks."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from domain.accounts import person
from domain.accounts.account import Account
from domain.accounts.texts import EXCLUSION, AccountTextKept, purpose_of_limit
from domain.command import Role
from domain.desk.orders import ExclusionEnding, ExclusionWithdrawal
from domain.events import Change, Event
from domain.house.house import House
from domain.protection import pace, restraints, self_exclusion
from domain.protection.events import LimitConfirmed
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.text import Grounds, check_reason
from infra.commands.ordering import execute_order
from infra.commands.people import share_restraints, tied_accounts
from infra.commands.players import visible_account
from infra.commands.reasons import is_standing_reason
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work

# The player, and the site's key, which passes on what the player does there.
PLAYERS_VOICES: tuple[Role, ...] = ("player", "operator")

_Wish = TypeVar("_Wish", LimitRequest, ExclusionRequest)
_Lifting = ExclusionEnding | ExclusionWithdrawal


async def set_limit(pit: Pit, call: Call, player: str, wish: LimitRequest) -> Outcome:
    def decision(account: Account, wish: LimitRequest, house: House, now_ms: int) -> list[Event]:
        own = account.restraints
        if call.caller.role in PLAYERS_VOICES and restraints.is_confirmation(own, wish, now_ms):
            return restraints.confirm_limit(own, wish, now_ms)
        return restraints.set_limit(own, wish, now_ms, house.terms)

    purpose = purpose_of_limit(wish.kind, wish.period, wish.requested_by)
    return await _restrain(pit, call, player, "limit.set", wish, purpose, decision)


async def confirm_limit(pit: Pit, call: Call, player: str, wish: LimitRequest) -> Outcome:
    def decision(account: Account, wish: LimitRequest, _: House, now_ms: int) -> list[Event]:
        return restraints.confirm_limit(account.restraints, wish, now_ms)

    purpose = purpose_of_limit(wish.kind, wish.period, "player")
    return await _restrain(pit, call, player, "limit.confirm", wish, purpose, decision)


async def exclude(pit: Pit, call: Call, player: str, wish: ExclusionRequest) -> Outcome:
    def decision(
        account: Account, wish: ExclusionRequest, house: House, now_ms: int
    ) -> list[Event]:
        own, safeguards = account.restraints, house.policy.protection
        return self_exclusion.exclude_under(house.terms, own, wish, safeguards, now_ms)

    return await _restrain(pit, call, player, "exclusion.begin", wish, EXCLUSION, decision)


async def ask_to_return(pit: Pit, call: Call, player: str) -> Outcome:
    async def decide(work: Work) -> None:
        await visible_account(work, call.caller, player)
        work.record(*person.ask_to_return(await tied_accounts(work, player), None, work.now_ms))

    return await pit.execute(call, Command("exclusion.return", player, (player,), player), decide)


async def end_exclusion(
    pit: Pit, call: Call, player: str, grounds: Grounds, *, player_asked: bool = False
) -> Outcome:
    """If the `player_asked`, a self-exclusion's wait begins. Nothing ends one at once."""
    return await _lift(pit, call, ExclusionEnding(player, grounds), player_asked=player_asked)


async def withdraw_exclusion(pit: Pit, call: Call, player: str, grounds: Grounds) -> Outcome:
    return await _lift(pit, call, ExclusionWithdrawal(player, grounds))


async def _lift(pit: Pit, call: Call, order: _Lifting, *, player_asked: bool = False) -> Outcome:
    async def decide(work: Work) -> None:
        await decide_lifting(order, work, work.now_ms if player_asked else None)

    order.grounds.check()
    terms = (order.player, order.grounds, *(["player"] if player_asked else []))
    command = Command(order.command, order.player, terms, order.player)
    return await execute_order(pit, call, command, order, decide)


async def decide_lifting(order: _Lifting, work: Work, asked_at_ms: int | None) -> None:
    """`asked_at_ms` is when an admin may have passed on the player's request to return."""
    accounts = await tied_accounts(work, order.player)
    if isinstance(order, ExclusionWithdrawal):
        work.record(*person.withdraw_exclusion(accounts, order.grounds, work.now_ms))
    elif asked_at_ms and self_exclusion.was_open_to_return(accounts[0].restraints, asked_at_ms):
        work.record(*person.ask_to_return(accounts, order.grounds, work.now_ms))
    else:
        work.record(*person.end_exclusion(accounts, order.grounds, work.now_ms))


async def choose_reality_check(pit: Pit, call: Call, player: str, minutes: int | None) -> Outcome:
    async def decide(work: Work) -> None:
        account, house = await visible_account(work, call.caller, player), await work.house()
        chosen = pace.choose_reality_check(
            account.activity, minutes, house.policy.protection, house.terms, work.now_ms
        )
        work.record(Change(player, chosen))

    command = Command("reality_check.choose", player, (player, minutes), player)
    return await pit.execute(call, command, decide)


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
    decision: Callable[[Account, _Wish, House, int], list[Event]],
) -> Outcome:
    """Carries out a wish, and keeps its reason beside the log."""
    if wish.reason is not None:
        check_reason(wish.reason)
    without_reason = replace(wish, reason=None)

    async def decide(work: Work) -> None:
        account = await visible_account(work, call.caller, player)
        house = await work.house()
        is_known = await is_standing_reason(pit, account, purpose, wish.reason)
        events = decision(account, without_reason if is_known else wish, house, work.now_ms)
        work.record(Change(player, events))
        if any(isinstance(event, LimitConfirmed) for event in events):
            work.recorded_as = "limit.confirm"
        if events and wish.reason is not None:
            work.keep_text(AccountTextKept, player, purpose, wish.reason)
        await share_restraints(pit, work, player)

    command = Command(name, player, (player, without_reason), player, (player, wish))
    return await execute_and_settle(pit, call, command, decide)
