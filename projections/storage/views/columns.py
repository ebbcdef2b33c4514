"""What a view is made of, and the SQL for its ids, times and amounts on each store."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class Column(NamedTuple):
    """`type` is PostgreSQL's. `in_sqlite` is given where SQLite needs other SQL."""

    name: str
    type: str
    sql: str
    in_sqlite: str | None = None


class View(NamedTuple):
    """`source` is all that follows FROM. It names each of `tables` in braces."""

    name: str
    tables: tuple[str, ...]
    source: str
    columns: tuple[Column, ...]

    def query(self, dialect: str, instead: Mapping[str, str] | None = None) -> str:
        """`instead` gives other names for some of the tables."""
        if dialect == "sqlite":
            values = [column.in_sqlite or column.sql for column in self.columns]
        else:
            # PostgreSQL replaces a view only if its types stay the same, whatever the tables' are.
            values = [f"CAST({column.sql} AS {column.type})" for column in self.columns]
        named = (f'{sql} AS "{c.name}"' for sql, c in zip(values, self.columns, strict=True))
        names = {table: table for table in self.tables} | dict(instead or {})
        return f"SELECT {', '.join(named)} FROM {self.source.format_map(names)}"

    def reads_any(self, tables: Collection[str]) -> bool:
        return any(table in tables for table in self.tables)


def stored(type_: str, table: str, *names: str) -> list[Column]:
    """Columns that are shown as the table has them."""
    return [Column(name, type_, f'{table}."{name}"') for name in names]


def api_id(name: str, sql: str) -> Column:
    """On PostgreSQL this must match the indexes `…_by_api_id`, or a look-up reads every row."""
    return Column(name, "text", f"replace(CAST({sql} AS text), '-', '')", sql)


def time(name: str, ms: str) -> Column:
    seconds = f"strftime('%Y-%m-%dT%H:%M:%S', ({ms}) / 1000, 'unixepoch')"
    text = f"{seconds} || printf('.%03dZ', ({ms}) % 1000)"
    return Column(name, "timestamptz", f"to_timestamp(({ms}) / 1000.0)", text)


def money(exponent: str, **amounts: str) -> list[Column]:
    """Each amount in major units, then each in minor units, which SQLite can sum exactly."""
    major = [
        Column(
            name,
            "numeric",
            # Multiplying keeps exactly the currency's decimal places, which dividing would not.
            f"({sql}) * CAST('1e-' || {exponent} AS numeric)",
            f"({sql}) / CAST('1e' || {exponent} AS REAL)",
        )
        for name, sql in amounts.items()
    ]
    minor = [Column(f"{name}_minor", "bigint", sql) for name, sql in amounts.items()]
    return [*major, *minor, Column("exponent", "integer", exponent)]
