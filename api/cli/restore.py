"""`pitledger restore`."""

import asyncio
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, print_json
from domain.custody import LogRestored
from domain.text import Grounds
from infra.callers import THE_CONSOLE, Call
from infra.settings import Config


def restore(
    reason: Annotated[str, typer.Option(help="Why. It goes into the log, for every auditor.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Declare that the log was put back to an older state, so that it is signed again."""
    from api.views.log import restore_view
    from api.views.verdict import loss_in_words

    grounds = Grounds(reason)
    grounds.check()
    declared = asyncio.run(_declare(config_for(data), grounds))
    if as_json:
        print_json(restore_view(declared))
    else:
        print(f"Restored to {declared.entries_kept:,} entries, as {declared.origin}.")
        print(f"{loss_in_words(declared).capitalize()}.")
        print("Every pending commitment has been retired, and every open round voided.")


async def _declare(config: Config, grounds: Grounds) -> LogRestored:
    from api.bootstrap import open_services
    from projections.processes.restoring import restore

    async with open_services(config, create=False) as services:
        call = Call(THE_CONSOLE)
        return await restore(services.pit, call, services.signer, services.projector, grounds)
