"""`pitledger serve`, `demo` and `rebuild`. The web and SQL libraries load only for these."""

import asyncio
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, Host, Port, config_for, print_json
from api.cli.later_format import later_only_if_intact
from api.cli.progress import progress_bar
from infra.stores.later_format import refuse_later_format


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes that answer HTTP.")] = 1,
    data: Data = DEFAULT_DATA,
) -> None:
    """Run the API, the projector and the timers. A new data folder is set up by itself."""
    from api import server

    config = config_for(data)
    with later_only_if_intact(config), server.listen(host, port) as listener:
        server.serve(config, listener, workers)


def demo(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder, or an earlier demo's.")
    ] = Path("pitledger-demo"),
) -> None:
    """Let bots play a month of rounds in a folder of the demo's own, then serve it."""
    from api import server
    from api.demo.folder import prepare_demo
    from api.demo.launch import launch_path
    from api.demo.live import play_on
    from api.demo.wallet import running_wallet

    with server.listen(host, port) as listener:
        config, key = asyncio.run(prepare_demo(data, progress_bar))
        with running_wallet(config) as (wallet, config):
            address, launch = server.address_of(listener), asyncio.run(launch_path(config, wallet))
            print(f"The demo casino is in {data}. Stop it with Ctrl-C.")
            print(f"  Sign in to the dashboard:  {address}/#key={key}")
            print(f"  Play as a guest:           {address}/play")
            print(f"  Play on a remote wallet:   {address}{launch}")
            print(f"  Read the API:              {address}/docs", flush=True)
            server.serve(config, listener, 1, partial(play_on, wallet=wallet))


def rebuild(as_json: AsJson = False, data: Data = DEFAULT_DATA) -> None:
    """Build the projections again from the log, mend the tree, and discard wrong snapshots."""
    from projections.crosscheck.snapshots import discard_wrong_snapshots
    from projections.models.projector import Projector
    from projections.storage.database import Database
    from projections.storage.swapping import dependents
    from projections.tree.parallel_check import checking_in_parallel
    from projections.tree.reading import rebuild_tree
    from projections.tree.signer import open_signed_log

    config = config_for(data)
    with (
        later_only_if_intact(config),
        open_signed_log(config) as (casino, signer),
        closing(Database(config)) as database,
        checking_in_parallel(config, casino.head()) as sound_part,
    ):
        refuse_later_format(casino)
        # Snapshots come first, because a wrong one can lead to events that stop the projector.
        if discarded := discard_wrong_snapshots(casino):
            print(
                f"pitledger: wrong snapshots discarded: {discarded}."
                " Restart every server, since its cache may hold what they said.",
                file=sys.stderr,
            )
        projector = Projector(casino, database)
        with progress_bar("Rebuilding") as report:
            projector.rebuild(report)
        with database.reading() as connection:
            for table, views in dependents(connection).items():
                note = f"{table} was refilled in place, to keep {', '.join(views)}"
                print(f"pitledger: {note}", file=sys.stderr)
        position, is_as_signed = projector.progress().position, rebuild_tree(signer, sound_part())
    if as_json:
        print_json({"log_position": position})
    else:
        print(f"Rebuilt the projections up to position {position} of the log.")
    if not is_as_signed:
        advice = "the tree is left as it was, so that `pitledger verify` can show where"
        print(f"pitledger: the log is not as it was signed: {advice}", file=sys.stderr)
        raise typer.Exit(1)
