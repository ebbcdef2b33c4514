"""What the replay viewer and the search box are drawn from."""

import json

from tests.support.busy_day import busy_day
from tests.support.client import ok


def test_a_story_shows_what_each_round_did_to_each_players_balance(site):
    day = busy_day(site)
    for round_id in (*day.settled, *day.at_tables, *day.voided_open, *day.left_open):
        for seat in ok(site.admin.get(f"/v1/rounds/{round_id}/story"))["seats"]:
            story, round_ = (
                ok(site.admin.get(f"/v1/rounds/{round_id}{more}", player=seat["player"]))
                for more in ("/story", "")
            )
            net = 0 if round_["status"] == "voided" else round_["paid"] - round_["staked"]
            assert sum(each["amount"] for each in story["movements"]) == net
            assert story["movements"][0]["amount"] < 0
            assert story["steps"][-1]["hands"] == round_["hands"]

    stories = [ok(site.admin.get(f"/v1/rounds/{each}/story")) for each in day.at_tables]
    shared = max(stories, key=lambda story: len(story["seats"]))
    own, other, *_ = shared["seats"]
    told = json.dumps(
        ok(site.admin.sign_in(own["player"]).get(f"/v1/rounds/{shared['round']}/story"))
    )
    assert own["external_id"] in told
    assert other["player"] not in told
    assert other["external_id"] not in told


def test_search_finds_by_any_id_or_reference(site):
    admin = site.admin
    player, other = admin.new_player(), admin.new_player()
    round_ = site.deal(player)["id"]
    name = player.account()["external_id"]
    payment = ok(admin.pay(other.id, "deposits", 1, reference=name))["id"]

    def found(text):
        items = ok(admin.get("/v1/search", text=text))["items"]
        return [(each["kind"], each["id"], each["player"]) for each in items]

    assert found(f" {round_.upper()} ") == [("round", round_, player.id)]
    assert found(name) == [("player", player.id, player.id), ("payment", payment, other.id)]
    assert found(payment) == [("payment", payment, other.id)]
    assert found(player.session) == found("0" * 32) == found("%") == []
