"""A compliance officer's month end: the tax return, who holds what, and what was left out."""

import csv
import io
import json
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import reduce

import openpyxl
import pytest
from msgspec import structs
from pypdf import PdfReader

from api.periods import read_period
from domain.events import Recorded
from domain.house.tax import Tax, converted, evolve, publish_rates, publish_terms
from domain.money import Currency
from domain.refusals import BadInput
from infra.config.known_to_log import EMPTY_LOG
from infra.config.settings import Config, Settings, read_settings
from infra.config.tax import read_tax
from infra.system.errors import SetupError
from tests.support.client import ok, refused
from tests.support.desk import LOSS, OPEN, WHY, WIN, played
from tests.support.processes import pitledger
from tests.support.proof import export, reasons
from tests.support.site import Clock, Site

QUARTER = {"from": "2026-01-01", "to": "2026-03-31"}
RATES = [
    {"currency": "EUR", "from": "2026-01-01", "rate": "7.5"},
    {"currency": "EUR", "from": "2026-02-01", "to": "2026-03-31", "rate": "7.4605"},
]
DANISH = Settings(
    licence="1",
    website="casino.example",
    duty=[{"from": "2020-01-01", "percent": 28}],
    tax={"reporting_currency": "DKK", "losses": "carry-forward"},
    exchange_rates=RATES,
)


def move_to(site, moment):
    site.clock.set(moment)
    for _ in range(12):
        site.run_timers()


def lose_and_win(site, currency, lost, won):
    player = site.admin.new_player(100_000, currency)
    return player, [played(site, player, LOSS, lost), played(site, player, WIN, won)]


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def quarter(request, tmp_path_factory):
    """The house loses in January, and wins in February, when a round of January is voided."""
    on_postgres = request.param == "postgres"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else None
    config = Config(tmp_path_factory.mktemp("data"), DANISH, url)
    with Site(config, Clock("2026-01-29T12:00:00Z"), background=False) as site:
        site.early, (lost, _) = lose_and_win(site, "EUR", 1000, 5000)
        lose_and_win(site, "DKK", 3000, 1000)
        body = {"external_id": "tester", "currency": "EUR", "test": True}
        site.tester = ok(site.admin.with_role("operator").post("/v1/players", body))["id"]
        ok(site.admin.pay(site.tester, "deposits", 20_000))
        played(site, site.admin.sign_in(site.tester), LOSS, 3000)
        move_to(site, "2026-02-01T12:00:00Z")
        site.late, _ = lose_and_win(site, "EUR", 9000, 1000)
        ok(site.admin.post(f"/v1/rounds/{lost['id']}/void", WHY))
        ok(site.admin.pay(site.late.id, "withdrawals", 700, pending=True))
        site.deal(site.late, OPEN, 500)
        ok(site.admin.post(f"/v1/players/{site.early.id}/exclusions", {"days": 1}))
        ok(
            site.admin.send(
                "PUT", f"/v1/players/{site.early.id}/status", json=WHY | {"status": "frozen"}
            )
        )
        site.clock.set("2026-02-02T06:00:00Z")
        site.run_timers()
        yield site


