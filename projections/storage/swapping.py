"""Replaces the live tables with the staged ones, in one transaction.

A table is swapped by renaming it. PostgreSQL rules that out while a view depends on the table or a
transaction holds it. Such a table stays in place, and the staged rows are copied into it.
Pitledger's own views are no obstacle, since they are first pointed at the staged tables.
"""

from sqlalchemy import Connection, Table, inspect, text
from sqlalchemy.exc import OperationalError, ProgrammingError
from sqlalchemy.schema import CreateIndex

from infra.stores.store import LOCK_TIMEOUT_SECONDS
from infra.system.errors import Unavailable
from projections.storage.schema import metadata, progress
from projections.storage.staging import LIVE, REPLACED, STAGED, staged, tables_named
from projections.storage.views.upkeep import keep_views

_LOCK_NOT_AVAILABLE, _DEADLOCK = "55P03", "40P01"
# A view has columns that this release does not give it, so it cannot be replaced.
_VIEW_DIFFERS = "42P16"

_DEPENDENTS = text("""
    SELECT DISTINCT relname, type || ' ' || identity FROM pg_class
    JOIN pg_depend ON deptype = 'n' AND (refclassid, refobjid) IN (
        ('pg_class'::regclass, pg_class.oid), ('pg_type'::regclass, reltype))
    LEFT JOIN pg_rewrite ON (classid, objid) = ('pg_rewrite'::regclass, pg_rewrite.oid)
    CROSS JOIN pg_identify_object(
        CASE WHEN ev_class IS NULL THEN classid ELSE 'pg_class'::regclass END,
        coalesce(ev_class, objid), 0)
    WHERE relname = ANY(:tables) AND pg_table_is_visible(pg_class.oid)
        AND coalesce(ev_class, 0) != ALL(CAST(:movable AS oid[]))
    ORDER BY 1, 2""")
_HOLDERS = text("""
    SELECT DISTINCT relname, format('process %s of role %s', pid, usename)
    FROM pg_locks JOIN pg_stat_activity USING (pid) JOIN pg_class ON pg_class.oid = relation
    WHERE relname = ANY(:tables) AND pg_table_is_visible(relation) AND granted
        AND datname = current_database() AND usename IS NOT NULL AND pid != pg_backend_pid()""")
_INDEXES = text("""
    SELECT relname FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE indrelid = to_regclass(:name)""")


class SwapBlocked(Unavailable):
    """An operator's view or open transaction prevents the swap. The message names it."""

    def __init__(self, obstacle: str) -> None:
        super().__init__("projections-behind", f"the projections cannot be replaced: {obstacle}")


def swap(connection: Connection, *, insist: bool) -> bool:
    """Swaps the tables. If readers hold them, returns False, or with `insist` copies the rows."""
    present = set(tables_named(connection, LIVE))
    live = [name for name in metadata.tables if name in present]
    if connection.dialect.name == "sqlite":
        _swap_in_sqlite(connection, live)
    elif not _swap_in_postgres(connection, live, insist=insist):
        return False
    keep_views(connection)
    return True


def dependents(connection: Connection) -> dict[str, list[str]]:
    """By table, the operator's views and other objects that PostgreSQL has tied to it."""
    found: dict[str, list[str]] = {}
    if connection.dialect.name == "postgresql":
        from projections.storage.views.in_postgres import movable_views

        among = {"tables": [*metadata.tables], "movable": movable_views(connection)}
        for table, dependent in connection.execute(_DEPENDENTS, among):
            found.setdefault(table, []).append(dependent)
    return found


def blocking_views(connection: Connection) -> str:
    """Describes the views that block a swap because this release changes their table's columns."""
    return "; ".join(
        f"{table} changes its columns, so drop {', '.join(views)} and create it again afterwards"
        for table, views in dependents(connection).items()
        if not _has_current_columns(connection, table)
    )


def _swap_in_sqlite(connection: Connection, live: list[str]) -> None:
    """Only renames. Dropping holds the write lock, so the old tables go later, one at a time."""
    # Without this, SQLite would point an operator's view at the old table's new name.
    connection.exec_driver_sql("PRAGMA legacy_alter_table = ON")
    for name in metadata.tables:
        if name in live:
            connection.exec_driver_sql(
                f"ALTER TABLE {name} RENAME TO {name.replace(LIVE, REPLACED)}"
            )
        connection.exec_driver_sql(f"ALTER TABLE {staged(name)} RENAME TO {name}")


