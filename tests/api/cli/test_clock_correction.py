"""A clock that was wrong where no server could see it, and the way back."""

import random

import pytest
from msgspec.structs import replace

from domain.house.days import ClockCorrected
from infra.config.settings import Config, Settings
from tests.support.client import GAME, ok, refused
from tests.support.forged_log import ForgedLog, examined, leaves_of
from tests.support.processes import pitledger
from tests.support.proof import export, verdict_on
from tests.support.site import Clock, Site

WHY = {"reason": "the time server was wrong"}


def play(site, player):
    player = site.admin.sign_in(player.id)
    return player.finish(ok(player.bet()))


def at(site, moment):
    site.clock.set(f"2026-{moment}Z")
    site.run_timers()


def rounds_by_day(site):
    rows = site.report("revenue")["rows"]
    return {row["day"][5:]: row["rounds"] for row in rows if row["game"] == GAME}


def closed(site):
    days = site.admin.items("/v1/days")
    return {day["day"][5:]: sum(each["rounds"] for each in day["totals"]) for day in days}


def correct(site, key=None, **more):
    return site.admin.post("/v1/clock/correct", WHY | more, key)


def kinds_of_alert(site):
    return [alert["kind"] for alert in site.admin.items("/v1/alerts")]


def assert_all_adds_up(site):
    site.run_timers()
    before = rounds_by_day(site)
    assert not site.report("reconciliation").get("failed")
    assert verdict_on(site.config).failures == []
    site.services.projector.rebuild()
    assert rounds_by_day(site) == before


def test_days_that_had_not_ended_are_reopened_and_their_commands_rebooked(site, tmp_path):
    player = site.admin.new_player()
    play(site, player)
    at(site, "01-02T12:00")
    play(site, player)
    at(site, "02-26T12:00")
    play(site, player)
    at(site, "01-02T12:05")
    play(site, player)
    at(site, "01-03T09:00")
    play(site, player)
    at(site, "01-05T09:00")
    assert len(closed(site)) == 56
    assert "clock-behind-log" in kinds_of_alert(site)
    spoilt = site.report("revenue", **{"from": "2026-01-01", "to": "2026-02-26"})

    days = {"first_reopened": "2026-01-02", "last_reopened": "2026-02-25"}
    assert ok(correct(site, dry_run=True)) == days | {"corrected": False}
    assert len(closed(site)) == 56
    assert ok(correct(site, "once")) == ok(correct(site, "once")) == days | {"corrected": True}
    refused(correct(site), 409, "clock-not-ahead")
    play(site, player)

    assert rounds_by_day(site) == {"01-01": 1, "01-02": 3, "01-03": 1, "01-05": 1}
    assert_all_adds_up(site)
    assert closed(site) == {"01-01": 1, "01-02": 3, "01-03": 1, "01-04": 0}
    assert "clock-behind-log" not in kinds_of_alert(site)
    (listed,) = site.admin.items("/v1/significant-events", kind="clock-corrected")
    assert (listed["reason"], listed["before"]) == (
        WHY["reason"],
        "2026-01-02 to 2026-02-25 closed",
    )

    file = export(site.config, tmp_path / "export")
    said = pitledger("verify", file).stdout
    assert "CLOCK CORRECTED" in said
    assert "2026-01-02 to 2026-02-25" in said
    # What was filed before the correction can still be made again.
    period = ("--from", "2026-01-01", "--to", "2026-02-26", "--json")
    again = pitledger(
        "report", "revenue", "--export", file, "--at", spoilt["log_position"], *period
    )
    assert '"2026-02-26"' in again.stdout


