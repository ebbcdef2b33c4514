"""Adds this release's columns to older tables, so that they stay usable during their rebuild."""

from sqlalchemy import Column, Connection, inspect

from projections.storage.database import Id
from projections.storage.schema import metadata
from projections.storage.views.upkeep import keep_views

_ZEROES = {int: "0", bool: "false", str: "''"}


def missing_columns(connection: Connection) -> list[Column[object]]:
    """Returns the schema's columns that the database lacks, including those of missing tables."""
    found = inspect(connection).get_multi_columns(filter_names=[*metadata.tables])
    present = {(table, column["name"]) for (_, table), some in found.items() for column in some}
    wanted = (column for table in metadata.tables.values() for column in table.c)
    return [column for column in wanted if (column.table.name, column.name) not in present]


def widen(connection: Connection) -> None:
    """Adds the missing tables and columns. Existing rows get zero, empty text or null."""
    if connection.dialect.name == "postgresql":
        # Readers would queue behind a change that waits for its lock.
        connection.exec_driver_sql("SET LOCAL lock_timeout = '300ms'")
    metadata.create_all(connection)
    for column in missing_columns(connection):
        definition = f'"{column.name}" {column.type.compile(connection.dialect)}'
        if not column.nullable and (zero := _zero_of(column)):
            definition += f" NOT NULL DEFAULT {zero}"
        connection.exec_driver_sql(f"ALTER TABLE {column.table.name} ADD COLUMN {definition}")
    keep_views(connection)


def _zero_of(column: Column[object]) -> str | None:
    return None if isinstance(column.type, Id) else _ZEROES.get(column.type.python_type)
