"""The second set of tables, which a rebuild fills while the live ones are in use."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, event, inspect
from sqlalchemy.schema import CreateIndex, CreateTable

from projections.storage.schema import POSTGRES_ONLY, metadata, progress
from projections.storage.views.upkeep import keep_views

LIVE, STAGED, REPLACED = "projected_", "projected_next_", "projected_old_"

_IS_REDIRECTED = "is_redirected_to_staged_tables"


def staged(text: str) -> str:
    """Rewrites a table name or statement for the staged tables. Values must be bound separately."""
    return text.replace(LIVE, STAGED)


@contextmanager
def redirected(connection: Connection) -> Iterator[None]:
    """Inside the block, every statement about the live tables goes to the staged ones."""

    def redirect(*, statement: str, parameters: object, **_: object) -> tuple[str, object]:
        return staged(statement), parameters

    info = connection.info
    event.listen(connection, "before_cursor_execute", redirect, retval=True, named=True)
    info[_IS_REDIRECTED] = True
    try:
        yield
    finally:
        info.pop(_IS_REDIRECTED, None)
        event.remove(connection, "before_cursor_execute", redirect)


def for_driver(connection: Connection, statement: str) -> str:
    """Applies `redirected` to a statement that bypasses SQLAlchemy and goes to the driver."""
    return staged(statement) if _IS_REDIRECTED in connection.info else statement


def tables_named(connection: Connection, prefix: str) -> list[str]:
    return [name for name in inspect(connection).get_table_names() if name.startswith(prefix)]


def drop_tables(connection: Connection, prefix: str) -> None:
    for name in tables_named(connection, prefix):
        connection.exec_driver_sql(f'DROP TABLE "{name}"')


def create_staged(connection: Connection, version: int) -> None:
    """Creates empty staged tables, after dropping any that an earlier rebuild left."""
    drop_tables(connection, STAGED)
    drop_tables(connection, REPLACED)
    on_sqlite = connection.dialect.name == "sqlite"
    taken = set(
        connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars() if on_sqlite else ()
    )
    for table in metadata.sorted_tables:
        connection.exec_driver_sql(staged(str(CreateTable(table).compile(connection))))
        for index in table.indexes:
            if on_sqlite and POSTGRES_ONLY in index.info:
                continue
            statement, name = staged(str(CreateIndex(index).compile(connection))), str(index.name)
            if on_sqlite:
                # SQLite cannot rename an index, so builds alternate between two names.
                free = f"{name}_2" if name in taken else name
                statement = statement.replace(staged(name), free, 1)
            connection.exec_driver_sql(statement)
    with redirected(connection):
        _insert_progress(connection, version)


def record_start(connection: Connection, version: int) -> None:
    """Completes live tables that have just been created."""
    _insert_progress(connection, version)
    keep_views(connection)


def _insert_progress(connection: Connection, version: int) -> None:
    start = {"version": version, "position": 0, "landmark": "", "build": secrets.token_hex(8)}
    connection.execute(progress.insert().values(start))
