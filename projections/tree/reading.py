"""Reads a store's whole log as it was signed, for an export or a verification."""

from collections.abc import Iterator

from domain.events import BrokenStream, LaterFormat
from domain.house.house import HOUSE
from domain.proof.merkle import Frontier, leaf_hash
from infra.stores.casino import Casino
from infra.system.errors import SetupError
from projections.tree.signer import Signer, SignerStopped
from projections.tree.signer_state import Alarm, SignedCheckpoint
from projections.tree.tree import Tree
from projections.tree.view import BEFORE_THE_LOG, TreeDamaged
from projections.verifier.sections import SECTION_SIZE, Section


def latest_signed(signer: Signer) -> tuple[SignedCheckpoint, Alarm | None]:
    """Signs a new checkpoint. If the signer has stopped, returns the last one and the alarm.

    Raises LaterFormat if this release cannot read the house, which names the key in use.
    """
    signer.tree.prepare()
    try:
        signer.tree.casino.load(HOUSE)
    except LaterFormat as later:
        if (signed := signer.state_file.read().signed) is None or is_intact(
            signer.tree.casino, signed
        ):
            raise
        return signed, Alarm(f"the log is not as it was signed, and {later.cause}")
    except BrokenStream:
        pass  # The signer raises its alarm over this.
    try:
        return signer.sign(), None
    except SignerStopped as stopped:
        if isinstance(stopped.__cause__, OSError):
            # A file error says nothing about the log, so it is not reported as a failed check.
            raise SetupError(stopped.alarm.reason) from None
        if (signed := signer.state_file.read().signed) is None:
            raise SetupError(f"nothing has been signed here: {stopped.alarm.reason}") from None
        return signed, stopped.alarm


def signed_sections(tree: Tree, signed: SignedCheckpoint, first: int = 0) -> Iterator[Section]:
    """Yields each section's current events with its signed hashes, so that changes show."""
    with tree.at(signed.position) as view:
        full = min(view.full_sections, signed.full_sections)
    try:
        for number in range(first, full):
            yield tree.section(number, signed.position)
        with tree.at(signed.position) as view:
            at, leaves = view.entries(full, signed.position)
            rest = view.section(full)
    except TreeDamaged:
        return
    if full == signed.full_sections and signed.tail_marks:
        yield Section(signed.tail_root, signed.tail_marks, leaves, at)
    elif 0 < rest.size < SECTION_SIZE:
        yield rest


def rebuild_tree(signer: Signer, found_sound: Frontier | None = None) -> bool:
    """Rebuilds the stored tree, or returns False if the log changed: the old tree shows where."""
    tree = signer.tree
    tree.prepare()
    signed = signer.state_file.read().signed
    sound = tree.sound_frontier(found_sound or Frontier())
    if signed:
        # If the stored tree matches the log and the signed root, a second pass is not needed.
        is_proven = sound.size >= signed.full_sections and signer.extends(signed)
        if not (is_proven or is_intact(tree.casino, signed)):
            return False
    tree.repair(sound)
    return True


def is_only_the_tree_damaged(tree: Tree, signed: SignedCheckpoint) -> bool:
    is_damaged = tree.sound_frontier(Frontier()).size < signed.full_sections
    return is_damaged and is_intact(tree.casino, signed)


def is_intact(casino: Casino, signed: SignedCheckpoint) -> bool:
    """Whether the log still hashes to the signed root, without relying on the stored tree."""
    frontier, after = Frontier(), BEFORE_THE_LOG
    while rows := [row for row in casino.read_leaves(after, 4096) if row[0] <= signed.position]:
        for _, leaf in rows:
            frontier.add(leaf_hash(leaf))
        after = rows[-1][0]
    return frontier.root() == signed.checkpoint.root