def picked(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def download(site, name, form, **query):
    answer = site.admin.get(f"/v1/reports/{name}", format=form, **query)
    assert answer.status_code == 200, answer.text
    return answer.content


def test_a_losing_month_is_carried_into_the_next_in_the_reporting_currency(quarter):
    names = ("month", "currency", "ggr", "loss_brought_forward", "taxable", "duty")
    whole = quarter.report("tax-return", **QUARTER)
    # January: -40.00 EUR at 7.5, and 20.00 DKK. February: 100.00 EUR staked and 20.00 paid at
    # 7.4605, less the voided 10.00 EUR at January's rate.
    february = ("2026-02", "DKK", 74_605 - 14_921 - 7_500, 28_000, 24_184, 6_772)
    assert picked(whole["rows"], *names) == [("2026-01", "DKK", -28_000, 0, 0, 0), february]
    assert picked(whole["totals"], "ggr", "duty", "loss_carried_forward") == [(24_184, 6_772, 0)]
    assert picked(whole["sections"][1]["rows"], "rate", "last_day") == [
        ("7.5", "2026-01-31"),
        ("7.4605", "2026-03-31"),
    ]
    alone = quarter.report("tax-return", to="2026-02-01")
    assert picked(alone["rows"], *names) == [february]
    assert (alone["from"], alone["to"], alone["provisional"]) == ("2026-02-01", "2026-02-28", True)
    danish = quarter.report("tax-return", period="last-month", currency="dkk")
    assert (picked(danish["rows"], "ggr", "duty"), danish["provisional"]) == ([(2000, 560)], False)
    in_kroner = quarter.report("revenue", by="month", convert=True, **QUARTER)
    assert picked(in_kroner["totals"], "currency", "ggr") == [("DKK", 24_184)]


@pytest.mark.parametrize(
    ("name", "flow", "held"),
    [
        ("revenue", "duty", None),
        ("liability", "staked", "liability"),
        ("player-summary", "ggr", "closing_balance"),
    ],
)
def test_months_add_up_their_days(quarter, name, flow, held):
    days = quarter.report(name, currency="EUR", **QUARTER)["rows"]
    months = quarter.report(name, currency="EUR", by="month", **QUARTER)["rows"]
    assert {row["currency"] for row in days} == {"EUR"} and "day" not in months[0]
    for month in ("2026-01", "2026-02"):
        own = [row for row in days if row["day"].startswith(month)]
        summed = [row for row in months if row["month"] == month]
        assert sum(row[flow] for row in summed) == sum(row[flow] for row in own) != 0
        if held:
            last = {row.get("player"): row[held] for row in own}
            assert {row.get("player"): row[held] for row in summed} == last


def test_an_old_request_gets_no_totals_and_a_cut_one_gets_them_whole(quarter):
    assert not {"totals", "sections"} & quarter.report("revenue", **QUARTER).keys()
    whole = quarter.report("liability", totals=True, **QUARTER)
    assert quarter.report("liability", totals=True, limit=1, **QUARTER)["totals"] == whole["totals"]
    assert picked(whole["totals"], "currency", "opening", "liability") == [
        (row["currency"], 0, row["liability"]) for row in whole["rows"][-2:]
    ]
    assert b"report_section" not in download(quarter, "tax-return", "csv", **QUARTER)
    text = download(quarter, "revenue", "csv", totals=True, **QUARTER).decode()
    totals = [row for row in csv.DictReader(io.StringIO(text)) if row["report_section"]]
    assert picked(totals, "currency", "ggr") == [("DKK", "2000"), ("EUR", "3000")]


@pytest.mark.parametrize("day", ["2026-01-28", "2026-01-31", "2026-02-01", "2026-02-02"])
def test_balances_add_up_to_the_liability(quarter, day):
    owed = quarter.report("liability", to=day)["rows"]
    held = quarter.report("balances", to=day)["totals"]
    names = ("currency", "liability", "in_play", "pending_withdrawals", "owed")
    assert picked(held, "balance", *names) == picked(owed, "closing", *names)
    assert bool(held) == (day > "2026-01-28")


def test_a_closed_account_that_is_frozen_is_listed_under_both(site):
    player = site.admin.new_player(0)
    for status in ("closed", "frozen"):
        ok(site.admin.send("PUT", f"/v1/players/{player.id}/status", json=WHY | {"status": status}))
    for status, found in (("closed", ["frozen"]), ("frozen", ["frozen"]), ("active", [])):
        assert [row["status"] for row in site.report("balances", status=status)["rows"]] == found


def test_balances_show_each_account_as_it_then_stood(quarter):
    def standing(day, **query):
        rows = quarter.report("balances", to=day, currency="EUR", **query)["rows"]
        return picked(rows, "player", "status", "exclusion", "last_activity", "idle_days")

    early, late = quarter.early.id, quarter.late.id
    assert standing("2026-01-31") == [(early, "active", None, "2026-01-29", 2)]
    dormant = (early, "frozen", "fixed term", "2026-01-29", 3)
    assert standing("2026-02-01") == [dormant, (late, "active", None, "2026-02-01", 0)]
    assert standing("2026-02-01", status="excluded") == [dormant]
    assert standing("2026-02-01", idle_days=3) == [dormant]


def test_a_test_account_cannot_hide(quarter):
    [opened] = quarter.admin.items("/v1/significant-events", kind="test-account")
    assert opened["player"] == quarter.tester and opened["who"].startswith("operator")
    [row] = quarter.report("test-accounts", **QUARTER)["rows"]
    assert picked([row], "deposits", "ggr", "balance") == [(20_000, 3000, 17_000)]
    assert row["opened_by"] == opened["who"]

    def says(name, day):
        return " ".join(note for note in quarter.report(name, to=day)["notes"] if "test" in note)

    assert "1 test account (staked 30.00 EUR; GGR 30.00 EUR" in says("revenue", "2026-01-29")
    assert says("revenue", "2026-02-01") == ""
    assert "held at the end 170.00 EUR" in says("liability", "2026-02-01")


def test_games_are_described_and_a_statement_totals_them(quarter):
    [row] = quarter.report("game-performance", currency="DKK", **QUARTER)["rows"]
    assert picked([row], "type", "status", "live_since") == [
        ("blackjack", "active", "2026-01-29T12:00:00.000Z")
    ]
    january = {"player": quarter.early.id, "period": "2026-01"}
    line = f"{row['title']}: 2 rounds ended; staked 60.00 EUR; paid 100.00 EUR."
    assert line in quarter.report("statement", **january)["notes"]
    whole = quarter.report("statement", player=quarter.early.id, totals=True, **QUARTER)
    assert picked(whole["totals"], "rounds", "staked", "net") == [(1, 5000, 5000)]


def test_a_months_filings_come_in_one_zip(quarter):
    def files(**query):
        with zipfile.ZipFile(
            io.BytesIO(quarter.admin.get("/v1/filings/dk", **query).content)
        ) as zip_:
            return {name: zip_.read(name) for name in zip_.namelist()}

    days = [files(day=f"2026-01-{day}") for day in (29, 30, 31)]
    assert files(month="last month") == days[0] | days[1] | days[2]
    refusal = refused(quarter.admin.get("/v1/filings/dk", month="2026-02"), 409, "day-not-closed")
    assert "2026-02-02" in refusal["detail"]


@pytest.mark.parametrize("name", ["tax-return", "balances", "test-accounts", "player-file"])
def test_a_new_report_has_every_format_and_the_same_figures_from_an_export(quarter, tmp_path, name):
    query = {"from": "2026-01-01", "to": "2026-02-01"}
    query |= {"player": quarter.early.id} if name == "player-file" else {}
    live = quarter.report(name, **query)
    options = [part for key, value in query.items() for part in (f"--{key}", value)]
    path = export(quarter.config, tmp_path / "log.jsonl")
    made = json.loads(pitledger("report", name, "--json", "--export", path, *options).stdout)
    assert live["rows"] and picked([made], "rows", "sections") == picked([live], "rows", "sections")

    book = openpyxl.load_workbook(io.BytesIO(download(quarter, name, "xlsx", **query)))
    assert len(book.sheetnames) == len(live["sections"]) + 2
    pages = PdfReader(io.BytesIO(download(quarter, name, "pdf", **query))).pages
    text = "".join(page.extract_text() for page in pages)
    assert all(section["title"] in text for section in live["sections"])
    assert len(download(quarter, name, "csv", **query).splitlines()) > len(live["rows"])


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("journal", {"by": "month"}),
        ("revenue", {"by": "week"}),
        ("revenue", {"currency": "EURO"}),
        ("revenue", {"status": "frozen"}),
        ("liability", {"convert": True}),
        ("balances", {"idle_days": -1}),
    ],
)
def test_an_option_that_does_not_apply_is_refused_by_name(quarter, name, query):
    problem = refused(quarter.admin.get(f"/v1/reports/{name}", **query), 422)
    assert [each["field"] for each in problem["errors"]] == list(query)


