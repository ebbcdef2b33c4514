import csv
import io
import json
import re
import zipfile
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from domain.accounts.account import RoundUndone
from domain.events import Change
from domain.games.catalogue import CATALOGUE
from domain.games.dealer import Dealer
from infra.commands.house import publish_rules
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command
from projections.reports.catalogue import REPORTS, use_of_player
from projections.storage import schema
from tests.support.client import GAME, Player, ok, refused
from tests.support.paths import ROOT
from tests.support.processes import Server, pitledger, wait_until
from tests.support.site import Clock, Site

WINS, LOSES = "T 7 9 T", "T 9 7 T"
WHY = {"reason": "=1+1", "approval_reference": "T-7"}


def cells(report, *names):
    return [tuple(row[name] for name in names) for row in report["rows"]]


def casino(tmp_path, clock=None, **settings):
    return Site(Config(tmp_path, Settings(**settings)), clock, background=False)


@pytest.fixture
def quiet(tmp_path):
    """With no timers but those that the test runs."""
    with casino(tmp_path) as site:
        yield site


def test_a_stake_is_a_liability_until_its_round_ends(site):
    site.clock.set("2026-01-01T23:59:00Z")
    player = site.admin.new_player(5000)
    opened = site.deal(player, WINS)
    site.clock.advance(minutes=2)
    player.finish(opened)
    assert cells(site.report("revenue"), "day", "rounds", "staked", "paid", "ggr") == [
        ("2026-01-02", 1, 1000, 2000, -1000)
    ]
    total = "Total for EUR: staked 10.00 EUR; paid 20.00 EUR; GGR -10.00 EUR; duty 0.00 EUR."
    assert site.report("revenue")["notes"][0] == total
    assert cells(site.report("liability"), "opening", "deposits", "closing", "in_play") == [
        (0, 5000, 4000, 1000),
        (4000, 0, 6000, 0),
    ]
    summary = site.report("player-summary")
    assert cells(summary, "opening_in_play", "closing_in_play", "ggr") == [
        (0, 1000, 0),
        (1000, 0, -1000),
    ]
    first = {"from": "2026-01-01", "to": "2026-01-01"}
    assert cells(site.report("interrupted-rounds", **first), "outcome", "staked", "paid") == [
        ("open", 1000, 0)
    ]
    assert cells(site.report("game-performance", **first), "rounds", "in_open_rounds") == [
        (0, 1000)
    ]

    # Nothing but the server's own timer closes the day.
    (day,) = wait_until(lambda: site.admin.items("/v1/days"))
    assert (day["day"], day["totals"][0]["in_play"]) == ("2026-01-01", 1000)
    assert ok(site.admin.get("/v1/days/yesterday")) == day
    refused(site.admin.get("/v1/days/today"), 404)


def test_play_money_and_test_accounts_reach_only_their_own_statements(quiet):
    admin = quiet.admin
    tester = ok(admin.post("/v1/players", {"external_id": "t", "currency": "EUR", "test": True}))
    ok(admin.pay(tester["id"], "deposits", 10**7))
    guest = ok(admin.post("/v1/guests"))
    for player in (
        admin.sign_in(tester["id"]),
        Player(admin.http, guest["token"], guest["player"]["id"], ""),
    ):
        player.finish(quiet.deal(player, LOSES))
        assert cells(quiet.report("statement", player=player.id), "kind", "amount")[-1] == (
            "stake",
            -1000,
        )
    for name in ("revenue", "liability", "player-summary", "game-performance", "journal", "aml"):
        assert quiet.report(name)["message"] == "No Activity"


