"""What is left waiting while no server runs, and what is left once an old key is gone."""

import json

import pytest

from domain.tables.table import BET_EXPIRY_MS
from infra.commands.custody import replace_master_key
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from projections.processes.retirement import retire_commitments
from tests.api.http.routes.test_tables import Table
from tests.support.client import Player, ok, refused
from tests.support.proof import reasons
from tests.support.site import Site


@pytest.fixture
def config(tmp_path):
    return Config(tmp_path / "data", Settings())


@pytest.mark.parametrize("first", ["the timer", "the player"])
def test_a_bet_left_on_a_table_for_90_days_is_cleared(config, first):
    with Site(config, background=False) as site:
        one, two = site.admin.new_player(), site.admin.new_player()
        table = Table(site, one, two)
        ok(table.bet(one))
        ok(table.bet(two))
        ok(table.post(one, "deal"))
    site.clock.advance(hours=90 * 24)
    with Site(config, site.clock, background=False) as site:
        table.site, two = site, site.admin.sign_in(two.id)
        if first == "the player":
            refused(table.post(two, "deal"), 409, "no-bet")
        after = table.wait(0)
        assert after["round"] is None
        assert [seat["sat_out"] for seat in after["seats"][:2]] == ["bet-expired"] * 2
        assert two.account()["balance"] == 100_000
        ok(table.bet(two))
        assert table.wait(60)["round"]
    assert reasons(config) == []


def test_a_bet_is_still_dealt_after_a_short_outage(config):
    with Site(config, background=False) as site:
        table = Table(site, player := site.admin.new_player())
        ok(table.bet(player))
        assert table.wait(60 + BET_EXPIRY_MS / 1000 - 1)["round"]


@pytest.mark.parametrize(("written_under", "faults"), [(10**15, 0), (1000, 1)])
def test_a_bet_may_be_dealt_late_but_not_expire_early(config, monkeypatch, written_under, faults):
    with monkeypatch.context() as patch, Site(config, background=False) as site:
        patch.setattr("domain.tables.table.BET_EXPIRY_MS", written_under)
        table = Table(site, player := site.admin.new_player())
        ok(table.bet(player))
        assert bool(table.wait(120 if faults else 86_400)["round"]) != bool(faults)
    assert reasons(config) == ["a bet is cleared as expired before its time"] * faults


def test_ended_rounds_need_no_key(config, tmp_path):
    with Site(config, background=False) as site:
        player = site.admin.new_player()
        opened = site.deal(player)
        alone = ok(player.act(opened, "stand", key="kept"))
        shared = player.finish(Table(site, player).deal(player))
        site.run(replace_master_key(site.pit, Call(THE_CONSOLE)))
        site.run(retire_commitments(site.pit, site.services.projector))
    keys = config.data / "master.key"
    keys.write_text(keys.read_text().splitlines()[-1] + "\n")

    with Site(config, site.clock, background=False) as site:
        player = Player(site.admin.http, player.secret, player.id, player.session)
        assert ok(player.act(opened, "stand", key="kept")) == alone
        for round_ in (alone, shared):
            path = f"/v1/rounds/{round_['id']}"
            refused(player.act(round_, "stand"), 409, "illegal-action")
            assert ok(player.get(f"{path}/replay"))["verified"]
            assert ok(site.admin.post(f"{path}/void", {"reason": "r"}))["status"] == "voided"
            refused(site.admin.post(f"{path}/void", {"reason": "r"}), 409, "round-voided")
            (tmp_path / "receipt.json").write_text(json.dumps(ok(player.get(f"{path}/receipt"))))
            assert reasons(tmp_path / "receipt.json") == []
        assert player.account()["balance"] == 100_000
    assert reasons(config) == []
