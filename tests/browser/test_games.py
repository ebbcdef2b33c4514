from io import BytesIO

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from pypdf import PdfReader

from domain.games.rule_set import Limits
from domain.odds.monitoring import FEWEST_ROUNDS
from infra.commands.house import publish_rules
from tests.support.client import GAME, ok, refused
from tests.support.proof import play


@pytest.mark.parametrize(
    ("path", "what"), [(f"/games/{GAME}", "this game"), ("/games", "all play")]
)
def test_play_is_stopped_and_resumed_with_a_reason(site, visit, path, what):
    player, page = site.admin.new_player(), visit(path, key=site.admin.secret)

    def switch(verb, reason):
        page.get_by_role("button", name=f"{verb} {what}").click()
        page.get_by_label("Reason").fill(reason)
        page.keyboard.press("Enter")

    switch("Stop", "<b>a new shoe</b>")
    expect(page.get_by_role("alert")).to_contain_text("<b>a new shoe</b>")
    refused(player.bet(), 409, "game-disabled")
    switch("Resume", "the shoe is in")
    expect(page.get_by_role("button", name=f"Stop {what}")).to_be_visible()
    expect(page.get_by_text("Stopped", exact=True)).to_have_count(0)
    ok(player.bet())


def test_a_games_return_is_plotted_inside_the_reports_band_once_there_are_enough_rounds(
    site, visit
):
    play(site, 5)
    page = visit("/games/baccarat", key=site.admin.with_role("operator").secret)
    expect(page.get_by_label("Return to players")).to_contain_text("Bandtoo few rounds")
    expect(page.locator("canvas")).to_have_count(0)
    page.goto("/reports/game-performance?period=ltd")
    reported = page.get_by_role("row", name="Baccarat")
    expect(reported.get_by_role("cell", name="too few rounds", exact=True)).to_have_count(2)

    play(site, FEWEST_ROUNDS - 5)
    (row,) = (row for row in site.report("game-performance")["rows"] if row["game"] == "baccarat")
    page.goto("/games")
    listed = page.get_by_role("row", name="Baccarat")
    expect(listed).to_contain_text(f"{row['actual_percent']:.2f}%")
    listed.get_by_role("link").click()
    page.get_by_role("img", name="The return has reached").wait_for()
    drawn = page.wait_for_function(
        "() => Chart.getChart(document.querySelector('canvas'))"
        "?.data.datasets.map((set) => set.data.at(-1))"
    )
    names = ("actual", "theoretical", "high", "low")
    assert drawn.json_value() == [row[f"{name}_percent"] for name in names]
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)


def test_a_band_that_one_large_bet_keeps_wide_is_in_words_on_the_screen_and_in_the_pdf(site, visit):
    player = site.admin.new_player(currency="GBP")
    play(site, FEWEST_ROUNDS, player)
    ok(player.bet(game="baccarat", bets=[{"spot": "banker", "amount": 50_000}]))
    rows = site.report("game-performance")["rows"]
    (wide,) = (row for row in rows if row["currency"] == "GBP")
    assert wide["verdict"] == "ok" and wide["high_percent"] > 200
    page = visit("/games/baccarat?currency=GBP", key=site.admin.secret)
    expect(page.get_by_label("Return to players")).to_contain_text("Bandtoo few rounds")
    pdf = site.admin.get("/v1/reports/game-performance", period="ltd", format="pdf").content
    printed = PdfReader(BytesIO(pdf)).pages[0].extract_text()
    assert f"{wide['actual_percent']:.2f}%" in printed
    assert f"{wide['high_percent']:.2f}%" not in printed


def test_support_reads_each_versions_rules_odds_and_limits_but_not_the_books(site, visit):
    rule_sets = site.pit.settings.rule_sets()
    unused = {"KWD": Limits(1000, 50_000, 1000), "JPY": Limits(300, 9000, 100)}
    raised = replace(
        rule_sets["poker-oasis"], limits=Limits(500, 20_000, 100), currency_limits=unused
    )
    site.run(publish_rules(site.pit, rule_sets | {raised.game: raised}))
    site.admin.new_player()
    page = visit("/games", key=site.admin.with_role("support").secret)
    expect(page.get_by_role("row", name="Baccarat")).to_contain_text("85.64% to 98.94%")
    page.get_by_role("link", name="Oasis Poker").click()
    expect(page.get_by_label("Edge of each bet").get_by_role("cell")).to_have_text(
        ["Ante", "1.04%", "98.96%"]
    )
    expect(page.get_by_role("main")).to_contain_text("exchange one to five cards")
    limits = page.get_by_label("Limits", exact=True)
    for most in ("€200.00", "KWD 50.000", "JP¥9,000"):
        expect(limits).to_contain_text(most)
    expect(page.get_by_label("Rule sets")).to_contain_text("limits.min = 500")
    page.get_by_role("link", name="Version 1").click()
    expect(limits).to_contain_text("€500.00")
    expect(page.get_by_label("Return to players")).to_have_count(0)