def test_a_closed_day_never_changes(tmp_path):
    def first_day(site):
        made = {}
        # A tax return is always of a whole month.
        for name in REPORTS.keys() - {"reconciliation", "statement", "player-file", "tax-return"}:
            report = site.report(name, to="2026-01-01")
            made[name] = (report["rows"], report["provisional"], report["zone"])
        return made

    with casino(tmp_path, duty=[{"from": "2025-01-01", "percent": "28.5"}]) as site:
        player = site.admin.new_player()
        lost = player.finish(site.deal(player, LOSES))
        assert site.report("revenue")["provisional"]
        site.clock.advance(hours=24)
        site.run_timers()
        filed = first_day(site)

    # New settings, a void, and a clock that has slipped back into the closed day.
    changed = {"duty": [{"from": "2025-01-01", "percent": 10}], "thresholds": {"aml_amount": 1}}
    with casino(tmp_path, Clock(), time_zone="Asia/Tokyo", **changed) as site:
        ok(site.admin.post(f"/v1/rounds/{lost['id']}/void", WHY))
        ok(site.admin.pay(player.id, "deposits", 5))
        site.services.projector.clear()
        assert first_day(site) == filed
        assert cells(site.report("revenue"), "day", "kind", "ggr", "duty", "corrects_day") == [
            ("2026-01-01", "play", 1000, 285, None),
            ("2026-01-02", "correction", -1000, -285, "2026-01-01"),
        ]
        assert cells(site.report("game-performance"), "ggr", "voided_rounds") == [(0, 1)]
        site.clock.set("2026-01-05T00:00:00Z")
        site.run_timers()
        assert [(day["zone"], day["ends_at"][5:13]) for day in site.admin.items("/v1/days")] == [
            ("Asia/Tokyo", "01-04T15"),
            ("Asia/Tokyo", "01-03T15"),
            ("UTC", "01-03T00"),
            ("UTC", "01-02T00"),
        ]


def test_significant_events_say_who_why_before_and_after(tmp_path):
    with casino(tmp_path, thresholds={"large_win": 1000, "large_payment": 100_000}) as site:
        admin, known = site.admin, len(site.report("significant-events")["rows"])
        player = admin.new_player()
        won = player.finish(site.deal(player, WINS))
        ok(admin.post(f"/v1/rounds/{won['id']}/void", WHY))
        ok(admin.post(f"/v1/players/{player.id}/adjustments", {"amount": 7, "reason": "sorry"}))
        ok(
            admin.send(
                "PUT", "/v1/switches", json={"scope": "all", "enabled": False, "reason": "fire"}
            )
        )
        limit = {"kind": "loss", "period": "day", "amount": 500}
        ok(player.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
        ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 1}))
        notes = site.report("statement", player=player.id)["notes"]
        assert "Last set, the player's loss limit for a day: 5.00 EUR." in notes
        game = CATALOGUE[GAME]
        site.run(
            publish_rules(
                site.pit, CATALOGUE | {GAME: replace(game, rules=replace(game.rules, decks=8))}
            )
        )
        report = site.report("significant-events")

    assert {"policy", "desk-rules", "rules", "key-created"} == {
        row["kind"] for row in report["rows"][:known]
    }
    assert cells(report, "kind", "reason", "before", "after")[known:] == [
        ("large-deposit", None, "balance 0.00 EUR", "balance 1,000.00 EUR"),
        ("large-win", None, "balance 990.00 EUR", "balance 1,010.00 EUR"),
        ("void-settled", "=1+1 (approval: T-7)", "balance 1,010.00 EUR", "balance 1,000.00 EUR"),
        ("adjustment", "sorry", "balance 1,000.00 EUR", "balance 1,000.07 EUR"),
        ("switch", "fire", "on", "off"),
        ("limit", None, "none", "5.00 EUR"),
        (
            "exclusion",
            None,
            "not excluded",
            "excluded until 2026-01-02T12:00:00.000Z, by the player",
        ),
        ("rules", None, "rules.decks = 6", "rules.decks = 8"),
    ]
    assert report["rows"][-4]["who"].startswith("admin: tests (")


def test_a_servers_start_and_stop_are_significant(tmp_path):
    config = Config(tmp_path, Settings())
    with Server(config, tmp_path / "log"):
        pass
    done = pitledger("report", "significant-events", "--period", "ltd", "--json", config=config)
    assert cells(json.loads(done.stdout), "kind")[-3:] == [
        ("start",),
        ("program-check",),
        ("stop",),
    ]


