"""Opening the house, publishing its rules and policy, switches, and staff keys."""

import secrets
from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from domain.accounts.account import Account
from domain.desk.orders import AdminKey
from domain.events import Change, Event
from domain.games.rule_set import RuleSet
from domain.house import house
from domain.house.calendar import ONE_DAY
from domain.house.days import DAYS, Days
from domain.house.desk_rules import DeskRules, DeskRulesPublished
from domain.house.house import (
    FORMAT_VERSION,
    HOUSE,
    House,
    HouseOpened,
    StaffKey,
    StaffRole,
    SwitchSet,
)
from domain.house.policy import Policy
from domain.house.server_run import OutageEnded, ServerRun, ServerStarted, ServerStopped
from domain.protection.terms import TermsPublished, terms_in
from domain.refusals import BadInput
from infra.commands.ordering import AwaitingApproval, execute_order
from infra.keys.signing_keys import SigningKeys
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import STAFF_KEY_PREFIX, hash_of, new_id, new_secret


async def change_house(
    pit: Pit, call: Call, name: str, decision: Callable[[House], list[Event]], terms: object = None
) -> Outcome:
    async def decide(work: Work) -> None:
        work.record(Change(HOUSE, decision(await work.house())))

    return await pit.execute(call, Command(name, HOUSE, terms), decide)


async def open_house(pit: Pit, signing_keys: SigningKeys) -> House:
    """Records the log's first event, unless the log already has one."""

    async def decide(work: Work) -> None:
        if await work.find(House, HOUSE) is None:
            log_id = secrets.token_hex(16)
            verifier_key = str(signing_keys.of_log(log_id)[-1].key)
            key_id, id_salt = pit.master_keys.ids()[-1], secrets.token_hex(16)
            opened = HouseOpened(FORMAT_VERSION, log_id, key_id, verifier_key, id_salt)
            work.record(Change(HOUSE, [opened]))

    await pit.execute(Call(THE_HOUSE), Command("house.open", HOUSE), decide)
    return await pit.read_unconfirmed(Work.house)


async def publish_rules(pit: Pit, rule_sets: Mapping[str, RuleSet]) -> None:
    publish = partial(house.publish_rules, rule_sets=rule_sets)
    await change_house(pit, Call(THE_HOUSE), "rules.publish", publish)


async def publish_policy(pit: Pit, policy: Policy, desk_rules: DeskRules | None = None) -> None:
    if desk_rules:
        desk_rules = replace(desk_rules, round_timeout_seconds=pit.settings.round_timeout_seconds)

    async def decide(work: Work) -> None:
        current, days = await work.house(), await work.find(Days, DAYS)
        today = current.calendar.day_of(work.now_ms)
        if days and days.last_cut:
            today = max(today, days.last_cut + ONE_DAY)
        work.record(Change(HOUSE, house.publish_policy(current, policy, today, work.now_ms)))
        if (terms := terms_in(policy.jurisdiction)) != current.terms:
            work.record(Change(HOUSE, [TermsPublished(terms)]))
        if desk_rules and desk_rules != current.desk_rules:
            work.record(Change(HOUSE, [DeskRulesPublished(desk_rules)]))

    await pit.execute(Call(THE_HOUSE), Command("policy.publish", HOUSE), decide)


async def set_switch(pit: Pit, call: Call, switch: SwitchSet) -> bool:
    """Returns whether the switch allowed play before."""
    player, was_enabled = switch.target if switch.scope == "player" else None, True

    async def decide(work: Work) -> None:
        nonlocal was_enabled
        was_enabled = switch.name not in (await work.house()).stops
        events = house.set_switch(await work.house(), switch)
        if player and not await work.find(Account, player):
            raise BadInput("target", "must be a player's id")
        work.record(Change(HOUSE, events))

    await pit.execute(call, Command("switch.set", HOUSE, player=player), decide)
    return was_enabled


async def record_run(
    pit: Pit, run_id: str, event: ServerStarted | ServerStopped | OutageEnded
) -> None:
    async def decide(work: Work) -> None:
        if not (await work.find(ServerRun, run_id) and isinstance(event, OutageEnded)):
            work.record(Change(run_id, [event]))

    names = {ServerStarted: "server.start", ServerStopped: "server.stop"}
    name = names.get(type(event), "server.outage")
    await pit.execute(Call(THE_HOUSE), Command(name, run_id), decide)


async def create_key(pit: Pit, call: Call, role: StaffRole, name: str) -> tuple[StaffKey, str]:
    """Creates a staff key. Its secret is returned only here; the log keeps a hash."""
    key_id, secret = new_id(pit.clock()), new_secret(STAFF_KEY_PREFIX)
    if role == "admin":
        order, command = AdminKey(key_id, hash_of(secret), name), Command("key.create", HOUSE)
        try:
            decide = partial(decide_admin_key, order)
            outcome = await execute_order(pit, call, command, order, decide)
        except AwaitingApproval as waiting:
            waiting.secret = secret
            raise
    else:
        create = partial(house.create_key, key_id, hash_of(secret), role, name)
        outcome = await change_house(pit, call, "key.create", lambda _: create())
    return outcome.state_of(House).keys[key_id], secret


async def decide_admin_key(order: AdminKey, work: Work) -> None:
    await work.house()
    work.record(Change(HOUSE, house.create_key(order.key_id, order.key_hash, "admin", order.name)))


async def revoke_key(pit: Pit, call: Call, key_id: str) -> StaffKey:
    outcome = await change_house(pit, call, "key.revoke", partial(house.revoke_key, key_id=key_id))
    return outcome.state_of(House).keys[key_id]
