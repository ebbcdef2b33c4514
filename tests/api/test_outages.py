"""A store that is locked, read-only or silent: what callers are told, and how play resumes."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import psycopg
import pytest
from structlog.testing import capture_logs

from api.http import routing
from api.http.routes import health
from bench.faults.proxy import STALLS, Proxy
from infra.config.settings import Config, Settings
from infra.keys.key_files import locked
from infra.keys.master_keys import MASTER_KEY_FILE
from infra.runner import writer
from infra.stores import postgres as postgres_store
from infra.stores import postgres_connection, sqlite
from tests.support.client import Staff, ok, refused
from tests.support.metrics import scrape
from tests.support.postgres import Postgres
from tests.support.processes import Server, pitledger, wait_until
from tests.support.site import Site, sql


@pytest.fixture
def on_postgres(postgres, tmp_path):
    return Config(tmp_path / "data", Settings(), postgres.new_database())


def is_ready(site):
    return site.admin.get("/readyz").status_code == 200


@contextmanager
def log_locked(config):
    if config.database_url:
        connection, lock = psycopg.connect(config.database_url), "LOCK events IN EXCLUSIVE MODE"
    else:
        connection, lock = sqlite3.connect(config.data / "events.db"), "BEGIN IMMEDIATE"
    with closing(connection):
        connection.execute(lock)
        yield


@pytest.mark.parametrize("stage", STALLS)
def test_a_stalled_append_is_a_503_and_its_retry_is_carried_out_once(
    postgres, on_postgres, monkeypatch, stage
):
    monkeypatch.setattr(postgres_store, "STALLED_APPEND_SECONDS", 0.5)
    monkeypatch.setattr(writer, "FAILING_SECONDS", 600)
    with Proxy(postgres.port) as proxy:
        url = on_postgres.database_url.replace(f":{postgres.port}/", f":{proxy.port}/")
        with Site(replace(on_postgres, database_url=url), background=False) as site:
            player = site.admin.new_player(balance=0)

            def deposit():
                return site.admin.pay(player.id, "deposits", 7, key="once", reference="r")

            with proxy.stalling_an_append(stage):
                with monkeypatch.context() as patch, capture_logs() as lines:
                    patch.setattr(postgres_connection, "SILENCE_SECONDS", 1)
                    refused(deposit(), 503, "store-unavailable")
                assert "database connection given up" in [line["event"] for line in lines]
                assert scrape(site.admin.http)["store_up",] == 0 and not is_ready(site)
                retry = deposit()
                assert ok(retry, 201)["balance"] == 7
                assert ("Idempotent-Replayed" in retry.headers) == (stage == "answer")
            # What was held back now reaches PostgreSQL after all.
            wait_until(lambda: is_ready(site) and scrape(site.admin.http)["store_up",] == 1)
            assert player.account()["balance"] == 7


def test_commands_behind_one_that_a_locked_log_failed_do_not_each_wait_in_turn(config, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_TIMEOUT_SECONDS", 2)
    monkeypatch.setattr(postgres_store, "APPEND_LOCK_SECONDS", 1.5)
    with Site(config, background=False) as site, ThreadPoolExecutor(5) as pool:
        first, second = site.admin.new_player(), site.admin.new_player()
        append, tries = site.pit.casino.append, []

        def append_once_all_are_waiting(*arguments):
            tries.append(arguments)
            if len(tries) == 1:
                wait_until(lambda: scrape(site.admin.http)["queue_depth", "commands"] == 5)
            append(*arguments)

        site.pit.casino.append = append_once_all_are_waiting
        with log_locked(config):
            bets = [pool.submit(first.bet)]
            wait_until(lambda: tries)
            bets += [pool.submit(each.bet) for each in (first, first, second, second)]
            for bet in bets:
                refused(bet.result(), 503, "store-unavailable")
        assert len(tries) == 1
        assert first.account()["balance"] == 100_000
        ok(first.bet(), 201)


def test_a_server_is_not_ready_while_the_log_is_locked(config, monkeypatch):
    with Site(config, background=False) as site:
        head = site.pit.casino.head()
        for path in ("/readyz", "/healthz"):
            answer = site.admin.send("HEAD", path)
            assert (answer.status_code, answer.content) == (200, b"")
        with log_locked(config), monkeypatch.context() as patch:
            patch.setattr(health, "READY_WITHIN_SECONDS", 0.5)
            refused(site.admin.get("/readyz"), 503, "store-unavailable")
            assert site.admin.send("HEAD", "/readyz").status_code == 503
        wait_until(lambda: is_ready(site))
        assert site.pit.casino.head() == head


def test_a_server_is_not_ready_while_the_database_is_read_only(postgres, on_postgres):
    alter = f"ALTER DATABASE {on_postgres.database_url.rpartition('/')[2]}"
    with Site(on_postgres, background=False) as site:
        player = site.admin.new_player()
        postgres.ask(f"{alter} SET default_transaction_read_only = on")
        site.pit.casino.store.datastore.pool.drain()
        refused(site.admin.get("/readyz"), 503, "store-unavailable")
        assert player.account()["balance"] == 100_000
        postgres.ask(f"{alter} RESET default_transaction_read_only")
        wait_until(lambda: is_ready(site))
        ok(player.bet(), 201)


def test_a_server_is_not_ready_without_the_current_master_key(on_postgres, tmp_path):
    with Site(on_postgres, background=False) as site:
        other = replace(on_postgres, data=tmp_path / "other")
        other.data.mkdir()
        for key in on_postgres.data.glob("*.key"):
            (other.data / key.name).write_bytes(key.read_bytes())
        assert pitledger("keys", "rotate", "master", config=other).returncode == 0
        refused(site.admin.get("/readyz"), 503, "master-key-missing")
        (on_postgres.data / MASTER_KEY_FILE).write_text((other.data / MASTER_KEY_FILE).read_text())
        assert is_ready(site)


def test_a_server_is_not_ready_while_its_only_standby_is_away(postgres_binaries, tmp_path):
    with (
        Postgres(postgres_binaries) as database,
        Site(Config(tmp_path, Settings(), database.url("postgres")), background=False) as site,
    ):
        for standbys, is_expected in (("away", False), ("", True)):
            database.ask(f"ALTER SYSTEM SET synchronous_standby_names = '{standbys}'")
            database.ask("SELECT pg_reload_conf()")
            wait_until(lambda: is_ready(site) == is_expected)  # noqa: B023


def test_sigterm_ends_a_server_whose_database_is_paused(postgres_binaries, tmp_path):
    with Postgres(postgres_binaries) as database, ThreadPoolExecutor() as pool:
        config = Config(tmp_path / "data", Settings(), database.url("postgres"))
        with Server(config, tmp_path / "log") as server:
            key = pitledger("keys", "create", "--role", "admin", "--name", "a", config=config)
            admin = Staff.at(server.url, key.stdout.strip())
            player = admin.new_player()
            with database.paused():
                starting = pool.submit(pitledger, "keys", "list", config=config)
                bet = pool.submit(player.bet)
                wait_until(lambda: scrape(admin.http)["queue_depth", "commands"] or bet.done())
                server.process.terminate()
                refused(bet.result(), 503, "store-unavailable")
                assert server.process.wait(90) == 0
                assert starting.result().returncode == 2
                assert "cannot use the PostgreSQL database" in starting.result().stderr
        assert "Traceback" not in server.log.read_text()
        assert sql(config, "SELECT count(*) FROM events WHERE topic LIKE 'round.%'") == [(0,)]


def test_a_proof_that_waits_behind_others_has_one_deadline_for_all_its_steps(tmp_path, monkeypatch):
    within, released = routing._within, threading.Event()
    monkeypatch.setattr(routing, "_within", lambda _, responding: within(0.3, responding))
    with Site(Config(tmp_path, Settings()), background=False) as site:
        player = site.admin.new_player()
        receipt = f"/v1/rounds/{player.finish(ok(player.bet()))['id']}/receipt"
        monkeypatch.setattr(site.services.signer, "sign", lambda: released.wait(30))
        for path in (receipt, "/v1/log", "/v1/log/checkpoint"):
            assert "too long" in refused(site.admin.get(path), 503, "store-unavailable")["detail"]
        released.set()
        monkeypatch.undo()
        ok(site.admin.get(receipt))


def test_a_frozen_signer_on_the_same_folder_does_not_keep_a_request_waiting(tmp_path):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        site.services.signer.state_file.longest_wait_seconds = 0.2
        with locked(tmp_path):
            refused(site.admin.get("/v1/log/checkpoint"), 503, "store-unavailable")
        assert site.admin.get("/v1/log/checkpoint").status_code == 200


@pytest.mark.parametrize("schema", ["casino-dk", "Casino.DK"])
def test_a_schema_may_have_a_name_that_needs_quotes(on_postgres, monkeypatch, schema):
    monkeypatch.setattr("infra.runner.pit.SNAPSHOT_INTERVAL", 2)
    sql(on_postgres, f'CREATE SCHEMA "{schema}"')
    url = f"{on_postgres.database_url}?options=-csearch_path%3D%22{schema}%22"
    with Site(config := replace(on_postgres, database_url=url)) as site:
        player = site.admin.new_player()
        player.finish(ok(player.bet(), 201))
        assert len(player.items("/v1/rounds")) == 1 and list(site.pit.casino.read_snapshots())
    assert sql(on_postgres, f'SELECT 1 FROM "{schema}".events LIMIT 1')
    assert pitledger("verify", config=config).returncode == 0


def test_a_starting_server_warns_of_a_setting_that_would_skip_the_standby(on_postgres, tmp_path):
    url = f"{on_postgres.database_url}?options=-csynchronous_commit%3Dlocal"
    with Server(replace(on_postgres, database_url=url), tmp_path / "log") as server:
        assert "synchronous_commit = local" in server.log.read_text()
