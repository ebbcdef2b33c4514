"""Voids, reversals, adjustments, debts and switches."""

import hashlib

import pytest

from tests.api.http.routes.test_tables import Table
from tests.support.client import GAME, ok, refused

WHY = {"reason": "the screen froze", "approval_reference": "T-7"}
WINS = "T 7 9 T"


def void(site, round_, key=None):
    return site.admin.post(f"/v1/rounds/{round_['id']}/void", WHY, key)


def standing(player):
    account = player.account()
    return account["balance"], account["debt"]


def test_voiding_an_open_round_returns_its_stakes_and_reveals_its_seed(site):
    player = site.admin.new_player()
    opened = site.deal(player)
    first = void(site, opened, key="k")
    voided = ok(first, 200)
    assert (voided["status"], voided["paid"], voided["balance"]) == ("voided", 1000, 100_000)
    seed = bytes.fromhex(voided["fairness"]["server_seed"])
    assert hashlib.sha256(seed).hexdigest() == opened["fairness"]["commitment"]
    assert None not in voided["cards"] and voided["actions"] == []
    assert ok(player.get(f"/v1/rounds/{opened['id']}/replay"))["verified"]

    assert void(site, opened, key="k").content == first.content
    refused(void(site, opened), 409, "round-voided")
    refused(player.act(voided, "stand"), 409, "illegal-action")
    assert site.admin.items("/v1/players") == [player.account()]
    assert player.items("/v1/rounds")[0]["status"] == "voided"
    assert site.report("revenue")["rows"] == []
    ok(player.bet())


