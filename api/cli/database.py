"""`pitledger init-database`."""

import os

from api.cli.common import DEFAULT_DATA, Data
from infra.config.settings import DATABASE_VARIABLE, PROJECTIONS_VARIABLE
from infra.system.errors import SetupError


def init_database(data: Data = DEFAULT_DATA) -> None:
    """As PostgreSQL's role pitledger_owner: make the log's tables, and let the other roles in."""
    # Scripts give every command the same --data; this one has no use for the folder.
    from infra.stores.postgres_admin import make_schemas, make_tables

    url, projections_url = map(os.environ.get, (DATABASE_VARIABLE, PROJECTIONS_VARIABLE))
    if not (url or projections_url):
        raise SetupError(f"set {DATABASE_VARIABLE}: SQLite needs no setting up")
    if url:
        print(f"{make_tables(url)} is ready for the role pitledger_server.")
    if projections_url:
        make_schemas(projections_url, PROJECTIONS_VARIABLE)
        print("The projections' database is ready for the role pitledger_server.")
