"""Copies of the live tables in a scratch SQLite file, with each value as SQLite would store it."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Date,
    Index,
    MetaData,
    Table,
    Text,
    bindparam,
    cast,
    func,
    select,
    type_coerce,
)
from sqlalchemy.types import NullType

from projections.storage.database import Id

_ROWS_AT_A_TIME = 2000


def copy_table(
    live: Connection, scratch: Connection, table: Table, keys: Collection[Any] | None = None
) -> Table:
    """Copies all rows, or those with these keys.

    The copy has no constraints, since whoever edited the rows could have dropped those too.
    """
    copy = _copy_of(table)
    scratch.exec_driver_sql(f"DROP TABLE IF EXISTS {copy.name}")
    copy.create(scratch)
    insert = f"INSERT INTO {copy.name} VALUES ({','.join('?' * len(table.c))})"
    whole = select(*(as_stored(live, column) for column in table.c))
    parts = (whole.where(key_among(table, some)) for some in in_parts(keys or ()))
    for query in [whole] if keys is None else parts:
        with live.execute(query.execution_options(yield_per=_ROWS_AT_A_TIME)) as result:
            for rows in result.partitions():
                scratch.exec_driver_sql(insert, [tuple(row) for row in rows])
    return copy


@cache
def _copy_of(table: Table) -> Table:
    return Table(
        f"copy_of_{table.name}",
        MetaData(),
        *(Column(column.name, column.type) for column in table.c),
        Index(f"copy_of_{table.name}_by_key", *table.primary_key.columns.keys()),
    )


def in_parts(keys: Collection[Any]) -> Iterator[list[Any]]:
    listed = list(keys)
    return (listed[at : at + _ROWS_AT_A_TIME] for at in range(0, len(listed), _ROWS_AT_A_TIME))


def key_among(table: Table, keys: list[Any]) -> ColumnElement[bool]:
    return untyped_key(table).in_(bindparam("keys", keys, NullType(), expanding=True))


def untyped_key(table: Table) -> ColumnElement[Any]:
    (key,) = table.primary_key
    return type_coerce(key, NullType())


def as_stored(side: Connection, column: Column[Any]) -> ColumnElement[Any]:
    return raw(_as_in_sqlite(column) if side.dialect.name == "postgresql" else column)


def raw(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """Selects a column without type conversion, since an edited value may be of any type."""
    return type_coerce(column, NullType()).label(None)


def _as_in_sqlite(column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, Id):
        return func.replace(cast(column, Text), "-", "")
    if isinstance(column.type, Date):
        # A plain cast would follow the server's DateStyle.
        return func.btrim(cast(func.to_json(column), Text), '"')
    return column
