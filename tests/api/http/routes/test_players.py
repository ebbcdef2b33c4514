import pytest

from infra.config.settings import Config, Settings
from tests.support.client import Player, fresh, ok, refused
from tests.support.site import Site


def register(staff, external_id, currency="EUR", **more):
    return staff.post("/v1/players", {"external_id": external_id, "currency": currency} | more)


def test_an_external_id_has_one_account(site):
    first = ok(register(site.admin, "c-1"), 201)
    assert ok(register(site.admin, "c-1"), 200) == first
    refused(register(site.admin, "c-1", "GBP"), 409, "player-exists")
    assert ok(register(site.admin, "c-1", test=True), 200) == first
    ok(register(site.admin, "C-1"), 201)
    assert site.admin.items("/v1/players", external_id="c-1") == [first]


def test_a_test_account_stays_one(shared_site):
    external_id = fresh()
    assert ok(register(shared_site.admin, external_id, test=True))["test"]
    assert ok(register(shared_site.admin, external_id, test=False))["test"]


@pytest.mark.parametrize(("code", "exponent"), [("JPY", 0), ("EUR", 2), ("KWD", 3), ("CLF", 4)])
def test_a_currency_has_its_own_exponent(shared_site, code, exponent):
    assert ok(register(shared_site.admin, fresh(), code))["exponent"] == exponent


def test_thirty_idle_minutes_end_a_session_and_any_request_keeps_it(site):
    player = site.admin.new_player()
    site.clock.advance(minutes=29, seconds=59)
    player.account()
    site.clock.advance(minutes=29, seconds=59)
    site.run_timers()
    player.finish(ok(player.bet()))
    site.clock.advance(minutes=30)
    refused(player.bet(), 401, "session-ended")

    site.run_timers()
    site.clock.advance(minutes=-30)
    refused(player.bet(), 401, "session-ended")
    assert site.admin.items("/v1/audit", command="session.time_out")[0]["subject"] == player.session


def test_signing_out_ends_only_that_session(shared_site):
    player, other = shared_site.admin.new_player(), shared_site.admin.new_player()
    second = shared_site.admin.sign_in(player.id)
    refused(other.send("DELETE", f"/v1/players/{other.id}/sessions/{player.session}"), 404)
    assert ok(player.send("DELETE", f"/v1/players/{player.id}/sessions/{player.session}"))["ended"]
    refused(player.bet(), 401, "session-ended")
    ok(second.bet())


def test_a_guest_plays_with_money_that_cannot_come_or_go(shared_site):
    admin = shared_site.admin
    refused(admin.anonymous().post("/v1/guests"), 401)
    admitted = ok(admin.post("/v1/guests"), 201)
    guest = Player(admin.http, admitted["token"], admitted["player"]["id"], admitted["session"])
    assert (admitted["player"]["mode"], admitted["player"]["currency"]) == ("fun", "FUN")
    ended = guest.finish(ok(guest.bet()))
    assert ended["balance"] == 1_000_000 - ended["staked"] + ended["paid"]
    refused(admin.pay(guest.id, "deposits", 100), 409, "play-money")
    refused(admin.pay(guest.id, "withdrawals", 100), 409, "play-money")


def test_the_guests_setting_opens_the_door_to_all_at_a_limited_rate(tmp_path):
    with Site(Config(tmp_path, Settings(guests=True, guests_per_minute=2))) as site:
        visitor = site.admin.anonymous()
        ok(visitor.post("/v1/guests"), 201)
        site.clock.advance(seconds=20)
        ok(visitor.post("/v1/guests", {}), 201)
        third = visitor.post("/v1/guests")
        refused(third, 429)
        assert third.headers["Retry-After"] == "40"
        ok(site.admin.post("/v1/guests"), 201)
        site.clock.advance(seconds=40)
        ok(visitor.post("/v1/guests"), 201)
