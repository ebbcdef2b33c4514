"""The files of infra/deploy, as far as they can be run without a container or systemd."""

import os
import shutil
import subprocess
from dataclasses import replace

import psycopg
import pytest

from infra.config.settings import Config, Settings
from infra.stores.postgres import PostgresStore
from tests.support.paths import ROOT
from tests.support.postgres import Postgres
from tests.support.processes import PITLEDGER, pitledger
from tests.support.proof import play, reasons
from tests.support.site import Site, sql

DEPLOY = ROOT / "infra" / "deploy"
PASSWORDS = {f"PITLEDGER_{role}_PASSWORD": "it's" for role in ("OWNER", "SERVER", "AUDITOR")}
FORBIDDEN = (
    "UPDATE events SET topic = 'x'",
    "INSERT INTO events SELECT * FROM events LIMIT 1"
    " ON CONFLICT (notification_id) DO UPDATE SET topic = 'x'",
    "DELETE FROM events",
    "TRUNCATE events",
    "DROP TABLE events",
    "DROP SCHEMA pitledger CASCADE",
    "DROP TRIGGER events_are_immutable ON events",
    "DROP FUNCTION refuse_change CASCADE",
    "ALTER TABLE events DISABLE TRIGGER USER",
    "ALTER TABLE events RENAME TO gone",
    "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql"
    " AS 'BEGIN RETURN NULL; END'",
    "CREATE FUNCTION pg_advisory_lock(integer) RETURNS void LANGUAGE sql AS ''",
    "SET session_replication_role = replica",
    "SET ROLE pitledger_owner",
)
# What `init-database` granted in format 1.
RELEASED_GRANTS = """
    GRANT SELECT, INSERT, UPDATE ON events TO pitledger_server;
    GRANT USAGE, UPDATE ON SEQUENCE events_notification_id_seq TO pitledger_server;
    GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA pitledger TO pitledger_server;
    REVOKE DELETE ON events FROM pitledger_server;
    GRANT CREATE ON SCHEMA pitledger TO pitledger_server;
    GRANT SELECT ON ALL TABLES IN SCHEMA pitledger TO pitledger_auditor"""
OPEN_TO_THE_SERVER = """
    SELECT name FROM unnest(current_schemas(true)) name
    WHERE has_schema_privilege('pitledger_server', name, 'CREATE')"""


