import pytest
from msgspec.structs import replace

from domain.games.baccarat import Baccarat, BaccaratPays
from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import Limits
from infra.odds.house_edges import house_edges_for


@pytest.fixture
def no_analysis(monkeypatch):
    monkeypatch.setattr(
        "infra.odds.house_edges.par_sheet_for", lambda _: pytest.fail("it was analysed")
    )


@pytest.mark.parametrize("game", CATALOGUE)
def test_every_spot_of_a_game_that_ships_has_an_edge_without_analysis(game, no_analysis):
    assert tuple(house_edges_for(CATALOGUE[game])) == CATALOGUE[game].rules.spots()


def test_every_box_has_the_edge_of_the_first(no_analysis):
    assert house_edges_for(CATALOGUE["blackjack-european"]) == dict.fromkeys("123", 0.2168)


def test_another_name_and_limits_need_no_analysis(no_analysis):
    salon = replace(CATALOGUE["poker-oasis"], game="salon", title="Salon", limits=Limits(min=500))
    assert house_edges_for(salon) == {"ante": 1.0372}


def test_other_rules_under_a_shipped_name_are_analysed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    generous = replace(CATALOGUE["baccarat"], rules=Baccarat(8, BaccaratPays(pair=(12, 1))))
    assert house_edges_for(generous)["player-pair"] == pytest.approx(100 * (1 - 13 * 31 / 415))
