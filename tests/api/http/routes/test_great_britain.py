"""What the British preset leaves to the player's own word, under a clock that the test moves."""

from contextlib import contextmanager
from datetime import datetime

import pytest

from domain.protection.self_exclusion import six_months_after
from domain.protection.terms import NO_TERMS
from infra.config.settings import Config
from tests.api.http.routes.test_protection import (
    deposit,
    exclude,
    limit,
    only_limit,
    settings,
    visit,
)
from tests.api.notices.test_notices import check_shapes
from tests.infra.commands.test_importing import register, take_in
from tests.support.client import fresh, ok, refused
from tests.support.desk import WHY, second_admin
from tests.support.forged_log import ForgedLog, examined, leaves_of
from tests.support.notices import notices_of
from tests.support.site import Site
from tests.support.wallet import Wallet

ASKED = WHY | {"requested_by": "player"}


@contextmanager
def casino(folder, clock=None, jurisdiction="great-britain", **more):
    """Whatever a test does there, the log must verify."""
    config = Config(folder, settings(jurisdiction=jurisdiction, **more))
    with Site(config, clock, background=False) as site:
        yield site
        assert examined(leaves_of(site.pit.casino)).failures == []


@pytest.fixture
def site(tmp_path):
    with casino(tmp_path) as running:
        yield running


@pytest.fixture
def player(site):
    return site.admin.new_player()


def confirm(client, player, amount):
    body = {"kind": "deposit", "period": "day", "amount": amount}
    return client.post(f"/v1/players/{player.id}/limits/confirm", body)


def come_back(client, player):
    return client.post(f"/v1/players/{player.id}/exclusions/return")


def end(site, player, body=WHY):
    return site.admin.post(f"/v1/players/{player.id}/exclusions/end", body)


def choose(client, player, minutes):
    return client.send("PUT", f"/v1/players/{player.id}/reality-check", json={"minutes": minutes})


def is_excluded(site, player):
    """The account, which guards the money, and the projections must agree."""
    answer = deposit(site, player, 1)
    barred = answer.status_code != 201 and bool(refused(answer, 409, "excluded"))
    site.services.projector.catch_up()
    [listed] = site.admin.items("/v1/players", search=player.id, restraints=True)
    assert listed["excluded"] == barred
    return barred


def ends_in(site, *players, hours):
    site.clock.advance(hours=hours, seconds=-1)
    assert all(is_excluded(site, each) for each in players)
    site.clock.advance(seconds=1)
    assert not any(is_excluded(site, each) for each in players)


def ask_to_raise(player, looser=5000):
    for amount in (1000, looser):
        shown = ok(limit(player, player, "deposit", amount))
    return shown


