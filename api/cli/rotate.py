"""`pitledger keys rotate`: the keys that sign the log and seal its seeds."""

import asyncio
from typing import Annotated, Literal

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, print_json
from domain.refusals import BadInput
from infra.commands import custody
from infra.config.settings import Config
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.work import Work

Kind = Literal["signing", "master"]


def rotate(
    kind: Annotated[Kind, typer.Argument(metavar="signing|master")],
    prepare: Annotated[
        bool,
        typer.Option("--prepare", help="Only add the key to its file, to copy to other servers."),
    ] = False,
    lost: Annotated[
        bool, typer.Option("--lost", help="The old signing key is gone, so it hands nothing over.")
    ] = False,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Replace the signing key or the master key, and print the new one's public name."""
    if lost and kind == "master":
        raise BadInput("--lost", "is for the signing key: no other key opens a master key's seeds")
    name = asyncio.run(_rotate(config_for(data), kind, prepare=prepare, lost=lost))
    if as_json:
        print_json({"kind": kind, "key": name, "in_use": not prepare})
    else:
        print(name)


async def _rotate(config: Config, kind: Kind, *, prepare: bool, lost: bool) -> str:
    from api.bootstrap import open_services
    from projections.processes.retirement import retire_commitments

    async with open_services(config, create=False) as services:
        pit, keys, call = services.pit, services.signer.keys, Call(THE_CONSOLE)
        house = await pit.read(call, Work.house)
        if kind == "signing":
            if prepare:
                return str(custody.next_signing_key(keys, house).key)
            return await custody.replace_signing_key(pit, call, keys, lost=lost)
        if prepare:
            return custody.next_master_key(pit, house)
        key_id = await custody.replace_master_key(pit, call)
        await asyncio.to_thread(services.projector.prepare)
        await retire_commitments(pit, services.projector)
        return key_id
