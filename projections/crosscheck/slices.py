"""Chooses the rows that one day's check compares: the new ones, and a slice of the old."""

from typing import Any

from sqlalchemy import Connection, Table, bindparam, func, select
from sqlalchemy.types import NullType

from projections.crosscheck.bookmarks import Bookmarks, Lap
from projections.crosscheck.copies import as_stored, raw, untyped_key

OLD_ROWS_OF_A_TABLE = 20_000


def keys_to_compare(
    live: Connection, rebuilt: Connection, table: Table, marks: Bookmarks
) -> set[Any]:
    """Both sides are asked, since either may have a row that the other lacks."""
    lap, newest = marks.rows.setdefault(table.name, Lap()), marks.newest_rows.get(table.name)
    old = _keys_after(rebuilt, table, lap.after, OLD_ROWS_OF_A_TABLE)
    keys = {*old, *_keys_after(live, table, lap.after, OLD_ROWS_OF_A_TABLE)}
    for side in (rebuilt, live):
        keys.update(_keys_after(side, table, newest, None))
    lap.move(old[-1] if len(old) == OLD_ROWS_OF_A_TABLE else None, newest_key(rebuilt, table))
    return keys


def newest_key(rebuilt: Connection, table: Table) -> Any:
    return rebuilt.scalar(select(raw(func.max(*table.primary_key))))


def _keys_after(side: Connection, table: Table, after: Any, limit: int | None) -> list[Any]:
    (key,) = table.primary_key
    query = select(as_stored(side, key)).order_by(key).limit(limit)
    if after is not None:
        query = query.where(untyped_key(table) > bindparam("after", after, NullType()))
    return list(side.scalars(query))
