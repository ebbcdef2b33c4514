"""Copies the live tables at one position, rebuilds them from the log up to it, and compares."""

from collections.abc import Callable, Iterator
from contextlib import closing

from sqlalchemy import Connection, Table, inspect, select

from infra.config.settings import scratch_config
from infra.stores.casino import Casino
from projections.crosscheck.copies import copy_table
from projections.crosscheck.differences import differences, shown
from projections.models.from_scratch import project_from_scratch
from projections.models.projector import Projector
from projections.storage.database import Database
from projections.storage.schema import VERSION, metadata, progress
from projections.verifier.findings import Failure


class _NotComparable(Exception):
    """The live tables are in a state that no projector of this release leaves them in."""


def wrong_rows(
    casino: Casino, database: Database, on_progress: Callable[[int, int], None]
) -> Iterator[Failure]:
    with scratch_config() as config, closing(Database(config)) as scratch:
        try:
            position, copies = _copy(database, scratch)
        except _NotComparable as error:
            yield Failure(str(error))
            return
        # The head is read after the copy, so an honest projector cannot be past it.
        if position > (head := casino.head()):
            yield Failure(f"{progress.name}: position is {position}, but the log ends at {head}")
            return
        project_from_scratch(Projector(casino, scratch), position, on_progress)
        with scratch.reading() as connection:
            for table, copy in copies.items():
                yield from differences(connection, table, copy)


def _copy(database: Database, scratch: Database) -> tuple[int, dict[Table, Table]]:
    """Returns the position and the copies. Missing or outdated tables give no copies."""
    with database.reading() as live:
        if not inspect(live).has_table(progress.name):
            return 0, {}
    with database.snapshot() as live, scratch.writing() as connection:
        if (position := _position(live)) is None:
            return 0, {}
        for table in metadata.sorted_tables:
            _require(live, table.name, table.c.keys())
        return position, {
            table: copy_table(live, connection, table) for table in metadata.sorted_tables
        }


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
