"""`pitledger init-database`."""

import os

from api.cli.common import DEFAULT_DATA, Data
from infra.system.errors import SetupError


def init_database(data: Data = DEFAULT_DATA) -> None:
    """As PostgreSQL's role pitledger_owner: make the log's tables, and let the other roles in."""
    # Scripts give every command the same --data; this one has no use for the folder.
    from infra.stores.postgres_admin import make_tables

    if not (url := os.environ.get("PITLEDGER_DATABASE_URL")):
        raise SetupError("set PITLEDGER_DATABASE_URL: SQLite needs no setting up")
    print(f"{make_tables(url)} is ready for the role pitledger_server.")
