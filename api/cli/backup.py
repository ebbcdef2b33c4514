"""`pitledger backup`."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, clean_up_on_signal, config_for, print_json
from api.cli.output import print_error, printable, refuse_standard_output, replacing
from api.cli.progress import progress_when_needed
from infra.keys.signed_notes import to_base64


def backup(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip file to write.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write the signed log, its texts and the settings, for `restore`. It holds no key."""
    from projections.backups.create import take_backup

    if as_json:
        refuse_standard_output(out)
    config = config_for(data)
    with (
        exit_if_not_as_signed("the log is not as signed, so no backup was written", as_json),
        replacing(out, keep_away_from=data) as file,
        progress_when_needed() as bar,
    ):
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)
        origin, size, root = take_backup(config, file, bar("Backing up"))
    if as_json:
        print_json({"file": str(out), "origin": origin, "entries": size, "root": to_base64(root)})
    else:
        print(f"Backed up {size:,} entries of {origin} to {out}.", file=sys.stderr)


@contextmanager
def exit_if_not_as_signed(consequence: str, as_json: bool) -> Iterator[None]:
    """Exits with status 1 if the log differs from what was signed."""
    from projections.reports.exported import NotAsSigned

    try:
        with clean_up_on_signal():
            yield
    except NotAsSigned as error:
        print_error("not-as-signed", printable(f"{consequence}: {error}"), as_json=as_json)
        raise typer.Exit(1) from None
