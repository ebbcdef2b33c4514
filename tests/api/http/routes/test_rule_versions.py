"""Rules that are changed and changed back are two versions with one digest."""

import json

from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.proof.leaves import read_leaf
from infra.commands.house import publish_rules
from tests.support.client import GAME, ok
from tests.support.proof import reasons

HARSHER = replace(CATALOGUE[GAME], rules=replace(CATALOGUE[GAME].rules, dealer_wins_ties=True))


def test_a_round_shows_the_version_that_it_was_dealt_under(site, tmp_path):
    player, rounds = site.admin.new_player(), {}
    # The clock stands still, so only the log's order tells the versions apart.
    for version, rules in enumerate([CATALOGUE[GAME], HARSHER] * 2 + [CATALOGUE[GAME]], 1):
        site.run(publish_rules(site.pit, CATALOGUE | {GAME: rules}))
        rounds[version] = player.finish(ok(player.bet()))["id"]

    for version, round_id in rounds.items():
        path = f"/v1/rounds/{round_id}"
        assert ok(player.get(f"{path}/rules"))["version"] == version
        assert ok(site.admin.get(f"{path}/story"))["rules_version"] == version
        receipt = ok(player.get(f"{path}/receipt"))
        assert read_leaf(receipt["rules"]["leaf"].encode()).event.version == version
        (tmp_path / "receipt.json").write_text(json.dumps(receipt))
        assert reasons(tmp_path / "receipt.json") == []
    rows = site.report("game-performance")["rows"]
    assert [(row["version"], row["rounds"]) for row in rows] == [(each, 1) for each in rounds]
