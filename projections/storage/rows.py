"""Changing a batch's rows in memory, then writing each of them once."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import ARRAY, Connection, Select, Table, any_, bindparam, cast, select

from projections.storage.staging import for_driver

# Rows go straight to the driver, because SQLAlchemy's work on each value costs more than the write.
sqlite3.register_adapter(date, date.isoformat)

Row = dict[str, Any]
RowId = str | int


class Rows:
    """The rows of one table that a batch concerns, grouped by their `id`."""

    def __init__(
        self, connection: Connection, table: Table, ids: Iterable[object], by: str = "id"
    ) -> None:
        """Loads the rows whose column `by` has one of these values."""
        self._connection = connection
        self._table = table
        self._by_id: dict[RowId, list[Row]] = {}
        self._loaded: list[tuple[Row, Row]] = []
        self._added: list[Row] = []
        for row in load(connection, table, ids, by):
            self._by_id.setdefault(row["id"], []).append(row)
            self._loaded.append((row, row.copy()))

    def __getitem__(self, row_id: RowId) -> Row:
        return self._by_id[row_id][0]

    def __contains__(self, row_id: RowId) -> bool:
        return row_id in self._by_id

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self._by_id.values())

    def all(self, row_id: str) -> list[Row]:
        return self._by_id.get(row_id, [])

    def add(self, **row: Any) -> None:
        self._by_id.setdefault(row["id"], []).append(row)
        self._added.append(row)

    def remove(self, row_ids: Iterable[str]) -> None:
        if not (gone := set(row_ids)):
            return
        self._added = [row for row in self._added if row["id"] not in gone]
        if stored := [row["id"] for row, _ in self._loaded if row["id"] in gone]:
            self._connection.execute(self._table.delete().where(self._table.c.id.in_(stored)))

    def tally(self, row_id: RowId, **new: Any) -> Row:
        """Returns the row with this id, first adding it with the values `new` if it is missing."""
        if row_id not in self._by_id:
            self.add(id=row_id, **new)
        return self._by_id[row_id][0]

    def save(self, *changing: str) -> None:
        """Inserts new rows and updates the `changing` columns of old ones, to spare the indexes."""
        changed = [row for row, before in self._loaded if row != before]
        _update(self._connection, self._table, changed, changing)
        insert(self._connection, self._table, self._added)


def load(
    connection: Connection,
    table: Table,
    values: Iterable[object],
    by: str = "id",
    columns: tuple[str, ...] = (),
) -> list[Row]:
    """Loads the rows whose column `by` has one of the values: the named `columns`, or all.

    Rows are sorted by primary key, so that the result does not depend on where a batch ended.
    """
    if not (wanted := list(set(values))):
        return []
    query = _query(connection.dialect.name, table, by, columns)
    found, names = connection.execute(query, {"wanted": wanted}).all(), columns or table.c.keys()
    return [dict(zip(names, row, strict=True)) for row in found]


@cache
def _query(
    dialect: str, table: Table, by: str, columns: tuple[str, ...]
) -> Select[*tuple[Any, ...]]:
    column = table.c[by]
    if dialect == "postgresql":
        # One array keeps the statement's text the same, so that it is parsed only once.
        among = column == any_(cast(bindparam("wanted"), ARRAY(column.type)))
    else:
        among = column.in_(bindparam("wanted", expanding=True))
    chosen = table.c[columns] if columns else table.c
    return select(*chosen).where(among).order_by(*table.primary_key)


def insert(connection: Connection, table: Table, rows: list[Row]) -> None:
    if not rows:
        return
    names = list(rows[0])
    into = f"{table.name} ({_column_list(names)})"
    values = list(map(itemgetter(*names), rows))
    if connection.dialect.name != "postgresql":
        connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({_placeholders(names)})", values)
        return
    # COPY is several times cheaper than psycopg's one statement a row.
    driver: Any = connection.connection.driver_connection
    with driver.cursor().copy(for_driver(connection, f"COPY {into} FROM STDIN")) as copy:
        for row in values:
            copy.write_row(row)


def _update(connection: Connection, table: Table, rows: list[Row], names: Sequence[str]) -> None:
    if not rows:
        return
    (key,) = table.primary_key.columns.keys()
    assign = f"UPDATE {table.name} SET ({_column_list(names)}) ="
    if connection.dialect.name != "postgresql":
        statement = f"{assign} ({_placeholders(names)}) WHERE {key} = ?"
        connection.exec_driver_sql(statement, list(map(itemgetter(*names, key), rows)))
        return
    statement = (
        f"{assign} ROW({_column_list(names, 'changed.')})"
        f" FROM json_populate_recordset(NULL::{table.name}, %s::json) AS changed"
        f" WHERE {table.name}.{key} = changed.{key}"
    )
    connection.exec_driver_sql(statement, (msgspec.json.encode(rows).decode(),))


def _column_list(names: Sequence[str], prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{name}"' for name in names)


def _placeholders(names: Sequence[str]) -> str:
    return ", ".join("?" * len(names))