@pytest.fixture
def cluster(postgres_binaries):
    """Roles belong to a whole PostgreSQL server, so each test has its own."""
    with Postgres(postgres_binaries) as server:

        def psql(script, *arguments, passwords=PASSWORDS):
            command = [postgres_binaries / "psql", "-X", server.url("postgres"), *arguments]
            done = subprocess.run(
                [*command, "-f", script], env=os.environ | passwords, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr

        server.psql = psql
        yield server


def roles(cluster, folder, database="pitledger"):
    url = cluster.url(database)
    return (
        Config(folder, Settings(), url.replace("pit@", f"pitledger_{role}@"))
        for role in ("owner", "server", "auditor")
    )


def run(config, *arguments, status=0):
    done = pitledger(*arguments, config=config)
    assert done.returncode == status, done.stderr
    return done.stderr


def check_least_privilege(owner, server, auditor):
    writes = ("INSERT INTO events SELECT * FROM events", "DELETE FROM projected_rounds")
    for role, statements in ((server, FORBIDDEN), (auditor, (*FORBIDDEN, *writes))):
        for statement in statements:
            # Refused for lack of the right, before the trigger is even asked.
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                sql(role, statement)
    assert sql(owner, OPEN_TO_THE_SERVER) == []


def test_the_server_role_runs_the_casino_but_cannot_change_an_event(cluster, tmp_path):
    cluster.psql(DEPLOY / "roles.sql")
    old = Config(tmp_path / "data", Settings())
    owner, server, auditor = roles(cluster, old.data)
    # A server that made the log's table would own it.
    assert "permission denied" in run(server, "rebuild", status=2)
    assert "pitledger_owner" in run(server, "init-database", status=2)
    run(owner, "init-database")

    with Site(old) as site:
        play(site, 1)
    run(old, "backup", "--out", tmp_path / "backup.zip")
    run(server, "restore", tmp_path / "backup.zip", "--reason", "moving to PostgreSQL")
    with Site(server) as site:
        player = site.admin.new_player()
        played = play(site, 90, player)
        assert len(player.items("/v1/rounds")) == 90 and list(site.pit.casino.read_snapshots())
    run(owner, "init-database")
    run(server, "rebuild")

    check_least_privilege(owner, server, auditor)
    assert "use the role pitledger_server" in run(owner, "rebuild", status=2)
    assert sql(auditor, "SELECT count(*) FROM projected_rounds") == [(91,)]
    run(auditor, "replay", played[0])
    assert reasons(server) == []

    # A restore into a second database of the same server, by the manual's steps.
    run(server, "backup", "--out", tmp_path / "second.zip")
    cluster.psql(DEPLOY / "roles.sql", "-v", "database=pitledger_2", passwords={})
    owner, server, auditor = roles(cluster, old.data, "pitledger_2")
    run(owner, "init-database")
    run(server, "restore", tmp_path / "second.zip", "--reason", "The disk failed.")
    assert sql(auditor, "SELECT count(*) FROM projected_rounds") == [(91,)]
    check_least_privilege(owner, server, auditor)


def test_a_database_with_the_released_roles_serves_on_and_is_then_made_safe(cluster, tmp_path):
    cluster.psql(ROOT / "tests" / "formats" / "roles-1.sql")
    owner, server, auditor = roles(cluster, tmp_path / "data")
    superuser = replace(owner, database_url=cluster.url("pitledger"))
    PostgresStore(owner.database_url).close()
    sql(owner, RELEASED_GRANTS)
    # Each matches some call better than PostgreSQL's own function does, and fails if it is run.
    for signature in ("pg_advisory_lock(integer)", "unnest(text[])", "starts_with(name, text)"):
        body = "RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE 'it was run'; END $$"
        sql(server, f"CREATE FUNCTION {signature} {body}")
    count = "SELECT count(*) FROM projected_rounds"

    with Site(server) as site:
        play(site, 1)
        assert len(site.admin.items("/v1/rounds")) == 1
        sql(superuser, f"CREATE SCHEMA bi; CREATE VIEW bi.rounds AS {count}")
        warnings = run(owner, "init-database")
        assert "pg_advisory_lock(integer)" in warnings and "run roles.sql again" in warnings
        play(site, 1)
        site.services.projector.rebuild()
        assert len(site.admin.items("/v1/rounds")) == 2
    check_least_privilege(owner, server, auditor)
    assert sql(auditor, count) == sql(server, count) == sql(superuser, "TABLE bi.rounds") == [(2,)]

    cluster.psql(DEPLOY / "roles.sql")
    assert "run roles.sql again" not in run(owner, "init-database")
    assert sql(superuser, OPEN_TO_THE_SERVER) == []
    assert sql(auditor, count) == sql(server, count) == [(2,)]
    assert reasons(server) == []


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "pitledger.service"
    unit.write_text(
        (DEPLOY / unit.name).read_text().replace("/opt/pitledger/bin/pitledger", PITLEDGER)
    )
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr


def test_the_same_roles_serve_a_second_database_for_the_projections(cluster, tmp_path):
    for database in ("pitledger", "books"):
        cluster.psql(DEPLOY / "roles.sql", "-v", f"database={database}")
    books = list(roles(cluster, tmp_path / "data", "books"))
    owner, server, auditor = (
        replace(role, projections_url=same.database_url)
        for role, same in zip(roles(cluster, tmp_path / "data"), books, strict=True)
    )
    run(owner, "init-database")
    with Site(server) as site:
        play(site, 2)
        site.services.projector.catch_up()
    run(server, "rebuild")
    assert sql(books[2], "SELECT count(*) FROM pitledger_views.v1_rounds") == [(2,)]
    assert sql(books[2], "SELECT to_regclass('events')") == [(None,)]
    assert sql(auditor, "SELECT to_regclass('projected_rounds')") == [(None,)]
