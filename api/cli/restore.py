"""`pitledger restore`: from a backup, as a rehearsal, or of a log that was put back already."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.backup import exit_if_not_as_signed
from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, print_json
from api.cli.later_format import later_only_if_intact
from api.cli.output import printable
from api.cli.progress import progress_when_needed
from api.cli.verify import Keys
from domain.house.custody import LogRestored
from domain.refusals import BadInput
from domain.text import Grounds
from infra.config.settings import Config
from infra.keys.checkpoints import Checkpoint
from infra.runner.callers import THE_CONSOLE, Call
from infra.system.ids import system_clock

if TYPE_CHECKING:
    from projections.backups.restore import RestoredBackup

_ABOUT_SETTINGS = {
    "own": "The data folder's own pitledger.toml was kept, and the backup's was not used.",
    "default": "An export holds no settings: put your pitledger.toml in the data folder before"
    " you serve, or the default games, limits and time zone will take effect.",
}
_ABOUT_ERASURES = (
    "Text that was erased after the backup is back: repeat every later erasure from your records."
)


def restore(
    backup: Annotated[
        Path | None,
        typer.Argument(metavar="BACKUP", help="Leave it out if the log was put back otherwise."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(help="Why. It goes into the log, for every auditor.")
    ] = None,
    last_checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The newest one, if signer.json is lost.")
    ] = None,
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Only test the backup, with no key and no store.")
    ] = False,
    keys: Keys = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Put a backup into an empty store, retire its seeds, and declare the restore in the log."""
    from projections.verifier.files import read_checkpoint_file

    if rehearse:
        if backup is None:
            raise BadInput("--rehearse", "needs a backup")
        if last_checkpoint:
            raise BadInput("--last-checkpoint", "cannot go with --rehearse, which counts no loss")
        with exit_if_not_as_signed("the backup does not verify", as_json):
            _rehearse(backup, keys or (), as_json)
        return
    if keys:
        raise BadInput("--key", "goes only with --rehearse: a restore trusts signing.key")
    if reason is None:
        raise BadInput("--reason", "is required")
    grounds = Grounds(reason)
    grounds.check()
    last = read_checkpoint_file(last_checkpoint) if last_checkpoint else None
    config = config_for(data)
    with exit_if_not_as_signed("the backup does not verify, so nothing was restored", as_json):
        if backup:
            done = asyncio.run(_restore(config, backup, grounds, last))
            declared, warnings = done.declared, _warnings(done)
        else:
            with later_only_if_intact(config):
                declared, warnings = asyncio.run(_declare(config, grounds, last)), []
    _report(declared, as_json)
    for warning in (*warnings, _ABOUT_ERASURES):
        print(warning, file=sys.stderr)


def _warnings(done: "RestoredBackup") -> list[str]:
    warnings = [_ABOUT_SETTINGS[done.settings]] if done.settings in _ABOUT_SETTINGS else []
    if done.lost_texts:
        warnings.append(
            f"The file holds no reasons or addresses: {done.lost_texts:,} are recorded as erased."
        )
    if done.wrong_texts:
        warnings.append(
            f"{done.wrong_texts:,} of the backup's reasons and addresses are missing or wrong:"
            " `pitledger verify` names them."
        )
    return warnings


async def _restore(
    config: Config, backup: Path, grounds: Grounds, last: str | None
) -> "RestoredBackup":
    from api.bootstrap import open_services
    from projections.backups.restore import restore_backup
    from projections.processes.restoring import complete_restore, renew_snapshots

    call = Call(THE_CONSOLE)
    with progress_when_needed() as bar:
        done = await restore_backup(config, backup, call, grounds, last, system_clock, bar)
        # The settings may have come with the backup.
        async with open_services(config_for(config.data), create=False) as services:
            services.projector.catch_up(bar("Projecting events"))
            renew_snapshots(services.projector)
            await complete_restore(services.pit, services.signer, services.projector)
    return done


async def _declare(config: Config, grounds: Grounds, last: str | None) -> LogRestored:
    from api.bootstrap import open_services
    from projections.processes.restoring import restore

    async with open_services(config, create=False) as services:
        call = Call(THE_CONSOLE)
        return await restore(services.pit, call, services.signer, services.projector, grounds, last)


def _report(declared: LogRestored, as_json: bool) -> None:
    from api.views.restores import restore_view
    from api.views.verdict import loss_in_words

    if as_json:
        print_json(restore_view(declared))
        return
    print(f"Restored to {declared.entries_kept:,} entries, as {declared.origin}.")
    print(f"{loss_in_words(declared).capitalize()}.")
    last = declared.last_checkpoint
    if last and not declared.entries_lost and Checkpoint.read(last).size < declared.entries_kept:
        print("That checkpoint is older than the log's end, so it cannot show what was lost.")
    print("Every pending commitment has been retired, and every open round voided.")
    print(
        "Before play goes on, enter again any later exclusions, limits, revocations and payments."
    )


def _rehearse(backup: Path, keys: Sequence[str], as_json: bool) -> None:
    from api.views.rehearsal import rehearsal_lines, rehearsal_view
    from projections.backups.rehearsal import rehearse
    from projections.verifier.files import read_verifier_key
    from projections.verifier.verdict import VerifyOptions

    terms = VerifyOptions([read_verifier_key(key) for key in keys], jobs=os.cpu_count() or 1)
    with progress_when_needed() as bar:
        rehearsal = rehearse(backup, terms, bar)
    if as_json:
        print_json(rehearsal_view(rehearsal))
    else:
        print("\n".join(map(printable, rehearsal_lines(rehearsal))))
    if rehearsal.verdict.failure_count:
        raise typer.Exit(1)
