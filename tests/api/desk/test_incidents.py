import os
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from api.http.routes import incidents
from domain.desk.incident import Seat, refunds_first, treatment_of
from infra.config.settings import Config, Settings
from tests.support.client import GAME, Staff, ok, refused
from tests.support.desk import LOSS, OPEN, WHY, WIN, baccarat, played, second_admin
from tests.support.processes import Server, pitledger, wait_until
from tests.support.proof import reasons
from tests.support.site import Site, seed_for, sql

TERMS = WHY | {"game": GAME, "from": "2026-01-01T12:01:00Z", "to": "2026-01-01T14:00:00Z"}
_LAST_TOPICS = "SELECT topic FROM events ORDER BY rowid DESC LIMIT 20"
MONEY = ("rounds", "returned", "taken_back", "kept", "debt")


def money(incident):
    [totals] = incident["totals"]
    return [totals[name] for name in MONEY]


@pytest.fixture
def player(site):
    """In the period, they win 1,000 and then lose all 2,000."""
    player = site.admin.new_player(2000)
    played(site, player, LOSS)
    site.clock.advance(minutes=1)
    played(site, player, WIN)
    played(site, player, LOSS, 2000)
    baccarat(site.admin.new_player(), tie=100)
    return player


def test_refunds_come_first_so_no_debt_is_made(site, player):
    head = site.pit.casino.head()
    preview = ok(site.admin.post("/v1/incidents", TERMS | {"preview": True}), 200)
    assert [each["paid"] for each in preview["covered"]] == [0, 2000]
    assert site.pit.casino.head() == head
    done = ok(site.admin.post("/v1/incidents", TERMS, "once"), 201)
    path = f"/v1/incidents/{done['id']}"
    done = wait_until(lambda: (now := ok(site.admin.get(path)))["status"] == "completed" and now)
    assert money(preview) == money(done) == [2, 3000, 2000, 0, 0]
    assert (player.account()["balance"], player.account()["debt"]) == (1000, 0)
    assert ok(site.admin.post("/v1/incidents", TERMS, "once")) == done
    voids = site.admin.items("/v1/significant-events", kind="void")
    assert [each["reason"] for each in voids] == [f"a drill (approval: {done['reference']})"] * 2
    assert reasons(site.config) == []


def test_players_may_keep_their_winnings(site, player):
    absent = site.admin.new_player(500)
    site.deal(absent, OPEN, 500)
    terms = TERMS | {"keep_winnings": True}
    preview = ok(site.admin.post("/v1/incidents", terms | {"preview": True}))
    ok(site.admin.post("/v1/incidents", terms))
    wait_until(lambda: site.admin.items("/v1/incidents")[0]["status"] == "completed")
    [done] = site.admin.items("/v1/incidents")
    assert money(preview) == money(done) == [3, 3500, 2000, 1000, 0]
    assert preview["standing"] == done["standing"] == 0 and reasons(site.config) == []
    assert (player.account()["balance"], absent.account()["balance"]) == (2000, 500)


def test_only_a_preview_needs_no_reason(shared_site):
    terms = {"game": GAME, "from": "2026-01-01", "to": "2026-01-02"}
    assert ok(shared_site.admin.post("/v1/incidents", terms | {"preview": True}))["reason"] is None
    refused(shared_site.admin.post("/v1/incidents", terms), 422)


