"""Extends the stored tree as the log grows. It is safe to kill, and two can run at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy

from sqlalchemy import Connection, select

from domain.proof.merkle import Frontier, leaf_hash, root_of
from infra.stores.casino import Casino
from projections.storage.database import Database
from projections.tree.schema import metadata, nodes, sections
from projections.tree.view import BEFORE_THE_LOG, TreeDamaged, TreeView
from projections.verifier.sections import SECTION_SIZE, Section, marks_of

SECTIONS_IN_A_BATCH = 32


class Tree:
    def __init__(self, casino: Casino, database: Database) -> None:
        self.casino = casino
        self.database = database

    def prepare(self) -> None:
        self.database.discard_if_damaged()
        with self.database.writing() as connection:
            metadata.create_all(connection)

    @contextmanager
    def at(self, position: int) -> Iterator[TreeView]:
        with self.database.reading() as connection:
            yield TreeView(connection, self.casino, position)

    def grow(self, position: int) -> None:
        """Stores every section that is full by this position."""
        while self._may_grow(position):
            with self.database.writing() as connection:
                if not self._add_a_batch(connection, position):
                    return

    def truncate(self, sections_kept: int) -> None:
        with self.database.writing() as connection:
            _truncate(connection, sections_kept)

    def repair(self, known_to_fit: Frontier | None = None) -> None:
        """Rebuilds the tree from the first stored section that does not match the log."""
        sound = known_to_fit or self.sound_frontier(Frontier())
        with self.database.writing() as connection:
            # A server may have added sections meanwhile, and may be reading them.
            _truncate(connection, self.sound_frontier(sound).size)
        self.grow(self.casino.head())

    def sound_frontier(self, frontier: Frontier) -> Frontier:
        """Advances the frontier over the stored sections, up to the first that is wrong."""
        with suppress(TreeDamaged), self.at(self.casino.head()) as view:
            while frontier.size < view.full_sections and _add_if_it_fits(view, frontier):
                pass
        return frontier

    def section(self, number: int, position: int) -> Section:
        with self.at(position) as view:
            return view.section(number)

    def is_sound(self, number: int, position: int) -> bool:
        """Whether the log's events still hash to a stored section."""
        try:
            section = self.section(number, position)
        except TreeDamaged:
            return False
        return root_of([leaf_hash(leaf) for leaf in section.leaves]) == section.root

    def _may_grow(self, position: int) -> bool:
        with self.database.reading() as connection:
            return position - max(_end_of(connection)[1], 0) >= SECTION_SIZE

    def _add_a_batch(self, connection: Connection, position: int) -> bool:
        count, after = _end_of(connection)
        limit = min(SECTIONS_IN_A_BATCH * SECTION_SIZE, max(position - max(after, 0), 0))
        rows = [row for row in self.casino.read_leaves(after, limit) if row[0] <= position]
        if len(rows) < SECTION_SIZE:
            return False
        frontier = Frontier(count, _peaks(TreeView(connection, self.casino, after), count))
        new_sections, new_nodes = [], []
        for end in range(SECTION_SIZE, len(rows) + 1, SECTION_SIZE):
            hashes = [leaf_hash(leaf) for _, leaf in rows[end - SECTION_SIZE : end]]
            number, root = frontier.size, root_of(hashes)
            new_sections.append(
                {
                    "number": number,
                    "last_position": rows[end - 1][0],
                    "root": root,
                    "marks": marks_of(hashes),
                }
            )
            new_nodes += [
                {"last_section": number, "height": height, "root": node}
                for height, node in enumerate(frontier.add(root), start=1)
            ]
        connection.execute(sections.insert(), new_sections)
        if new_nodes:
            connection.execute(nodes.delete().where(nodes.c.last_section >= count))
            connection.execute(nodes.insert(), new_nodes)
        return True


def _add_if_it_fits(view: TreeView, frontier: Frontier) -> bool:
    """Adds the next section to the frontier if its stored hashes all match the log."""
    section, end = view.section(frontier.size), (frontier.size + 1) * SECTION_SIZE
    hashes = [leaf_hash(leaf) for leaf in section.leaves]
    if (root_of(hashes), marks_of(hashes)) != (section.root, section.marks):
        return False
    above = enumerate(deepcopy(frontier).add(section.root), start=1)
    if any(node != view.root(end - (SECTION_SIZE << up), end) for up, node in above):
        return False
    frontier.add(section.root)
    return True


def _truncate(connection: Connection, sections_kept: int) -> None:
    connection.execute(sections.delete().where(sections.c.number >= sections_kept))
    connection.execute(nodes.delete().where(nodes.c.last_section >= sections_kept))


def _end_of(connection: Connection) -> tuple[int, int]:
    """How many sections are stored, and the position at which the last one ends."""
    newest = select(sections.c.number, sections.c.last_position).order_by(sections.c.number.desc())
    found = connection.execute(newest.limit(1)).first()
    return (found.number + 1, found.last_position) if found else (0, BEFORE_THE_LOG)


def _peaks(view: TreeView, count: int) -> Iterator[bytes]:
    start = 0
    for height in reversed(range(count.bit_length())):
        if count >> height & 1:
            yield view.root(start, start := start + (SECTION_SIZE << height))
