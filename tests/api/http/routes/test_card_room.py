"""Baccarat and poker for money, and operators' own games."""

import json

from infra.config.settings import Config, read_settings
from tests.support.client import ok, refused
from tests.support.processes import pitledger
from tests.support.site import Site

ANY = "A23456789TJQK"


def ante(site, player, game, ranks="", amount=1000):
    seed = site.seed_for(player, ranks, decks=1)
    return player.bet(game=game, bets=[{"spot": "ante", "amount": amount}], client_seed=seed)


def money(player):
    account = player.account()
    return account["balance"], account["reserved"], account["in_play"]


def test_baccarat_is_settled_by_the_bet_itself(shared_site):
    player = shared_site.admin.new_player()
    bets = [{"spot": spot, "amount": 100} for spot in ("tie", "banker", "player")]
    seed = shared_site.seed_for(player, "T 9 T T", decks=8)
    ended = ok(player.bet(game="baccarat", bets=bets, client_seed=seed), 201)
    assert (ended["status"], ended["paid"], ended["balance"]) == ("settled", 195, 99_895)
    assert [(hand["name"], hand["total"]) for hand in ended["hands"]] == [
        ("player", 0),
        ("banker", 9),
    ]
    assert ok(player.get(f"/v1/rounds/{ended['id']}/replay"))["verified"]


def test_poker_starts_only_if_the_raise_is_covered_and_then_holds_it(site):
    refused(ante(site, site.admin.new_player(2999), "poker-oasis"), 409, "insufficient-funds")
    player = site.admin.new_player(3999)
    opened = ok(ante(site, player, "poker-oasis"))
    assert money(player) == (2999, 2000, 1000)
    assert site.admin.items("/v1/players")[0] == player.account()
    assert (opened["actions"], opened["cards"][6:]) == (["raise", "fold"], [None] * 4)
    refused(site.admin.pay(player.id, "withdrawals", 1000), 409, "insufficient-funds")

    ok(site.admin.pay(player.id, "deposits", 1))
    refused(player.act(opened, "exchange", cards=opened["cards"][:2]), 409, "insufficient-funds")
    exchanged = ok(player.act(opened, "exchange", cards=opened["cards"][:1]))
    assert money(player) == (2000, 2000, 1000)
    assert exchanged["hands"][0]["cards"] == [*opened["cards"][1:5], exchanged["cards"][10]]
    ended = ok(player.act(exchanged, "raise"))
    assert (ended["staked"], money(player)) == (4000, (ended["paid"], 0, 0))
    assert ok(player.get(f"/v1/rounds/{ended['id']}/replay"))["verified"]


def test_a_fold_frees_the_raise_and_shows_the_dealers_cards(shared_site):
    player = shared_site.admin.new_player(3000)
    ended = ok(player.act(ok(ante(shared_site, player, "poker-caribbean")), "fold"))
    assert None not in ended["cards"] and money(player) == (2000, 0, 0)


def test_a_refused_exchange_tells_nothing_about_the_dealers_cards(shared_site):
    player = shared_site.admin.new_player()
    opened = ok(ante(shared_site, player, "poker-oasis"))
    strangers = {rank + "s" for rank in ANY} - set(opened["cards"][:5])
    answers = {
        refused(player.act(opened, "exchange", cards=[card]), 422)["detail"].replace(card, "it")
        for card in strangers
    }
    assert answers == {"cards: it is not in the hand"}


def test_russian_insurance_is_bounded_stepped_and_cannot_use_the_raise(shared_site):
    player = shared_site.admin.new_player(5000)
    opened = ok(ante(shared_site, player, "poker-russian", "8 8 8 234 567"))
    assert (opened["turn"]["costs"]["insure"], opened["turn"]["most_insurance"]) == (1000, 2000)
    for amount in (None, 900, 1050, 3100):
        refused(player.act(opened, "insure", amount=amount), 422, "invalid-input")
    too_dear = refused(player.act(opened, "insure", amount=2100), 409, "insufficient-funds")
    assert too_dear["detail"] == "this needs 2100, and 2000 is available"
    insured = ok(player.act(opened, "insure", amount=2000))
    assert (insured["staked"], player.account()["reserved"]) == (5000, 0)


def test_the_house_raises_an_abandoned_pair_from_the_held_money(site):
    player = site.admin.new_player(3000)
    opened = ok(ante(site, player, "poker-russian", "8 8"))
    site.clock.advance(hours=24)
    site.run_timers()
    ended = ok(site.admin.get(f"/v1/rounds/{opened['id']}"))
    assert (ended["status"], ended["staked"], ended["balance"]) == ("settled", 3000, ended["paid"])


VARIANT = """
[games.six-five]
based_on = "blackjack-six-deck"
rules.blackjack_pays = "6:5"
currency_limits.JPY = { min = 1000, step = 1000 }
"""


def test_an_operators_variant_is_published_changed_and_withdrawn(config):
    def start(settings):
        config.data.mkdir(exist_ok=True)
        (config.data / "pitledger.toml").write_text(settings)
        return Site(Config(config.data, read_settings(config.data), config.database_url))

    def bet(player, ranks):
        return ok(player.bet(game="six-five", client_seed=site.seed_for(player, ranks)))

    with start(VARIANT) as site:
        player = site.admin.new_player()
        refused(site.admin.new_player(currency="JPY").bet(500, game="six-five"), 422)
        assert bet(player, "A 789 T")["paid"] == 2200
        opened = bet(player, "T 9 9 T")
    shown = pitledger(
        "deal", "six-five", "--cards", "As 7d Kh 9c", "--bet", "1=1000", "--json", config=config
    )
    assert json.loads(shown.stdout)["paid"] == 2200

    with start(VARIANT + "rules.dealer_wins_ties = true") as site:
        versions = {game["id"]: game["version"] for game in site.admin.items("/v1/games")}
        assert (versions["six-five"], versions["blackjack-six-deck"]) == (2, 1)

    with start("") as site:
        player = site.admin.sign_in(player.id)
        rules = ok(player.get(f"/v1/rounds/{opened['id']}/rules"))
        assert (rules["version"], rules["rules_digest"]) == (1, opened["rules_digest"])
        assert player.finish(opened)["paid"] == 1000
        assert ok(player.get(f"/v1/rounds/{opened['id']}/replay"))["verified"]
        refused(player.bet(game="six-five"), 409, "game-disabled")
