"""The SQL views, and what users build on them, outlast whatever happens to the tables."""

import threading
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import BigInteger, Column, Integer
from structlog.testing import capture_logs

from projections.models import projector
from projections.storage import schema, swapping
from projections.storage.database import Database
from projections.storage.views import definitions, in_postgres, in_sqlite, upkeep
from projections.storage.views.columns import stored
from tests.formats.test_killed_casino import killed, store  # noqa: F401
from tests.projections.storage.test_rebuilding import on_postgres, operator, run, still  # noqa: F401
from tests.support.client import fresh
from tests.support.processes import pitledger
from tests.support.site import Clock, Site

# ruff: noqa: F811

MINE = "SELECT * FROM mine ORDER BY 1"


def named(config, view):
    return f"pitledger_views.{view}" if config.database_url else view


def build_on_the_views(config):
    """Gives the rows of a view that joins two of Pitledger's."""
    rounds, players = named(config, "v1_rounds"), named(config, "v1_players")
    run(
        config,
        f"CREATE VIEW mine AS SELECT r.id, r.paid, p.balance FROM {rounds} r"
        f" JOIN {players} p ON p.id = r.player",
    )
    if config.database_url:
        run(
            config,
            "CREATE MATERIALIZED VIEW kept AS TABLE pitledger_views.v1_revenue",
            f"GRANT SELECT ON {rounds} TO pg_monitor",
        )
    rows = run(config, MINE)
    assert len(rows) == 4
    return rows


def check_what_was_built(config, rows):
    assert run(config, MINE) == rows
    if config.database_url:
        may = "SELECT has_table_privilege('pg_monitor', 'pitledger_views.v1_rounds', 'SELECT')"
        assert run(config, "REFRESH MATERIALIZED VIEW kept", may) == [(True,)]
        assert run(config, "TABLE kept")


@pytest.fixture
def copied(monkeypatch):
    """The tables that a swap refilled in place."""
    names, copy = set(), swapping._copy_staged_rows

    def note(connection, table):
        names.add(table.name)
        copy(connection, table)

    monkeypatch.setattr(swapping, "_copy_staged_rows", note)
    return names


def test_they_outlast_a_rebuild_a_clearing_and_a_missing_table(still, copied):
    config, follower = still.config, still.services.projector
    rows = build_on_the_views(config)
    run(config, "UPDATE projected_rounds SET paid = 1")
    follower.rebuild()
    check_what_was_built(config, rows)

    follower.clear()
    assert run(config, MINE) == []
    follower.catch_up()
    check_what_was_built(config, rows)

    if config.database_url:
        run(config, "CREATE SCHEMA lost", "ALTER TABLE projected_rounds SET SCHEMA lost")
    else:
        run(config, "DROP TABLE projected_rounds")
    run(config, "DROP TABLE projected_progress")
    follower.prepare()
    follower.catch_up()
    if config.database_url:
        run(config, "DROP TABLE lost.projected_rounds")
    check_what_was_built(config, rows)
    assert not copied


def test_a_report_makes_dropped_views_again(still):
    view = named(still.config, "v1_rounds")
    drop = (
        "DROP SCHEMA pitledger_views CASCADE" if still.config.database_url else f"DROP VIEW {view}"
    )
    run(still.config, drop)
    assert pitledger("report", "revenue", config=still.config).returncode == 0
    assert run(still.config, f"SELECT count(*) FROM {view}") == [(4,)]


def test_they_outlast_a_restore(config, tmp_path):
    with Site(config, background=False) as site:
        player = site.admin.new_player()
        for _ in range(4):
            player.finish(site.deal(player))
        site.services.projector.catch_up()
    rows = build_on_the_views(config)
    assert pitledger("backup", "--out", tmp_path / "b.zip", config=config).returncode == 0
    if config.database_url:
        run(config, "ALTER TABLE events DISABLE TRIGGER USER", "TRUNCATE events")
    for file in config.data.glob("events.db*"):
        file.unlink()
    for command in (("restore", tmp_path / "b.zip", "--reason", "lost"), ("report", "revenue")):
        done = pitledger(*command, config=config)
        assert done.returncode == 0, done.stderr
    check_what_was_built(config, rows)


@pytest.mark.parametrize("config", ["sqlite"], indirect=True)
def test_a_discarded_file_gets_the_views_again(still):
    follower = still.services.projector
    follower.database.close()
    (still.config.data / "projections.db").write_bytes(b"not a database" * 1000)
    follower.prepare()
    follower.catch_up()
    assert run(still.config, "SELECT count(*) FROM v1_rounds") == [(4,)]


def test_a_later_release_changes_the_tables_beneath_them(still, copied, monkeypatch):
    config, rounds = still.config, schema.rounds
    rows = build_on_the_views(config)
    # It drops a column that the view read, changes another's type, and adds one to table and view.
    view = named(config, "v1_rounds")
    run(config, "ALTER TABLE projected_rounds RENAME COLUMN settled TO dropped")
    monkeypatch.setattr(rounds.c.seat, "type", BigInteger())
    columns = (*definitions.ROUNDS.columns, *stored("integer", "r", "added"))
    later = [v._replace(columns=columns) if v is definitions.ROUNDS else v for v in in_sqlite.VIEWS]
    for module in (in_sqlite, in_postgres):
        monkeypatch.setattr(module, "VIEWS", later)
    monkeypatch.setattr(projector, "VERSION", schema.VERSION + 1)
    rounds.append_column(added := Column("added", Integer))
    try:
        with closing(Database(config)) as database:
            follower = projector.Projector(still.pit.casino, database)
            follower.prepare()
            check_what_was_built(config, rows)
            follower.catch_up()
            assert not follower.is_outdated() and not copied
    finally:
        rounds._columns.remove(added)
    check_what_was_built(config, rows)
    assert run(config, f"SELECT count(*), count(added) FROM {view} WHERE was_settled") == [(3, 0)]


