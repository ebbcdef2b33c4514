"""The views in the projections' file. SQLite finds a view's tables by name, at each query."""

from sqlalchemy import Connection

from projections.storage.views.definitions import VIEWS

_OBJECTS = "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"


def keep(connection: Connection) -> str | None:
    """Makes the views that are missing or another release's. Returns what prevents that."""
    found = {row.name: row for row in connection.exec_driver_sql(_OBJECTS)}
    obstacle = None
    for view in VIEWS:
        statement = f"CREATE VIEW {view.name} AS {view.query('sqlite')}"
        present = found.get(view.name)
        if present and present.type == "table":
            obstacle = f"rename your table {view.name} in projections.db"
        elif found.keys() >= set(view.tables) and not (present and present.sql == statement):
            connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view.name}")
            connection.exec_driver_sql(statement)
    return obstacle
