"""Writes a store's log as an export: all of it, or only what came after some entries."""

from collections.abc import Iterator

from domain.proof.merkle import peak_spans
from domain.refusals import BadInput
from infra.keys.checkpoints import Checkpoint
from projections.tree.reading import signed_sections
from projections.tree.signer_state import SignedCheckpoint
from projections.tree.tree import Tree
from projections.verifier.exports import export_lines
from projections.verifier.sections import SECTION_SIZE, WHOLE_LOG, Progress, Start, with_progress
from projections.verifier.signed_tree import SignedTreeCheck


class Exporter:
    """`check` has the verdict on the tree once the lines have been read.

    `since` is an earlier checkpoint, which the log must extend, or a number of entries.
    """

    def __init__(self, tree: Tree, signed: SignedCheckpoint, since: str | int = 0) -> None:
        note = since if isinstance(since, str) else None
        size = since if isinstance(since, int) else Checkpoint.read(since).size
        if size > signed.checkpoint.size and note is None:
            raise BadInput("since", f"must be at most the log's size, {signed.checkpoint.size}")
        self._tree, self._signed = tree, signed
        self.start = start_at(tree, signed, min(size, signed.checkpoint.size))
        self.check = SignedTreeCheck(signed.note, signed.keys, since=note, start=self.start)

    def lines(self, progress: Progress = lambda done, total: None) -> Iterator[bytes]:
        signed, first = self._signed, self.start.section
        sections = self.check.watch(signed_sections(self._tree, signed, first))
        watched = with_progress(sections, signed.checkpoint.size - first * SECTION_SIZE, progress)
        return export_lines(signed.note, signed.keys, watched, self.start)


def start_at(tree: Tree, signed: SignedCheckpoint, size: int) -> Start:
    if not size:
        return WHOLE_LOG
    whole = size - size % SECTION_SIZE
    with tree.at(signed.position) as view:
        peaks = tuple(view.root(*span) for span in peak_spans(whole))
        return Start(size, peaks, tuple(view.root(at, at + 1) for at in range(whole, size)))
