"""Keeps the views in being. Nothing in Pitledger reads them, so their absence is only a warning."""

import time

import structlog
from sqlalchemy import Connection

from projections.storage.views import in_sqlite

CHECK_EVERY_SECONDS = 30.0

log = structlog.get_logger()


def keep_views(connection: Connection) -> str | None:
    """Call it with the write lock held. Returns a remedy if some view cannot be made."""
    if connection.dialect.name == "sqlite":
        return in_sqlite.keep(connection)
    # Imported late, since it loads PostgreSQL's driver.
    from projections.storage.views import in_postgres

    return in_postgres.keep(connection)


class ViewWatch:
    """Checks the views at a process's first write, and now and then afterwards."""

    def __init__(self) -> None:
        self._checked_at: float | None = None
        self._last_remedy: str | None = None

    def check(self, connection: Connection) -> None:
        now = time.monotonic()
        if self._checked_at is not None and now - self._checked_at < CHECK_EVERY_SECONDS:
            return
        remedy = keep_views(connection)
        if remedy and remedy != self._last_remedy:
            log.warning("the SQL views cannot be made; all else goes on", remedy=remedy)
        self._checked_at, self._last_remedy = now, remedy
