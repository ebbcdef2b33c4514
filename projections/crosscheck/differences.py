"""Where a copy of a live table differs from the rebuilt one. SQLite does the comparing."""

from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Select, Table, and_, exists, func, or_, select

from infra.system.ids import is_id
from projections.crosscheck.copies import in_parts, key_among, raw
from projections.models.booking import without_assumptions
from projections.storage import schema
from projections.storage.rows import Row
from projections.verifier.findings import Failure

_LONGEST_VALUE = 80
_PLAYER_COLUMN = {schema.players: "id"}

_Query = Select[*tuple[Any, ...]]


class _Queries(NamedTuple):
    edited: _Query
    missing: _Query
    invented: _Query
    repeated: _Query


def differences(
    scratch: Connection, rebuilt: Table, copy: Table, only: Collection[Any] | None = None
) -> Generator[Failure, None, None]:
    """`only` has the keys that were copied, if not all were."""

    def rows(query: _Query) -> Iterator[Any]:
        with scratch.execute(query) as result:
            yield from result

    def named(values: Any) -> Row:
        return dict(zip(rebuilt.c.keys(), values, strict=False))

    queries = _queries_for(rebuilt, copy)
    for pair in rows(queries.edited):
        right, found = named(pair), named(pair[len(rebuilt.c) :])
        for name in _compared(rebuilt):
            if found[name] != right[name] and not _only_assumed(rebuilt, name, found, right):
                yield _failure(rebuilt, right, f"has {contrast(name, found[name], right[name])}")
    parts = (queries.missing.where(key_among(rebuilt, some)) for some in in_parts(only or ()))
    for query in [queries.missing] if only is None else parts:
        for row in rows(query):
            yield _failure(rebuilt, named(row), "is missing")
    for row in rows(queries.invented):
        yield _failure(rebuilt, named(row), "does not come from the log")
    for row in rows(queries.repeated):
        yield _failure(rebuilt, named(row), "is there more than once")


def _compared(table: Table) -> list[str]:
    # `build` is a random id, so it cannot be derived from the log.
    return [column.name for column in table.c if column is not schema.progress.c.build]


@cache
def _queries_for(rebuilt: Table, copy: Table) -> _Queries:
    keys = rebuilt.primary_key.columns.keys()
    same_row = and_(*(rebuilt.c[key] == copy.c[key] for key in keys))
    edited = or_(*(rebuilt.c[name].is_distinct_from(copy.c[name]) for name in _compared(rebuilt)))
    given, stored = ([raw(column) for column in table.c] for table in (rebuilt, copy))
    # An outer join makes SQLite go through the copy, which may be much the smaller.
    pairs = select(*given, *stored).select_from(copy.outerjoin(rebuilt, same_row))
    return _Queries(
        edited=pairs.where(func.typeof(rebuilt.c[keys[0]]) != "null", edited),
        missing=select(*given).where(~exists().where(same_row).correlate(rebuilt)),
        invented=select(*stored).where(~exists().where(same_row).correlate(copy)),
        repeated=select(*stored).group_by(*copy.c[*keys]).having(func.count() > 1),
    )


def _only_assumed(table: Table, name: str, found: Row, right: Row) -> bool:
    """Whether only the assumed end of an open day differs, as it may with local zone rules."""
    with suppress(TypeError, msgspec.DecodeError):
        if table.c[name] is schema.booking.c.house:
            return without_assumptions(found[name]) == without_assumptions(right[name])
    return False


def contrast(name: str, found: object, right: object) -> str:
    """Describes both values. Long ones are shown from just before their first difference."""
    both = repr(found), repr(right)
    start = 0
    if max(map(len, both)) > _LONGEST_VALUE:
        parting = (at for at, (one, other) in enumerate(zip(*both, strict=False)) if one != other)
        start = max(0, next(parting, 0) - _LONGEST_VALUE // 2)
    return f"{name} = {_excerpt(both[0], start)}, but the log gives {_excerpt(both[1], start)}"


def shown(value: object) -> str:
    """Returns a short repr of any stored value that is safe to print on a terminal."""
    return _excerpt(repr(value), 0)


def _excerpt(text: str, start: int) -> str:
    end = start + _LONGEST_VALUE
    return f"{'…' if start else ''}{text[start:end]}{'…' if len(text) > end else ''}"


def _failure(table: Table, row: Mapping[str, Any], what: str) -> Failure:
    key = " and ".join(f"{column.name} {shown(row[column.name])}" for column in table.primary_key)
    player = row.get(_PLAYER_COLUMN.get(table, "player"))
    whose = f", of player {shown(player)}," if player else ""
    round_id = row["id"] if table is schema.rounds else row.get("round")
    return Failure(
        f"{table.name}: the row with {key}{whose} {what}",
        round=round_id if isinstance(round_id, str) and is_id(round_id) else None,
    )
