"""Freezing and closing, a person's accounts, mistaken exclusions, and chargebacks."""

import pytest

from tests.support.client import fresh, ok, refused
from tests.support.proof import reasons

WHY = {"reason": "a ticket"}


@pytest.fixture(autouse=True)
def the_books_hold(site):
    yield
    assert {row["result"] for row in site.report("reconciliation")["rows"]} == {"ok"}
    assert reasons(site.config) == []


def set_status(staff, player, status, **more):
    body = WHY | {"status": status} | more
    return ok(staff.send("PUT", f"/v1/players/{player.id}/status", json=body))


def link(site, player, person):
    return site.admin.send("PUT", f"/v1/players/{player.id}/person", json={"person": person})


def exclude(client, player, **terms):
    return client.post(f"/v1/players/{player.id}/exclusions", terms)


def withdraw(site, player):
    return site.admin.post(f"/v1/players/{player.id}/exclusions/withdraw", WHY)


def excluded_until(site, player):
    found = site.admin.items(f"/v1/players/{player.id}/exclusions")
    [listed] = site.admin.items("/v1/players", search=player.id, restraints=True)
    assert listed["excluded"] == bool(found)
    return found and (found[0]["until"] or "indefinite")[:10]


def one_person(site, *currencies):
    players, person = [site.admin.new_player(currency=code) for code in currencies], fresh()
    for player in players:
        ok(link(site, player, person))
    return players


def test_a_freeze_stops_play_and_payments_but_lets_a_round_be_finished(site):
    player, operator = site.admin.new_player(), site.admin.with_role("operator")
    pending = [
        ok(operator.pay(player.id, way, 100, pending=True)) for way in ("deposits", "withdrawals")
    ]
    dealt = site.deal(player, "56 T 45 789")
    assert set_status(operator, player, "frozen")["status"] == "frozen"
    assert "double" not in ok(player.get(f"/v1/rounds/{dealt['id']}"))["actions"]
    refused(player.act(dealt, "double"), 409, "account-frozen")
    player.finish(dealt)
    for response in (
        player.bet(),
        operator.pay(player.id, "deposits", 100),
        operator.pay(player.id, "withdrawals", 100),
        *(operator.post(f"/v1/payments/{each['id']}/confirm") for each in pending),
    ):
        refused(response, 409, "account-frozen")
    assert [each["id"] for each in operator.items("/v1/players", status="frozen")] == [player.id]
    set_status(operator, player, "active")
    player.finish(ok(player.bet()))


def test_closing_ends_sessions_frees_the_seat_and_leaves_only_paying_out(site):
    player = site.admin.new_player()
    other_tab, sessions = site.admin.sign_in(player.id), f"/v1/players/{player.id}/sessions"
    table = ok(player.post("/v1/tables", {"kind": "private"}))
    ok(player.post(f"/v1/tables/{table['id']}/bet", {"amount": 1000, "client_seed": "s"}))
    assert [each["id"] for each in site.admin.items(sessions)] == [
        other_tab.session,
        player.session,
    ]
    closed = set_status(site.admin, player, "closed")
    assert (closed["status"], closed["table"], site.admin.items(sessions)) == ("closed", None, [])
    refused(player.bet(), 401, "session-ended")
    refused(site.admin.post(sessions), 409, "account-closed")
    refused(site.admin.pay(player.id, "deposits", 100), 409, "account-closed")
    assert ok(site.admin.pay(player.id, "withdrawals", 100_000))["balance"] == 0
    set_status(site.admin, player, "active")
    refused(other_tab.get("/v1/me"), 401, "session-ended")
    again = site.admin.sign_in(player.id)
    assert ok(site.admin.send("DELETE", sessions)) == {"ended": 1, "more": False}
    refused(again.get("/v1/me"), 401, "session-ended")


