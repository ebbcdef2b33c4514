"""A real server whose machine's clock steps while it runs."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from bench.faults.node import Node
from infra.config.settings import Config
from tests.support.client import Staff, ok, refused
from tests.support.processes import wait_until

DAY = 86_400


@pytest.fixture
def node(config, tmp_path):
    with Node(config, tmp_path / "server.log") as running:
        yield running


def admin_of(node):
    made = node.run("keys", "create", "--role", "admin", "--name", "tests")
    return Staff.at(node.url, made.stdout.strip())


def clock_alerts(admin):
    return [alert for alert in admin.items("/v1/alerts") if alert["kind"].startswith("clock-")]


def days_ahead(moment):
    return round((datetime.fromisoformat(moment) - datetime.now(UTC)) / timedelta(days=1))


def days_closed_early(admin):
    return [day for day in admin.items("/v1/days") if day["day"] >= str(datetime.now(UTC).date())]


def test_a_step_closes_no_day_frees_no_limit_and_ends_no_exclusion_even_over_a_restart(node):
    admin = admin_of(node)
    player, excluded = admin.new_player(0), admin.new_player()
    limit = {"kind": "deposit", "period": "day", "amount": 10_000}
    ok(admin.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
    ok(admin.pay(player.id, "deposits", 10_000))
    ok(admin.post(f"/v1/players/{excluded.id}/exclusions", {"days": 7}))

    def nothing_has_changed():
        refused(admin.pay(player.id, "deposits", 9000), 409, "limit-exceeded")
        refused(excluded.bet(), 409, "excluded")
        assert days_ahead(player.finish(ok(player.bet()))["opened_at"]) == 0
        (alert,) = clock_alerts(admin)
        assert (alert["kind"], alert["severity"]) == ("clock-step", "critical")
        assert "55 days ahead" in alert["detail"]

    node.set_clock(55 * DAY)
    nothing_has_changed()
    assert "pitledger_clock_steps 1.0" in wait_until(
        lambda: "clock_steps 1" in (text := admin.get("/metrics").text) and text
    )
    refused(admin.post("/v1/clock/correct", {"reason": "too soon"}), 409)
    node.kill_all()
    node.start()
    nothing_has_changed()
    # A command at the console goes by the server's time too.
    assert days_ahead(json.loads(node.run("clock", "show", "--json").stdout)["now"]) == 0
    assert days_ahead(json.loads(node.run("report", "revenue", "--json").stdout)["made_at"]) == 0

    node.set_clock(0)
    wait_until(lambda: not clock_alerts(admin))
    refused(admin.post("/v1/clock/accept", {"reason": "nothing is left"}), 409, "no-clock-step")
    assert days_closed_early(admin) == []
    kinds = [row["kind"] for row in admin.items("/v1/significant-events", kind="clock")]
    assert kinds == ["clock-returned", "clock-step"]
    assert node.run("verify").returncode == 0


def test_an_accepted_step_is_taken_up_and_outlasts_a_restart(node):
    admin = admin_of(node)
    player = admin.new_player()
    node.set_clock(3 * DAY)
    wait_until(lambda: clock_alerts(admin))
    refused(admin.with_role("operator").post("/v1/clock/accept", {"reason": "mine"}), 403)

    assert node.run("clock", "accept", "--reason", "the machine had slept").returncode == 0
    assert days_ahead(player.finish(ok(player.bet()))["opened_at"]) == 3
    wait_until(lambda: len(days_closed_early(admin)) == 3)
    node.stop()
    node.start()
    assert days_ahead(player.finish(ok(player.bet()))["opened_at"]) == 3
    assert clock_alerts(admin) == []
    assert node.run("verify").returncode == 0


def test_a_start_far_ahead_is_seen_on_postgresql_and_can_be_corrected_on_sqlite(node):
    admin = admin_of(node)
    player = admin.new_player()
    node.stop()
    node.set_clock(55 * DAY)
    node.start()
    played = player.finish(ok(player.bet()))
    if node.config.database_url:
        assert days_ahead(played["opened_at"]) == 0
        assert clock_alerts(admin)
        assert days_closed_early(admin) == []
        return
    wait_until(lambda: len(days_closed_early(admin)) == 55)

    # The running server takes the mended clock for a step, which the correction accepts.
    node.set_clock(0)
    wait_until(lambda: clock_alerts(admin))
    done = node.run("clock", "correct", "--reason", "the battery was flat")
    assert (done.returncode, done.stderr) == (0, "")
    assert days_ahead(player.finish(ok(player.bet()))["opened_at"]) == 0
    assert days_closed_early(admin) == clock_alerts(admin) == []
    rows = ok(admin.get("/v1/reports/revenue", period="ltd"))["rows"]
    assert sum(row["rounds"] for row in rows if row["game"] == played["game"]) == 2
    verified = node.run("verify")
    assert verified.returncode == 0
    assert "the battery was flat" in verified.stdout


def test_a_server_that_was_off_for_ninety_days_starts_by_itself(config, tmp_path):
    node = Node(Config(config.data, config.settings, config.database_url), tmp_path / "log")
    node.set_clock(-90 * DAY)
    with node:
        admin = admin_of(node)
        player = admin.new_player()
        node.stop()
        node.set_clock(0)
        node.start()
        assert days_ahead(player.finish(ok(player.bet()))["opened_at"]) == 0
        wait_until(lambda: len(admin.items("/v1/days")) >= 90)
        assert clock_alerts(admin) == []