def link(site, person, *players):
    for each in players:
        ok(site.admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": person}))


@pytest.mark.parametrize("looser", [5000, None])
def test_a_raised_limit_applies_only_when_it_is_asked_for_again_after_a_day(site, player, looser):
    waiting = ask_to_raise(player, looser)["waiting"]
    site.clock.advance(hours=24, seconds=-1)
    assert ok(limit(player, player, "deposit", looser, reason="sure"))["waiting"] == waiting
    refused(confirm(player, player, looser), 409, "too-soon")
    site.clock.advance(seconds=1)
    refused(deposit(site, player, 2000), 409, "limit-exceeded")
    assert only_limit(player)["waiting"] == [waiting[0] | {"may_confirm": True}]
    shown = ok(limit(player, player, "deposit", looser))
    assert (shown["amount"], shown["waiting"]) == (looser, [])
    ok(deposit(site, player, 2000))


def test_only_the_player_or_the_site_confirms_and_only_what_is_waiting(site, player):
    ask_to_raise(player)
    site.clock.advance(hours=30 * 24)
    for staff in (site.admin, site.admin.with_role("compliance")):
        assert ok(limit(staff, player, "deposit", 5000, requested_by="player"))["amount"] == 1000
        refused(confirm(staff, player, 5000), 403)
    operator = site.admin.with_role("operator")
    assert ok(limit(operator, player, "deposit", 5000))["amount"] == 1000
    refused(confirm(operator, player, 6000), 409, "nothing-to-confirm")
    assert ok(limit(operator, player, "deposit", 5000, requested_by="player"))["amount"] == 5000
    assert ok(confirm(player, player, 5000))["amount"] == 5000


def test_another_amount_waits_afresh_and_the_present_one_drops_the_request(site, player):
    ask_to_raise(player)
    site.clock.advance(hours=25)
    assert not ok(limit(player, player, "deposit", 4000))["waiting"][0]["may_confirm"]
    site.clock.advance(hours=25)
    assert ok(limit(player, player, "deposit", 1000))["waiting"] == []
    assert ok(limit(player, player, "deposit", 4000))["amount"] == 1000


def test_the_operators_own_limit_and_exclusion_need_no_word_from_the_player(site, player):
    for amount in (1000, 5000):
        ok(limit(site.admin, player, "deposit", amount))
    ok(exclude(site.admin, player, days=200))
    ends_in(site, player, hours=200 * 24)
    assert only_limit(player)["amount"] == 5000


@pytest.mark.parametrize("days", [1, 180])
def test_a_time_out_ends_by_itself(site, player, days):
    assert ok(exclude(player, player, days=days), 201)["kind"] == "time-out"
    refused(come_back(player, player), 409, "excluded")
    ends_in(site, player, hours=days * 24)


@pytest.mark.parametrize("longer", [{"days": 30}, {"days": 400}, {"indefinite": True}])
def test_a_time_out_is_never_refused_and_shortens_nothing(site, player, longer):
    before = ok(exclude(player, player, **longer))
    for client in (player, site.admin):
        assert ok(exclude(client, player, days=1), 201) == before


@pytest.mark.parametrize(("wish", "days"), [({"days": 181}, 181), ({"indefinite": True}, 184)])
def test_a_self_exclusion_needs_its_term_a_request_and_a_day(site, player, wish, days):
    assert ok(exclude(player, player, **wish), 201)["kind"] == "self-exclusion"
    site.clock.advance(hours=days * 24, seconds=-1)
    refused(come_back(player, player), 409, "excluded")
    refused(end(site, player, ASKED), 409, "excluded")
    site.clock.advance(hours=48)
    assert "asked to return" in refused(end(site, player), 409, "excluded")["detail"]
    refused(site.admin.post(f"/v1/players/{player.id}/exclusions/withdraw", WHY), 409, "excluded")
    refused(player.bet(), 409, "excluded")
    asked = ok(come_back(player, player))
    site.clock.advance(hours=1)
    assert ok(come_back(player, player)) == asked and asked["returns_at"] == asked["until"]
    refused(end(site, player), 409, "excluded")
    ends_in(site, player, hours=23)


@pytest.mark.parametrize(
    ("start", "later"),
    [("2026-03-01", "2026-09-01"), ("2026-06-30", "2026-12-30"), ("2026-08-31", "2027-03-01")],
)
def test_six_months_are_calendar_months(start, later):
    def ms(day):
        return int(datetime.fromisoformat(f"{day}T09:00Z").timestamp() * 1000)

    assert six_months_after(ms(start)) == ms(later)


def test_no_setting_makes_a_self_exclusion_shorter(tmp_path):
    with casino(tmp_path, protection={"indefinite_exclusion_days": 1}) as site:
        player = site.admin.new_player()
        assert ok(exclude(player, player, indefinite=True))["may_end_at"].startswith("2026-07-01")


def test_a_player_who_changes_their_mind_begins_a_new_term(site, player):
    ok(exclude(player, player, days=181))
    site.clock.advance(hours=181 * 24)
    ok(come_back(player, player))
    again = ok(exclude(player, player, days=181))
    assert (again["may_end_at"][:10], again["returns_at"]) == ("2027-01-01", None)
    site.clock.advance(hours=48)
    assert is_excluded(site, player)


def test_it_holds_and_ends_on_all_of_a_persons_accounts_whenever_they_are_linked(site, player):
    second, third = site.admin.new_player(currency="GBP"), site.admin.new_player()
    ok(exclude(player, player, days=200))
    site.clock.advance(hours=300 * 24)
    link(site, person := fresh(), player, second)
    refused(end(site, second), 409, "excluded")
    ok(come_back(site.admin.with_role("operator"), second))
    link(site, person, third)
    ends_in(site, player, second, third, hours=24)


def test_a_wallets_customer_cannot_escape_it_in_another_currency(tmp_path):
    with Wallet() as wallet, casino(tmp_path, wallets=wallet.settings()) as site:
        [name] = wallet.settings()
        first = site.admin.sign_in(register(site, "a", wallet=name)["id"])
        ok(exclude(first, first, days=200))
        site.clock.advance(hours=201 * 24)
        later = site.admin.sign_in(register(site, "a", "GBP", wallet=name)["id"])
        refused(later.bet(), 409, "excluded")
        ok(come_back(later, later))
        refused(first.bet(), 409, "excluded")
        site.clock.advance(hours=24)
        assert first.items(f"/v1/players/{first.id}/exclusions") == []


@pytest.mark.parametrize("staff_first", [True, False])
def test_returning_lifts_no_exclusion_that_staff_imposed(site, player, staff_first):
    for client in (player, site.admin)[:: -1 if staff_first else 1]:
        shown = ok(exclude(client, player, indefinite=True))
    assert shown["withdrawable"]
    site.clock.advance(hours=184 * 24)
    refused(end(site, player), 409, "excluded")
    ok(come_back(player, player))
    refused(end(site, player), 409, "excluded")
    site.clock.advance(hours=24)
    assert is_excluded(site, player)
    ok(end(site, player))
    assert not is_excluded(site, player)


def test_withdrawing_staffs_exclusion_leaves_the_self_exclusion(site, player):
    own = ok(exclude(player, player, days=200))
    ok(exclude(site.admin, player, days=900))
    ok(site.admin.post(f"/v1/players/{player.id}/exclusions/withdraw", WHY))
    assert player.items(f"/v1/players/{player.id}/exclusions") == [own]


def test_a_request_that_an_admin_passes_on_waits_a_day_from_its_approval(tmp_path):
    with casino(tmp_path, approvals={"ended_exclusions": True}) as site:
        player = site.admin.new_player()
        ok(exclude(player, player, days=200))
        site.clock.advance(hours=200 * 24)
        refused(end(site, player), 409, "excluded")
        waiting = ok(end(site, player, ASKED), 202)["approval"]
        site.clock.advance(hours=30)
        ok(second_admin(site).post(f"/v1/approvals/{waiting['id']}/approve"))
        ends_in(site, player, hours=24)


def test_an_earlier_order_to_end_an_exclusion_is_no_request_to_return(tmp_path):
    with casino(tmp_path, approvals={"ended_exclusions": True}) as site:
        player = site.admin.new_player()
        ok(exclude(site.admin, player, indefinite=True))
        site.clock.advance(hours=184 * 24)
        waiting = ok(end(site, player), 202)["approval"]
        ok(exclude(site.admin, player, days=181, requested_by="player"))
        site.clock.advance(hours=190 * 24)
        refused(second_admin(site).post(f"/v1/approvals/{waiting['id']}/approve"), 409, "excluded")


def test_a_clock_that_ran_ahead_frees_nobody_once_it_is_corrected(site, player):
    ask_to_raise(player)
    ok(exclude(player, player, days=181))
    site.clock.advance(hours=181 * 24)
    ok(confirm(player, player, 5000))
    ok(come_back(player, player))
    site.clock.advance(hours=-181 * 24)
    ok(site.admin.post("/v1/clock/correct", WHY))
    assert only_limit(player)["amount"] == 1000
    ends_in(site, player, hours=182 * 24)


def test_an_import_says_which_exclusions_await_the_player(site):
    rows = ["external_id,currency,excluded_until,awaits_return", "a,GBP,2025-06-30,yes"]
    rows += ["b,GBP,2026-12-31,no"]
    assert take_in(site, rows[0], "c,GBP,,yes") == [(2, "awaits_return")]
    assert not take_in(site, *rows)
    own, dated = (site.admin.sign_in(register(site, each, "GBP")["id"]) for each in "ab")
    refused(end(site, own), 409, "excluded")
    ok(come_back(own, own))
    ends_in(site, own, hours=24)
    assert take_in(site, *rows) == [(2, "awaits_return")]
    site.clock.advance(hours=365 * 24)
    assert not is_excluded(site, own) and not is_excluded(site, dated)


def test_an_import_confirms_no_raise(site):
    player = site.admin.sign_in(register(site, "a")["id"])
    ask_to_raise(player)
    site.clock.advance(hours=25)
    take_in(site, "external_id,currency,balance,deposit_limit_day", "a,EUR,1,30")
    site.clock.advance(hours=25)
    assert only_limit(player)["amount"] == 1000


@pytest.mark.parametrize("minutes", [15, 120])
def test_a_player_chooses_their_reality_check_but_cannot_put_off_one_that_is_due(
    site, player, minutes
):
    assert ok(choose(player, player, minutes))["reality_check_minutes"] == minutes
    site.clock.advance(minutes=minutes, seconds=-1)
    player.finish(ok(player.bet()))
    site.clock.advance(seconds=5)
    refused(player.bet(), 409, "reality-check-due")
    refused(choose(player, player, 1440), 409, "reality-check-due")
    site.clock.advance(hours=5)
    assert visit(site.admin.sign_in(player.id))["own_reality_check_minutes"] == minutes
    assert ok(choose(player, player, None))["reality_check_minutes"] == 60
    for wrong in (0, 1441, 1.5, "5"):
        refused(choose(player, player, wrong), 422)


def test_elsewhere_nothing_changes(tmp_path):
    with casino(tmp_path, jurisdiction="default") as site:
        player = site.admin.new_player()
        refused(choose(player, player, 15), 409, "not-offered")
        ok(exclude(player, player, days=200))
        ends_in(site, player, hours=200 * 24)
        assert "house.terms_published" not in {each.event.topic for each in site.log()}


def test_what_was_set_under_the_old_preset_keeps_its_terms(tmp_path, monkeypatch):
    with monkeypatch.context() as old:
        old.setattr("infra.commands.house.terms_in", lambda _: NO_TERMS)
        with casino(tmp_path) as site:
            raised, fixed, indefinite = (site.admin.new_player(0) for _ in range(3))
            ask_to_raise(raised)
            ok(exclude(fixed, fixed, days=200))
            ok(exclude(indefinite, indefinite, indefinite=True))
    with casino(tmp_path, site.clock) as site:
        assert ok(site.admin.get("/v1/protection-terms"))["confirm_raised_limits"]
        site.clock.advance(hours=24)
        ok(deposit(site, raised, 5000))
        ends_in(site, fixed, hours=199 * 24)
        ok(end(site, indefinite))
        assert not is_excluded(site, indefinite)


def test_leaving_the_jurisdiction_frees_nobody(tmp_path):
    with casino(tmp_path) as site:
        player = site.admin.new_player()
        ask_to_raise(player)
        ok(exclude(player, player, days=200))
    with casino(tmp_path, site.clock, "default") as site:
        site.clock.advance(hours=300 * 24)
        player.http = site.admin.http
        assert is_excluded(site, player) and only_limit(player)["amount"] == 1000
        ok(come_back(player, player))
        ends_in(site, player, hours=24)


@pytest.fixture
def returned(site, player):
    ok(choose(player, player, 30))
    ask_to_raise(player)
    ok(exclude(player, player, days=200))
    site.clock.advance(hours=200 * 24)
    ok(limit(player, player, "deposit", 5000))
    ok(come_back(player, player))
    return player


def test_each_step_is_a_notice_and_a_significant_event_in_the_timeline(site, returned):
    site.services.projector.catch_up()
    check_shapes(notices := notices_of(site.admin, types="limit.,exclusion."))
    assert [each["type"] for each in notices] == [
        *("limit.set", "limit.requested", "exclusion.begun"),
        *("limit.set", "exclusion.return_requested"),
    ]
    told = site.admin.items(f"/v1/players/{returned.id}/timeline", topic="protection")
    assert [(each["command"], each["significant"]["after"]) for each in told][:2] == [
        ("exclusion.return", "excluded until 2026-07-21T12:00:00.000Z, having asked to return"),
        ("limit.confirm", "50.00 EUR, confirmed by the player"),
    ]


def test_the_verifier_finds_a_word_that_the_player_did_not_give_in_time(site, returned):
    forgeries = [
        ("account.limit_confirmed", {"after": 9000}, "no such change of limit"),
        ("account.return_requested", {"returns_at_ms": site.clock()}, "before the wait is over"),
        ("account.exclusion_begun", {"until_ms": site.clock() + 1}, "term is over"),
    ]
    for topic, fields, reason in forgeries:
        log = ForgedLog(leaves_of(site.pit.casino))
        log.change(log.find(topic), **fields)
        assert any(reason in each.reason for each in examined(log.leaves()).failures), topic
