"""`pitledger receipt`: cut one round's receipt from an export, with no store."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from api.cli.output import refuse_overwriting, write_stream
from api.cli.sources import exported_log, round_named
from api.cli.verify import Keys
from domain.refusals import NotFound, NotNow


def receipt(
    round_id: Annotated[str, typer.Argument(metavar="ROUND_ID", help="An ended round.")],
    export: Annotated[Path, typer.Option(metavar="FILE", help="The exported log.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Else standard output.")] = None,
    player: Annotated[str | None, typer.Option(help="At a table, the seat to name.")] = None,
    keys: Keys = None,
) -> None:
    """Cut a round's receipt from an export. `verify` checks it without the rest of the log."""
    from projections.storage.database import Database
    from projections.tree.receipts import make_receipt
    from projections.tree.signer_state import SignedCheckpoint
    from projections.tree.tree import Tree

    refuse_overwriting(export, out)
    with exported_log(export, keys or []) as log, closing(Database(log.config, "tree")) as database:
        round_, head = round_named(log.casino, round_id), log.casino.head()
        if round_.ending is None:
            raise NotNow("round-open", "the round is still open, so its seed is not revealed yet")
        if player and round_.seat_of(player) is None:
            raise NotFound("player at this round")
        tree = Tree(log.casino, database)
        tree.prepare()
        tree.grow(head)
        signed = SignedCheckpoint(log.header.checkpoint, log.header.keys, head, b"", b"")
        made = make_receipt(tree, signed, round_, player)
    write_stream([msgspec.json.encode(made), b"\n"], out, is_text=True)