def test_aml_flags_large_payments_sums_and_money_that_was_hardly_played(tmp_path):
    with casino(tmp_path, currency_thresholds={"EUR": {"aml_amount": 2000, "aml_days": 2}}) as site:
        admin = site.admin
        large, adds_up, slow, gambler = players = [
            admin.new_player(n) for n in (2000, 1000, 1000, 1000)
        ]
        admin.new_player(2000, currency="GBP")
        gambler.finish(site.deal(gambler, WINS))
        site.clock.advance(hours=24)
        ok(admin.pay(adds_up.id, "deposits", 1000))
        for player in (large, gambler):
            ok(admin.pay(player.id, "withdrawals", 900))
        site.clock.advance(hours=24)
        ok(admin.pay(slow.id, "deposits", 1000))
        site.clock.advance(hours=24 * 100)
        ok(admin.pay(slow.id, "withdrawals", 800, pending=True))
        number = {player.id: n for n, player in enumerate(players)}
        flags = cells(site.report("aml"), "player", "flag", "amount")
    assert sorted((number[player], flag, amount) for player, flag, amount in flags) == [
        (0, "large-deposit", 2000),
        (0, "little-play", 900),
        (1, "deposits-together", 2000),
        (2, "little-play", 800),
    ]


def test_a_statement_is_for_its_player_and_for_support(quiet):
    player, other = quiet.admin.new_player(0), quiet.admin.new_player()
    ok(quiet.admin.pay(player.id, "deposits", 5000, reference="=SUM(A1)"))
    player.finish(quiet.deal(player, WINS))
    statement = quiet.report("statement", player=player.id)
    assert cells(statement, "kind", "details", "amount", "balance") == [
        ("deposit", "=SUM(A1)", 5000, 5000),
        ("stake", GAME, -1000, 4000),
        ("payout", GAME, 2000, 6000),
    ]
    assert "Opening balance 0.00 EUR; closing balance 60.00 EUR." in statement["notes"]
    path, support = "/v1/reports/statement", quiet.admin.with_role("support")
    assert ok(player.get(path, period="ltd"))["rows"] == statement["rows"]
    as_csv = support.get(path, period="ltd", player=player.id, format="csv")
    assert not next(csv.DictReader(io.StringIO(as_csv.text)))["details"].startswith("=")
    refused(other.get(path, player=player.id), 404)
    refused(support.get(path), 422)


