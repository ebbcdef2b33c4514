"""The append lock, the lease and the deadlines, beside other sessions of the same database."""

import os
import shutil
import socket
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import psycopg
import pytest

from bench.faults.proxy import Proxy
from domain.accounts.session import SessionOpened
from domain.events import Recorded
from infra.config.settings import Config, Settings
from infra.stores import postgres as postgres_store
from infra.stores import postgres_connection, store
from infra.stores.casino import Casino
from infra.stores.filling import fill
from infra.stores.postgres_sql import APPEND_KEY, BEGIN_APPEND, holder_of
from infra.stores.sqlite import is_served
from infra.stores.store import Stale
from infra.system.errors import SetupError, Unavailable
from projections.storage.database import Database
from tests.support.processes import free_port, wait_until
from tests.support.site import sql

A, B = "a" * 32, "b" * 32
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
WAITING = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


@pytest.fixture
def on_postgres(postgres, tmp_path):
    return Config(tmp_path, Settings(), postgres.new_database())


def opened(config):
    return closing(Casino.open(config, create=True))


def append(casino, stream):
    event = Recorded(stream, 1, 0, SessionOpened("p", None, 1))
    casino.append([event], {stream: 0}, casino.store.epoch)


def test_an_append_does_not_wait_for_the_lock_that_vacuum_holds(on_postgres):
    with opened(on_postgres) as casino, psycopg.connect(on_postgres.database_url) as vacuum:
        vacuum.execute("LOCK events IN SHARE UPDATE EXCLUSIVE MODE")
        append(casino, A)
        assert casino.head() == 1


@pytest.mark.parametrize(
    "lock", [BEGIN_APPEND, "BEGIN; LOCK events IN EXCLUSIVE MODE"], ids=["now", "format 1"]
)
def test_versions_are_checked_only_after_another_servers_append_has_ended(on_postgres, lock):
    with (
        opened(on_postgres) as casino,
        ThreadPoolExecutor() as pool,
        psycopg.connect(on_postgres.database_url, autocommit=True) as other,
    ):
        other.execute(f"{lock}; INSERT INTO events VALUES (DEFAULT, '{A}', 1, 'x', '')")
        appending = pool.submit(append, casino, A)
        wait_until(lambda: sql(on_postgres, WAITING))
        other.execute("COMMIT")
        with pytest.raises(Stale):
            appending.result()


def test_a_restore_keeps_the_append_lock_however_slowly_its_rows_come(on_postgres, monkeypatch):
    monkeypatch.setattr(postgres_store, "STALLED_APPEND_SECONDS", 0)
    monkeypatch.setattr(postgres_store, "APPEND_LOCK_SECONDS", 1.5)

    def rows():
        assert sql(on_postgres, holder_of(APPEND_KEY))
        with pytest.raises(Unavailable):
            append(casino, B)
        yield 5, A, 1, "x", b""

    with opened(on_postgres) as casino:
        fill(on_postgres, rows())
        append(casino, B)
        assert casino.head() == 6


def test_a_lease_goes_to_another_only_when_it_is_no_longer_renewed(config, monkeypatch):
    with opened(config) as first, opened(config) as second:
        assert first.store.hold_lease() and not second.store.hold_lease()
        monkeypatch.setattr(store, "LEASE_SECONDS", 1)
        until = time.monotonic() + 1.5
        while time.monotonic() < until:
            assert first.store.hold_lease() and not second.store.hold_lease()
            time.sleep(0.05)
        wait_until(second.store.hold_lease, seconds=30)
        assert not first.store.hold_lease() and second.store.hold_lease()
        assert config.database_url or is_served(config.data)


