"""The staff keys under which the demo acts. Their secrets are thrown away unseen."""

from collections.abc import Awaitable

from domain.house.house import StaffRole
from infra.commands.approvals import approve
from infra.commands.house import create_key
from infra.commands.ordering import AwaitingApproval
from infra.runner.callers import THE_CONSOLE, Call, Caller
from infra.runner.pit import Pit
from infra.runner.work import Outcome, Work

SITE_KEY = "demo site"


async def approved(pit: Pit, command: Awaitable[Outcome]) -> None:
    """Awaits an admin's command, and has a second admin approve it if the settings ask for one."""
    try:
        await command
    except AwaitingApproval as waiting:
        manager = await staff_member(pit, "admin", "demo floor manager")
        await approve(pit, Call(manager), waiting.approval.id, None)


async def staff_member(pit: Pit, role: StaffRole, name: str) -> Caller:
    """A caller with the key of that role and name, which is created if there is none."""
    for key in (await pit.read_unconfirmed(Work.house)).keys.values():
        if (key.role, key.name, key.revoked_at_ms) == (role, name, None):
            return Caller(role, key.id)
    key, _ = await create_key(pit, Call(THE_CONSOLE), role, name)
    return Caller(role, key.id)