@pytest.mark.parametrize(
    ("table", "change", "check"),
    [
        (schema.game_days, {"paid": 1}, "revenue by player equals revenue by game"),
        (schema.game_days, {"game": "baccarat"}, "revenue by player equals revenue by game"),
        (schema.rounds, {"paid": 1}, "revenue by player equals revenue by game"),
        (schema.player_days, {"deposits": 1}, "money moved by player equals the ledger's"),
        (schema.player_days, {"opening_balance": 1}, "each day opens as the last one closed"),
        (schema.days, {"totals": "[]"}, "closed days are as they were recorded"),
        (schema.players, {"balance": 1}, "the ledger equals the accounts"),
        (schema.ledger_days, {"debit": 1}, "the ledger equals the accounts"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_variance_is_named_and_exits_1(quiet, table, change, check):
    player = quiet.admin.new_player()
    player.finish(quiet.deal(player, LOSES))
    quiet.clock.advance(hours=24)
    quiet.run_timers()
    assert {row["result"] for row in quiet.report("reconciliation")["rows"]} == {"ok"}
    with quiet.services.projector.database.writing() as connection:
        connection.execute(table.update().values(change))
    done = pitledger(
        "report", "reconciliation", "--to", "2026-01-01", "--json", config=quiet.config
    )
    assert done.returncode == 1
    assert (check, "variance") in cells(json.loads(done.stdout), "check", "result")


def test_a_round_that_was_both_paid_and_refunded_is_found(quiet):
    player = quiet.admin.new_player()
    pushed = player.finish(quiet.deal(player, "T 9 9 T"))

    async def end_it_again(work):
        await work.find(object, player.id)
        work.record(
            Change(player.id, [RoundUndone(pushed["id"], GAME, True, 1000, 1000, 0, 100_000)])
        )

    quiet.run(quiet.pit.execute(Call(THE_HOUSE), Command("round.void", player.id), end_it_again))
    (variance,) = [
        row for row in quiet.report("reconciliation")["rows"] if row["result"] == "variance"
    ]
    assert (variance["found"], pushed["id"] in variance["subject"]) == (2, True)


@pytest.mark.parametrize(("rigged", "verdict"), [(1, "ok"), (3, "overpaying"), (0, "underpaying")])
def test_game_performance_alarms_on_a_rigged_game(quiet, monkeypatch, rigged, verdict):
    settle = Dealer.settle
    monkeypatch.setattr(Dealer, "settle", lambda *call: settle(*call[:3], call[3] * rigged))
    player = quiet.admin.new_player(10**6)
    for _ in range(250):
        ok(player.bet(game="baccarat", bets=[{"spot": "banker", "amount": 100}]))
    report = quiet.report("game-performance")
    assert cells(report, "rounds", "theoretical_percent", "verdict") == [(250, 98.9421, verdict)]
    assert report["notes"][0].startswith("ALARM") is (verdict != "ok")


def test_every_report_is_named_in_the_help_the_manual_and_the_dashboard():
    for text, pattern in (
        (pitledger("report", "--help").stdout, r"([\w-]+)[,\s]"),
        ((ROOT / "docs/comply/books.md").read_text(), r"\| `([\w-]+)` \|"),
        ((ROOT / "api/web/static/dashboard/pages/reports.js").read_text(), r'([\w-]+)"?:\s+"'),
    ):
        assert REPORTS.keys() - set(re.findall(pattern, text)) == set()


def test_every_report_comes_in_every_format_by_route_and_command(quiet, tmp_path):
    player = quiet.admin.new_player()
    player.finish(quiet.deal(player))
    quiet.services.projector.catch_up()
    for name in REPORTS:
        query = {"period": "ltd"} | (
            {"player": player.id} if use_of_player(name) == "required" else {}
        )
        for form, mark in (("json", b"{"), ("csv", b""), ("xlsx", b"PK"), ("pdf", b"%PDF")):
            answer = quiet.admin.get(f"/v1/reports/{name}", format=form, **query)
            assert answer.status_code == 200 and answer.content.startswith(mark), (name, form)
        empty = quiet.report(name, **query | {"period": "mtd", "to": "1999-12-31"})
        assert (empty["rows"], empty["message"], empty["from"]) == ([], "No Activity", "1999-12-01")

    days = ("--from", "1 Jan 2026", "--to", "2026-01-01")
    by_command = json.loads(
        pitledger("report", "revenue", *days, "--json", config=quiet.config).stdout
    )
    assert by_command["rows"] == quiet.report("revenue")["rows"]
    pitledger("report", "revenue", *days, "--out", tmp_path / "r.pdf", config=quiet.config)
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    unsure = pitledger("report", "revenue", "--from", "01/02/2026", config=quiet.config)
    assert unsure.returncode == 2 and "01/02/2026" in unsure.stderr


def test_denmarks_filing_adds_up_to_revenue(config):
    settings = Settings(licence="12345", website="casino.example")
    with Site(Config(config.data, settings, config.database_url), background=False) as site:
        admin = site.admin
        player = admin.new_player(currency="DKK")
        yesterdays = player.finish(site.deal(player, WINS))
        site.clock.advance(hours=24)
        for ranks, pause in ((LOSES, 1), (WINS, 31), (LOSES, 0)):
            player = admin.sign_in(player.id)
            player.finish(site.deal(player, ranks, amount=2500))
            site.clock.advance(minutes=pause)
        ok(admin.post(f"/v1/rounds/{yesterdays['id']}/void", WHY))
        refused(admin.get("/v1/filings/dk", day="today"), 409, "day-not-closed")
        site.clock.advance(hours=24)
        site.run_timers()
        archive = zipfile.ZipFile(io.BytesIO(admin.get("/v1/filings/dk").content))
        revenue = site.report("revenue", to="yesterday")["rows"]
        with site.services.projector.database.writing() as connection:
            connection.execute(schema.rounds.update().values(paid=1))
        refused(admin.get("/v1/filings/dk"), 409, "books-differ")

    def minor_units(prefix, tag):
        (name,) = [name for name in archive.namelist() if name.startswith(prefix)]
        found = ElementTree.fromstring(archive.read(name)).findall(f".//{{*}}{tag}")
        return [int(Decimal(element.text) * 100) for element in found]

    assert minor_units("Kasinospil", "KasinospilIndskudSpil") == [5000, 2500, 1000]
    for tag, column in (("IndskudSpil", "staked"), ("Gevinster", "paid")):
        total = sum(minor_units("EndOfDay", f"EndOfDayRapport{tag}"))
        assert total == sum(row[column] for row in revenue) > 0