@pytest.mark.parametrize("is_copying", [False, True])
def test_a_frozen_projector_loses_its_lock_and_its_transaction(
    on_postgres, monkeypatch, is_copying
):
    monkeypatch.setattr(store, "LEASE_SECONDS", 0.2)
    monkeypatch.setattr(postgres_connection, "CHECK_AFTER_SECONDS", 0.3)
    sql(on_postgres, "CREATE TABLE public.work (who text)")

    def take_over():
        with other.writing() as connection:
            connection.exec_driver_sql("INSERT INTO public.work VALUES ('other')")

    def freeze_in_a_transaction():
        with frozen.writing() as connection:
            connection.exec_driver_sql("INSERT INTO public.work VALUES ('frozen')")
            if is_copying:
                with connection.connection.cursor().copy("COPY public.work FROM STDIN"):
                    take_over()
            else:
                take_over()

    with (
        closing(Database(on_postgres)) as frozen,
        closing(Database(on_postgres)) as other,
        pytest.raises(Unavailable),
    ):
        freeze_in_a_transaction()
    assert sql(on_postgres, "SELECT who FROM public.work") == [("other",)]


def test_a_long_query_is_waited_for_but_a_silent_connection_is_not(
    postgres, on_postgres, monkeypatch
):
    monkeypatch.setattr(postgres_connection, "CHECK_AFTER_SECONDS", 0.2)
    with Proxy(postgres.port) as proxy:
        url = on_postgres.database_url.replace(f":{postgres.port}/", f":{proxy.port}/")
        with closing(Database(replace(on_postgres, database_url=url))) as database:
            with database.reading() as connection:
                assert connection.exec_driver_sql("SELECT 7, pg_sleep(1)").scalar() == 7
            with (
                proxy.stalling_an_append("begin"),
                pytest.raises(Unavailable),
                database.reading() as connection,
            ):
                connection.exec_driver_sql("SELECT 'BEGIN; LOCK TABLE events'")
            with database.reading() as connection:
                assert connection.exec_driver_sql("SELECT 7").scalar() == 7


def test_the_clock_is_the_databases_own_where_it_has_one(config):
    with opened(config) as casino:
        before, now_ms, after = time.time(), casino.database_clock_ms(), time.time()
    if config.database_url:
        assert before * 1000 - 1 <= now_ms <= after * 1000 + 1
    else:
        assert now_ms is None


@pytest.mark.parametrize(
    ("given", "used"), [("local", "on"), ("remote_write", "on"), ("remote_apply", "remote_apply")]
)
def test_no_setting_lets_a_commit_skip_the_standby(on_postgres, given, used):
    url = f"{on_postgres.database_url}?options=-csynchronous_commit%3D{given}"
    with opened(replace(on_postgres, database_url=url)) as casino:
        with casino.store.datastore.cursor() as cursor:
            found = cursor.execute("SHOW synchronous_commit").fetchone()
        assert found == {"synchronous_commit": used}
        assert (f"synchronous_commit = {given}" in str(casino.store.risks())) == (given != used)


def test_a_sqlite_with_the_wal_reset_bug_is_a_risk(tmp_path, monkeypatch):
    flawed = [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]
    with opened(Config(tmp_path, Settings())) as casino:
        for version in (*flawed, (3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)):
            monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
            assert ("WAL-reset" in str(casino.store.risks())) == (version in flawed)


@contextmanager
def pgbouncer(postgres, folder, mode):
    port = free_port()
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=pit\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = any\npool_mode = {mode}\n"
    )
    # It refuses to run as root.
    as_user = ["--user", "nobody"] if os.geteuid() == 0 else []

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([PGBOUNCER, "--quiet", *as_user, folder / "pgbouncer.ini"]) as process:
        try:
            wait_until(listens, seconds=30)
            yield port
        finally:
            process.kill()


@pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")
def test_a_pooler_works_in_session_mode_and_is_named_in_transaction_mode(
    postgres, on_postgres, tmp_path
):
    def through(port):
        url = on_postgres.database_url.replace(f":{postgres.port}/", f":{port}/")
        return replace(on_postgres, database_url=url)

    with pgbouncer(postgres, tmp_path, "session") as port, opened(through(port)) as casino:
        append(casino, A)
        assert casino.head() == 1 and casino.store.hold_lease()
    with (
        pgbouncer(postgres, tmp_path, "transaction") as port,
        pytest.raises(SetupError, match="pooler in transaction mode"),
    ):
        opened(through(port))
