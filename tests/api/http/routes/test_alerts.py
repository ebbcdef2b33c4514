"""What needs a person, and for how long it says so."""

import pytest

from domain.house.logbook import AlarmRaised, LogVerified
from domain.text import Grounds
from infra.commands.custody import enter_in_logbook
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from projections.figures.book_alerts import MOST_OF_A_KIND
from projections.processes.restoring import restore
from projections.reading import queries
from projections.storage import schema
from projections.tree.signer_state import Alarm, SignerState
from tests.support.busy_day import Floor
from tests.support.client import ok
from tests.support.proof import play
from tests.support.site import Site


@pytest.fixture
def still(config):
    with Site(config, background=False) as site:
        yield site


def alerts(site):
    site.services.projector.catch_up()
    return site.admin.items("/v1/alerts")


def kinds(site):
    return [alert["kind"] for alert in alerts(site)]


def edit(site, statement):
    site.services.projector.catch_up()
    with site.services.projector.database.writing() as connection:
        connection.execute(statement)


def test_what_is_left_waiting_is_reported_until_it_is_dealt_with(still):
    admin, player = still.admin, still.admin.new_player()
    round_ = still.deal(player)
    payment = ok(admin.pay(player.id, "withdrawals", 700, pending=True))
    still.clock.advance(minutes=59)
    assert alerts(still) == []
    still.clock.advance(minutes=1)
    (waiting,) = alerts(still)
    assert (waiting["kind"], waiting["round"]) == ("round-long-open", round_["id"])
    still.clock.advance(hours=24)
    overdue, stale = alerts(still)
    assert (overdue["kind"], overdue["player"]) == ("round-overdue", player.id)
    assert overdue["external_id"] == ok(admin.get(f"/v1/players/{player.id}"))["external_id"]
    assert (stale["kind"], stale["payment"], stale["amount"]) == (
        "payment-stale",
        payment["id"],
        700,
    )
    ok(admin.post(f"/v1/payments/{payment['id']}/confirm"))
    still.run_timers()
    assert alerts(still) == []


def test_a_large_win_and_its_void_are_news_for_a_day_and_the_debt_until_it_is_settled(tmp_path):
    with Site(Config(tmp_path, Settings(thresholds={"large_win": 500})), background=False) as site:
        floor = Floor(site)
        player = floor.player(1000)
        won = floor.win(player)
        floor.pay(player.id, "withdrawal", 2000)
        floor.void(won)
        floor.void(floor.win(floor.player(test=True)))
        assert [(a["kind"], a["player"], a["round"], a["amount"]) for a in alerts(site)] == [
            ("debt", player.id, None, 1000),
            ("void", player.id, won, -1000),
            ("large-win", player.id, won, 1000),
        ]
        site.clock.advance(hours=24)
        assert kinds(site) == ["debt"]
        body = {"how": "write-off", "amount": 1000, "reason": "our fault"}
        ok(site.admin.post(f"/v1/players/{player.id}/debt", body))
        assert kinds(site) == []


def test_switches_are_listed_gravest_first_and_only_so_many(shared_site):
    def stop(scope, target=None):
        body = {"scope": scope, "target": target, "enabled": False, "reason": "a drill"}
        ok(shared_site.admin.send("PUT", "/v1/switches", json=body))

    for _ in range(MOST_OF_A_KIND):
        stop("player", shared_site.admin.new_player(0).id)
    stop("game", "baccarat")
    stop("all")
    found = ok(shared_site.admin.get("/v1/alerts"))
    assert [(a["severity"], a["game"]) for a in found["items"][:3]] == [
        ("critical", None),
        ("warning", "baccarat"),
        ("notice", None),
    ]
    assert (len(found["items"]), found["more"]) == (MOST_OF_A_KIND, ["play-stopped"])


def test_trouble_with_the_log_is_reported(still):
    services = still.services
    still.run(enter_in_logbook(still.pit, LogVerified(9, 1, 2, "entry 7 was changed")))
    still.run(enter_in_logbook(still.pit, AlarmRaised("on another server")))
    assert kinds(still) == ["signer-stopped", "verification-failed"]
    still.clock.advance(minutes=3)
    still.run(enter_in_logbook(still.pit, LogVerified(9, 1, 0, None)))
    assert kinds(still) == []
    state_file = services.signer.state_file
    state_file.write(SignerState(state_file.read().signed, Alarm("the log is shorter")))
    assert "the log is shorter" in alerts(still)[0]["detail"]
    grounds = Grounds("the disk failed")
    still.run(restore(still.pit, Call(THE_CONSOLE), services.signer, services.projector, grounds))
    assert kinds(still) == ["log-restored"]
    still.clock.advance(hours=7 * 24)
    assert kinds(still) == []


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (schema.players, "balance"),
        (schema.player_days, "ggr"),
        (schema.ledger_days, "debit"),
        (schema.game_days, "paid"),
        (schema.play_hours, "staked"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_one_cent_out_in_any_of_the_books_is_found(tmp_path, table, column):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        play(site, 3)
        assert kinds(site) == []
        edit(site, table.update().values({column: table.c[column] + 1}))
        found = ok(site.admin.get("/v1/reconciliation"))
        assert not found["reconciled"] and 0 < found["differing"] < found["compared"]
        assert set(kinds(site)) == {"books-differ"}


def test_a_game_that_only_ever_pays_is_out_of_its_band(tmp_path):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        floor = Floor(site)
        player = floor.player()
        for _ in range(100):
            floor.win(player)
        (alert,) = alerts(site)
        assert (alert["kind"], alert["game"]) == ("return-out-of-band", "baccarat")
        assert "overpaying in EUR: it returned 200.0%" in alert["detail"]


def test_a_projector_that_is_behind_is_an_alert_and_not_an_error(still, monkeypatch):
    monkeypatch.setattr(queries, "CATCH_UP_SECONDS", 0.05)
    body = {"scope": "all", "enabled": False, "reason": "a drill"}
    ok(still.admin.send("PUT", "/v1/switches", json=body))
    assert [a["kind"] for a in still.admin.items("/v1/alerts")] == ["projector-lag", "play-stopped"]