def test_staffs_reasons_are_not_shown_to_the_player(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player()
    table = Table(shared_site, player)
    voided = ok(void(shared_site, table.deal(player)))
    ok(admin.post(f"/v1/players/{player.id}/adjustments", WHY | {"amount": 5}))
    for tail in ("", "/events", "/replay"):
        assert WHY["reason"] in admin.get(f"/v1/rounds/{voided['id']}{tail}").text
    paths = [f"/v1/rounds/{voided['id']}{tail}" for tail in ("", "/events", "/replay")]
    answers = [ok(player.get(path)) for path in (*paths, f"/v1/tables/{table.id}")]
    answers.append(ok(player.get("/v1/reports/statement", period="ltd")))
    assert not any(text in str(answers) for text in WHY.values())


def test_a_void_takes_back_what_an_open_round_had_already_paid(shared_site):
    player = shared_site.admin.new_player()
    bets = [{"spot": "1", "amount": 1000}, {"spot": "2", "amount": 100}]
    seed = shared_site.seed_for(player, "A T 23456789 T T")
    assert ok(void(shared_site, ok(player.bet(bets=bets, client_seed=seed))))["balance"] == 100_000


def test_voiding_a_settled_round_reverses_it_and_is_no_second_ending(shared_site):
    player = shared_site.admin.new_player()
    won = player.finish(shared_site.deal(player, WINS))
    assert (ok(void(shared_site, won))["status"], standing(player)) == ("voided", (100_000, 0))
    kinds = [event["type"] for event in player.items(f"/v1/rounds/{won['id']}/events")]
    assert kinds[-3:] == ["round.ended", "round.void_explained", "round.reversed"]
    assert ok(player.get(f"/v1/rounds/{won['id']}/replay"))["verified"]


def test_what_cannot_be_taken_back_is_debt_which_stays_behind_until_it_is_settled(site):
    admin = site.admin
    player = admin.new_player(1000)
    won = player.finish(site.deal(player, WINS))
    ok(admin.pay(player.id, "withdrawals", 1700))
    ok(void(site, won))
    assert standing(player) == (0, 700)

    ok(admin.pay(player.id, "deposits", 1000))
    refused(admin.pay(player.id, "withdrawals", 301), 409, "insufficient-funds")
    path = f"/v1/players/{player.id}/debt"
    refused(admin.post(path, WHY | {"how": "collect", "amount": 701}), 409, "no-such-debt")
    ok(admin.post(path, WHY | {"how": "collect", "amount": 500}))
    ok(admin.post(path, WHY | {"how": "write-off", "amount": 200}))
    assert standing(player) == (500, 0)
    assert {row["result"] for row in site.report("reconciliation")["rows"]} == {"ok"}


def test_a_chargeback_leaves_a_poker_raise_alone(shared_site):
    player = shared_site.admin.new_player(3500)
    deposit = player.items("/v1/payments")[0]
    opened = ok(player.bet(game="poker-caribbean", bets=[{"spot": "ante", "amount": 1000}]))
    path = f"/v1/payments/{deposit['id']}/reverse"
    assert ok(shared_site.admin.post(path))["status"] == "reversed"
    assert standing(player) == (2000, 3000)
    refused(shared_site.admin.post(path), 409, "payment-not-confirmed")
    ok(player.act(opened, "raise"))


def test_a_failed_payout_comes_back(shared_site):
    player = shared_site.admin.new_player(500)
    paid_out = ok(shared_site.admin.pay(player.id, "withdrawals", 500))
    back = ok(
        shared_site.admin.post(f"/v1/payments/{paid_out['id']}/reverse", {"reason": "bounced"})
    )
    assert back["balance"] == 500 and player.items("/v1/payments")[0]["status"] == "reversed"


def test_voiding_a_tables_round_refunds_every_seat_and_opens_betting(shared_site):
    players = [shared_site.admin.new_player() for _ in range(3)]
    table = Table(shared_site, *players)
    ok(void(shared_site, table.deal(*players)))
    assert [standing(player) for player in players] == [(100_000, 0)] * 3
    after = table.look()
    assert after["status"] == "betting" and after["commitment"] != table.opened["commitment"]


def test_an_adjustment_needs_a_reason_and_cannot_overdraw(shared_site):
    admin = shared_site.admin
    player, other = admin.new_player(100), admin.new_player(100)
    path = f"/v1/players/{player.id}/adjustments"
    own, not_own = (each.items("/v1/payments")[0]["id"] for each in (player, other))
    for bad in ({"reason": " "}, {"reason": "a\0"}, {"amount": 0}, {"corrects": not_own}):
        refused(admin.post(path, WHY | {"amount": 5} | bad), 422)
    refused(admin.post(path, WHY | {"amount": -101}), 409, "insufficient-funds")
    made = ok(admin.post(path, {"amount": -100, "reason": "twice\ncredited", "corrects": own}), 201)
    assert (made["balance"], standing(player)) == (0, (0, 0))


@pytest.mark.parametrize("scope", ["all", "game", "player"])
def test_a_switch_stops_new_rounds_but_lets_open_ones_finish(site, scope):
    admin = site.admin
    player, other = admin.new_player(), admin.new_player()
    opened = site.deal(player)
    switch = {
        "scope": scope,
        "target": {"game": GAME, "player": player.id}.get(scope),
        "reason": "r",
    }
    ok(admin.send("PUT", "/v1/switches", json=switch | {"enabled": False}))
    assert admin.items("/v1/switches") == [switch | {"enabled": False}]

    player.finish(opened)
    refused(player.bet(), 409, "game-disabled")
    assert other.bet().status_code == (201 if scope == "player" else 409)
    table = Table(site, player)
    assert table.bet(player).status_code == (200 if scope == "game" else 409)
    ok(admin.pay(player.id, "withdrawals", 1))

    ok(admin.send("PUT", "/v1/switches", json=switch | {"enabled": True}))
    assert admin.items("/v1/switches") == [] and player.bet().status_code == 201


@pytest.mark.parametrize(
    ("scope", "target"), [("all", "x"), ("game", None), ("game", "x"), ("player", "x")]
)
def test_a_switch_must_name_something(shared_site, scope, target):
    body = {"scope": scope, "target": target, "enabled": False, "reason": "r"}
    problem = refused(shared_site.admin.send("PUT", "/v1/switches", json=body), 422)
    assert problem["errors"][0]["field"] == "target"
