"""Copies the live tables at one position, rebuilds them from the log up to it, and compares."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from sqlalchemy import Connection, inspect, select

from domain.events import BrokenStream
from infra.config.settings import Config, Settings
from infra.stores.casino import Casino
from projections.crosscheck.bookmarks import Bookmarks, Memory, given_or_temporary
from projections.crosscheck.copies import copy_table
from projections.crosscheck.differences import differences, shown
from projections.crosscheck.slices import keys_to_compare, newest_key
from projections.models.from_scratch import project_from_scratch
from projections.models.projector import Projector
from projections.storage.database import Database
from projections.storage.schema import VERSION, metadata, progress
from projections.verifier.findings import Failure


class _NotComparable(Exception):
    """The live tables are in a state that no projector of this release leaves them in."""


def wrong_rows(
    casino: Casino,
    database: Database,
    on_progress: Callable[[int, int], None],
    memory: Memory | None = None,
) -> Iterator[Failure]:
    with (
        given_or_temporary(memory) as kept,
        closing(Database(Config(kept.folder, Settings()))) as scratch,
    ):
        projector, marks, agrees = Projector(casino, scratch), kept.marks, False
        try:
            # A difference in a part is never reported: the whole is then compared, from nothing.
            with suppress(BrokenStream):
                agrees = marks.is_resumed and _part_agrees(database, projector, on_progress, marks)
            if not agrees:
                yield from _wrong_in_whole(database, projector, on_progress)
        except _NotComparable as error:
            yield Failure(str(error))
            return
        with scratch.writing() as connection:
            for table in metadata.sorted_tables:
                connection.exec_driver_sql(f"DROP TABLE IF EXISTS copy_of_{table.name}")
                marks.newest_rows[table.name] = newest_key(connection, table)


def _wrong_in_whole(
    database: Database, projector: Projector, on_progress: Callable[[int, int], None]
) -> Iterator[Failure]:
    projector.clear()
    with _at_one_position(database, projector.casino) as (live, position):
        if position is None:
            return
        with projector.database.writing() as scratch:
            copies = {table: copy_table(live, scratch, table) for table in metadata.sorted_tables}
    project_from_scratch(projector, position, on_progress)
    with projector.database.reading() as scratch:
        for table, copy in copies.items():
            yield from differences(scratch, table, copy)


def _part_agrees(
    database: Database,
    projector: Projector,
    on_progress: Callable[[int, int], None],
    marks: Bookmarks,
) -> bool:
    with _at_one_position(database, projector.casino) as (_, position):
        pass
    # Most of the projecting is done first, so that the live tables are held only briefly.
    project_from_scratch(projector, position or 0, on_progress)
    with _at_one_position(database, projector.casino) as (live, position):
        if position is None:
            return True
        if project_from_scratch(projector, position, on_progress) != position:
            return False
        with projector.database.writing() as scratch:
            for table in metadata.sorted_tables:
                keys = keys_to_compare(live, scratch, table, marks)
                copy = copy_table(live, scratch, table, keys)
                with closing(differences(scratch, table, copy, keys)) as found:
                    if next(found, None):
                        return False
    return True


@contextmanager
def _at_one_position(database: Database, casino: Casino) -> Iterator[tuple[Connection, int | None]]:
    """Missing or outdated tables have no position."""
    with database.reading() as live:
        if not inspect(live).has_table(progress.name):
            yield live, None
            return
    with database.snapshot() as live:
        if (position := _position(live)) is not None:
            for table in metadata.sorted_tables:
                _require(live, table.name, table.c.keys())
            # The head is read after the position, so an honest projector cannot be past it.
            if position > (head := casino.head()):
                cause = f"position is {position}, but the log ends at {head}"
                raise _NotComparable(f"{progress.name}: {cause}")
        yield live, position


def _position(live: Connection) -> int | None:
    _require(live, progress.name, ["version", "position"])
    found = live.execute(select(progress.c.version, progress.c.position).limit(2)).all()
    if len(found) != 1:
        raise _NotComparable(f"{progress.name} must have exactly one row")
    version, position = found[0]
    if isinstance(version, int) and version < VERSION:
        return None
    if version != VERSION:
        raise _NotComparable(
            f"{progress.name}: version is {shown(version)}, but this release makes {VERSION}"
        )
    if not isinstance(position, int):
        raise _NotComparable(f"{progress.name}: position is {shown(position)}, not a number")
    return position


def _require(live: Connection, table: str, columns: list[str]) -> None:
    schema = inspect(live)
    if not schema.has_table(table):
        raise _NotComparable(f"{table} is missing")
    if lacking := set(columns) - {column["name"] for column in schema.get_columns(table)}:
        raise _NotComparable(f"{table} has no column {min(lacking)}")
