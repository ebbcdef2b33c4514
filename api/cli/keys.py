"""`pitledger keys`: staff keys."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich import box
from rich.table import Table

from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, console, print_json
from api.cli.rotate import rotate
from api.views.house import key_view
from domain.house.house import StaffKey, StaffRole
from domain.refusals import BadInput
from domain.text import LONGEST_LABEL, check_text
from infra.commands import house
from infra.commands.opening import open_pit
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.ids import hash_of

T = TypeVar("T")

keys = typer.Typer(help="Manage staff keys, and rotate the log's own.", no_args_is_help=True)
keys.command()(rotate)


@keys.command()
def create(
    role: Annotated[StaffRole, typer.Option(help="What the key may do.")],
    name: Annotated[str, typer.Option(help="A label for the log: a system or a desk.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a new key. It cannot be shown again."""
    check_text("--name", name, LONGEST_LABEL)
    key, secret = _run(data, lambda pit, call: house.create_key(pit, call, role, name), create=True)
    if as_json:
        print_json({**key_view(key), "key": secret})
    else:
        print(secret)


@keys.command("list")
def list_keys(as_json: AsJson = False, data: Data = DEFAULT_DATA) -> None:
    """Show every key there has been, without its secret."""
    found = _run(data, lambda pit, call: pit.read(call, Work.house)).keys
    views = [key_view(key) for key in found.values()]
    if as_json:
        print_json({"items": views, "next": None})
        return
    table = Table("Id", "Role", "Name", "Created", "Revoked", box=box.SIMPLE_HEAD)
    table.columns[0].min_width = 32
    for key in views:
        table.add_row(key["id"], key["role"], key["name"], key["created_at"], key["revoked_at"])
    console().print(table)


@keys.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key's id, its name, or the key itself.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Revoke a key. Running servers refuse it at once."""

    async def find_and_revoke(pit: Pit, call: Call) -> StaffKey:
        found = await pit.read(call, Work.house)
        named = [
            each.id for each in found.keys.values() if each.name == key and not each.revoked_at_ms
        ]
        if len(named) > 1:
            raise BadInput("KEY", f"several keys have that name: give one of {', '.join(named)}")
        leaked = found.key_ids_by_hash.get(hash_of(key)) if key.isascii() else None
        return await house.revoke_key(pit, call, leaked or (named[0] if named else key))

    revoked = _run(data, find_and_revoke)
    if as_json:
        print_json(key_view(revoked))
    else:
        print(f"Revoked {revoked.role} key {revoked.id} ({revoked.name}).")


def _run(data: Path, command: Callable[[Pit, Call], Awaitable[T]], *, create: bool = False) -> T:
    async def run() -> T:
        async with open_pit(config_for(data), create=create) as pit:
            return await command(pit, Call(THE_CONSOLE))

    return asyncio.run(run())