def test_an_exclusion_or_a_freeze_holds_on_all_of_a_persons_accounts(site):
    euros, yen = one_person(site, "EUR", "JPY")
    stranger = site.admin.new_player()
    set_status(site.admin, euros, "frozen")
    refused(yen.bet(), 409, "account-frozen")
    # Closing one account is no way around the person's freeze.
    assert set_status(site.admin, euros, "closed")["status"] == "frozen"
    refused(site.admin.pay(euros.id, "withdrawals", 100), 409, "account-frozen")
    set_status(site.admin, yen, "active")
    assert ok(site.admin.get(f"/v1/players/{euros.id}"))["status"] == "closed"

    ok(exclude(yen, yen, indefinite=True))
    body = {"external_id": fresh(), "currency": "GBP", "person": yen.account()["person"]}
    newcomer = site.admin.sign_in(ok(site.admin.post("/v1/players", body), 201)["id"])
    refused(newcomer.bet(), 409, "excluded")
    refused(site.admin.post("/v1/players", body | {"person": "another"}), 409, "player-exists")
    assert len(site.admin.items(f"/v1/players/{yen.id}/linked")) == 2
    stranger.finish(ok(stranger.bet()))
    site.clock.advance(hours=24 * 200)
    ok(site.admin.post(f"/v1/players/{euros.id}/exclusions/end", WHY))
    assert [excluded_until(site, each) for each in (euros, yen, newcomer)] == [[], [], []]


def test_linking_carries_exclusions_both_ways_and_an_excluded_account_stays_linked(site):
    first, second = site.admin.new_player(), site.admin.new_player()
    ok(exclude(first, first, days=7))
    ok(exclude(site.admin, second, days=30))
    for player in (first, second):
        ok(link(site, player, "p-1"))
    assert [excluded_until(site, each) for each in (first, second)] == ["2026-01-31"] * 2
    for person in (None, "p-2"):
        refused(link(site, second, person), 409, "excluded")
    ok(withdraw(site, first))
    assert [excluded_until(site, each) for each in (first, second)] == ["2026-01-08"] * 2
    refused(withdraw(site, second), 409, "excluded")
    site.clock.advance(hours=24 * 7)
    assert ok(link(site, second, None))["person"] is None
    ok(exclude(site.admin, first, days=1))
    assert excluded_until(site, second) == []


def test_only_staffs_exclusions_are_withdrawn_and_what_lies_beneath_holds_again(site):
    player = site.admin.new_player()
    refused(withdraw(site, player), 409, "not-excluded")
    ok(exclude(site.admin, player, days=20))
    assert ok(exclude(site.admin, player, indefinite=True))["withdrawable"]
    # The player's own wish is kept, though the staff's exclusion is longer.
    assert ok(exclude(player, player, days=7), 201)["indefinite"]
    refused(exclude(player, player, days=3), 409, "excluded")
    for left in ("2026-01-21", "2026-01-08"):
        ok(withdraw(site, player))
        assert excluded_until(site, player) == left
    refused(withdraw(site, player), 409, "excluded")
    noted = [
        r for r in site.report("significant-events")["rows"] if r["kind"] == "exclusion-withdrawn"
    ]
    assert (noted[0]["before"], noted[0]["reason"]) == ("excluded indefinitely", "a ticket")

    ok(exclude(site.admin, player, indefinite=True))
    ok(exclude(site.admin, player, indefinite=True, requested_by="player"))
    refused(withdraw(site, player), 409, "excluded")