def test_the_preview_shows_a_debt_that_cannot_be_avoided(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player(1000)
    shared_site.clock.advance(minutes=1)
    played(shared_site, player, WIN)
    ok(admin.pay(player.id, "withdrawals", 1700))
    [shown] = ok(admin.post("/v1/incidents", TERMS | {"preview": True}))["players"]
    ok(admin.post("/v1/incidents", TERMS))
    assert wait_until(lambda: player.account()["debt"]) == shown["debt"] == 700
    for wrong in ({"game": "craps"}, {"from": "2026-01-02"}, {"to": "soon"}):
        refused(admin.post("/v1/incidents", TERMS | wrong), 422)


def test_an_incident_that_waits_for_approval_takes_in_no_later_round(config, monkeypatch):
    monkeypatch.setattr(incidents, "WORKING_SECONDS", 0)
    with Site(replace(config, settings=Settings(approvals={}))) as site:
        player = site.admin.new_player(2000)
        site.clock.advance(minutes=1)
        played(site, player, LOSS)
        waiting = ok(site.admin.post("/v1/incidents", TERMS), 202)["approval"]
        site.clock.advance(minutes=1)
        played(site, player, LOSS, 300)
        assert site.admin.items("/v1/incidents") == []
        ok(second_admin(site).post(f"/v1/approvals/{waiting['id']}/approve"))
        path = f"/v1/incidents/{waiting['subject']}"
        wait_until(lambda: ok(site.admin.get(path))["status"] == "completed")
        assert player.account()["balance"] == 1700


@pytest.mark.parametrize(("keep_winnings", "balance"), [(False, 0), (True, 1000)])
def test_two_winners_in_turn_at_a_table_are_left_no_debt(site, keep_winnings, balance):
    first, second = players = [site.admin.new_player(1000) for _ in range(2)]
    table = ok(first.post("/v1/tables", {"game": "blackjack-four-deck", "kind": "public"}))
    path = f"/v1/tables/{table['id']}"
    ok(second.post(f"{path}/join"))
    site.clock.advance(minutes=1)
    for each in players:
        ok(site.admin.pay(each.id, "deposits", 1000))
    for ranks in ("T T 9 T 7 T", "T T 9 7 T T"):
        ok(first.post(f"{path}/bet", {"amount": 1000, "client_seed": "a"}))
        server_seed = site.pit.master_keys.unseal(site.pit.casino.load(table["id"]).state.seed)
        seed = seed_for(server_seed, ranks, decks=4, after="a,")
        ok(second.post(f"{path}/bet", {"amount": 1000, "client_seed": seed}))
        for each in players:
            each.post(f"{path}/deal")
        round_id = first.account()["open_round"]
        for each in players:
            ok(each.act(ok(each.get(f"/v1/rounds/{round_id}")), "stand"))
    for each in players:
        ok(site.admin.pay(each.id, "withdrawals", 2000))
    ok(
        site.admin.post(
            "/v1/incidents", TERMS | {"game": "blackjack-four-deck", "keep_winnings": keep_winnings}
        )
    )
    wait_until(lambda: site.admin.items("/v1/incidents")[0]["status"] == "completed")
    assert [(each.account()["balance"], each.account()["debt"]) for each in players] == [
        (balance, 0)
    ] * 2
    assert reasons(site.config) == []


def test_a_winner_on_a_wallet_beside_a_loser_is_left_to_an_admin():
    seats = [Seat("a", 100, 200, True), Seat("b", 100, 0, False)]
    assert treatment_of(seats, is_open=False, keep_winnings=True) == "by-hand"
    assert treatment_of(seats, is_open=False, keep_winnings=False) == "void"
    assert treatment_of(seats[:1], is_open=False, keep_winnings=True) == "stands"
    rounds = {"won": seats[:1], "mixed": seats, "lost": seats[1:], "open": seats[1:]}
    assert refunds_first(rounds, ["open"]) == ["open", "lost", "mixed", "won"]


def test_an_incident_outlives_a_kill(tmp_path):
    config = Config(tmp_path / "data", Settings())
    key = pitledger(
        "keys", "create", "--role", "admin", "--name", "a", config=config
    ).stdout.strip()
    terms = WHY | {"game": "baccarat", "from": "2020-01-01", "to": "2999-01-01"}
    with Server(config, tmp_path / "log") as server, ThreadPoolExecutor() as pool:
        admin = Staff.at(server.url, key)
        player = admin.new_player()
        for _ in range(150):
            baccarat(player, banker=100)
        pool.submit(admin.post, "/v1/incidents", terms)
        wait_until(lambda: "round_undone" in str(sql(config, _LAST_TOPICS)))
        os.killpg(server.process.pid, signal.SIGKILL)
    with Server(config, tmp_path / "log") as server:
        admin = Staff.at(server.url, key)
        wait_until(
            lambda: (
                "completed"
                in str(
                    [each["status"] for each in admin.get("/v1/incidents").json().get("items", ())]
                )
            )
        )
        assert admin.items("/v1/incidents")[0]["rounds"] == 150
        assert ok(admin.get(f"/v1/players/{player.id}"))["balance"] == 100_000
    assert reasons(config) == []
