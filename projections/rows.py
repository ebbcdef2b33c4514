"""Changing a batch's rows in memory, then writing each of them once."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Table, bindparam, select

Row = dict[str, Any]


class Rows:
    """The rows of one table that a batch concerns, grouped by their `id`."""

    def __init__(
        self, connection: Connection, table: Table, ids: Iterable[object], by: str = "id"
    ) -> None:
        """Loads the rows whose column `by` has one of these values."""
        self._connection = connection
        self._table = table
        self._by_id: dict[str, list[Row]] = {}
        self._loaded: list[tuple[Row, Row]] = []
        self._added: list[Row] = []
        if wanted := list(set(ids)):
            # In the order of their making, as if the batch had made them itself.
            query = select(table).where(table.c[by].in_(wanted)).order_by(*table.primary_key)
            for found in connection.execute(query):
                row = found._asdict()
                self._by_id.setdefault(row["id"], []).append(row)
                self._loaded.append((row, row.copy()))

    def __getitem__(self, row_id: str) -> Row:
        return self._by_id[row_id][0]

    def all(self, row_id: str) -> list[Row]:
        return self._by_id.get(row_id, [])

    def add(self, **row: Any) -> None:
        self._by_id.setdefault(row["id"], []).append(row)
        self._added.append(row)

    def tally(self, row_id: str, **new: Any) -> Row:
        """The row, which is added with these values if it is not there yet."""
        if row_id not in self._by_id:
            self.add(id=row_id, **new)
        return self._by_id[row_id][0]

    def save(self, *changing: str) -> None:
        """Only the `changing` columns of an old row are written, which spares the indexes."""
        table, (key,) = self._table, self._table.primary_key
        changed = [
            {"row_key": row[key.name]} | {name: row[name] for name in changing}
            for row, before in self._loaded
            if row != before
        ]
        if changed:
            self._connection.execute(table.update().where(key == bindparam("row_key")), changed)
        insert(self._connection, table, self._added)


def insert(connection: Connection, table: Table, rows: list[Row]) -> None:
    if not rows:
        return
    if connection.dialect.name != "postgresql":
        connection.execute(table.insert(), rows)
        return
    # COPY is several times cheaper than psycopg's one statement a row.
    driver: Any = connection.connection.driver_connection
    names = list(rows[0])
    columns = ", ".join(f'"{name}"' for name in names)
    with driver.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row([row[name] for name in names])
