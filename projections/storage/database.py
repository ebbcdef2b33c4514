"""Where projections live: a SQLite file beside the log, the log's database, or one of their own."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy import Connection, Dialect, Engine, String, TypeDecorator, create_engine, inspect
from sqlalchemy.dialects import postgresql
from sqlalchemy.event import listen
from sqlalchemy.exc import DBAPIError, DisconnectionError, TimeoutError
from sqlalchemy.pool import ConnectionPoolEntry, QueuePool
from sqlalchemy.types import TypeEngine

from infra.config.settings import DATABASE_VARIABLE, PROJECTIONS_VARIABLE, Config
from infra.stores import sqlite
from infra.stores.store import LOCK_TIMEOUT_SECONDS
from infra.system.errors import Unavailable
from projections.storage.own_database import Breaker, UnfitDatabase
from projections.storage.views.upkeep import ViewWatch

log = structlog.get_logger()


class Id(TypeDecorator[str]):
    """A stream's id, in the same column type as the events table gives it."""

    impl = String(32)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return postgresql.UUID(as_uuid=False) if dialect.name == "postgresql" else String(32)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("-", "")


class Database:
    def __init__(self, config: Config, name: str = "projections") -> None:
        """Each `name` has its own file or lock, so writers of different names never block."""
        self._name = name
        # Cosignatures cannot be derived again, so no commit of theirs may be lost.
        is_durable = name == "witnesses"
        self._file: Path | None = None
        self._saw_corruption = False
        self._views = ViewWatch() if name == "projections" else None
        # The tree stays with the log, and so does what cannot be derived from the log again.
        self.has_own_database = name == "projections" and bool(config.projections_url)
        if url := config.projections_url if self.has_own_database else config.database_url:
            from infra.stores.postgres import connection_options
            from infra.stores.postgres_connection import IdLoader, PatientConnection
            from infra.stores.postgres_fitness import unfitness_of
            from infra.stores.postgres_schemas import use_projections_schema
            from infra.stores.postgres_sql import lock_key

            self._engine: Engine = create_engine(
                "postgresql+psycopg://",
                connect_args=connection_options(
                    url, PROJECTIONS_VARIABLE if self.has_own_database else DATABASE_VARIABLE
                ),
                pool_pre_ping=True,
                pool_size=2,
                max_overflow=6,
                pool_timeout=LOCK_TIMEOUT_SECONDS,
            )

            def connect(dialect: object, record: object, args: Any, options: Any) -> object:
                connection = PatientConnection.connect(*args, **options, autocommit=True)
                # The log's own database was checked when the log was opened.
                if self.has_own_database and (cause := unfitness_of(connection, options)):
                    connection.close()
                    raise UnfitDatabase(f"that {cause}")
                connection.autocommit = False
                connection.adapters.register_loader("uuid", IdLoader)
                return use_projections_schema(connection)

            listen(self._engine, "do_connect", connect)
            # Projections can afford to lose a commit, because rows and position are lost together.
            # The tree cannot: if it shrank in a failover, the signer would think the log changed.
            synchronous = "on" if is_durable or name == "tree" else "off"
            self._lock = (
                f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';"
                " SET LOCAL idle_in_transaction_session_timeout = '60s';"
                # A plan cached while a table was small would scan the whole table.
                " SET LOCAL plan_cache_mode = force_custom_plan;"
                f" SET LOCAL synchronous_commit = {synchronous};"
                f" SELECT pg_advisory_xact_lock({lock_key(name)})"
            )
        else:
            self._file = path = (config.data / f"{name}.db").absolute()
            self._engine = _sqlite_engine(path, is_durable)
            self._lock = "BEGIN IMMEDIATE"
        self._source = Breaker(self._engine) if self.has_own_database else self._engine

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._source.connect() as connection:
                yield connection
        # COPY bypasses SQLAlchemy, so it raises the driver's own errors.
        except (DBAPIError, TimeoutError, self._engine.dialect.loaded_dbapi.Error) as error:
            self._saw_corruption |= _is_corruption(getattr(error, "orig", error))
            raise Unavailable("store-unavailable", f"the {self._name} cannot be read") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Opens a transaction that holds the write lock until it ends."""
        with self.reading() as connection, connection.begin():
            connection.exec_driver_sql(self._lock)
            yield connection
            if self._views and connection.in_transaction():
                self._views.check(connection)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Opens a read transaction in which every query sees the same position of the log."""
        with self.reading() as connection:
            if self._file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
                # Lock before the first query: tables swapped in after it would look out of date.
                connection.exec_driver_sql("LOCK TABLE projected_progress IN ACCESS SHARE MODE")
            yield connection

    def has_table(self, name: str) -> bool:
        """Unlike a query, it creates no SQLite file."""
        if self._file and not self._file.exists():
            return False
        with self.reading() as connection:
            return inspect(connection).has_table(name)

    def discard_if_damaged(self, *, thorough: bool = False) -> None:
        """Deletes the SQLite file if it is corrupt. Its rows can be rebuilt from the log."""
        if self._file is None:
            return
        thorough, self._saw_corruption = thorough or self._saw_corruption, False
        check = "PRAGMA quick_check(1)" if thorough else "SELECT 'ok', count(*) FROM sqlite_master"
        try:
            with closing(sqlite3.connect(self._file, timeout=LOCK_TIMEOUT_SECONDS)) as connection:
                if connection.execute(check).fetchone()[0] == "ok":
                    return
        except sqlite3.Error as error:
            if not _is_corruption(error):
                return
        log.warning("discarding a damaged file, with any views in it", file=str(self._file))
        self._engine.dispose()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        self._engine.dispose()


def _is_corruption(error: object) -> bool:
    # The low byte of an extended result code is the primary one.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _sqlite_engine(path: Path, is_durable: bool) -> Engine:
    def connect() -> sqlite3.Connection:
        try:
            return sqlite.connect(path, durable=is_durable)
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from error

    def check_file(connection: object, record: ConnectionPoolEntry, proxy: object) -> None:
        """Drops a pooled connection if another process has replaced the file since it opened."""
        try:
            inode = path.stat().st_ino
        except OSError as error:
            raise DisconnectionError from error
        if record.info.setdefault("inode", inode) != inode:
            raise DisconnectionError

    engine = create_engine("sqlite://", creator=connect, poolclass=QueuePool, max_overflow=32)
    listen(engine, "checkout", check_file)
    return engine