def test_they_show_format_1s_tables_before_and_after_the_upgrade(killed, copied):
    config, kept = killed
    admin = config
    if config.database_url:
        admin = replace(config, database_url=config.database_url.replace("pitledger_server", "pit"))
        run(admin, "CREATE SCHEMA pitledger_views AUTHORIZATION pitledger_server")
    clock = Clock()
    clock.now_ms = kept["now_ms"]
    with Site(config, clock, background=False) as site:
        follower = site.services.projector
        follower.follow()
        assert follower.is_outdated()
        run(admin, f"CREATE VIEW mine AS SELECT * FROM {named(config, 'v1_rounds')}")
        everything = [f"SELECT * FROM {named(config, each.name)}" for each in definitions.VIEWS]
        counts, rows = [len(run(admin, each)) for each in everything], run(admin, f"{MINE}, 2")
        follower.catch_up()
        assert not follower.is_outdated() and not copied
        assert all(counts) and [len(run(admin, each)) for each in everything] == counts
        assert run(admin, f"{MINE}, 2") == rows


def test_queries_go_on_through_rebuilds_and_force_no_copy(still, copied):
    config, done, answers = still.config, threading.Event(), []
    rows = build_on_the_views(config)
    # Each is slower than the wait for a table's lock, and they overlap.
    slow = "SELECT mine.* FROM mine, pg_sleep(0.4) ORDER BY 1" if config.database_url else MINE

    def query():
        while not done.wait(0.01):
            try:
                answers.append(run(config, slow))
            except Exception as error:
                answers.append(error)

    readers = [threading.Timer(delay, query) for delay in (0, 0.2)]
    for reader in readers:
        reader.start()
    try:
        for _ in range(2):
            still.services.projector.rebuild()
    finally:
        done.set()
        for reader in readers:
            reader.join()
    assert answers and all(answer == rows for answer in answers) and not copied


@on_postgres
def test_a_forgotten_transaction_keeps_only_its_own_tables_in_place(still, copied, monkeypatch):
    monkeypatch.setattr(projector, "SWAP_PATIENCE_SECONDS", 0)
    rows = build_on_the_views(still.config)
    run(
        still.config, "UPDATE projected_rounds SET paid = 1", "ALTER TABLE projected_days ADD x int"
    )
    with operator(still.config) as forgotten:
        forgotten.execute(f"BEGIN; {MINE}")
        still.services.projector.rebuild()
    assert copied == {"projected_rounds", "projected_players"}
    check_what_was_built(still.config, rows)


@on_postgres
def test_a_view_that_a_later_release_left_does_not_stop_a_rebuild(still, monkeypatch):
    monkeypatch.setattr(projector, "SWAP_PATIENCE_SECONDS", 0)
    rows, players = build_on_the_views(still.config), definitions.PLAYERS
    wider = players._replace(columns=(*players.columns, *stored("text", "p", "commitment")))
    query = wider.query("postgresql")
    run(still.config, f"CREATE OR REPLACE VIEW pitledger_views.v1_players AS {query}")
    still.services.projector.rebuild()
    check_what_was_built(still.config, rows)


@on_postgres
def test_casinos_in_one_database_keep_their_own_views(config, tmp_path):
    run(config, 'CREATE SCHEMA "Malta-5"')
    url = f"{config.database_url}?options=-csearch_path%3D%22Malta-5%22"
    other = replace(config, data=tmp_path / "other", database_url=url)
    with Site(other, background=False) as first, Site(config, background=False) as second:
        ids = [site.admin.new_player().id for site in (first, second)]
        for site in (second, first, second):
            site.services.projector.rebuild()
    for name, player in zip(("pitledger_views", "pitledger_views_public"), ids, strict=True):
        assert run(config, f"SELECT id FROM {name}.v1_players") == [(player,)]


@on_postgres
def test_a_role_that_may_not_create_the_schema_serves_and_is_told_the_remedy(config, monkeypatch):
    role = f"casino_{fresh()}"
    run(config, f"CREATE ROLE {role} LOGIN", f"GRANT CREATE ON SCHEMA public TO {role}")
    limited = replace(config, database_url=config.database_url.replace("pit@", f"{role}@"))
    monkeypatch.setattr(upkeep, "CHECK_EVERY_SECONDS", 0)
    with capture_logs() as logged, Site(limited, background=False) as site:
        player = site.admin.new_player()
        site.services.projector.rebuild()
        [remedy] = [line["remedy"] for line in logged if "remedy" in line]
        run(config, remedy.partition("run: ")[2])
        site.services.projector.step()
    assert run(config, "SELECT id FROM pitledger_views.v1_players") == [(player.id,)]
