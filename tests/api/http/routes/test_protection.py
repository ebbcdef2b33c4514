"""Limits, exclusion and the pace of play, under a clock that the test moves."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from infra.config.settings import Config, Settings
from tests.api.http.routes.test_tables import Table
from tests.support.client import ok, refused
from tests.support.site import Site

# Two cards to the player and two to the dealer, in the order dealt.
LOSER, WINNER, ELEVEN = "T T 7 T", "T T T 7", "56 789 56 T"


def limit(client, player, kind, amount, period="day", **more):
    body = {"kind": kind, "period": period, "amount": amount} | more
    return client.send("PUT", f"/v1/players/{player.id}/limits", json=body)


def only_limit(player):
    (shown,) = player.items(f"/v1/players/{player.id}/limits")
    return shown


def exclude(client, player, key=None, **body):
    return client.post(f"/v1/players/{player.id}/exclusions", body, key)


def deposit(site, player, amount, **more):
    return site.admin.pay(player.id, "deposits", amount, **more)


def visit(player):
    return ok(player.get(f"/v1/players/{player.id}/visit"))


def poker(player, ante, game="poker-oasis"):
    return player.bet(game=game, bets=[{"spot": "ante", "amount": ante}])


def settings(**more):
    return Settings(session_idle_seconds=366 * 24 * 3600, **more)


@pytest.fixture
def site(tmp_path):
    with Site(Config(tmp_path, settings()), background=False) as running:
        yield running


@pytest.fixture
def british_site(tmp_path):
    with Site(Config(tmp_path, settings(jurisdiction="great-britain")), background=False) as site:
        yield site


@pytest.fixture
def player(site):
    return site.admin.new_player()


@pytest.mark.parametrize(("period", "days"), [("day", 1), ("week", 7), ("month", 30)])
def test_a_deposit_counts_for_its_period_even_if_the_limit_came_later(site, player, period, days):
    assert ok(limit(player, player, "deposit", 100_500, period), 200)["remaining"] == 500
    ok(site.admin.pay(player.id, "withdrawals", 5000))
    site.clock.advance(hours=24 * days, seconds=-1)
    assert "leaves 500" in refused(deposit(site, player, 501), 409, "limit-exceeded")["detail"]
    site.clock.advance(seconds=1)
    ok(deposit(site, player, 100_500))


def test_a_pending_deposit_holds_its_room_until_it_is_cancelled(site):
    player = site.admin.new_player(balance=0)
    ok(limit(player, player, "deposit", 1000))
    first = ok(deposit(site, player, 1000, pending=True))
    site.clock.advance(hours=48)
    refused(deposit(site, player, 1), 409, "limit-exceeded")
    ok(site.admin.post(f"/v1/payments/{first['id']}/cancel"))
    second = ok(deposit(site, player, 1000, pending=True))
    ok(site.admin.post(f"/v1/payments/{second['id']}/confirm"))
    assert only_limit(player)["used"] == 1000


def test_simultaneous_deposits_on_two_servers_cannot_pass_one_limit(config):
    with Site(config, background=False) as one, Site(config, background=False) as two:
        player = one.admin.new_player(balance=0)
        ok(limit(player, player, "deposit", 3500))
        with ThreadPoolExecutor(12) as pool:
            answers = list(pool.map(lambda site: deposit(site, player, 1000), [one, two] * 6))
        assert sorted(answer.status_code for answer in answers) == [201] * 3 + [409] * 9
        assert player.account()["balance"] == 3000


@pytest.mark.parametrize("looser", [5000, None])
def test_loosening_waits_a_day_and_asking_again_does_not_restart_the_wait(site, player, looser):
    ok(limit(player, player, "stake", 1000))
    (waiting,) = ok(limit(player, player, "stake", looser))["waiting"]
    assert (waiting["amount"], waiting["effective_at"]) == (looser, "2026-01-02T12:00:00.000Z")
    site.clock.advance(hours=24, seconds=-1)
    assert ok(limit(player, player, "stake", looser))["amount"] == 1000
    refused(player.bet(2000), 409, "limit-exceeded")
    site.clock.advance(seconds=1)
    ok(player.bet(2000))


@pytest.mark.parametrize("amount", [1000, 500])
def test_tightening_is_immediate_and_withdraws_a_waiting_loosening(site, player, amount):
    for request in (1000, 9000, amount):
        shown = ok(limit(player, player, "stake", request))
    assert (shown["amount"], shown["waiting"]) == (amount, [])
    site.clock.advance(hours=25)
    refused(player.bet(amount + 100), 409, "limit-exceeded")


def test_the_strictest_limit_holds_and_each_party_changes_only_its_own(tmp_path):
    protection = {"limits": {"EUR": {"stake": {"day": 3000}}}}
    with Site(Config(tmp_path, settings(protection=protection)), background=False) as site:
        player, operator = site.admin.new_player(), site.admin.with_role("operator")
        ok(site.admin.new_player(currency="GBP").bet(3100))
        refused(player.bet(3100), 409, "limit-exceeded")
        assert "double" not in site.deal(site.admin.new_player(), ELEVEN, 2000)["actions"]

        ok(limit(operator, player, "stake", 2000))
        ok(limit(player, player, "stake", 9000))
        refused(limit(player, player, "stake", 9000, requested_by="operator"), 403)
        site.clock.advance(hours=25)
        refused(player.bet(2100), 409, "limit-exceeded")
        shown = ok(limit(operator, player, "stake", 1000, requested_by="player"))
        names = ("amount", "player_limit", "operator_limit", "house_limit")
        assert [shown[name] for name in names] == [1000, 1000, 2000, 3000]


def test_a_loss_limit_is_net_of_winnings_and_refuses_what_could_pass_it(site, player):
    ok(limit(player, player, "loss", 1500))
    assert player.finish(site.deal(player, LOSER))["paid"] == 0
    refused(player.bet(600), 409, "limit-exceeded")
    assert player.finish(site.deal(player, WINNER, 500))["paid"] == 1000
    refused(player.bet(1100), 409, "limit-exceeded")
    ok(player.bet(1000))


@pytest.mark.parametrize("kind", ["stake", "loss"])
def test_a_double_is_offered_and_taken_only_while_there_is_room(site, player, kind):
    ok(limit(player, player, kind, 1999))
    opened = site.deal(player, ELEVEN, key="bet")
    assert "double" not in opened["actions"]
    allowance = opened["allowance"]
    assert (allowance["amount"], allowance["withheld"]["double"]) == (999, 1000)
    assert (allowance["set_by"], allowance["limit"]["kind"]) == ("limit", kind)
    refused(player.act(opened, "double"), 409, "limit-exceeded")

    ok(limit(player, player, kind, 2000))
    site.clock.advance(hours=24)
    assert "double" in ok(player.get(f"/v1/rounds/{opened['id']}"))["actions"]
    assert ok(player.bet(key="bet", client_seed=opened["fairness"]["client_seed"])) == opened
    assert ok(player.act(opened, "double"))["staked"] == 2000


def test_a_poker_round_counts_its_raise_from_the_start_and_frees_it_on_a_fold(player):
    ok(limit(player, player, "stake", 4000))
    refused(poker(player, 1400), 409, "limit-exceeded")
    opened = ok(poker(player, 1000))
    assert only_limit(player)["used"] == 3000
    ok(player.act(opened, "fold"))
    assert only_limit(player)["used"] == 1000

    opened = ok(poker(player, 1000))
    ok(limit(player, player, "stake", 0))
    assert ok(player.act(opened, "raise"))["staked"] == 3000


def test_a_fee_counts_at_what_it_really_costs(player):
    ok(limit(player, player, "stake", 4000))
    opened = ok(poker(player, 1000))
    refused(player.act(opened, "exchange", cards=opened["cards"][:2]), 409, "limit-exceeded")
    assert ok(player.act(opened, "exchange", cards=opened["cards"][:1]))["staked"] == 2000


def test_a_voided_round_leaves_the_period_in_which_it_was_played(site, player):
    earlier = player.finish(site.deal(player, LOSER))
    site.clock.advance(hours=25)
    later = player.finish(site.deal(player, LOSER, 500))
    opened = site.deal(player, amount=200)
    ok(limit(player, player, "loss", 9000))
    for round_, left in ((earlier, 700), (opened, 500), (later, 0)):
        ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
        assert only_limit(player)["used"] == left
    assert visit(player)["net"] == 0


def test_exclusion_stops_deposits_and_play_but_not_withdrawals_or_signing_in(site, player):
    pending = ok(deposit(site, player, 100, pending=True))
    assert ok(exclude(player, player, days=7), 201)["until"] == "2026-01-08T12:00:00.000Z"
    site.clock.advance(hours=7 * 24, seconds=-1)
    for client in (player, site.admin.sign_in(player.id)):
        refused(client.bet(), 409, "excluded")
    refused(deposit(site, player, 100), 409, "excluded")
    refused(site.admin.post(f"/v1/payments/{pending['id']}/confirm"), 409, "excluded")
    payout = ok(site.admin.pay(player.id, "withdrawals", 100, pending=True))
    ok(site.admin.post(f"/v1/payments/{payout['id']}/confirm"))
    site.clock.advance(seconds=1)
    assert player.items(f"/v1/players/{player.id}/exclusions") == []
    ok(player.bet())


def test_an_excluded_player_finishes_a_round_but_takes_no_optional_stake(site, player):
    opened = ok(poker(player, 1000))
    ok(exclude(site.admin, player, indefinite=True), 201)
    assert ok(player.get(f"/v1/rounds/{opened['id']}"))["actions"] == ["raise", "fold"]
    refused(player.act(opened, "exchange", cards=opened["cards"][:1]), 409, "excluded")
    assert ok(player.act(opened, "raise"))["status"] == "settled"


@pytest.mark.parametrize(("first_days", "least_days"), [(7, 184), (400, 400)])
def test_no_exclusion_can_be_shortened(site, player, first_days, least_days):
    def end():
        return site.admin.post(f"/v1/players/{player.id}/exclusions/end", {"reason": "reviewed"})

    refused(end(), 409, "not-excluded")
    ok(exclude(player, player, days=first_days))
    refused(exclude(site.admin, player, days=first_days - 1), 409, "excluded")
    refused(end(), 409, "excluded")
    ok(exclude(player, player, indefinite=True))
    refused(exclude(player, player, days=1000), 409, "excluded")
    site.clock.advance(hours=least_days * 24, seconds=-1)
    refused(end(), 409, "excluded")
    site.clock.advance(seconds=1)
    refused(deposit(site, player, 100), 409, "excluded")
    ok(end())
    ok(deposit(site, player, 100))


def test_protection_outlives_a_restart_from_a_snapshot(config, monkeypatch):
    monkeypatch.setattr("infra.runner.pit.SNAPSHOT_INTERVAL", 2)
    config = replace(config, settings=settings())
    with Site(config, background=False) as site:
        player, excluded = site.admin.new_player(), site.admin.new_player()
        ok(exclude(excluded, excluded, indefinite=True))
        player.finish(site.deal(player, LOSER))
        for amount in (1500, 9000):
            ok(limit(player, player, "loss", amount))
        before = only_limit(player), visit(player)
    with Site(config, site.clock, background=False) as site:
        player.http = excluded.http = site.admin.http
        assert (only_limit(player), visit(player)) == before
        refused(player.bet(600), 409, "limit-exceeded")
        refused(excluded.bet(), 409, "excluded")


@pytest.mark.parametrize("has_bet", [True, False])
def test_at_a_table_an_excluded_seat_sits_out_and_holds_up_nobody(site, player, has_bet):
    other = site.admin.new_player()
    table = Table(site, other, player)
    for bettor in (other, player) if has_bet else (other,):
        ok(table.bet(bettor))
    assert ok(table.post(other, "deal"))["round"] is None
    ok(exclude(player, player, days=1))
    seen = table.look(player)
    assert (seen["round"]["seat"], player.account()["balance"]) == (None, 100_000)
    assert table.look(other)["round"]["seat"] == 1


def test_at_a_table_limits_hold_at_the_bet_at_the_deal_and_in_the_hand(site, player):
    table = Table(site, player)
    ok(limit(player, player, "stake", 1500))
    refused(table.bet(player, 1600), 409, "limit-exceeded")
    ok(table.bet(player, 1500))
    ok(limit(player, player, "stake", 1000))
    assert ok(table.post(player, "deal"))["seats"][0]["sat_out"] == "limit-exceeded"
    table.bet_last(player, "5 789 6")
    opened = ok(table.post(player, "deal"))["round"]
    assert "double" not in opened["actions"]
    refused(player.act(opened, "double"), 409, "limit-exceeded")


def test_a_visit_shows_time_and_net_position_and_starts_afresh_after_a_break(site, player):
    player.finish(site.deal(player, LOSER))
    player.finish(site.deal(player, WINNER, 300))
    site.clock.advance(minutes=29)
    shown = visit(site.admin.sign_in(player.id))
    assert (shown["elapsed_seconds"], shown["staked"], shown["net"]) == (29 * 60, 1300, -700)
    assert (shown["reality_check_at"], shown["next_round_at"]) == (None, None)
    site.clock.advance(minutes=1)
    shown = visit(site.admin.sign_in(player.id))
    assert (shown["elapsed_seconds"], shown["staked"], shown["net"]) == (0, 0, 0)


def test_in_great_britain_rounds_begin_five_seconds_apart(british_site):
    site, player = british_site, british_site.admin.new_player()
    opened = site.deal(player, ELEVEN)
    site.clock.advance(seconds=4)
    player.finish(ok(player.act(opened, "double")))
    refused(player.bet(), 409, "too-soon")
    refused(Table(site, player).bet(player), 409, "too-soon")
    assert visit(player)["next_round_at"] == "2026-01-01T12:00:05.000Z"
    site.clock.advance(seconds=1)
    ok(player.bet())


def test_a_table_waits_for_a_seat_that_must_only_pause(british_site):
    site = british_site
    player, other = site.admin.new_player(), site.admin.new_player()
    player.finish(site.deal(player))
    table = Table(site, other, player)
    ok(table.bet(other))
    assert ok(table.post(other, "deal"))["round"] is None


def test_a_reality_check_must_be_acknowledged_when_it_is_due_and_not_before(british_site):
    site, player = british_site, british_site.admin.new_player()
    path = f"/v1/players/{player.id}/reality-check"
    site.clock.advance(minutes=59)
    opened = site.deal(player, LOSER)
    ok(player.post(path))
    site.clock.advance(minutes=1)
    player.finish(opened)
    for client in (player, site.admin.sign_in(player.id)):
        refused(client.bet(), 409, "reality-check-due")
    assert visit(player)["reality_check_due"]
    shown = ok(player.post(path))
    assert (shown["net"], shown["reality_check_at"]) == (-1000, "2026-01-01T14:00:00.000Z")
    ok(player.bet())


def test_bad_wishes_and_other_players_accounts_are_refused(site, player):
    stranger, before = site.admin.new_player(), len(site.log())
    for amount in (-1, 1.5, "1", True, 10**15 + 1):
        refused(limit(player, player, "stake", amount), 422)
    refused(limit(player, player, "wager", 1), 422)
    refused(limit(player, player, "stake", 1, "year"), 422)
    for body in ({}, {"days": 0}, {"days": 36_501}, {"days": 1, "indefinite": True}):
        refused(exclude(player, player, **body), 422)
    refused(limit(stranger, player, "stake", 1), 404)
    refused(exclude(stranger, player, days=1), 404)
    for page in ("limits", "exclusions", "visit"):
        refused(stranger.get(f"/v1/players/{player.id}/{page}"), 404)
    assert len(site.log()) == before
