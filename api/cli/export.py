"""`pitledger export`. It needs the log and the signing key, but not the master key."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, clean_up_on_signal, config_for, print_json
from api.cli.output import refuse_overwriting, refuse_standard_output, replacing
from api.cli.progress import progress_bar
from infra.keys.signed_notes import to_base64


def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON Lines file to write.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
    since: Annotated[
        Path | None,
        typer.Option(metavar="CHECKPOINT_OR_EXPORT", help="Write only what came after it."),
    ] = None,
) -> None:
    """Write the log, with a signed checkpoint, for `verify` and `report --export`."""
    from projections.processes.witnessing import checkpoint_for_export
    from projections.tree.exporting import Exporter
    from projections.tree.signer import open_signed_log
    from projections.verifier.exports import checkpoint_in

    if as_json:
        refuse_standard_output(out)
    refuse_overwriting(since, out)
    config, earlier = config_for(data), checkpoint_in(since) if since else 0
    with clean_up_on_signal(), open_signed_log(config) as (_, signer):
        signed, alarm, cosigned_by, warning = asyncio.run(checkpoint_for_export(signer))
        exporter = Exporter(signer.tree, signed, earlier)
        seal, left_out = exporter.check, exporter.start.entries
        origin, size, root = seal.checkpoint
        with replacing(out, keep_away_from=data) as file, progress_bar("Exporting") as report:
            file.writelines(exporter.lines(report))
    trouble = alarm.reason if alarm else seal.failures[0].reason if seal.failures else None
    if as_json:
        facts = {"origin": origin, "entries": size, "root": to_base64(root), "alarm": trouble}
        witnessed = {"cosigned_by": cosigned_by, "warning": warning}
        more = witnessed if signer.records.witnesses else {}
        print_json({"file": str(out), **facts, "since": left_out, **more})
    else:
        after = f" after the first {left_out:,}" if left_out else ""
        print(f"Exported {size - left_out:,} entries{after} of {origin} to {out}.", file=sys.stderr)
    if warning:
        print(f"pitledger: warning: {warning}", file=sys.stderr)
    if trouble:
        advice = "the file holds the log as it is now, and `verify` will show where it differs"
        print(f"pitledger: the log is not as signed ({trouble}): {advice}", file=sys.stderr)
        raise typer.Exit(1)
