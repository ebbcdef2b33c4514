"""The role that reads the SQL views and nothing else."""

from dataclasses import replace

import psycopg
import pytest

from infra.config.settings import Config, Settings
from projections.storage.views.definitions import VIEWS
from tests.infra.deploy.test_deploy import DEPLOY, PASSWORDS, cluster, roles, run  # noqa: F401
from tests.support.paths import ROOT
from tests.support.processes import wait_until
from tests.support.proof import play
from tests.support.site import Site, sql

# ruff: noqa: F811

READABLE = """
    SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname LIKE 'pitledger%' AND relkind IN ('r', 'v', 'm')
        AND has_table_privilege(pg_class.oid, 'SELECT, INSERT, UPDATE, DELETE')"""
FORBIDDEN = (
    "TABLE pitledger.events",
    "TABLE pitledger_projections.projected_players",
    "DROP VIEW v1_rounds",
    "CREATE VIEW mine AS SELECT 1",
    "SET ROLE pitledger_server",
)


def analyst_of(cluster, folder, password):
    url = cluster.url("pitledger").replace("pit@", f"pitledger_analyst:{password}@")
    return Config(folder, Settings(), url)


def ask_for_the_analysts_password(cluster, superuser):
    [(path,)] = sql(superuser, "SHOW hba_file")
    with open(path, "r+") as rules:  # noqa: PTH123
        others = rules.read()
        rules.seek(0)
        rules.write(f"host all pitledger_analyst 127.0.0.1/32 scram-sha-256\n{others}")
    loaded = sql(superuser, "SELECT pg_conf_load_time()")
    cluster.ask("SELECT pg_reload_conf()")
    wait_until(lambda: sql(superuser, "SELECT pg_conf_load_time()") != loaded)


def check_that_it_reads_only_the_views(analyst):
    assert {name for (name,) in sql(analyst, READABLE)} == {view.name for view in VIEWS}
    assert all(sql(analyst, f"TABLE {view.name}") for view in VIEWS)
    for statement in FORBIDDEN:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            sql(analyst, statement)


def test_it_logs_in_once_it_has_a_password_and_keeps_its_views(cluster, tmp_path):
    owner, server, auditor = roles(cluster, tmp_path / "data")
    superuser = replace(owner, database_url=cluster.url("pitledger"))
    analyst = analyst_of(cluster, owner.data, "first")
    # Compose passes an empty value for one that is not set.
    for unset in ({}, {"PITLEDGER_ANALYST_PASSWORD": ""}):
        cluster.psql(DEPLOY / "roles.sql", passwords=PASSWORDS | unset)
        with pytest.raises(psycopg.OperationalError, match="not permitted to log in"):
            sql(analyst, "SELECT 1")
    ask_for_the_analysts_password(cluster, superuser)
    for password in ("first", "ignored"):
        cluster.psql(DEPLOY / "roles.sql", passwords={"PITLEDGER_ANALYST_PASSWORD": password})
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        sql(analyst_of(cluster, owner.data, "ignored"), "SELECT 1")

    run(owner, "init-database")
    with Site(server) as site:
        play(site, 1)
        follower = site.services.projector
        follower.catch_up()
        sql(superuser, "CREATE SCHEMA bi AUTHORIZATION pitledger_analyst")
        sql(analyst, "CREATE VIEW bi.rounds AS SELECT count(*) FROM v1_rounds")
        follower.rebuild()
        assert sql(analyst, "TABLE bi.rounds") == [(1,)]
        check_that_it_reads_only_the_views(analyst)
        assert sql(auditor, "SELECT count(*) FROM pitledger_views.v1_rounds") == [(1,)]

        sql(server, "DROP TABLE projected_players CASCADE")
        follower.prepare()
        follower.catch_up()
        check_that_it_reads_only_the_views(analyst)


def test_a_database_with_the_released_roles_gains_the_views_and_then_the_role(cluster, tmp_path):
    cluster.psql(ROOT / "tests" / "formats" / "roles-1.sql")
    owner, server, _ = roles(cluster, tmp_path / "data")
    run(owner, "init-database")
    with Site(server, background=False) as site:
        play(site, 1)
        site.services.projector.catch_up()
    assert sql(server, "SELECT count(*) FROM pitledger_views.v1_rounds") == [(1,)]
    cluster.psql(DEPLOY / "roles.sql", passwords={"PITLEDGER_ANALYST_PASSWORD": "late"})
    check_that_it_reads_only_the_views(analyst_of(cluster, owner.data, "late"))
