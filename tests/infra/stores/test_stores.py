"""What both databases must guarantee."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from domain.accounts.session import SessionOpened, SessionUsed
from domain.events import Recorded
from infra.config.settings import Config, Settings
from infra.stores.casino import Casino
from infra.stores.store import Reconnected, Stale
from infra.system.errors import Unavailable
from projections.storage.database import Database
from projections.storage.rows import insert
from projections.storage.schema import progress
from tests.support.processes import wait_until
from tests.support.site import sql

A, B = "a" * 32, "b" * 32


def opened(stream):
    return Recorded(stream, 1, 0, SessionOpened("p", None, 1))


def cut_connections(config):
    sql(
        config,
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid != pg_backend_pid()",
    )


@pytest.fixture
def casino(config):
    with closing(Casino.open(config, create=True)) as casino:
        casino.append([opened(A)], {A: 0}, casino.store.epoch)
        yield casino


def test_the_database_itself_refuses_to_change_events(config, casino):
    attempts = ["UPDATE events SET topic = 'x'", "DELETE FROM events"]
    if config.database_url:
        attempts += [
            "TRUNCATE events",
            "SET session_replication_role = replica; DELETE FROM events",
            "INSERT INTO events SELECT * FROM events"
            " ON CONFLICT (notification_id) DO UPDATE SET topic = 'x'",
        ]
    else:
        attempts += [
            f"REPLACE INTO events VALUES ('{A}', 1, 'x', x'00', NULL)",
            f"REPLACE INTO events VALUES ('{B}', 1, 'x', x'00', 1)",
        ]
    for attempt in attempts:
        with pytest.raises((sqlite3.Error, psycopg.Error), match="events are immutable"):
            sql(config, attempt)
    assert [entry.recorded for entry in casino.read_log(0, 10)] == [opened(A)]


@pytest.mark.parametrize("expected", [0, 2], ids=["behind", "ahead, which would leave a gap"])
def test_an_append_from_the_wrong_version_adds_nothing(casino, expected):
    events = [opened(B), Recorded(A, expected + 1, 0, SessionUsed())]
    with pytest.raises(Stale) as refusal:
        casino.append(events, {A: expected, B: 0}, casino.store.epoch)
    assert (refusal.value.heads, casino.load(B).version) == ({A: 1}, 0)


def test_an_append_checks_streams_that_it_only_read(casino):
    with pytest.raises(Stale):
        casino.append([opened(B)], {A: 0, B: 0}, casino.store.epoch)


@pytest.mark.parametrize("count", [1, 32, 33, 2500])
def test_a_batch_of_any_size_is_read_back_in_order(casino, count):
    events = [Recorded(A, version, version, SessionUsed()) for version in range(2, count + 2)]
    casino.append(events, {A: 1}, casino.store.epoch)
    assert [entry.recorded for entry in casino.read_log(1, 5000)] == events


def test_only_one_process_holds_the_lease(config, casino):
    with closing(Casino.open(config, create=False)) as other:
        assert other.store.hold_lease() and other.store.hold_lease()
        assert not casino.store.hold_lease()
    wait_until(casino.store.hold_lease)


def test_sqlite_syncs_every_commit(tmp_path):
    with (
        closing(Casino.open(Config(tmp_path, Settings()), create=True)) as casino,
        casino.store.datastore.transaction(commit=False) as cursor,
    ):
        cursor.execute("PRAGMA synchronous")
        assert cursor.fetchone()[0] == 2


def test_postgres_takes_a_urls_options_but_never_an_asynchronous_commit(postgres, tmp_path):
    url = postgres.new_database()
    sql(Config(tmp_path, Settings(), url), "CREATE SCHEMA own")
    options = "?sslmode=disable&options=-csynchronous_commit%3Doff%20-csearch_path%3Down"
    config = Config(tmp_path, Settings(), url + options)
    with closing(Casino.open(config, create=True)) as casino:
        casino.append([opened(A)], {A: 0}, casino.store.epoch)
        with casino.store.datastore.cursor() as cursor:
            assert cursor.execute("SHOW synchronous_commit").fetchone() == {
                "synchronous_commit": "on"
            }
        assert casino.load(A).version == 1
    assert sql(config, "SELECT count(*) FROM own.events") == [(1,)]


def test_what_was_decided_before_a_reconnection_is_not_appended(postgres, tmp_path):
    config = Config(tmp_path, Settings(), postgres.new_database())
    with closing(Casino.open(config, create=True)) as casino:
        epoch = casino.store.epoch
        cut_connections(config)
        for _ in range(3):
            with pytest.raises(Reconnected):
                casino.append([opened(A)], {A: 0}, epoch)
        assert casino.head() == 0


def test_a_lost_connection_is_an_outage_to_whoever_does_not_try_again(postgres, tmp_path):
    config = Config(tmp_path, Settings(), postgres.new_database())
    with closing(Casino.open(config, create=True)) as casino:
        for read in (lambda: casino.stale({A: 0}), lambda: casino.read_leaves(0, 1)):
            casino.head()
            cut_connections(config)
            with pytest.raises(Unavailable):
                read()


def test_the_tree_is_committed_as_durably_as_the_log_on_postgres(postgres, tmp_path):
    config = Config(tmp_path, Settings(), postgres.new_database())
    with closing(Database(config, "tree")) as tree, tree.writing() as connection:
        assert connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


@pytest.mark.usefixtures("casino")
def test_projected_rows_that_the_database_will_not_take_are_an_outage(config):
    with (
        closing(Database(config)) as database,
        pytest.raises(Unavailable),
        database.writing() as connection,
    ):
        # There is no such table yet. A full disk fails the same statement.
        insert(connection, progress, [{"version": 1, "position": 0}])