@contextmanager
def restarted(config, moment, **settings):
    changed = replace(config, settings=structs.replace(DANISH, **settings))
    with Site(changed, Clock(moment), background=False) as site:
        yield site


def test_rates_and_terms_that_a_return_has_used_do_not_change_in_silence(tmp_path):
    config, floored = Config(tmp_path, DANISH), {"reporting_currency": "DKK"}
    with restarted(config, "2026-01-31T12:00:00Z", exchange_rates=[], tax=floored) as site:
        lose_and_win(site, "EUR", 1000, 5000)
        move_to(site, "2026-02-01T12:00:00Z")
        lose_and_win(site, "DKK", 3000, 1000)
        problem = refused(
            site.admin.get("/v1/reports/tax-return", period="ltd"), 409, "missing-rate"
        )
        assert "from EUR to DKK for 2026-01-31" in problem["detail"]
    with restarted(config, "2026-02-01T13:00:00Z") as site:
        filed = site.report("tax-return")["rows"]
        assert picked(filed, "ggr", "duty") == [(-30_000, 0), (2000, 560)]
    with restarted(config, "2026-02-01T14:00:00Z", exchange_rates=[]) as site:
        assert site.report("tax-return")["rows"] == filed

    mended = RATES[0] | {"rate": "7"}
    with pytest.raises(SetupError, match=r"exchange_rates\[0\].*rate 7.5 for EUR on 2026-01-01"):
        restarted(config, "2026-02-01T15:00:00Z", exchange_rates=[mended]).__enter__()
    mended["correction"] = "a slip"
    with restarted(config, "2026-02-01T16:00:00Z", exchange_rates=[mended]) as site:
        assert site.report("tax-return")["rows"][0]["ggr"] == -28_000
        newest = site.admin.items("/v1/significant-events", kind="exchange-rate")[0]
        assert picked([newest], "after", "reason") == [("1 EUR = 7 DKK", "a slip")]
        assert reasons(config) == []


