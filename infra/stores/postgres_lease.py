"""The lease on background work in PostgreSQL: an advisory lock on a connection of its own."""

import time
from typing import Any

import psycopg

from infra.stores import postgres_sql as sql
from infra.stores import store
from infra.stores.postgres_connection import DeadlineConnection, end_stalled_sessions


class PostgresLease:
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._connection: DeadlineConnection | None = None
        self._is_held = False
        self._asking_since = 0.0

    def hold(self) -> bool:
        try:
            if self._connection is None:
                self._connection = DeadlineConnection.connect(autocommit=True, **self._options)
                self._asking_since = time.monotonic()
            if self._is_held:
                # Any statement renews the lease, and fails if another server has ended it.
                self._connection.execute("SELECT 1")
            else:
                self._is_held = self._take(self._connection)
        except psycopg.Error:
            self.close()
        return self._is_held

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._is_held = None, False

    def _take(self, connection: DeadlineConnection) -> bool:
        key = sql.lock_key("lease")
        # Wait first, so that a one-off check for a running server never ends its lease.
        if time.monotonic() - self._asking_since > store.LEASE_SECONDS:
            end_stalled_sessions(connection, sql.holder_of(key), store.LEASE_SECONDS)
        taken = connection.execute(f"SELECT pg_catalog.pg_try_advisory_lock({key})")
        return bool(taken.fetchall()[0][0])
