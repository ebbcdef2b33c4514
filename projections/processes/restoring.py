"""Records that the log was restored to an older state, so that a stopped signer can resume."""

import asyncio

from sqlalchemy import select

from domain.house.custody import LogRestored, first_origin
from domain.house.house import HOUSE, House
from domain.refusals import BadInput
from domain.text import Grounds
from infra.commands.custody import declare_restore
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Note
from infra.runner.callers import Call
from infra.runner.pit import SNAPSHOT_INTERVAL, Pit
from infra.runner.work import Work
from infra.system.errors import SetupError
from projections.models.projector import Projector
from projections.processes.retirement import retire_commitments
from projections.storage.schema import players
from projections.tree.signer import Signer
from projections.tree.signer_state import SIGNER_FILE, SignedCheckpoint
from projections.tree.tree import Tree

_OPTION = "--last-checkpoint"


async def restore(
    pit: Pit,
    call: Call,
    signer: Signer,
    projector: Projector,
    grounds: Grounds,
    last_checkpoint: str | None = None,
) -> LogRestored:
    if last_checkpoint is None and await asyncio.to_thread(_is_live_and_whole, pit, signer):
        raise SetupError(
            "a server is running on this log, which has lost nothing, and a restore would void its"
            " open rounds: name the backup, or stop the server if you mean to declare one"
        )
    declared = await declare(pit, call, signer, grounds, last_checkpoint)
    await complete_restore(pit, signer, projector)
    return declared


async def declare(
    pit: Pit, call: Call, signer: Signer, grounds: Grounds, given: str | None
) -> LogRestored:
    """Records the restore, citing the newer of the signer's last checkpoint and `given`."""
    grounds.check()
    house, signed = await pit.read(call, Work.house), signer.state_file.read().signed
    if given:
        _check_given(given, signer, house, signed)
    candidates = [note for note in (signed and signed.note, given) if note]
    last = max(candidates, key=lambda note: Checkpoint.read(note).size, default=None)
    if last:
        _check_origin(Checkpoint.read(last).origin, house)
    size, lost = await asyncio.to_thread(_size_and_loss, signer.tree, last)
    return await declare_restore(
        pit,
        call,
        signer.keys,
        grounds,
        last_checkpoint=last,
        last_keys=signed.keys if signed else (),
        kept=size,
        lost=lost,
    )


async def complete_restore(pit: Pit, signer: Signer, projector: Projector) -> None:
    """Signs the restored log and retires its seeds. If interrupted, the next server finishes."""
    # Sign first: until a checkpoint exists, the log could be changed under the new origin.
    await asyncio.to_thread(signer.sign)
    await asyncio.to_thread(projector.prepare)
    await retire_commitments(pit, projector)
    await asyncio.to_thread(signer.sign)


def renew_snapshots(projector: Projector) -> None:
    """Snapshots the long streams. A backup has no snapshots, so old accounts would load slowly."""
    projector.catch_up()
    with projector.database.reading() as connection:
        ids = [HOUSE, *connection.scalars(select(players.c.id))]
    for stream in map(projector.casino.load, ids):
        if stream.version > SNAPSHOT_INTERVAL:
            projector.casino.keep_snapshots([stream])


def _is_live_and_whole(pit: Pit, signer: Signer) -> bool:
    state = signer.state_file.read()
    if state.alarm or state.signed is None or pit.casino.store.hold_lease():
        return False
    return signer.extends(state.signed)


def _check_given(note: str, signer: Signer, house: House, signed: SignedCheckpoint | None) -> None:
    if not any(Note.read(note).is_signed_by(each.key) for each in signer.keys.of_log(house.log_id)):
        raise BadInput(_OPTION, f"is not signed by any key in {signer.keys.file.path}")
    if signed and signed.checkpoint.origin != Checkpoint.read(note).origin:
        raise BadInput(
            _OPTION,
            f"a restore lies between it and {SIGNER_FILE}: give only the newer of the two",
        )


def _check_origin(origin: str, house: House) -> None:
    """Refuses a checkpoint of another log or from before a restore. The signer would reject it."""
    first = first_origin(house.log_id)
    if not f"{origin}/".startswith(f"{first}/"):
        raise SetupError(f"{SIGNER_FILE} is of another log, {origin}: check --data")
    if origin != house.origin and origin in (first, *(each.origin for each in house.restores)):
        raise SetupError(
            "the last checkpoint at hand is from before a restore that this log holds:"
            f" use a newer {SIGNER_FILE} or {_OPTION}, or none"
        )


def _size_and_loss(tree: Tree, last: str | None) -> tuple[int, int]:
    """Returns the log's size, and the minimum number of entries lost since checkpoint `last`."""
    tree.prepare()
    tree.repair()
    with tree.at(tree.casino.head()) as view:
        if last is None:
            return view.size, 0
        _, size, root = Checkpoint.read(last)
        if size <= view.size and view.root(0, size) == root:
            return view.size, 0
        return view.size, max(1, size - view.size)
