"""The files of infra/deploy, as far as they can be run without a container or systemd."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from infra.settings import Config, Settings
from tests.support.processes import PITLEDGER, pitledger
from tests.support.proof import play, reasons
from tests.support.site import Site, sql

DEPLOY = Path(__file__).parents[2] / "infra" / "deploy"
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
    "SET session_replication_role = replica",
    "SET ROLE pitledger_owner",
)


def test_the_server_role_runs_the_casino_but_cannot_change_an_event(
    postgres, postgres_binaries, tmp_path
):
    def run(config, *arguments, status=0):
        done = pitledger(*arguments, config=config)
        assert done.returncode == status, done.stderr
        return done.stderr

    psql = [postgres_binaries / "psql", "-X", postgres.url("postgres"), "-f", DEPLOY / "roles.sql"]
    subprocess.run(psql, env=os.environ | PASSWORDS, check=True, capture_output=True)
    old = Config(tmp_path / "data", Settings())
    owner, server, auditor = (
        replace(old, database_url=postgres.url("pitledger").replace("pit@", f"pitledger_{role}@"))
        for role in ("owner", "server", "auditor")
    )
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

    refusals = (psycopg.errors.InsufficientPrivilege, psycopg.errors.RaiseException)
    writes = ("INSERT INTO events SELECT * FROM events", "DELETE FROM projected_rounds")
    for role, statements in ((server, FORBIDDEN), (auditor, (*FORBIDDEN, *writes))):
        for statement in statements:
            with pytest.raises(refusals):
                sql(role, statement)
    assert sql(auditor, "SELECT count(*) FROM projected_rounds") == [(91,)]
    run(auditor, "replay", played[0])
    assert reasons(server) == []


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "pitledger.service"
    unit.write_text(
        (DEPLOY / unit.name).read_text().replace("/opt/pitledger/bin/pitledger", PITLEDGER)
    )
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr
