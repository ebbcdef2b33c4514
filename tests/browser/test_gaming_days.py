"""Reports, the audit and the search, in Tokyo with a cut-off at 04:00, where UTC would mislead."""

import re

import openpyxl
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from domain.house.logbook import LogVerified
from infra.commands.custody import enter_in_logbook
from infra.commands.house import publish_policy
from infra.config.settings import Config, Settings
from tests.browser.test_records import download, shows
from tests.support.busy_day import Floor
from tests.support.client import ok
from tests.support.site import Clock, Site

WINS, LOSES = "T 7 9 T", "T 9 7 T"
FOR_PROGRAMS = re.compile(r"\dT\d\d:\d\d|`|UTC")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two rounds, one of them voided, lie in a closed day. It is 04:30 on 2 January there."""
    config = Config(
        tmp_path_factory.mktemp("data"), Settings(time_zone="Asia/Tokyo", cutoff_hour=4)
    )
    with Site(config, Clock("2026-01-01T18:30:00Z"), background=False) as site:
        player = site.admin.new_player()
        site.voided = player.finish(site.deal(player, WINS))["id"]
        site.lost = player.finish(site.deal(player, LOSES, 3000))["id"]
        ok(site.admin.post(f"/v1/rounds/{site.voided}/void", {"reason": "a fault"}))
        site.clock.advance(hours=1)
        site.run_timers()
        yield site


def find(page, text):
    page.get_by_role("searchbox", name="Find").fill(text)
    page.keyboard.press("Enter")


def test_a_report_has_today_is_read_afresh_and_agrees_with_its_file(site, visit):
    player = site.admin.new_player(1111)
    page = visit(f"/reports/journal?player={player.id}", key=site.admin.secret)
    shows(page, "2025-12-27 to 2026-01-02")
    for amount in ("22.22", "33.33"):
        ok(site.admin.pay(player.id, "deposits", int(amount.replace(".", ""))))
        page.get_by_role("button", name="Show").click()
        shows(page, f"€{amount}")
    last = page.get_by_role("row").last
    expect(last).to_contain_text("2026-01-02 04:30:00")
    expect(last.get_by_role("link")).to_have_text(player.account()["external_id"])
    with download(page, "Download Excel").path().open("rb") as file:
        *_, cells = openpyxl.load_workbook(file).active.values
    assert {"2026-01-02 04:30:00", 33.33} <= set(cells)


def test_a_closed_day_adds_up_and_a_filing_says_what_to_set(site, visit):
    page = visit("/reports/days", key=site.admin.secret, refusals=[422])
    expect(page.locator("tbody td")).to_contain_text(
        ["2026-01-01", "1", "€30.00", "€0.00", "€30.00", "Reconciled"]
    )
    page.get_by_role("button", name="Download the filing").click()
    expect(page.get_by_role("alert")).to_contain_text("In pitledger.toml")
    expect(page.get_by_role("main")).not_to_contain_text(FOR_PROGRAMS)
    page.get_by_role("link", name="2026-01-01").click()
    totals = page.get_by_role("region", name="Totals").first.get_by_role("cell")
    expect(totals).to_have_text(["EUR", "1", "€30.00", "€0.00", "€30.00", "€0.00"])


def test_rounds_are_found_by_day_time_and_short_id_and_at_each_seat(site, visit):
    tester = {"external_id": "tester", "currency": "EUR", "test": True}
    tester = site.admin.sign_in(ok(site.admin.post("/v1/players", tester))["id"])
    ok(site.admin.pay(tester.id, "deposits", 5000))
    today = site.deal(tester)["id"]
    page = visit("/rounds", key=site.admin.secret)
    rounds = page.locator("tbody td:first-child")
    page.get_by_label("From gaming day").fill("2026-01-02")
    expect(rounds).to_have_text([f"…{today[-8:]}"])
    expect(page.get_by_role("table").get_by_text("Test", exact=True)).to_be_visible()
    find(page, "2026-01-02 3:40")
    expect(rounds).to_have_text([f"…{each[-8:]}" for each in (site.lost, site.voided)])

    floor = Floor(site)
    seated = [floor.player(), floor.player()]
    shared = floor.deal_at(floor.table(*seated), *seated).id
    find(page, f"…{shared[-8:]}")
    page.get_by_role("link", name="seat 2").click()
    expect(page).to_have_url(re.compile(f"/rounds/{shared}\\?player={seated[1].id}"))

    for path in ("audit", "audit/events", "reports/significant-events", "reports/journal"):
        page.goto(f"/{path}")
        link = page.locator(f"a[href*='{site.voided}']").first
        expect(link).to_have_attribute("href", re.compile(r"\?player=[0-9a-f]{32}$"))


def test_the_trail_says_what_and_why_under_the_number_that_the_event_has_elsewhere(site, visit):
    page = visit("/audit?from=2026-01-02", key=site.admin.secret)
    shows(page, "Day closed")
    expect(page.get_by_role("table")).not_to_contain_text("Round voided")
    stop = {"scope": "game", "target": "baccarat", "enabled": False, "reason": "a bent card"}
    ok(site.admin.send("PUT", "/v1/switches", json=stop))
    ok(site.admin.post("/v1/keys", {"role": "auditor", "name": "night desk"}))
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("row", name="Key created").first).to_contain_text("auditor: night desk")
    row = page.get_by_role("row", name="a bent card")
    expect(row).to_contain_text(re.compile("Play stopped.*accarat"))
    number = row.get_by_role("button").inner_text()

    site.run(enter_in_logbook(site.pit, LogVerified(9, 1, 1, "run `pitledger verify`")))
    for path in ("/audit/events", "/reports/significant-events"):
        page.goto(path)
        expect(row.get_by_role("cell").last).to_have_text(number)
        expect(page.get_by_role("main")).not_to_contain_text(FOR_PROGRAMS)
    page.goto("/audit/checkpoints")
    expect(page.get_by_role("alert")).to_contain_text("1 failure. It covered 9 entries and 1 round")


def test_a_new_cut_off_moves_nothing_that_is_past_to_another_day(tmp_path, visit):
    config = Config(tmp_path, Settings(time_zone="Asia/Tokyo", cutoff_hour=4))
    with Site(config, Clock("2026-01-01T19:30:00Z"), background=False) as site:
        player = site.admin.new_player()
        site.run(publish_policy(site.pit, replace(config.settings.policy(), cutoff_hour=6)))
        for hours in (24, 48):
            site.clock.advance(hours=hours)
            site.run_timers()
            ok(site.admin.pay(player.id, "deposits", 500))
        booked = [row["day"] for row in site.report("player-summary")["rows"]]
        assert booked == ["2026-01-02", "2026-01-03", "2026-01-04"]
        path = f"/players/{player.id}/timeline?topic=payments"
        page = visit(path, key=site.admin.secret, url=site.url)
        expect(page.get_by_role("region", name="Timeline").locator("h3")).to_contain_text(
            booked[::-1]
        )
        page.close()


@pytest.mark.parametrize("width", [390, 1280])
def test_the_point_of_a_row_is_in_view(site, visit, width):
    page = visit("/rounds", key=site.admin.secret, viewport={"width": width, "height": 2000})
    for path, title in (
        ("/rounds", "Player's net"),
        ("/games", "Verdict"),
        ("/audit/events", "Amount"),
        ("/reports/days", "GGR"),
        ("/reports/significant-events", "Amount"),
        ("/reports/game-performance", "Verdict"),
        ("/reports/player-summary", "GGR"),
    ):
        expect(page.get_by_label("Sign out")).to_be_visible()
        page.goto(path)
        expect(page.get_by_role("columnheader", name=title)).to_be_in_viewport(ratio=0.95)
