"""Whether a PostgreSQL database is one that Pitledger can use."""

from typing import Any

import psycopg

from infra.stores.postgres_connection import DeadlineConnection


def unfitness_of(connection: psycopg.Connection[Any], options: dict[str, Any]) -> str | None:
    """Why Pitledger cannot use this database, if it cannot."""
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        return f"is encoded in {encoding}, and must be UTF8"
    if _shares_sessions(connection, options):
        return (
            "is behind a pooler in transaction mode, which loses the settings and locks of a"
            " session: connect directly, or set pool_mode = session"
        )
    return None


def _shares_sessions(connection: psycopg.Connection[Any], options: dict[str, Any]) -> bool:
    """Whether a pooler hands PostgreSQL's sessions from one client to another."""

    def backend_of(client: psycopg.Connection[Any]) -> Any:
        return client.execute("SELECT pg_catalog.pg_backend_pid()", prepare=False).fetchall()[0][0]

    own = backend_of(connection)
    if own == connection.info.backend_pid:
        return False
    with DeadlineConnection.connect(autocommit=True, **options) as other, other.transaction():
        # A transaction pooler gives `other` our backend, or else moves us to a different one.
        return own == backend_of(other) or any(backend_of(connection) != own for _ in range(3))
