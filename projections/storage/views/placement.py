"""Which PostgreSQL schema holds this casino's views, and what is in it now.

The first casino of a database gets `pitledger_views`, and a further one a schema named after its
own. Whose a view is follows from the tables that it reads, so renaming a schema changes nothing.
"""

import hashlib
from typing import NamedTuple

from sqlalchemy import Connection, text

from infra.stores.postgres_schemas import VIEWS_SCHEMA
from projections.storage.views.definitions import VIEWS

_LONGEST_NAME = 63

_SESSION = text("""
    SELECT current_schema() AS schema, quote_ident(current_user) AS role,
        current_database() AS database,
        has_database_privilege(current_database(), 'CREATE') AS may_create""")
_SCHEMAS = text("""
    SELECT nspname,
        has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') AS may_create
    FROM pg_namespace WHERE nspname = ANY(:schemas)""")
_VIEWS = text("""
    SELECT nspname AS schema, v.relname AS name, v.oid,
        pg_has_role(v.relowner, 'USAGE') AS is_owned, obj_description(v.oid, 'pg_class') AS comment,
        ARRAY(SELECT DISTINCT t.relname::text FROM pg_rewrite r
            JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
            JOIN pg_class t ON (d.refclassid, d.refobjid) = ('pg_class'::regclass, t.oid)
            WHERE r.ev_class = v.oid AND t.oid != v.oid AND pg_table_is_visible(t.oid)) AS tables
    FROM pg_class v JOIN pg_namespace n ON n.oid = v.relnamespace
    WHERE nspname = ANY(:schemas) AND v.relname = ANY(:views) AND v.relkind = 'v'""")


class FoundView(NamedTuple):
    """`tables` has those of this casino that it reads."""

    oid: int
    comment: str | None
    tables: frozenset[str]
    is_replaceable: bool


class Placement(NamedTuple):
    schema: str
    exists: bool
    may_create: bool
    views: dict[str, FoundView]
    role: str
    database: str


def find_placement(connection: Connection) -> Placement:
    session = connection.execute(_SESSION).one()
    further = _further_schema(session.schema or "")
    names = {"schemas": [VIEWS_SCHEMA, further], "views": [view.name for view in VIEWS]}
    rights = {row.nspname: row.may_create for row in connection.execute(_SCHEMAS, names)}
    found = connection.execute(_VIEWS, names).all()
    in_first = [row for row in found if row.schema == VIEWS_SCHEMA]
    is_first = any(row.tables for row in in_first) or not (in_first or further in rights)
    schema = VIEWS_SCHEMA if is_first else further
    may_create = rights.get(schema, session.may_create)
    views = {
        row.name: FoundView(
            row.oid, row.comment, frozenset(row.tables), row.is_owned and may_create
        )
        for row in found
        if row.schema == schema
    }
    return Placement(schema, schema in rights, may_create, views, session.role, session.database)


def _further_schema(casinos_schema: str) -> str:
    name = f"{VIEWS_SCHEMA}_{casinos_schema}"
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    # PostgreSQL would cut the name short, and two casinos could then share it.
    return f"{VIEWS_SCHEMA}_{hashlib.sha256(casinos_schema.encode()).hexdigest()[:16]}"
