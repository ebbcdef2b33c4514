"""What the dashboard's records ask of the server: short ids, gaming days and checked days."""

import io

import openpyxl
import pytest
from sqlalchemy import select, text

from infra.config.settings import Config, Settings
from projections.storage import schema
from tests.support.client import ok, refused
from tests.support.site import Clock, Site

WINS, LOSES = "T 7 9 T", "T 9 7 T"


@pytest.fixture
def tokyo(config):
    """The gaming day 2026-01-02 begins in a minute, at 19:00 UTC on the day before."""
    settings = Settings(time_zone="Asia/Tokyo", cutoff_hour=4)
    clock = Clock("2026-01-01T18:59:00Z")
    with Site(Config(config.data, settings, config.database_url), clock, background=False) as site:
        yield site


def test_the_last_eight_digits_find_a_round_a_player_and_a_payment_by_an_index(site):
    player = site.admin.new_player()
    payment = ok(site.admin.pay(player.id, "deposits", 1))["id"]
    wanted = {"round": site.deal(player)["id"], "player": player.id, "payment": payment}
    for kind, full in wanted.items():
        for typed in (full[-8:], f"…{full[-8:]}", f"...{full[-8:].upper()}"):
            (found,) = ok(site.admin.get("/v1/search", text=typed))["items"]
            assert (found["kind"], found["id"], found["player"]) == (kind, full, player.id)
        assert ok(site.admin.get("/v1/search", text=full[-7:]))["items"] == []

    with site.services.projector.database.reading() as connection:
        explain = "EXPLAIN QUERY PLAN"
        if site.config.database_url:
            connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
            explain = "EXPLAIN"
        for table in (schema.rounds, schema.players, schema.payments):
            query = select(table.c.id).where(schema.short_id(table) == "0123abcd")
            statement = query.compile(connection, compile_kwargs={"literal_binds": True})
            assert "by_short_id" in str(connection.execute(text(f"{explain} {statement}")).all())


def test_files_for_people_have_the_casinos_time_and_files_for_programs_have_utc(tokyo):
    player = tokyo.admin.new_player()
    ok(
        tokyo.admin.post(
            f"/v1/players/{player.id}/exclusions", {"days": 30, "requested_by": "player"}
        )
    )
    asked = {"period": "ltd", "player": player.id}
    (row,) = tokyo.report("significant-events", **asked)["rows"]
    assert row["time"] == "2026-01-01T18:59:00.000Z"
    assert row["external_id"] == player.account()["external_id"]

    file = tokyo.admin.get("/v1/reports/significant-events", format="xlsx", **asked).content
    *_, titles, cells = openpyxl.load_workbook(io.BytesIO(file)).active.values
    shown = dict(zip(titles, cells, strict=True))
    assert shown["Time (Asia/Tokyo)"] == "2026-01-02 03:59:00"
    assert "until 2026-02-01 03:59:00 JST" in shown["After"]


def test_a_checked_day_is_net_of_voids_and_says_when_its_sums_differ(tokyo):
    admin, player = tokyo.admin, tokyo.admin.new_player()
    won = player.finish(tokyo.deal(player, WINS))
    player.finish(tokyo.deal(player, LOSES, 3000))
    ok(admin.post(f"/v1/rounds/{won['id']}/void", {"reason": "a fault"}))
    tokyo.clock.advance(minutes=2)
    tokyo.run_timers()

    (day,) = admin.items("/v1/days", check=True)
    net = {"currency": "EUR", "rounds": 1, "staked": 3000, "paid": 0}
    assert day["check"] == {"net": [net], "variances": 0}
    rows = tokyo.report("revenue")["rows"]
    assert all(sum(row[name] for row in rows) == net[name] for name in ("rounds", "staked", "paid"))
    assert "check" not in admin.items("/v1/days")[0]

    with tokyo.services.projector.database.writing() as connection:
        connection.execute(schema.game_days.update().values(paid=schema.game_days.c.paid + 1))
    assert admin.items("/v1/days", check=True)[0]["check"]["variances"] > 0
    assert "pitledger.toml" in refused(admin.get("/v1/filings/dk"), 422)["detail"]


def test_lists_take_gaming_days_while_from_and_to_stay_utc(tokyo):
    admin, player = tokyo.admin, tokyo.admin.new_player()
    rounds = []
    for _ in range(2):
        rounds.append(tokyo.deal(player)["id"])
        ok(admin.post(f"/v1/rounds/{rounds[-1]}/void", {"reason": "a fault"}))
        tokyo.clock.advance(minutes=1)
    lists = {
        "rounds": {},
        "audit": {"command": "round.void"},
        "significant-events": {"kind": "void"},
    }

    def found(name, **period):
        items = admin.items(f"/v1/{name}", **lists[name], **period)
        return [each.get("subject") or each["id"] for each in reversed(items)]

    for _ in ("before the day is cut", "and after"):
        for name in lists:
            assert found(name, last_day="2026-01-01") == rounds[:1]
            assert found(name, first_day="2026-01-02", last_day="today") == rounds[1:]
            assert found(name, to="2026-01-01") == rounds
        tokyo.run_timers()
    refused(admin.get("/v1/rounds", first_day="today", last_day="yesterday"), 422)
    refused(admin.get("/v1/audit", last_day="9999-12-31"), 422)
    assert len(found("rounds", first_day="1970-01-01", last_day="9998-12-31")) == 2