def test_a_correction_gives_limits_their_memory_and_their_end_back(site):
    admin, player = site.admin, site.admin.new_player(0)
    limit = {"kind": "deposit", "period": "day", "amount": 10_000}
    ok(admin.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
    ok(admin.pay(player.id, "deposits", 10_000))
    at(site, "02-25T12:00")
    ok(admin.pay(player.id, "deposits", 9000))
    signed_in = admin.sign_in(player.id)
    at(site, "01-01T12:05")

    ok(correct(site))
    refused(admin.pay(player.id, "deposits", 1000), 409, "limit-exceeded")
    at(site, "01-02T13:00")
    ok(admin.pay(player.id, "deposits", 10_000))
    refused(signed_in.bet(), 401, "session-ended")
    assert_all_adds_up(site)


def test_a_correction_restarts_a_tables_clock(site):
    at(site, "02-25T12:00")
    player, other = site.admin.new_player(), site.admin.new_player()
    table = ok(player.post("/v1/tables", {"game": "blackjack-four-deck", "kind": "public"}))["id"]
    ok(other.post(f"/v1/tables/{table}/join"))
    ok(player.post(f"/v1/tables/{table}/bet", {"amount": 1000, "client_seed": "s"}))
    at(site, "01-01T12:05")
    ok(correct(site))
    at(site, "01-01T12:06:01")
    assert site.admin.items("/v1/rounds")
    assert_all_adds_up(site)


def test_a_day_that_had_ended_is_never_reopened(site):
    player = site.admin.new_player()
    play(site, player)
    at(site, "01-03T12:00")
    play(site, player)
    refused(correct(site), 409, "clock-not-ahead")
    refused(correct(site, **{"from": "2026-01-02"}), 409, "day-had-ended")

    # Off for a week, and started with a clock that is eight hours ahead.
    at(site, "01-11T02:00")
    play(site, player)
    at(site, "01-10T18:00")
    assert ok(correct(site))["first_reopened"] == "2026-01-10"
    assert rounds_by_day(site) == {"01-01": 1, "01-03": 1, "01-10": 1}
    assert_all_adds_up(site)


def test_once_the_wrong_times_have_passed_the_first_day_must_be_named(site):
    player = site.admin.new_player()
    at(site, "01-02T02:00")
    play(site, player)
    at(site, "01-01T18:00")
    play(site, player)
    at(site, "01-02T12:00")
    play(site, player)
    at(site, "01-04T12:00")
    assert "2026-01-01" in refused(correct(site), 409, "clock-not-ahead")["detail"]
    ok(correct(site, **{"from": "2026-01-01"}))
    assert_all_adds_up(site)
    assert closed(site) == {"01-01": 2, "01-02": 1, "01-03": 0}


def test_a_casino_that_began_under_a_wrong_clock_moves_its_first_day(tmp_path):
    config = Config(tmp_path, Settings(time_zone="Europe/Copenhagen", cutoff_hour=4))
    with Site(config, Clock("2026-03-01T12:00Z")) as site:
        player = site.admin.new_player()
        play(site, player)
        at(site, "03-03T12:00")
        at(site, "01-01T12:00")
        ok(correct(site))
        play(site, player)
        at(site, "01-03T12:00")
        assert closed(site) == {"01-01": 2, "01-02": 0}
        assert_all_adds_up(site)


@pytest.mark.parametrize("seed", range(3))
def test_the_books_and_the_verifier_agree_however_the_clock_wanders(tmp_path, seed):
    chance, settings = random.Random(seed), Settings(time_zone="Asia/Kathmandu")
    with Site(Config(tmp_path, settings), background=False) as site:
        player, true_ms = site.admin.new_player(10**7), site.clock()
        for _ in range(30):
            true_ms += chance.randrange(10 * 3_600_000)
            error_hours = chance.choice([0, 0, 0, 0, -3, 9, 70])
            site.clock.now_ms = true_ms + error_hours * 3_600_000
            play(site, player)
            if chance.random() < 0.6:
                site.run_timers()
            if not error_hours and chance.random() < 0.5:
                assert correct(site).status_code in (200, 409)
        site.clock.now_ms = true_ms + 200 * 3_600_000
        assert_all_adds_up(site)
        assert sum(closed(site).values()) == 30
        assert any(isinstance(each.event, ClockCorrected) for each in site.log())


def test_the_verifier_refuses_a_correction_that_the_log_does_not_bear_out(tmp_path):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        at(site, "01-03T12:00")
        at(site, "01-09T12:00")
        at(site, "01-03T13:00")
        ok(correct(site))
        honest = leaves_of(site.pit.casino)
    assert examined(honest).failures == []

    def failure_after(change):
        log = ForgedLog(honest)
        change(log, log.find("day.clock_corrected"))
        return examined(log.leaves()).failures[0].reason

    def reopen_a_day_that_had_ended(log, index):
        event, day = log[index], log[log.find("day.cut", after=log.find("day.cut"))]
        log.entries[index] = replace(
            log.entries[index],
            event=replace(event, first_day=day.day, starts_at_ms=day.starts_at_ms),
        )

    assert "cut before it ended" in failure_after(reopen_a_day_that_had_ended)
    assert "does not name" in failure_after(lambda log, at: log.change(at, last_annulled=None))
    assert "does not begin" in failure_after(lambda log, at: log.change(at, starts_at_ms=0))
    assert "role house" in failure_after(
        lambda log, at: log.change(log.record_of(at), role="house", actor=None)
    )
