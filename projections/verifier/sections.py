"""The log in sections of 256 entries, and the check that they are the tree that was signed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from domain.events import BrokenStream
from domain.proof.leaves import open_leaf, read_leaf
from domain.proof.merkle import Frontier, leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from projections.verifier.findings import Failure

SECTION_HEIGHT = 8
SECTION_SIZE = 1 << SECTION_HEIGHT
MARK_BYTES = 2

_MOST_CHANGES_NAMED = 8

Progress = Callable[[int, int], None]


def marks_of(hashes: Sequence[bytes]) -> bytes:
    """Joins the first bytes of each leaf's hash. They prove nothing, but locate a change."""
    return b"".join([digest[:MARK_BYTES] for digest in hashes])


class Section(NamedTuple):
    """`root` and `marks` are as they were signed; `leaves` are what is there now.

    `positions` are the leaves' own in their store, where there may be gaps.
    """

    root: bytes
    marks: bytes
    leaves: list[bytes]
    positions: Sequence[int]

    @property
    def size(self) -> int:
        return len(self.marks) // MARK_BYTES


class Start(NamedTuple):
    """Where an increment begins: after `entries` entries, for which it has only hashes.

    `peaks` stand for the whole sections before it, and `hashes` for the rest, one for each entry.
    """

    entries: int = 0
    peaks: Sequence[bytes] = ()
    hashes: Sequence[bytes] = ()

    @property
    def section(self) -> int:
        return self.entries // SECTION_SIZE


WHOLE_LOG = Start()


class TreeCheck:
    """Checks sections, added in order, against a checkpoint. Also finds the root at `since`."""

    def __init__(
        self, checkpoint: Checkpoint, since: Checkpoint | None = None, start: Start = WHOLE_LOG
    ) -> None:
        self._checkpoint = checkpoint
        self._since = since
        self._frontier = Frontier(start.section, start.peaks)
        self._size = start.section * SECTION_SIZE
        self._left_out = list(start.hashes)
        self._last_leaf = b""
        self.root_at_since = self._frontier.root() if since and since.size == self._size else None

    def add(self, section: Section) -> list[Failure]:
        start, hashes, self._left_out = self._size, self._left_out, []
        hashes += map(leaf_hash, section.leaves[len(hashes) :])
        if self._since and 0 < (count := self._since.size - start) <= min(
            len(hashes), section.size
        ):
            self.root_at_since = self._frontier.root(root_of(hashes[:count]))
        failures = list(_differences(section, hashes, start, self._last_leaf))
        if start % SECTION_SIZE:
            failures.append(Failure("the section before this entry is not full", start))
        self._frontier.add(section.root)
        self._size += section.size
        self._last_leaf = section.leaves[-1] if section.leaves else self._last_leaf
        return failures

    def finish(self) -> list[Failure]:
        signed = self._checkpoint.size
        if self._size < signed:
            reason = f"the log is cut off after this entry, but {signed:,} entries were signed"
            return [failure_at(reason, max(self._size - 1, 0), self._last_leaf)]
        if self._size > signed:
            return [
                Failure(f"only {signed:,} of the log's {self._size:,} entries are signed", signed)
            ]
        if self._frontier.root() != self._checkpoint.root:
            return [Failure("the entries do not hash to the root that was signed")]
        return []


def with_progress(sections: Iterable[Section], total: int, progress: Progress) -> Iterator[Section]:
    done = 0
    for section in sections:
        yield section
        progress(done := done + len(section.leaves), total)


def failure_at(reason: str, index: int | None, leaf: bytes) -> Failure:
    """Builds a failure that identifies the event, as far as its leaf can be read."""
    try:
        stream, version, topic, _ = open_leaf(leaf)
    except BrokenStream:
        return Failure(reason, index)
    try:
        round_id = getattr(read_leaf(leaf).event, "round", None)
    except BrokenStream:
        round_id = None
    round_id = stream if topic.startswith("round.") else round_id
    return Failure(reason, index, stream, version, topic, round_id)


def _differences(
    section: Section, hashes: list[bytes], start: int, leaf_before: bytes
) -> Iterator[Failure]:
    if marks_of(hashes) == section.marks:
        if root_of(hashes) != section.root:
            reason = f"this entry or one of the {section.size - 1} after it is not as it was signed"
            yield Failure(reason, start)
        return
    signed = [
        section.marks[at : at + MARK_BYTES] for at in range(0, len(section.marks), MARK_BYTES)
    ]
    found, leaves = [digest[:MARK_BYTES] for digest in hashes], section.leaves
    changed = [at for at, pair in enumerate(zip(signed, found, strict=False)) if pair[0] != pair[1]]
    first = changed[0] if changed else min(len(signed), len(found))
    if len(found) > len(signed):
        yield failure_at(
            "this entry was not in the log that was signed", start + first, leaves[first]
        )
    elif first == len(found):
        reason = f"{len(signed) - len(found)} signed entries are missing after this one"
        yield failure_at(reason, max(start + first - 1, 0), leaves[-1] if leaves else leaf_before)
    elif len(found) < len(signed):
        yield failure_at("a signed entry is missing before this one", start + first, leaves[first])
    else:
        moved = sorted(found) == sorted(signed)
        reason = (
            "this entry was signed in another place"
            if moved
            else "this entry is not as it was signed"
        )
        for at in changed[:_MOST_CHANGES_NAMED]:
            yield failure_at(reason, start + at, leaves[at])
