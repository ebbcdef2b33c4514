"""Opening the house, publishing its rules, and staff keys."""

import secrets
from collections.abc import Mapping

from domain import house
from domain.events import Change
from domain.games.rule_set import RuleSet
from domain.house import FORMAT_VERSION, HOUSE, House, HouseOpened, StaffKey, StaffRole
from infra.callers import THE_HOUSE, Call
from infra.ids import STAFF_KEY_PREFIX, hash_of, new_id, new_secret
from infra.pit import Command, Pit
from infra.work import Work


async def open_house(pit: Pit) -> House:
    """Begins the log, unless it has begun."""

    async def decide(work: Work) -> None:
        if await work.find(House, HOUSE) is None:
            opened = HouseOpened(FORMAT_VERSION, secrets.token_hex(16), pit.master_key.id)
            work.record(Change(HOUSE, [opened]))

    await pit.execute(Call(THE_HOUSE), Command("house.open", HOUSE), decide)
    return await pit.glance(Work.house)


async def publish_rules(pit: Pit, rule_sets: Mapping[str, RuleSet]) -> None:
    async def decide(work: Work) -> None:
        work.record(Change(HOUSE, house.publish_rules(await work.house(), rule_sets)))

    await pit.execute(Call(THE_HOUSE), Command("rules.publish", HOUSE), decide)


async def create_key(pit: Pit, call: Call, role: StaffRole, name: str) -> tuple[StaffKey, str]:
    """The key's secret is returned this once; the log keeps its hash."""
    key_id, secret = new_id(pit.clock()), new_secret(STAFF_KEY_PREFIX)

    async def decide(work: Work) -> None:
        await work.house()
        work.record(Change(HOUSE, house.create_key(key_id, hash_of(secret), role, name)))

    outcome = await pit.execute(call, Command("key.create", HOUSE), decide)
    return outcome.the(House).keys[key_id], secret


async def revoke_key(pit: Pit, call: Call, key_id: str) -> StaffKey:
    async def decide(work: Work) -> None:
        work.record(Change(HOUSE, house.revoke_key(await work.house(), key_id)))

    outcome = await pit.execute(call, Command("key.revoke", HOUSE), decide)
    return outcome.the(House).keys[key_id]
