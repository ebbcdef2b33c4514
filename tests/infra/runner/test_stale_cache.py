"""A server whose cache is behind another server's writes must not take that for damage."""

import pytest
from msgspec.structs import replace

from domain.events import BrokenStream
from domain.games.catalogue import CATALOGUE
from infra.commands.custody import replace_master_key
from infra.commands.house import publish_rules
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from tests.support.client import GAME, Player, ok
from tests.support.site import Site


def test_a_round_under_rules_that_only_another_server_has_seen_is_served(site):
    player = site.admin.new_player()
    with Site(site.config, site.clock, background=False) as other:
        elsewhere = Player(other.admin.http, player.secret, player.id, player.session)

        def deal_under_new_rules(decks):
            rules = replace(CATALOGUE[GAME], rules=replace(CATALOGUE[GAME].rules, decks=decks))
            site.run(publish_rules(site.pit, CATALOGUE | {GAME: rules}))
            return ok(player.bet(client_seed=site.seed_for(player, "T 789 789 T", decks)))

        for decks, path in enumerate(["", "/events", "/rules", "/story"], 1):
            opened = deal_under_new_rules(decks)
            ok(elsewhere.get(f"/v1/rounds/{opened['id']}{path}"))
            player.finish(opened)
        assert elsewhere.finish(deal_under_new_rules(5))["status"] == "settled"
        void = f"/v1/rounds/{deal_under_new_rules(7)['id']}/void"
        assert ok(other.admin.post(void, {"reason": "a test"}))["status"] == "voided"


def test_what_the_store_lacks_too_is_damage(shared_site):
    async def look(work):
        return (await work.house()).rules_named("0" * 64)

    with pytest.raises(BrokenStream, match="no rule set"):
        shared_site.run(shared_site.pit.read_unconfirmed(look))


def test_a_round_that_ended_elsewhere_needs_no_key_here(tmp_path):
    with Site(config := Config(tmp_path, Settings()), background=False) as site:
        opened = site.deal(player := site.admin.new_player())
        site.run(replace_master_key(site.pit, Call(THE_CONSOLE)))
        keys = tmp_path / "master.key"
        keys.write_text(keys.read_text().splitlines()[-1] + "\n")
        with Site(config, site.clock, background=False) as other:
            path = f"/v1/rounds/{opened['id']}"
            assert ok(other.admin.get(path))["status"] == "open"
            player.finish(opened)
            assert ok(other.admin.post(f"{path}/void", {"reason": "r"}))["status"] == "voided"
