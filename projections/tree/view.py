"""The tree as it stood at one position of the log. Sections are read on demand."""

from bisect import bisect_left
from functools import cached_property

from sqlalchemy import Connection, bindparam, select

from domain.proof.merkle import (
    consistency_spans,
    inclusion_spans,
    is_included,
    leaf_hash,
    node_hash,
    root_of,
    split,
)
from infra.stores.casino import Casino
from infra.system.errors import Unavailable
from projections.tree.schema import nodes, sections
from projections.verifier.sections import SECTION_HEIGHT, SECTION_SIZE, Section, marks_of

# Lower than any position, so that an event inserted before the first one is also read.
BEFORE_THE_LOG = -(2**62)

_MOST_IN_A_SECTION = 16 * SECTION_SIZE

_SECTION = select(sections).where(sections.c.number == bindparam("number"))
_NODE = select(nodes.c.root).where(
    nodes.c.last_section == bindparam("last"), nodes.c.height == bindparam("height")
)
_LAST_UP_TO = (
    select(sections.c.number)
    .where(sections.c.last_position <= bindparam("position"))
    .order_by(sections.c.last_position.desc())
    .limit(1)
)


class TreeView:
    def __init__(self, connection: Connection, casino: Casino, position: int) -> None:
        self._connection = connection
        self._casino = casino
        self._position = position
        self._read: dict[int, tuple[Section, list[bytes]]] = {}
        self._roots: dict[tuple[int, int], bytes] = {}
        self.full_sections = self._sections_up_to(position)

    @cached_property
    def size(self) -> int:
        return self.full_sections * SECTION_SIZE + len(self._hashed(self.full_sections)[1])

    def root(self, start: int, end: int) -> bytes:
        if (start, end) not in self._roots:
            self._roots[start, end] = self._root(start, end)
        return self._roots[start, end]

    def inclusion_proof(self, index: int, size: int) -> list[bytes]:
        return [self.root(*span) for span in inclusion_spans(index, size)]

    def consistency_proof(self, old_size: int, size: int) -> list[bytes]:
        return [self.root(*span) for span in consistency_spans(old_size, size)]

    def is_in(self, number: int, size: int, root: bytes) -> bool:
        """Whether a full section's events, as they are now, lead to this root."""
        first = number * SECTION_SIZE
        try:
            hashes, proof = self._hashed(number)[1], self.inclusion_proof(first, size)
        except TreeDamaged:
            return False
        return len(hashes) == SECTION_SIZE and is_included(hashes[0], first, size, root, proof)

    def index_of(self, position: int) -> int:
        number = self._sections_up_to(position - 1)
        return number * SECTION_SIZE + bisect_left(self._hashed(number)[0].positions, position)

    def leaf(self, index: int) -> bytes:
        number, offset = divmod(index, SECTION_SIZE)
        leaves = self._hashed(number)[0].leaves
        if offset >= len(leaves):
            raise _incomplete()
        return leaves[offset]

    def section(self, number: int) -> Section:
        """Returns a stored section, or the unfinished last one up to this view's position."""
        if number >= self.full_sections:
            at, leaves = self.entries(number, self._position)
            hashes = [leaf_hash(leaf) for leaf in leaves]
            return Section(root_of(hashes), marks_of(hashes), leaves, at)
        last_position, root, marks = self._stored(number)
        at, leaves = self.entries(number, last_position)
        return Section(root, marks, leaves, at)

    def entries(self, number: int, last_position: int) -> tuple[list[int], list[bytes]]:
        """The positions and leaves from the start of a section."""
        after = self._stored(number - 1)[0] if number else BEFORE_THE_LOG
        limit = min(max(last_position - max(after, -1), 0), _MOST_IN_A_SECTION)
        rows = [row for row in self._casino.read_leaves(after, limit) if row[0] <= last_position]
        return [position for position, _ in rows], [leaf for _, leaf in rows]

    def _root(self, start: int, end: int) -> bytes:
        (number, offset), width = divmod(start, SECTION_SIZE), end - start
        if width < SECTION_SIZE:
            return root_of(self._hashed(number)[1][offset : offset + width])
        if width == SECTION_SIZE:
            return self._stored(number)[1]
        if width.bit_count() > 1:
            middle = split(start, end)
            return node_hash(self.root(start, middle), self.root(middle, end))
        node = {"last": end // SECTION_SIZE - 1, "height": width.bit_length() - 1 - SECTION_HEIGHT}
        found: bytes | None = self._connection.scalar(_NODE, node)
        if found is None:
            raise _incomplete()
        return found

    def _hashed(self, number: int) -> tuple[Section, list[bytes]]:
        if number not in self._read:
            section = self.section(number)
            self._read[number] = section, [leaf_hash(leaf) for leaf in section.leaves]
        return self._read[number]

    def _stored(self, number: int) -> tuple[int, bytes, bytes]:
        found = self._connection.execute(_SECTION, {"number": number}).first()
        if found is None:
            raise _incomplete()
        return found.last_position, found.root, found.marks

    def _sections_up_to(self, position: int) -> int:
        last: int | None = self._connection.scalar(_LAST_UP_TO, {"position": position})
        return 0 if last is None else last + 1


class TreeDamaged(Unavailable):
    """The stored tree is incomplete, or does not match the log."""


def _incomplete() -> TreeDamaged:
    return TreeDamaged("tree-damaged", "the stored tree is incomplete: run `pitledger rebuild`")
