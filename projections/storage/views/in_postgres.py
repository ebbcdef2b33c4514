"""The views on PostgreSQL. They are only ever replaced in place, which keeps their grants and
whatever users have built on them."""

import hashlib
from collections.abc import Mapping

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from infra.stores.store import LOCK_TIMEOUT_SECONDS
from infra.system.errors import first_line
from projections.storage.views.columns import View
from projections.storage.views.definitions import VIEWS
from projections.storage.views.placement import Placement, find_placement

# A missing table or column, a lock that is not available, and a deadlock: a later try will do.
_PASSING_ERRORS = ("42P01", "42703", "55P03", "40P01")

# The same for all casinos of a database, so that two cannot both take the first schema.
_TAKE_TURNS = "SELECT pg_advisory_xact_lock(hashtext('pitledger views'))"
_IN_USE = text("""
    SELECT relation FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE datname = current_database() AND granted AND pid != pg_backend_pid()""")


def keep(connection: Connection) -> str | None:
    """Makes the views that are missing or another release's. Returns what prevents that."""
    if not _stale(placement := find_placement(connection)):
        return None
    if not placement.may_create:
        return _remedy(connection, placement)
    try:
        with connection.begin_nested():
            # Readers would queue behind a change that waits for its lock.
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '300ms'; {_TAKE_TURNS}")
            placement = find_placement(connection)
            if not placement.exists:
                connection.exec_driver_sql(f"CREATE SCHEMA {_quoted(connection, placement.schema)}")
            for view in _stale(placement):
                _define(connection, placement, view)
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        if getattr(error.orig, "sqlstate", None) not in _PASSING_ERRORS:
            cause = first_line(error.orig or error)
            return f"put this right in the schema {placement.schema}: {cause}"
    return None


def movable_views(connection: Connection) -> list[int]:
    """The ids of the views that `point_at` moves, and which therefore tie no table down."""
    return [view.oid for view in find_placement(connection).views.values() if view.is_replaceable]


def point_at(connection: Connection, successors: Mapping[str, str]) -> None:
    """Makes the views read the tables' successors, which they follow through a renaming.

    This locks each view before any of its tables, as a query does. It changes `lock_timeout`.
    """
    placement = find_placement(connection)
    found, in_use = placement.views, set(connection.scalars(_IN_USE))
    moving = [
        view
        for view in VIEWS
        if view.name in found and found[view.name].is_replaceable and view.reads_any(successors)
    ]
    moving.sort(key=lambda view: found[view.name].oid not in in_use)
    for view in moving:
        # Only the first wait may be long. Once a view is held, a long one could be a deadlock with
        # a query that joins two views, and PostgreSQL might end the query.
        patience = "2s" if view is moving[0] else "150ms"
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{patience}'")
        _define(connection, placement, view, successors)


def _stale(placement: Placement) -> list[View]:
    def is_current(view: View) -> bool:
        found = placement.views.get(view.name)
        return bool(
            found and (found.comment, found.tables) == (_comment(view), frozenset(view.tables))
        )

    return [view for view in VIEWS if not is_current(view)]


def _define(
    connection: Connection,
    placement: Placement,
    view: View,
    instead: Mapping[str, str] | None = None,
) -> None:
    name = f"{_quoted(connection, placement.schema)}.{view.name}"
    connection.exec_driver_sql(
        f"CREATE OR REPLACE VIEW {name} AS {view.query('postgresql', instead)};"
        f" COMMENT ON VIEW {name} IS '{_comment(view)}'"
    )


def _comment(view: View) -> str:
    """PostgreSQL rewrites a view's text, so the comment says which definition it was made from."""
    digest = hashlib.sha256(view.query("postgresql").encode()).hexdigest()[:12]
    return f"Made by Pitledger, from definition {digest}"


def _remedy(connection: Connection, placement: Placement) -> str:
    if placement.role == "pitledger_server":
        return "run roles.sql and `pitledger init-database` again"
    schema, role = _quoted(connection, placement.schema), placement.role
    statement = (
        f"GRANT USAGE, CREATE ON SCHEMA {schema} TO {role}"
        if placement.exists
        else f"CREATE SCHEMA {schema} AUTHORIZATION {role}"
    )
    return f"as the owner of the database {placement.database}, run: {statement}"


def _quoted(connection: Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote(name)