def test_stated_defaults_hold_for_their_months_and_a_daily_rate_may_come_late():
    def published(known, today, tax, rates=()):
        wanted = read_tax(tax, list(rates), EMPTY_LOG)
        events = publish_terms(known, wanted.terms, today) + publish_rates(
            known, wanted.rates, today
        )
        return reduce(evolve, (Recorded("", 1, 0, each) for each in events), known)

    known = published(Tax(), date(2026, 1, 1), {"losses": "floor"})
    known = published(known, date(2026, 1, 2), {"reporting_currency": "DKK"}, RATES[:1])
    daily = [RATES[0], RATES[0] | {"from": "2026-01-02", "rate": "7.6"}]
    with pytest.raises(BadInput, match="correction"):
        published(known, date(2026, 2, 1), DANISH.tax, daily)
    known = published(known, date(2026, 1, 3), DANISH.tax, daily)
    assert str(known.rates_by_day()["EUR", "DKK", date(2026, 1, 2)].rate) == "7.6"
    assert known.terms_in(date(2025, 12, 1)).losses == "floor"


@pytest.mark.parametrize(
    ("amount", "source", "target", "rate", "expected"),
    [
        (1, ("EUR", 2), ("DKK", 2), "7.5", 8),
        (-1, ("EUR", 2), ("DKK", 2), "7.5", -8),
        (1000, ("JPY", 0), ("KWD", 3), "0.002", 2000),
        (10**15, ("EUR", 2), ("JPY", 0), "163.000000000001", 1_630_000_000_000_010),
    ],
)
def test_conversion_is_exact_and_rounds_a_half_away_from_zero(
    amount, source, target, rate, expected
):
    assert converted(amount, Currency(*source), Currency(*target), rate) == expected


@pytest.mark.parametrize("typed", ["last-month", "Last Month", "2025-12", "12/2025", "Dec 2025"])
def test_a_month_is_read_as_people_type_it(typed):
    today = date(2026, 1, 31)
    assert read_period(None, None, typed, today, today) == (date(2025, 12, 1), date(2025, 12, 31))
    with pytest.raises(BadInput, match="whole month"):
        read_period(None, "today", typed, today, today)


RATE = '[[exchange_rates]]\ncurrency = "EUR"\nfrom = 2026-01-01\n'
IN_KRONER = f'[tax]\nreporting_currency = "DKK"\n{RATE}'


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"{RATE}rate = 7.5", "exchange_rates: need"),
        (f"{IN_KRONER}rate = 0", r"exchange_rates\[0\]"),
        (f"{IN_KRONER}rate = nan", r"exchange_rates\[0\]"),
        (f"{IN_KRONER}rate = 7\nto = 2025-01-01", r"exchange_rates\[0\].to"),
        (f"{IN_KRONER}rate = 7\n{RATE}rate = 8", r"exchange_rates\[1\].from"),
        ('[tax]\nlosses = "refund"', "tax.losses"),
        ("[tax]\nfrom = 2026-01-02", "tax.from"),
        ("[currency_thresholds.EUR]\nlarge_wager = 0", "currency_thresholds.EUR.large_wager"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, key):
    (tmp_path / "pitledger.toml").write_text(text)
    with pytest.raises(SetupError, match=key):
        read_settings(tmp_path)
