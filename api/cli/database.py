"""`pitledger init-database`."""

import os

from infra.errors import SetupError


def init_database() -> None:
    """As PostgreSQL's role pitledger_owner: make the log's tables, and let the other roles in."""
    from infra.stores.postgres_admin import make_tables

    if not (url := os.environ.get("PITLEDGER_DATABASE_URL")):
        raise SetupError("set PITLEDGER_DATABASE_URL: SQLite needs no setting up")
    print(f"{make_tables(url)} is ready for the role pitledger_server.")
