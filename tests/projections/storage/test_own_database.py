import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from infra.config.settings import Config, Settings
from infra.stores.casino import Casino
from projections.models.projector import Projector
from projections.storage.database import Database
from tests.support.client import ok, refused
from tests.support.metrics import scrape
from tests.support.postgres import Postgres
from tests.support.processes import pitledger, wait_until
from tests.support.proof import play
from tests.support.site import Site, sql

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


def tables_in(config, url):
    return {name for (name,) in sql(replace(config, database_url=url), TABLES)}


@pytest.fixture
def apart(config, postgres):
    return replace(config, projections_url=postgres.new_database())


def test_only_the_projections_move_and_every_command_finds_them(apart, tmp_path):
    with Site(apart) as site:
        rounds = play(site, 3)
        assert [each["id"] for each in site.admin.items("/v1/rounds")] == rounds[::-1]
        assert {row["result"] for row in site.report("reconciliation")["rows"]} == {"ok"}
    moved = tables_in(apart, apart.projections_url)
    assert moved and all(name.startswith("projected_") for name in moved)
    if apart.database_url:
        assert not moved & tables_in(apart, apart.database_url)
    assert not (apart.data / "projections.db").exists()

    theirs = replace(apart, database_url=apart.projections_url)
    assert sql(theirs, "SELECT count(*) FROM pitledger_views.v1_rounds") == [(3,)]
    assert pitledger("verify", config=apart).returncode == 0
    forgotten = pitledger("verify", config=replace(apart, projections_url=None)).stdout
    assert "the set of projections, which is missing" in forgotten
    sql(theirs, "UPDATE projected_rounds SET paid = paid + 1")
    assert "projected_rounds" in pitledger("verify", config=apart).stdout
    pitledger("rebuild", config=apart, check=True)
    pitledger("verify", config=apart, check=True)

    pitledger("backup", "--out", backup := tmp_path / "backup.zip", config=apart, check=True)
    build = sql(theirs, "SELECT build FROM projected_progress")
    pitledger("restore", backup, "--rehearse", config=apart, check=True)
    assert sql(theirs, "SELECT build FROM projected_progress") == build


def test_another_casinos_projections_are_neither_shown_nor_replaced(apart, postgres, tmp_path):
    with Site(apart) as site:
        play(site, 1)
        site.services.projector.catch_up()
    other = Config(tmp_path / "other", Settings(), None, apart.projections_url)
    for command in (["serve", "--port", 0], ["rebuild"], ["report", "revenue"]):
        done = pitledger(*command, config=other)
        assert done.returncode == 2 and "another casino's projections" in done.stderr, done
    empty = replace(other, database_url=postgres.new_database())
    assert "another casino's projections" in pitledger("rebuild", config=empty).stderr
    with (
        closing(Casino.open(other, create=False)) as casino,
        closing(Database(other)) as database,
    ):
        assert Projector(casino, database).progress().position == 0

    pitledger("backup", "--out", backup := tmp_path / "backup.zip", config=apart, check=True)
    (drill := tmp_path / "drill").mkdir()
    for key in apart.data.glob("*.key"):
        shutil.copy(key, drill)
    restoring = ("restore", backup, "--reason", "a drill")
    refusal = pitledger(*restoring, config=replace(other, data=drill))
    assert refusal.returncode == 2 and "holds projections already" in refusal.stderr
    pitledger(
        *restoring, config=Config(drill, Settings(), None, postgres.new_database()), check=True
    )
    pitledger("verify", config=apart, check=True)


def test_a_server_warns_of_the_tables_that_it_has_left_behind(apart):
    with Site(replace(apart, projections_url=None)) as site:
        play(site, 1)
    with capture_logs() as lines, Site(apart) as site:
        assert len(site.admin.items("/v1/rounds")) == 1
    assert any("beside the log are not updated" in line["event"] for line in lines)


def test_a_database_that_cannot_hold_every_name_is_refused(postgres, tmp_path):
    postgres.ask("CREATE DATABASE latin_books ENCODING 'LATIN1' TEMPLATE template0")
    config = Config(tmp_path, Settings(), None, postgres.url("latin_books"))
    done = pitledger("serve", "--port", 0, config=config)
    assert done.returncode == 2 and "encoded in LATIN1" in done.stderr


def test_a_url_that_is_wrong_is_refused_by_its_own_name(tmp_path):
    config = Config(tmp_path, Settings(), None, "mysql://pit:hunter2@127.0.0.1/casino")
    done = pitledger("serve", "--port", 0, config=config)
    assert done.returncode == 2 and "PITLEDGER_PROJECTIONS_URL must begin" in done.stderr
    assert "hunter2" not in done.stderr


def test_play_goes_on_while_their_database_is_down(postgres, postgres_binaries, tmp_path):
    with Postgres(postgres_binaries) as theirs:
        config = Config(tmp_path, Settings(), postgres.new_database(), theirs.url("postgres"))
        with Site(config) as site:
            player = site.admin.new_player()
            theirs.stop()
            round_ = player.finish(ok(player.bet()))
            assert ok(player.get(f"/v1/rounds/{round_['id']}/receipt"))
            refused(player.get("/v1/rounds"), 503)
            # It is now known to be down, so nothing waits for it, and the log's gauges stay.
            assert "is down" in refused(player.get("/v1/rounds"), 503)["detail"]
            assert scrape(site.admin.http)["store_up",] == 1
            theirs.start()
            wait_until(lambda: player.get("/v1/rounds").status_code == 200)
            assert [each["id"] for each in player.items("/v1/rounds")] == [round_["id"]]
