"""One player's timeline, and what shows that a player is stopped or excluded."""

from tests.api.http.routes.test_tables import Table
from tests.support.client import ok


def timeline(site, player, **query):
    return site.admin.items(f"/v1/players/{player.id}/timeline", **query)[::-1]


def moves(site, player):
    return [
        " ".join(str(part) for move in moment["moves"] for part in move.values() if part)
        for moment in timeline(site, player, topic="rounds")
    ]


def test_each_seat_has_its_own_moves_and_no_other_seats(site):
    late, gone, doubler = everyone = [site.admin.new_player() for _ in range(3)]
    table = Table(site, *everyone)
    dealt = table.deal(*everyone)
    ok(table.post(gone, "leave"))
    turn = table.wait(31)["round"]
    ended = ok(doubler.act(turn, "double"))
    site.clock.advance(seconds=600)
    site.run_timers()

    before = ["seated", "bet-offered 1000", "deal-pressed", "staked 1000"]
    late_moves, gone_moves, doublers_moves = (moves(site, each) for each in everyone)
    assert late_moves[:5] == [*before, "timed-out stand"]
    assert gone_moves[:6] == [*before, "left", "absent stand"]
    assert doublers_moves[2] == "deal-pressed staked 1000"
    assert doublers_moves[3].startswith("chose double staked 1000")
    assert late_moves[-1] == doublers_moves[-1] == "unseated"
    for player, seat in ((late, 1), (gone, 2), (doubler, 3)):
        found = timeline(site, player, topic="rounds")
        (ending,) = (m for m in found if m["moves"][-1]["kind"] == "ended")
        assert (ending["round"]["id"], ending["round"]["seat"]) == (dealt["id"], seat)
        assert ending["round"]["outcome_text"]
        assert (ending["command"], ending["actor"]) == ("round.act", doubler.id)
        assert {moment["game"] for moment in found} == {ended["game"]}
        moved = sum(moment["balance_after"] - moment["balance_before"] for moment in found)
        assert moved == player.account()["balance"] - 100_000


def test_the_house_finishes_an_abandoned_round(site):
    player = site.admin.new_player()
    site.deal(player, "T 9 7 T")
    site.clock.advance(hours=24)
    site.run_timers()
    assert moves(site, player) == ["staked 1000", "timed-out stand ended"]


def test_a_request_that_changes_nothing_adds_nothing(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player(0)
    ok(admin.pay(player.id, "deposits", 500, reference="in-1"), 201)
    before = timeline(shared_site, player)
    again = {"external_id": player.account()["external_id"], "currency": "EUR"}
    ok(admin.post("/v1/players", again), 200)
    ok(admin.pay(player.id, "deposits", 500, reference="in-1"), 200)
    assert timeline(shared_site, player) == before
    trail = admin.items("/v1/audit", player=player.id)
    assert [row["no_effect"] for row in trail] == [True, True, False, False, False]


def test_support_sees_who_and_what_is_stopped_or_excluded(site):
    admin, support = site.admin, site.admin.with_role("support")
    stopped, for_a_day, for_good, free = (admin.new_player() for _ in range(4))

    def switch(scope, target=None):
        body = {"scope": scope, "target": target, "enabled": False, "reason": scope}
        return ok(admin.send("PUT", "/v1/switches", json=body))["was_enabled"]

    def marks():
        listed = support.items("/v1/players", restraints=True)[::-1]
        return [[mark for mark in ("stopped", "excluded") if each[mark]] for each in listed]

    assert [switch("player", stopped.id), switch("all"), switch("all")] == [True, True, False]
    ok(admin.post(f"/v1/players/{for_a_day.id}/exclusions", {"days": 1}))
    ok(admin.post(f"/v1/players/{for_good.id}/exclusions", {"indefinite": True}))
    assert marks() == [["stopped"], ["excluded"], ["excluded"], []]
    site.clock.advance(hours=24 * 400)
    assert marks() == [["stopped"], [], ["excluded"], []]
    ok(admin.post(f"/v1/players/{for_good.id}/exclusions/end", {"reason": "asked"}))
    assert marks() == [["stopped"], [], [], []]

    def reasons(client, player):
        return {s["scope"]: s["reason"] for s in client.items("/v1/stops", player=player.id)}

    assert reasons(support, stopped) == {"player": "player", "all": None}
    assert reasons(admin, free) == {"all": "all"}
