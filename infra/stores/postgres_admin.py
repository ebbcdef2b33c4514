"""One-off administration of PostgreSQL, on connections outside the store's pool."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
import structlog

from infra.config.settings import DATABASE_VARIABLE
from infra.stores import postgres_sql
from infra.stores.codec import SNAPSHOTS_TABLE
from infra.stores.postgres import PostgresStore, connection_options
from infra.stores.postgres_connection import PatientConnection
from infra.stores.postgres_schemas import separate_schemas
from infra.stores.store import EVENTS_TABLE
from infra.stores.texts import TEXTS_TABLE
from infra.system.errors import SetupError, first_line

# infra/deploy/roles.sql creates these roles. A restore needs UPDATE on the sequence. Format 1
# granted UPDATE on the events, which is revoked here.
_GRANTS = f"""
    REVOKE UPDATE ON {EVENTS_TABLE} FROM pitledger_server;
    GRANT SELECT, INSERT ON {EVENTS_TABLE} TO pitledger_server;
    GRANT USAGE, UPDATE ON SEQUENCE {EVENTS_TABLE}_notification_id_seq TO pitledger_server;
    GRANT SELECT, INSERT, DELETE ON {SNAPSHOTS_TABLE} TO pitledger_server;
    GRANT SELECT ON {EVENTS_TABLE}, {SNAPSHOTS_TABLE} TO pitledger_auditor"""
_TEXT_GRANTS = f"""
    GRANT SELECT, INSERT, DELETE ON {TEXTS_TABLE} TO pitledger_server;
    REVOKE ALL ON {TEXTS_TABLE} FROM PUBLIC, pitledger_auditor"""


@contextmanager
def session(url: str, *, catalog_only: bool = False) -> Iterator[psycopg.Connection[Any]]:
    """Opens a connection for one transaction, which is committed unless the block raises."""
    try:
        with PatientConnection.connect(**connection_options(url)) as connection:
            if catalog_only:
                connection.execute("SET search_path = pg_catalog")
            connection.execute(postgres_sql.SESSION)
            yield connection
    except psycopg.Error as error:
        raise SetupError(f"cannot use the PostgreSQL database: {first_line(error)}") from None


def make_schemas(url: str, variable: str = DATABASE_VARIABLE) -> None:
    connection_options(url, variable)
    # Until the schemas are separated, the owner's search path may reach the server's functions.
    with session(url, catalog_only=True) as connection:
        # Check the role, because PostgreSQL only warns when a role lacks the right to grant.
        if connection.execute("SELECT current_user").fetchall() != [("pitledger_owner",)]:
            raise SetupError(
                f"{variable} must name the role pitledger_owner, which roles.sql makes"
            )
        warnings = separate_schemas(connection)
    for warning in warnings:
        structlog.get_logger().warning(warning)


def make_tables(url: str) -> str:
    """Creates any missing tables and grants, and returns the database's description."""
    make_schemas(url)
    with closing(PostgresStore(url)) as store, session(url) as connection:
        connection.execute(_GRANTS)
        # It is withheld from the owner if the server made it, under format 1's roles.
        if not store.texts.is_withheld:
            connection.execute(_TEXT_GRANTS)
        return store.description
