"""Keeps the log and the projections in separate schemas, when the roles of roles.sql are used.

A role that can create a function in a schema can get it run by anyone with that schema on their
search path. The server must create tables, so its schema is kept off the log owner's path.
"""

from typing import Any, TypeVar

import psycopg
from psycopg.sql import SQL, Identifier

from infra.system.errors import SetupError

LOG_SCHEMA, PROJECTIONS_SCHEMA = "pitledger", "pitledger_projections"
VIEWS_SCHEMA = "pitledger_views"

C = TypeVar("C", bound=psycopg.Connection[Any])

# PostgreSQL ignores a schema on the path that does not exist yet, as before `init-database`.
_USE = f"""
    SELECT pg_catalog.set_config('search_path', '{PROJECTIONS_SCHEMA}, {LOG_SCHEMA}', false),
        pg_catalog.has_schema_privilege(pg_catalog.to_regnamespace('{PROJECTIONS_SCHEMA}'), 'USAGE')
    WHERE pg_catalog.current_schema() = '{LOG_SCHEMA}'"""

# Leaves out objects that move with their parent, such as a column's sequence.
_OWN_OBJECTS = f"""
    SELECT type, identity FROM pg_depend d
    JOIN pg_shdepend s USING (classid, objid), pg_identify_object(classid, objid, 0)
    WHERE d.refclassid = 'pg_namespace'::regclass
        AND d.refobjid = '{PROJECTIONS_SCHEMA}'::regnamespace AND d.deptype = 'n'
        AND s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND s.deptype = 'o' AND s.refobjid = current_user::regrole
        AND NOT EXISTS (SELECT FROM pg_depend part
            WHERE (part.classid, part.objid) = (d.classid, d.objid) AND part.deptype IN ('a', 'i'))
    LIMIT 1"""
_USERS = f"""
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_namespace, aclexplode(nspacl)
    WHERE nspname = '{PROJECTIONS_SCHEMA}' AND privilege_type = 'USAGE'"""
_RIGHTS = f"""
    REVOKE CREATE ON SCHEMA {LOG_SCHEMA} FROM PUBLIC, pitledger_server, pitledger_auditor;
    GRANT USAGE ON SCHEMA {LOG_SCHEMA}, {PROJECTIONS_SCHEMA} TO pitledger_server, pitledger_auditor;
    GRANT CREATE ON SCHEMA {PROJECTIONS_SCHEMA} TO pitledger_server;
    REVOKE ALL ON SCHEMA {PROJECTIONS_SCHEMA} FROM PUBLIC, pitledger_owner"""
# roles.sql does this too, but Compose runs that file only for a new database.
_MAKE_VIEWS_SCHEMA = f"""
    CREATE SCHEMA {VIEWS_SCHEMA};
    GRANT USAGE, CREATE ON SCHEMA {VIEWS_SCHEMA} TO pitledger_server;
    GRANT USAGE ON SCHEMA {VIEWS_SCHEMA} TO pitledger_auditor;
    REVOKE ALL ON SCHEMA {VIEWS_SCHEMA} FROM pitledger_owner"""
_AUDITORS_PATH = """
    SELECT 1 FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase, unnest(setconfig) line
    WHERE datname = current_database() AND setrole = 'pitledger_auditor'::regrole
        AND starts_with(line, 'search_path=')"""
_SERVERS_CODE = """
    SELECT type || ' ' || identity FROM pg_shdepend, pg_identify_object(classid, objid, 0)
    WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND deptype = 'o' AND refobjid = 'pitledger_server'::regrole
        AND classid IN ('pg_proc'::regclass, 'pg_operator'::regclass) ORDER BY 1"""


def use_projections_schema(connection: C) -> C:
    """Points a new connection's search path at the projections' schema, if there is one."""
    found = connection.execute(_USE).fetchall()
    connection.commit()
    if found and found[0][1] is False:
        connection.close()
        raise psycopg.OperationalError(
            f"permission denied for schema {PROJECTIONS_SCHEMA}: use the role pitledger_server"
        )
    return connection


def separate_schemas(connection: psycopg.Connection[Any]) -> list[str]:
    """Splits the schemas, and returns warnings. Run as the owner, with only pg_catalog in path."""

    def lacks(schema: str) -> bool:
        return connection.execute("SELECT to_regnamespace(%s)", [schema]).fetchall() == [(None,)]

    if lacks(LOG_SCHEMA):
        raise SetupError(f"the database has no schema {LOG_SCHEMA}: run roles.sql for it first")
    if lacks(PROJECTIONS_SCHEMA):
        _move_the_log_out(connection)
    connection.execute(_RIGHTS)
    if lacks(VIEWS_SCHEMA):
        connection.execute(_MAKE_VIEWS_SCHEMA)
    warnings = [
        f"pitledger_server owns the {name}, which Pitledger did not make: drop it unless you did"
        for (name,) in connection.execute(_SERVERS_CODE)
    ]
    if not connection.execute(_AUDITORS_PATH).fetchall():
        # Only a superuser can set another role's path. The owner may not use the schema anyway.
        change = SQL(f"ALTER DATABASE {{}} SET search_path = {LOG_SCHEMA}, {PROJECTIONS_SCHEMA}")
        name = connection.execute("SELECT current_database()").fetchall()[0][0]
        connection.execute(change.format(Identifier(name)))
        warnings.append("run roles.sql again, to take the server's schema off a superuser's path")
    return warnings


def _move_the_log_out(connection: psycopg.Connection[Any]) -> None:
    """Moves the log to a new schema. The owner cannot move the server's tables, so those stay."""
    connection.execute(f"ALTER SCHEMA {LOG_SCHEMA} RENAME TO {PROJECTIONS_SCHEMA}")
    connection.execute(f"CREATE SCHEMA {LOG_SCHEMA}")
    for (role,) in connection.execute(_USERS).fetchall():
        connection.execute(f"GRANT USAGE ON SCHEMA {LOG_SCHEMA} TO {role}")
    # One at a time, since a function's name includes those of types that may have just moved.
    while found := connection.execute(_OWN_OBJECTS).fetchone():
        kind, name = found
        connection.execute(f"ALTER {kind} {name} SET SCHEMA {LOG_SCHEMA}")