def test_a_chargeback_can_be_partial_and_won_back_and_its_notice_repeated(site):
    player = site.admin.new_player(balance=0)
    deposit = f"/v1/payments/{ok(site.admin.pay(player.id, 'deposits', 10_000))['id']}"
    ok(site.admin.pay(player.id, "withdrawals", 7000))

    def step(verb, **body):
        payment, account = ok(site.admin.post(f"{deposit}/{verb}", body)), player.account()
        assert (
            site.admin.items("/v1/payments", direction="deposit")[0]["status"] == payment["status"]
        )
        return payment["status"], payment["reversed"], account["balance"], account["debt"]

    refused(site.admin.post(f"{deposit}/reinstate"), 409, "payment-not-reversed")
    for _ in range(2):
        assert step("reverse", amount=4000, reference="cb-1") == ("confirmed", 4000, 0, 1000)
    refused(site.admin.post(f"{deposit}/reverse", {"amount": 1, "reference": "cb-1"}), 409)
    refused(site.admin.post(f"{deposit}/reverse", {"amount": 6001}), 409, "amount-too-large")
    assert step("reverse") == ("reversed", 10_000, 0, 7000)
    refused(site.admin.post(f"{deposit}/reverse"), 409, "payment-not-confirmed")
    for _ in range(2):
        assert step("reinstate", amount=2000, reference="cb-1") == ("confirmed", 8000, 0, 5000)
    ok(site.admin.post(f"/v1/players/{player.id}/debt", WHY | {"how": "write-off", "amount": 4000}))
    # The player ends where they were before the chargeback, and the house recovers its write-off.
    assert step("reinstate") == ("confirmed", 0, 3000, 0)
    books = {row["account"]: row["closing"] for row in site.report("trial-balance")["rows"]}
    assert (books["cash"], books["adjustments"], books["debts"]) == (3000, 0, 0)


def test_a_payout_that_went_through_after_all_is_taken_again(site):
    player = site.admin.new_player(balance=1000)
    payout = f"/v1/payments/{ok(site.admin.pay(player.id, 'withdrawals', 1000))['id']}"
    ok(site.admin.post(f"{payout}/reverse"))
    ok(site.admin.pay(player.id, "withdrawals", 600))
    assert ok(site.admin.post(f"{payout}/reinstate"))["balance"] == 0
    assert player.account()["debt"] == 600


def test_winning_a_chargeback_back_returns_what_the_player_had_repaid_of_it(site):
    player = site.admin.new_player(balance=0)

    def charged_back(how):
        deposit = f"/v1/payments/{ok(site.admin.pay(player.id, 'deposits', 100))['id']}"
        ok(site.admin.pay(player.id, "withdrawals", 100))
        ok(site.admin.post(f"{deposit}/reverse"))
        if how == "collect":
            ok(site.admin.pay(player.id, "deposits", 100))
        ok(site.admin.post(f"/v1/players/{player.id}/debt", WHY | {"how": how, "amount": 100}))
        return deposit

    for deposit in [charged_back("collect"), charged_back("write-off")]:
        assert ok(site.admin.post(f"{deposit}/reinstate"))["balance"] == 100


def test_a_players_indefinite_exclusion_has_its_own_least_term(site):
    late, mistaken = site.admin.new_player(), site.admin.new_player()
    ok(exclude(site.admin, mistaken, days=36_500))
    assert ok(exclude(mistaken, mistaken, indefinite=True))["may_end_at"].startswith("2125")
    ok(withdraw(site, mistaken))
    [left] = site.admin.items(f"/v1/players/{mistaken.id}/exclusions")
    assert (left["may_end_at"][:10], left["withdrawable"]) == ("2026-07-04", False)

    ok(exclude(site.admin, late, indefinite=True))
    site.clock.advance(hours=24 * 200)
    ok(exclude(site.admin, late, indefinite=True, requested_by="player"))
    refused(site.admin.post(f"/v1/players/{late.id}/exclusions/end", WHY), 409, "excluded")


def test_a_persons_freeze_outlasts_closing_until_it_is_lifted_by_name(site):
    [player] = one_person(site, "EUR")
    set_status(site.admin, player, "frozen")
    body = {"external_id": fresh(), "currency": "GBP"}
    body["person"] = set_status(site.admin, player, "closed")["person"]
    assert ok(site.admin.post("/v1/players", body))["status"] == "frozen"
    reopened = set_status(site.admin, player, "active", frozen=True)
    assert (reopened["status"], reopened["closed"]) == ("frozen", False)
    assert set_status(site.admin, player, "closed", frozen=False)["status"] == "closed"
    ok(site.admin.pay(player.id, "withdrawals", 100))
