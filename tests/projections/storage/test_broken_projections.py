"""Whatever is wrong with the projections or the tree, the server listens and play goes on."""

import asyncio
import threading
from contextlib import contextmanager

import pytest

from domain.house.house import HOUSE
from domain.text import Grounds
from infra.commands.custody import declare_restore, replace_master_key
from infra.runner.callers import THE_HOUSE, Call
from projections.processes import background, fallback_clocks, retirement, starting
from tests.api.http.routes.test_tables import Table
from tests.projections.storage.test_rebuilding import operator, run
from tests.support.client import ok
from tests.support.processes import wait_until
from tests.support.site import Site


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(starting, "LONGEST_WAIT_SECONDS", 1)
    monkeypatch.setattr(fallback_clocks, "FALL_BACK_AFTER_SECONDS", 0.2)
    monkeypatch.setattr(background, "REPAIR_SECONDS", 0.2)


@contextmanager
def unusable(config):
    """The tables can be neither written nor made, as when rights are missing."""
    if config.database_url:
        run(
            config,
            "DROP TABLE projected_progress, tree_nodes",
            "CREATE FUNCTION deny() RETURNS event_trigger LANGUAGE plpgsql"
            " AS $$ BEGIN RAISE insufficient_privilege; END $$",
            "CREATE EVENT TRIGGER deny ON ddl_command_start EXECUTE FUNCTION deny()",
        )
        yield
        run(config, "DROP EVENT TRIGGER deny")
    else:
        files = [config.data / name for name in ("projections.db", "tree.db")]
        for file in files:
            file.unlink()
            file.mkdir()
        yield
        for file in files:
            file.rmdir()


@contextmanager
def locked(config):
    with operator(config) as forgotten:
        if config.database_url:
            forgotten.execute(
                "BEGIN; LOCK TABLE projected_progress, projected_rounds, tree_sections"
            )
        else:
            forgotten.execute("BEGIN IMMEDIATE")
        yield


def house_of(site):
    return site.pit.casino.load(HOUSE).state


@pytest.mark.parametrize("fault", [unusable, locked])
def test_a_server_starts_and_runs_a_tables_clock_without_projections(config, fault):
    with Site(config) as site:
        site.admin.new_player()
    site, trouble = Site(config), fault(config)
    trouble.__enter__()
    with site:
        try:
            player = site.admin.new_player()
            table = Table(site, player)
            round_id = table.deal(player)["id"]
            site.clock.advance(seconds=site.pit.settings.table_turn_seconds + 1)
            wait_until(lambda: site.pit.casino.load(round_id).state.status == "settled", 60)
        finally:
            trouble.__exit__(None, None, None)
        wait_until(lambda: site.admin.get("/v1/players").status_code == 200)
        assert len(site.admin.items("/v1/players")) == 2
        wait_until(lambda: site.admin.get("/v1/log/checkpoint").status_code == 200)


@pytest.mark.parametrize("config", ["sqlite"], indirect=True)
def test_damage_deep_in_the_file_is_mended_by_the_server(config):
    with Site(config) as site:
        site.admin.new_player()
        site.services.projector.catch_up()
    page = "SELECT rootpage FROM sqlite_master WHERE name = 'projected_players'"
    ((number,),), ((size,),) = run(config, page), run(config, "PRAGMA page_size")
    with (config.data / "projections.db").open("r+b") as file:
        file.seek((number - 1) * size)
        file.write(b"\xff" * size)
    with Site(config) as site:
        site.admin.new_player()
        wait_until(lambda: site.admin.get("/v1/players").status_code == 200, 60)
        assert len(site.admin.items("/v1/players")) == 2


def test_a_rotation_that_a_restart_cut_short_ends_behind_play(config, monkeypatch):
    with Site(config, background=False) as site:
        idle, playing = site.admin.new_player(), site.admin.new_player()
        key_id = site.run(replace_master_key(site.pit, Call(THE_HOUSE)))
    may_go_on, retire = threading.Event(), retirement.retire_players_commitment

    async def slowly(pit, player):
        while not may_go_on.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await retire(pit, player)

    monkeypatch.setattr(retirement, "retire_players_commitment", slowly)
    # Neither the start nor the stop waits for it.
    with Site(config) as site:
        ok(site.admin.sign_in(playing.id).bet(), 201)
        wait_until(lambda: site.admin.get("/v1/players").status_code == 200)
        assert house_of(site).retiring == "rotation"
    may_go_on.set()
    with Site(config) as site:
        wait_until(lambda: house_of(site).retiring is None)
        assert site.pit.casino.load(idle.id).state.seed.key_id == key_id


def test_a_restore_is_finished_before_any_play_even_without_projections(config):
    with Site(config, background=False) as site:
        left_open = site.deal(site.admin.new_player())["id"]
        keys, loss = site.services.signer.keys, {"kept": 0, "lost": 0, "last_keys": ()}
        call, grounds = Call(THE_HOUSE), Grounds("a crash comes before any seed is retired")
        site.run(declare_restore(site.pit, call, keys, grounds, last_checkpoint=None, **loss))
    with unusable(config), Site(config, background=False) as site:
        assert house_of(site).retiring is None
        assert site.pit.casino.load(left_open).state.status == "voided"
