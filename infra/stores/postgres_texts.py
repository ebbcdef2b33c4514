"""The texts beside the log, in PostgreSQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg

from infra.stores.postgres_connection import PatientConnection
from infra.stores.postgres_schemas import LOG_SCHEMA, PROJECTIONS_SCHEMA
from infra.stores.store import EVENTS_TABLE
from infra.stores.texts import TEXTS_TABLE, KeptText, TextChanges, TextsAt, TextTable
from infra.system.errors import SetupError, Unavailable

_REMEDY = "run `pitledger init-database` as pitledger_owner, and this as pitledger_server"
_PAGE = 5000

# Statistics would hold samples of the text, which an erasure does not reach.
_SCHEMA = f"""
    CREATE TABLE {TEXTS_TABLE} (
        digest text COLLATE "C" PRIMARY KEY,
        stream uuid NOT NULL,
        salt bytea NOT NULL,
        text text NOT NULL);
    CREATE INDEX {TEXTS_TABLE}_by_stream ON {TEXTS_TABLE} (stream);
    ALTER TABLE {TEXTS_TABLE} ALTER salt SET STATISTICS 0, ALTER text SET STATISTICS 0"""
# A table that the server made stays with the projections when the schemas are separated.
_EXISTS = f"""
    SELECT FROM pg_catalog.pg_class log, pg_catalog.pg_class texts
    WHERE log.oid = '{EVENTS_TABLE}'::regclass::oid AND texts.relname = '{TEXTS_TABLE}'::name
        AND (texts.relnamespace = log.relnamespace
            OR log.relnamespace = pg_catalog.to_regnamespace('{LOG_SCHEMA}')::oid
            AND texts.relnamespace = pg_catalog.to_regnamespace('{PROJECTIONS_SCHEMA}')::oid)"""
# The log's owner owns the table if it can. Under format 1's roles the server may make it instead.
_OWNER = f"""
    SELECT CASE WHEN pg_catalog.pg_has_role(relowner, 'USAGE'::text)
        THEN relowner::regrole::text ELSE 'CURRENT_USER' END
    FROM pg_catalog.pg_class WHERE oid = '{EVENTS_TABLE}'::regclass::oid
        AND pg_catalog.has_schema_privilege(relnamespace, 'CREATE'::text)"""
_GRANTEES = f"""
    SELECT DISTINCT CASE grantee WHEN 0::oid THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
    WHERE oid = '{TEXTS_TABLE}'::regclass::oid AND grantee != relowner"""
_RIGHTS = "SELECT " + ", ".join(
    f"pg_catalog.has_table_privilege(pg_catalog.to_regclass('{TEXTS_TABLE}')::oid, '{right}'::text)"
    for right in ("SELECT", "INSERT", "DELETE")
)
_ALL = f"SELECT digest, encode(uuid_send(stream), 'hex'), salt, text FROM {TEXTS_TABLE}"
_FIND = f"{_ALL} WHERE digest = ANY(%s)"
_AFTER = f"{_ALL} WHERE digest > %s ORDER BY digest LIMIT {_PAGE}"
_HEAD = f"SELECT coalesce(pg_catalog.max(notification_id), 0) FROM {EVENTS_TABLE}"


def change(connection: psycopg.Connection[Any], changes: TextChanges) -> None:
    if changes.erased:
        erase = f"DELETE FROM {TEXTS_TABLE} WHERE stream = ANY(%s::uuid[])"
        connection.execute(erase, [list(changes.erased)])
    if changes.kept:
        insert(connection, changes.kept)


def insert(connection: psycopg.Connection[Any], texts: Iterable[KeptText]) -> None:
    # Unlike a statement's parameters, what is copied does not show in PostgreSQL's statement log.
    statement = f"COPY {TEXTS_TABLE} (digest, stream, salt, text) FROM STDIN"
    with connection.cursor().copy(statement) as copy:
        for each in texts:
            copy.write_row(each)


def _create(connection: psycopg.Connection[Any]) -> bool:
    """Makes the table, if this role may."""
    if (owner := connection.execute(_OWNER).fetchone()) is None:
        return False
    connection.execute(f"{_SCHEMA}; ALTER TABLE {TEXTS_TABLE} OWNER TO {owner[0]}")
    if owner[0] == "CURRENT_USER":
        # The auditor's role is given every table that the server makes.
        for (role,) in connection.execute(_GRANTEES).fetchall():
            connection.execute(f"REVOKE ALL ON {TEXTS_TABLE} FROM {role}")
    return True


class PostgresTexts(TextTable):
    def __init__(
        self,
        connection: psycopg.Connection[Any],
        options: dict[str, Any],
        select: Callable[..., list[Any]],
    ) -> None:
        """Makes the table if it is missing and the role may. `connection` holds the set-up lock."""
        self._options, self._select = options, select
        exists = bool(connection.execute(_EXISTS).fetchall()) or _create(connection)
        # Each is null if this role cannot see the table.
        rights = connection.execute(_RIGHTS).fetchall()[0]
        self._is_readable, self.is_withheld = bool(rights[0]), exists and not rights[0]
        if not all(rights):
            self.fault = f"the table {TEXTS_TABLE} is missing, or closed to this role: {_REMEDY}"

    def find(self, digests: Sequence[str]) -> list[KeptText]:
        rows = self._select(_FIND, list(digests)) if self._is_readable else []
        return [KeptText(*row) for row in rows]

    @contextmanager
    def snapshot(self, after: str = "") -> Iterator[TextsAt]:
        if self.is_withheld:
            raise SetupError(self.fault)
        try:
            with PatientConnection.connect(autocommit=True, **self._options) as connection:
                connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                ((head,),) = connection.execute(_HEAD).fetchall()
                yield TextsAt(head, self._pages(connection, after))
        except psycopg.Error as error:
            raise Unavailable("store-unavailable", "the database failed to answer") from error

    def _pages(self, connection: psycopg.Connection[Any], after: str) -> Iterator[KeptText]:
        while self._is_readable and (rows := connection.execute(_AFTER, [after]).fetchall()):
            yield from (KeptText(*row) for row in rows)
            after = rows[-1][0]
