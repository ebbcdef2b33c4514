"""Declaring that the log was put back to an older state. Only this lets a stopped signer go on."""

import asyncio

from domain.custody import LogRestored
from domain.text import Grounds
from infra.callers import Call
from infra.commands.custody import declare_restore
from infra.pit import Pit
from projections.processes.retirement import retire_commitments
from projections.projector import Projector
from projections.tree.kept import Signed
from projections.tree.signer import Signer


async def restore(
    pit: Pit, call: Call, signer: Signer, projector: Projector, grounds: Grounds
) -> LogRestored:
    grounds.check()
    last, kept, lost = await asyncio.to_thread(_take_stock, signer)
    declared = await declare_restore(
        pit,
        call,
        signer.keys,
        grounds,
        last_checkpoint=last.note if last else None,
        last_keys=last.keys if last else (),
        kept=kept,
        lost=lost,
    )
    # At once, since until then nothing holds the new origin to one tree.
    await asyncio.to_thread(signer.sign)
    await asyncio.to_thread(projector.prepare)
    await retire_commitments(pit, projector)
    await asyncio.to_thread(signer.sign)
    return declared


def _take_stock(signer: Signer) -> tuple[Signed | None, int, int]:
    """The last checkpoint, the log's size, and the least that it can have lost."""
    tree, last = signer.tree, signer.keeper.read().signed
    tree.prepare()
    tree.mend()
    with tree.at(tree.casino.head()) as view:
        size = view.size
    if last is None or signer.extends(last):
        return last, size, 0
    return last, size, max(1, last.checkpoint.size - size)
