"""A rebuild fills tables beside the live ones and swaps them in."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest
from sqlalchemy import inspect

from infra.system.errors import Unavailable
from projections.models import projector
from projections.processes import rebuilding
from projections.processes.timeouts import time_out
from projections.storage import schema as tables
from projections.storage.database import Database
from projections.storage.outdated import mark_outdated
from tests.projections.models.test_projections import contents, play_a_little
from tests.support.client import ok
from tests.support.processes import pitledger, wait_until
from tests.support.site import Site

VIEW = "CREATE VIEW ggr AS SELECT day, staked - paid AS ggr FROM projected_game_days"
on_postgres = pytest.mark.parametrize("config", ["postgres"], indirect=True)


@pytest.fixture
def still(config):
    """A casino with some play, in which nothing runs by itself."""
    with Site(config, background=False) as site:
        play_a_little(site)
        yield site


@contextmanager
def operator(config):
    if config.database_url:
        connection = psycopg.connect(config.database_url, autocommit=True)
    else:
        path = config.data / "projections.db"
        connection = sqlite3.connect(path, isolation_level=None, timeout=60)
    with closing(connection):
        yield connection


def run(config, *statements):
    with operator(config) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def layout(site):
    with site.services.projector.database.writing() as connection:
        schema = inspect(connection)

        def indexes(table):
            if site.config.database_url:
                return [index["name"] for index in schema.get_indexes(table)]
            # SQLAlchemy skips SQLite's indexes on expressions.
            listed = connection.exec_driver_sql(f"PRAGMA index_list({table})")
            return [index.name for index in listed if index.origin == "c"]

        return {
            name: sorted(index.removesuffix("_2") for index in indexes(name))
            for name in schema.get_table_names()
        }


def test_searches_and_time_outs_go_on_at_every_step_of_a_rebuild(still, monkeypatch):
    monkeypatch.setattr(projector, "EVENTS_IN_A_STAGED_BATCH", 30)
    follower, before, steps = still.services.projector, layout(still), []

    def meanwhile(reached, head):
        if len(steps) < 3:
            player = still.admin.new_player()
            left = still.deal(player)["id"]
            assert still.admin.items("/v1/rounds", player=player.id)[0]["id"] == left
            still.clock.advance(seconds=still.pit.settings.round_timeout_seconds + 1)
            follower.follow()
            still.run(time_out(still.pit, still.services.queries))
            assert ok(still.admin.get(f"/v1/rounds/{left}"))["status"] == "settled"
        steps.append(reached)

    # As another process would, with connections of its own.
    with closing(Database(still.config)) as database:
        projector.Projector(still.pit.casino, database).rebuild(meanwhile)
    assert len(steps) > 3 and layout(still) == before
    rebuilt = contents(still)
    follower.clear()
    follower.catch_up()
    assert contents(still) == rebuilt


def test_the_server_finishes_a_rebuild_that_was_cut_short(site, monkeypatch):
    monkeypatch.setattr(projector, "EVENTS_IN_A_STAGED_BATCH", 30)
    monkeypatch.setattr(rebuilding, "ABANDONED_AFTER_SECONDS", 0.1)
    play_a_little(site)
    follower, before = site.services.projector, layout(site)
    build = follower.progress().build

    def die(reached, head):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        follower.rebuild(die)
    wait_until(lambda: follower.progress().build != build and layout(site) == before)


def test_marked_tables_are_fed_until_they_are_replaced(still, monkeypatch):
    follower = still.services.projector
    right, build = contents(still), follower.progress().build
    run(still.config, "UPDATE projected_game_days SET staked = 1")
    with monkeypatch.context() as patch:
        marks = (*projector._PROJECTIONS, lambda connection, _: mark_outdated(connection))
        patch.setattr(projector, "_PROJECTIONS", marks)
        player = still.admin.new_player()
        assert still.admin.items("/v1/players")[0]["id"] == player.id
    assert follower.is_outdated() and follower.progress().build == build
    follower.catch_up()
    assert not follower.is_outdated()
    assert contents(still)["projected_game_days"] == right["projected_game_days"]


def test_an_earlier_releases_tables_serve_until_the_server_has_replaced_them(config):
    with Site(config, background=False) as site:
        play_a_little(site)
        right = contents(site)["projected_game_days"]
    run(
        config,
        f"UPDATE projected_progress SET version = {tables.VERSION - 1}",
        "ALTER TABLE projected_game_days DROP COLUMN largest_bet",
        "ALTER TABLE projected_players DROP COLUMN external_id_folded",
        "DROP TABLE projected_play_hours",
    )
    with Site(config, site.clock, background=False) as site:
        assert len(site.admin.items("/v1/rounds")) == 4
        oldest = site.admin.items("/v1/players")[-1]
        assert site.admin.items("/v1/players", search=oldest["external_id"].upper()) == [oldest]
        site.admin.new_player()
        assert len(site.admin.items("/v1/players")) == 4
        assert site.services.projector.is_outdated()
    with Site(config, site.clock) as site:
        wait_until(lambda: not site.services.projector.is_outdated())
        assert contents(site)["projected_game_days"] == right


def test_an_operators_view_shows_the_rebuilt_rows(still):
    right, before = run(still.config, VIEW, "SELECT * FROM ggr ORDER BY 1, 2"), layout(still)
    run(still.config, "UPDATE projected_game_days SET staked = 1")
    done = pitledger("rebuild", config=still.config)
    assert done.returncode == 0, done.stderr
    assert ("view public.ggr" in done.stderr) == bool(still.config.database_url)
    assert run(still.config, "SELECT * FROM ggr ORDER BY 1, 2") == right != []
    assert layout(still) == before


@on_postgres
def test_a_view_on_a_table_whose_columns_change_is_named_and_play_goes_on(still):
    older = f"UPDATE projected_progress SET version = {tables.VERSION - 1}"
    run(still.config, "ALTER TABLE projected_game_days ADD gone integer", VIEW, older)
    done = pitledger("rebuild", config=still.config)
    assert done.returncode == 2 and "drop view public.ggr" in done.stderr
    with Site(still.config, still.clock) as site:
        player = site.admin.new_player()
        played = site.deal(player)["id"]
        assert site.admin.items("/v1/rounds")[0]["id"] == played
        assert "view public.ggr" in str(site.admin.items("/v1/alerts"))
        run(still.config, "DROP VIEW ggr")
        wait_until(lambda: not site.services.projector.is_outdated())


def test_a_forgotten_transaction_does_not_stop_a_rebuild(still, monkeypatch):
    monkeypatch.setattr(projector, "SWAP_PATIENCE_SECONDS", 0.1)
    right, before = contents(still), layout(still)
    run(still.config, "UPDATE projected_rounds SET paid = 1")
    with operator(still.config) as forgotten:
        forgotten.execute("BEGIN")
        forgotten.execute("SELECT count(*) FROM projected_rounds").fetchall()
        still.services.projector.rebuild()
        assert contents(still) == right and layout(still) == before


@on_postgres
def test_a_transaction_that_holds_a_table_whose_columns_change_is_named(still, monkeypatch):
    monkeypatch.setattr(projector, "SWAP_PATIENCE_SECONDS", 0)
    run(still.config, "ALTER TABLE projected_rounds ADD gone integer")
    with operator(still.config) as forgotten:
        forgotten.execute("BEGIN; SELECT count(*) FROM projected_rounds")
        with pytest.raises(Unavailable, match=f"process {forgotten.info.backend_pid} of role pit"):
            still.services.projector.rebuild()


@pytest.mark.parametrize("config", ["sqlite"], indirect=True)
def test_a_server_notices_that_a_damaged_file_was_replaced(still):
    follower = still.services.projector
    build = follower.progress().build
    for suffix in ("", "-wal", "-shm"):
        (still.config.data / f"projections.db{suffix}").unlink()
    assert pitledger("rebuild", config=still.config).returncode == 0
    assert follower.progress().build != build