def _swap_in_postgres(connection: Connection, live: list[str], *, insist: bool) -> bool:
    if obstacle := blocking_views(connection):
        raise SwapBlocked(obstacle)
    in_place = set(dependents(connection))
    if not _set_free(connection, live, in_place):
        if not insist:
            return False
        held = connection.execute(_HOLDERS, {"tables": live}).all()
        in_place |= {table for table, _ in held}
        if not _set_free(connection, live, in_place):
            in_place = set(live)
        if not all(_has_current_columns(connection, name) for name in in_place):
            holders = ", ".join(sorted({holder for _, holder in held})) or "a reader"
            raise SwapBlocked(f"their columns change, and {holders} keeps a transaction open")
    for name, table in metadata.tables.items():
        if name in in_place:
            _copy_staged_rows(connection, table)
        else:
            _rename_in_postgres(connection, name)
    return True


def _set_free(connection: Connection, live: list[str], in_place: set[str]) -> bool:
    """Tries to lock the tables that will be renamed over, and to move the views off them.

    Progress is locked first, as in `snapshot`, to avoid a deadlock.
    """
    from projections.storage.views.in_postgres import point_at

    names = [name for name in live if name not in in_place or name == progress.name]
    tables = ", ".join(sorted(names, key=lambda name: name != progress.name))
    successors = {name: staged(name) for name in metadata.tables if name not in in_place}
    try:
        with connection.begin_nested():
            if names:
                connection.exec_driver_sql(
                    # This mode blocks no reader while autovacuum takes its second to give way.
                    "SET LOCAL lock_timeout = '2s';"
                    f" LOCK TABLE {tables}, {staged(tables)} IN SHARE UPDATE EXCLUSIVE MODE"
                )
            point_at(connection, successors)
            if names:
                connection.exec_driver_sql(
                    # New readers queue behind an exclusive lock request, so give up quickly.
                    "SET LOCAL lock_timeout = '300ms';"
                    f" LOCK TABLE {tables} IN ACCESS EXCLUSIVE MODE"
                )
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")
    except (OperationalError, ProgrammingError) as error:
        state = getattr(error.orig, "sqlstate", None)
        if state not in (_LOCK_NOT_AVAILABLE, _DEADLOCK, _VIEW_DIFFERS):
            raise
        return False
    return True


def _has_current_columns(connection: Connection, name: str) -> bool:
    dialect, found = connection.dialect, inspect(connection).get_columns(name)
    present = {(c["name"], c["type"].compile(dialect), c["nullable"]) for c in found}
    return present == {
        (c.name, c.type.compile(dialect), c.nullable) for c in metadata.tables[name].c
    }


def _rename_in_postgres(connection: Connection, name: str) -> None:
    statements = [f"DROP TABLE IF EXISTS {name}", f"ALTER TABLE {staged(name)} RENAME TO {name}"]
    for index in connection.scalars(_INDEXES, {"name": staged(name)}):
        statements.append(f'ALTER INDEX "{index}" RENAME TO "{index.replace(STAGED, LIVE)}"')
    connection.exec_driver_sql("; ".join(statements))


def _copy_staged_rows(connection: Connection, table: Table) -> None:
    """Makes the live table equal the staged one by writing the differences. Blocks no reader."""
    name, (key,) = table.name, table.primary_key.columns.keys()

    def columns(of: str = "") -> str:
        return ", ".join(f'{of}"{column.name}"' for column in table.c)

    connection.exec_driver_sql(
        f"ANALYZE {staged(name)};"
        f" DELETE FROM {name} live WHERE NOT EXISTS ("
        f"   SELECT FROM {staged(name)} fresh WHERE fresh.{key} = live.{key}"
        f"   AND ({columns('fresh.')}) IS NOT DISTINCT FROM ({columns('live.')}));"
        f" INSERT INTO {name} ({columns()}) SELECT {columns()} FROM {staged(name)} fresh"
        f"   WHERE NOT EXISTS (SELECT FROM {name} live WHERE live.{key} = fresh.{key});"
        f" DROP TABLE {staged(name)}"
    )
    for index in table.indexes:
        connection.execute(CreateIndex(index, if_not_exists=True))
