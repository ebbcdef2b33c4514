"""Month end on the Reports page."""

import zipfile

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.support.desk import LOSS, played
from tests.support.site import Clock, Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = Settings(
        licence="1",
        website="casino.example",
        duty=[{"from": "2020-01-01", "percent": 20}],
        tax={"reporting_currency": "EUR"},
        exchange_rates=[{"currency": "GBP", "from": "2026-01-01", "rate": "1.2"}],
    )
    config = Config(tmp_path_factory.mktemp("data"), settings)
    with Site(config, Clock("2026-01-30T12:00:00Z")) as running:
        running.player = running.admin.new_player(currency="GBP")
        running.round = played(running, running.player, LOSS, 5000)
        running.clock.advance(hours=48)
        running.run_timers()
        yield running


def test_an_officer_makes_last_months_return_and_files_its_days(site, visit):
    page = visit("/reports", key=site.admin.secret)
    page.get_by_role("link", name="Tax return").click()
    expect(page.get_by_role("row", name="2026-01 1")).to_contain_text("€60.0020.00%€12.00")
    expect(page.get_by_role("row", name="GBP")).to_contain_text("1.2")

    page.goto("/reports/revenue?period=last-month")
    page.get_by_label("A row for each").select_option("month")
    page.get_by_label("Amounts in").select_option("true")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("row", name="EUR 1 ")).to_contain_text("€60.00")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    [_, row] = download.value.path().read_text().splitlines()
    assert row.startswith("2026-01,EUR,blackjack-six-deck,play,1,6000,0,6000")

    page.goto("/reports/days")
    expect(page.get_by_label("Gaming day")).to_have_value("2026-01-31")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download its whole month").click()
    assert (
        sum("EndOfDay" in name for name in zipfile.ZipFile(download.value.path()).namelist()) == 2
    )


def test_an_officer_finds_the_dormant_and_reads_a_players_file(site, visit):
    page = visit("/reports/balances?idle_days=2", key=site.admin.secret)
    expect(page.get_by_text("No Activity").first).to_be_visible()
    page.get_by_label("Idle for at least").fill("1")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("row", name="2026-01-30")).to_contain_text("£950.00")

    page.goto(f"/reports/player-file?player={site.player.id}&rounds={site.round['id']}")
    expect(page.get_by_text("Verdict: VERIFIED")).to_be_visible()
    expect(page.get_by_role("row", name="Bet of £50.00")).to_be_visible()
